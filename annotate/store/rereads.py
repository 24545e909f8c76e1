"""Essays that wait for another person's read."""

from collections.abc import Iterable, Iterator

from annotate.arrays import Ints
from annotate.domain import Purpose
from annotate.store.database import Database
from annotate.store.leases import FREE, IS_LIVE, IS_READ, UNSEEN, Task

# Of essays with the same text, the earliest that was read stands for all.
_READERS = """SELECT min(essay_id) AS essay_id, readers, rank FROM (
                  SELECT essay_id, count(DISTINCT person_id) AS readers FROM scoring_reads
                  WHERE project_id = ?1 GROUP BY essay_id
              ) CROSS JOIN essays ON essays.id = essay_id GROUP BY rank"""
_WAITS = "essay_id IN (SELECT essay_id FROM rereads WHERE project_id = ?1)"
_WAITING = f"""SELECT essay_id, purpose FROM rereads CROSS JOIN essays ON essays.id = essay_id
               WHERE rereads.project_id = ?1 AND {IS_LIVE} AND {UNSEEN}"""


def standing(db: Database, project_id: int) -> Ints:
    """For each essay that was read: its id, its rank, whether it has or awaits a second read, and is an example."""
    columns = ["essay_id", "rank", f"readers > 1 OR {_WAITS}", "essay_id IN (SELECT essay_id FROM examples)"]
    return db.integers(columns, f"({_READERS})", project_id)


def add(db: Database, project_id: int, essay_ids: Iterable[int], purpose: Purpose) -> None:
    rows = ((essay_id, project_id, purpose) for essay_id in essay_ids)
    db.conn.executemany("INSERT OR IGNORE INTO rereads VALUES (?, ?, ?)", rows)


def purpose_of(db: Database, essay_id: int) -> Purpose | None:
    return db.record(Purpose, "SELECT purpose FROM rereads WHERE essay_id = ?", essay_id)


def drop(db: Database, essay_id: int) -> None:
    db.execute("DELETE FROM rereads WHERE essay_id = ?", [essay_id])


def drop_all(db: Database, project_id: int, purpose: Purpose) -> None:
    db.execute("DELETE FROM rereads WHERE project_id = ? AND purpose = ?", [project_id, purpose])


def of_traits(db: Database, project_id: int) -> list[int]:
    """The essays that wait for the traits which are scored by hand."""
    return [task.essay_id for task in waiting(db, project_id) if task.purpose == Purpose.TRAIT]


def drop_unread(db: Database, project_id: int) -> None:
    scored = f"EXISTS (SELECT 1 FROM essays WHERE id = rereads.essay_id AND {IS_READ})"
    db.execute(
        f"DELETE FROM rereads WHERE project_id = ? AND purpose != ? AND NOT {scored}", [project_id, Purpose.TRAIT]
    )


def waiting(db: Database, project_id: int, person_id: int | None = None) -> Iterator[Task]:
    """Those that this person may read. The order of ranks puts the holdout first."""
    return _tasks(db, "ORDER BY rank", project_id, person_id)


def next_for(db: Database, project_id: int, person_id: int, now: float) -> Task | None:
    return next(_tasks(db, f"AND {FREE} ORDER BY rank LIMIT 1", project_id, person_id, now), None)


def _tasks(db: Database, rest: str, *values: object) -> Iterator[Task]:
    rows = db.execute(f"{_WAITING} {rest}", values).fetchall()
    return (Task(essay_id, Purpose(purpose)) for essay_id, purpose in rows)
