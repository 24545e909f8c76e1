"""Who was served which essay, and what came of it."""

from dataclasses import dataclass
from typing import NamedTuple

from annotate.store.database import Database, insert


@dataclass(frozen=True)
class Lease:
    id: int
    person_id: int
    project_id: int
    round_id: int
    essay_id: int
    served_at: float
    expires_at: float
    outcome: str | None


class Skip(NamedTuple):
    essay_id: int
    essay: str
    person_id: int
    person: str
    note: str


_JOINED = "leases JOIN assignments ON assignments.id = assignment_id JOIN rounds ON rounds.id = round_id"


def _select(db: Database, where: str, *values: object) -> list[Lease]:
    sql = f"""SELECT leases.id, person_id, project_id, round_id, essay_id, served_at, expires_at, outcome
              FROM {_JOINED} WHERE {where}"""
    return [Lease(*row) for row in db.execute(sql, values)]


def get(db: Database, lease_id: int) -> Lease | None:
    return next(iter(_select(db, "leases.id = ?", lease_id)), None)


def running(db: Database, project_id: int, now: float) -> list[Lease]:
    """Leases of the last two rounds that have neither ended nor run out."""
    where = """project_id = ?1 AND number >= (SELECT max(number) - 1 FROM rounds WHERE project_id = ?1)
               AND outcome IS NULL AND expires_at > ?2"""
    return _select(db, where, project_id, now)


def neighbour(db: Database, person_id: int, project_id: int, lease_id: int | None, earlier: bool) -> Lease | None:
    """The person's scored lease just before or after this one. Before none comes their last."""
    beyond, order = ("<", "DESC") if earlier else (">", "ASC")
    where = f"""person_id = ?1 AND outcome = 'read' AND project_id = ?2 AND (?3 IS NULL OR leases.id {beyond} ?3)
                ORDER BY leases.id {order} LIMIT 1"""
    return next(iter(_select(db, where, person_id, project_id, lease_id)), None)


def scored_count(db: Database, person_id: int, project_id: int) -> int:
    sql = f"SELECT count(*) FROM {_JOINED} WHERE person_id = ? AND outcome = 'read' AND project_id = ?"
    return db.execute(sql, [person_id, project_id]).fetchone()[0]


def add(db: Database, assignment_id: int, person_id: int, now: float, expires_at: float) -> Lease:
    lease_id = insert(
        db, "leases", assignment_id=assignment_id, person_id=person_id, served_at=now, expires_at=expires_at
    )
    return _select(db, "leases.id = ?", lease_id)[0]


def extend(db: Database, lease_id: int, expires_at: float) -> None:
    db.execute("UPDATE leases SET expires_at = ? WHERE id = ?", [expires_at, lease_id])


def end(db: Database, lease_id: int, outcome: str, note: str = "") -> None:
    db.execute("UPDATE leases SET outcome = ?, note = ? WHERE id = ?", [outcome, note, lease_id])


def release(db: Database, person_id: int, project_id: int | None = None) -> None:
    """Give back what a person holds, in one project or in all."""
    db.execute(
        f"""UPDATE leases SET expires_at = 0 WHERE id IN (
                SELECT leases.id FROM {_JOINED}
                WHERE person_id = ?1 AND outcome IS NULL AND (?2 IS NULL OR project_id = ?2))""",
        [person_id, project_id],
    )


def skips(db: Database, project_id: int) -> list[Skip]:
    sql = f"""SELECT essay_id, essays.name, person_id, people.name, note
              FROM {_JOINED} JOIN essays ON essays.id = essay_id JOIN people ON people.id = person_id
              WHERE rounds.project_id = ? AND outcome = 'skipped' ORDER BY leases.id"""
    return [Skip(*row) for row in db.execute(sql, [project_id])]


def skipped_by(db: Database, person_id: int) -> set[int]:
    sql = f"SELECT essay_id FROM {_JOINED} WHERE person_id = ? AND outcome = 'skipped'"
    return {row[0] for row in db.execute(sql, [person_id])}


def busiest_project(db: Database) -> int | None:
    """The project in which an essay was last served."""
    row = db.execute(f"SELECT project_id FROM {_JOINED} WHERE leases.id = (SELECT max(id) FROM leases)").fetchone()
    return row[0] if row else None
