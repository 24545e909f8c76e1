"""Which of a scorer's comments each key adds."""

from typing import NamedTuple

from annotate.store.database import Database, insert


class Keyed(NamedTuple):
    """The key adds this `line` of the `comment`, which is empty once its essay is erased."""

    key: str
    comment: str
    line: int


def of_scorer(db: Database, project_id: int, person_id: int) -> list[Keyed]:
    sql = """SELECT key, coalesce(student_comment, ''), line FROM comment_keys LEFT JOIN reads ON reads.id = read_id
             WHERE comment_keys.project_id = ? AND comment_keys.person_id = ?"""
    return db.records(Keyed, sql, project_id, person_id)


def add(db: Database, project_id: int, person_id: int, key: str, read_id: int, line: int) -> None:
    insert(db, "comment_keys", project_id=project_id, person_id=person_id, key=key, read_id=read_id, line=line)
