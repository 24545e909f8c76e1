"""The review queue."""

from collections.abc import Iterable, Iterator

from annotate.domain import Project, Purpose
from annotate.store.database import Database
from annotate.store.leases import FREE, IS_LIVE, UNSEEN, Task

_READERS = f"""(SELECT count(DISTINCT person_id) FROM reads_with_status AS r
               WHERE r.essay_id = queue.essay_id AND purpose = '{Purpose.QUEUE}' AND status = 'current')"""
_IS_SAMPLED = """EXISTS (
    SELECT 1 FROM essays AS twin CROSS JOIN scoring_reads AS reads ON reads.essay_id = twin.id
    WHERE twin.project_id = essays.project_id AND twin.rank = essays.rank)"""


def add(db: Database, project_id: int, essay_ids: Iterable[int]) -> None:
    sql = "INSERT OR IGNORE INTO queue (project_id, essay_id) VALUES (?, ?)"
    db.conn.executemany(sql, ((project_id, each) for each in essay_ids))


def ranks(db: Database, project_id: int) -> set[int]:
    sql = f"""SELECT rank FROM queue CROSS JOIN essays ON essays.id = essay_id
             WHERE queue.project_id = ? AND {IS_LIVE}"""
    return set(db.column(sql, project_id))


def has(db: Database, essay_id: int) -> bool:
    return db.has("SELECT 1 FROM queue WHERE essay_id = ?", essay_id)


def waiting(db: Database, project: Project, person_id: int | None = None) -> Iterator[Task]:
    """Those that lack a read which this person may give."""
    return _tasks(db, project, "ORDER BY queue.id", person_id)


def next_for(db: Database, project: Project, person_id: int, now: float) -> Task | None:
    return next(_tasks(db, project, f"AND {FREE} ORDER BY queue.id LIMIT 1", person_id, now), None)


def _tasks(db: Database, project: Project, rest: str, *values: object) -> Iterator[Task]:
    sql = f"""SELECT essay_id FROM queue CROSS JOIN essays ON essays.id = essay_id
              WHERE queue.project_id = ?1 AND {_READERS} < {1 + project.policy.reads_twice}
              AND {IS_LIVE} AND NOT {_IS_SAMPLED} AND {UNSEEN} {rest}"""
    return (Task(essay_id, Purpose.QUEUE) for essay_id in db.column(sql, project.id, *values))


def drop_unread(db: Database, project_id: int, essay_ids: Iterable[int]) -> int:
    sql = f"DELETE FROM queue WHERE project_id = ? AND essay_id = ? AND {_READERS} = 0"
    return db.conn.executemany(sql, [(project_id, each) for each in essay_ids]).rowcount
