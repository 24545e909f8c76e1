"""Reads. They are only ever added: a correction is a new row, and a withdrawal is a row elsewhere.

Where a score follows from ticks, what they earn today is kept beside the score that was given.
"""

import json
import time
from collections.abc import Callable
from functools import lru_cache

from annotate.domain import Judgement, Project, Purpose, Read
from annotate.store import key_points
from annotate.store.database import Database, insert


def in_sql(holds: Callable[[Purpose], bool]) -> str:
    """The purposes of which this holds, as a list to follow `IN`."""
    return "(" + ", ".join(f"'{purpose}'" for purpose in Purpose if holds(purpose)) + ")"


# Calling `Purpose` for each row would slow the loading of a ledger.
_PURPOSE_AT, _PURPOSES = Read._fields.index("purpose"), {purpose.value: purpose for purpose in Purpose}


def _select(db: Database, where: str, *values: object) -> list[Read]:
    return list(_added({}, db, where, *values).values())


def _added(by_id: dict[int, Read], db: Database, where: str, *values: object) -> dict[int, Read]:
    sql = f"""
        SELECT r.id, essay_id, essays.name, rank, person_id, people.name, purpose, status, code, comment,
               rounds.number, seconds, r.created_at, r.upload_id, student_comment, in_group, adjusted_by, suggested,
               coalesce(earned, (SELECT group_concat(point) FROM (
                   SELECT point FROM read_scores WHERE read_id = r.id ORDER BY trait_id))),
               ticks, errors, replaces
        FROM reads_with_status AS r
        JOIN essays ON essays.id = essay_id
        JOIN people ON people.id = person_id
        LEFT JOIN rounds ON rounds.id = round_id
        WHERE {where} ORDER BY r.id"""
    for *row, suggested, points, ticks, errors, replaces in db.execute(sql, values).fetchall():
        row[_PURPOSE_AT] = _PURPOSES[row[_PURPOSE_AT]]
        row += [
            _points(suggested),
            _points(points),
            ticks and key_points.load(ticks),
            errors and tuple(map(tuple, json.loads(errors))),
            by_id[replaces].origin if replaces else row[0],
        ]
        by_id[row[0]] = Read._make(row)
        if replaces and by_id[replaces].status == "current":
            by_id[replaces] = by_id[replaces]._replace(status="corrected")
    return by_id


@lru_cache(maxsize=4096)
def _points(joined: str | None) -> tuple[int, ...]:
    return tuple(map(int, joined.split(","))) if joined else ()


def history(db: Database, project_id: int) -> list[Read]:
    return _select(db, "r.project_id = ?", project_id)


def history_after(db: Database, project_id: int, known: dict[int, Read]) -> dict[int, Read]:
    """By id: these, which must be all the earlier ones under the same `circumstances`, and those made since."""
    return _added(dict(known), db, "r.project_id = ? AND r.id > ?", project_id, next(reversed(known), 0))


def circumstances(db: Database, project_id: int) -> tuple[object, ...]:
    """All that can change a read that is stored, but for a later read that corrects it."""
    queries = (
        "SELECT edition FROM projects WHERE id = ?",
        "SELECT person_id, last_read_id FROM withdrawals WHERE project_id = ?",
        "SELECT id FROM uploads WHERE project_id = ? AND undone",
        "SELECT count(*), sum(removed) FROM essays WHERE project_id = ? AND erased",
        "SELECT count(*) FROM essays WHERE project_id = ? AND removed",
    )
    return tuple(db.execute(sql, [project_id]).fetchall() for sql in queries)


def newest_id(db: Database, project_id: int) -> int:
    return db.value("SELECT max(id) FROM reads WHERE project_id = ?", project_id) or 0


def history_of_essay(db: Database, essay_id: int) -> list[Read]:
    return _select(db, "essay_id = ?", essay_id)


def standing(every: list[Read]) -> list[Read]:
    """Those that are neither corrected nor withdrawn, in the order first made."""
    return sorted((read for read in every if read.status == "current"), key=lambda read: read.origin)


def of_essay(db: Database, essay_id: int) -> list[Read]:
    return standing(history_of_essay(db, essay_id))


def qualifying(db: Database, project_id: int, person_id: int) -> list[Read]:
    return _select(
        db, "r.project_id = ? AND person_id = ? AND purpose = ?", project_id, person_id, Purpose.QUALIFICATION
    )


def count(db: Database, project_id: int) -> int:
    return db.value("SELECT count(*) FROM reads WHERE project_id = ?", project_id)


def team_size(db: Database, project_id: int) -> int:
    """The scorers on the project, and whoever else has read in its rounds."""
    sql = """SELECT count(*) FROM people WHERE removed_at IS NULL AND (
                 role = 'scorer' AND EXISTS (SELECT 1 FROM members WHERE project_id = ?1 AND person_id = people.id)
                 OR id IN (SELECT person_id FROM reads WHERE project_id = ?1 AND round_id NOTNULL))"""
    return db.value(sql, project_id)


def are_compared(db: Database, project_id: int) -> bool:
    """Whether there are two people's reads, or any of a validity paper."""
    sql = "SELECT count(DISTINCT person_id) > 1 OR max(purpose = ?) FROM reads WHERE project_id = ?"
    return bool(db.value(sql, Purpose.VALIDITY, project_id))


def adjusted_essays(db: Database, project_id: int) -> set[int]:
    sql = "SELECT essay_id FROM reads_with_status WHERE project_id = ? AND adjusted_by != '' AND status = 'current'"
    return set(db.column(sql, project_id))


def round_id(db: Database, read_id: int) -> int | None:
    return db.value("SELECT round_id FROM reads WHERE id = ?", read_id)


def has_scored(db: Database, project_id: int, person_id: int) -> bool:
    sql = "SELECT 1 FROM scoring_reads WHERE project_id = ? AND person_id = ?"
    return db.has(sql, project_id, person_id)


def withdrawn_ids(db: Database, project_id: int) -> set[int]:
    """Those of an upload that was undone too."""
    sql = """SELECT reads.id FROM withdrawals JOIN reads USING (project_id, person_id)
             WHERE project_id = ?1 AND reads.id <= last_read_id
             UNION SELECT reads.id FROM uploads CROSS JOIN reads USING (project_id)
             WHERE project_id = ?1 AND undone AND upload_id = uploads.id"""
    return set(db.column(sql, project_id))


def count_by(db: Database, person_id: int) -> int:
    """In all projects."""
    return db.value("SELECT count(*) FROM reads WHERE person_id = ?", person_id)


def any_marked(db: Database, project_id: int) -> bool:
    sql = "SELECT 1 FROM reads WHERE project_id = ? AND errors IS NOT NULL"
    return db.has(sql, project_id)


def student_comments_by(db: Database, project_id: int, person_id: int) -> dict[int, str]:
    """By read, oldest first."""
    sql = """SELECT id, student_comment FROM reads_with_status
             WHERE project_id = ? AND person_id = ? AND student_comment != '' AND status = 'current' ORDER BY id"""
    return dict(db.execute(sql, [project_id, person_id]))


def withdraw(db: Database, project_id: int, person_id: int) -> int:
    """Returns how many reads stood until now."""
    sql = (
        "SELECT count(*), max(id) FROM reads_with_status WHERE project_id = ? AND person_id = ? AND status = 'current'"
    )
    stood, last = db.execute(sql, [project_id, person_id]).fetchone()
    if stood:
        insert(db, "withdrawals", project_id=project_id, person_id=person_id, last_read_id=last)
    return stood


def restore(db: Database, project_id: int, person_id: int) -> bool:
    """Undo the person's last withdrawal. False if there is none."""
    sql = "DELETE FROM withdrawals WHERE id = (SELECT max(id) FROM withdrawals WHERE project_id = ? AND person_id = ?)"
    return db.execute(sql, [project_id, person_id]).rowcount > 0


def add(db: Database, project: Project, judgement: Judgement, purpose: Purpose, replaces: int | None = None) -> None:
    errors = None if judgement.errors is None else json.dumps(judgement.errors)
    columns = vars(judgement) | {"errors": errors, "purpose": purpose, "replaces": replaces}
    columns["ticks"] = key_points.dump(judgement.ticks)
    columns["suggested"] = ",".join(map(str, judgement.suggested)) or None
    del columns["points"]
    read_id = insert(db, "reads", project_id=project.id, created_at=time.time(), **columns)
    for trait_id, point in zip(() if judgement.code else project.trait_ids, judgement.points, strict=True):
        insert(db, "read_scores", read_id=read_id, trait_id=trait_id, point=point)
