"""People: their sign-in tokens, their projects, whether they may score there, and their comments' keys."""

import time
from typing import NamedTuple

from annotate.domain import Person
from annotate.store.database import Database, insert, set_value

# With a person's id, the key of the time at which their links were last ended.
LINKS_ENDED = "links ended "


def _select(db: Database, where: str, *values: object) -> list[Person]:
    sql = f"SELECT id, name, role, removed_at IS NOT NULL FROM people WHERE {where} ORDER BY id"
    return db.records(Person, sql, *values)


def active(db: Database) -> list[Person]:
    return _select(db, "removed_at IS NULL")


def everyone(db: Database) -> list[Person]:
    return _select(db, "1")


def named_or_new(db: Database, name: str) -> Person:
    """For whoever gave a read. Someone who is not known yet becomes a scorer."""
    return named(db, name) or add(db, name, "scorer")


def named(db: Database, name: str) -> Person | None:
    return next(iter(_select(db, "folded_name = ?", name.casefold())), None)


def with_token(db: Database, token_hash: str) -> Person | None:
    where = "removed_at IS NULL AND id = (SELECT person_id FROM tokens WHERE hash = ?)"
    return next(iter(_select(db, where, token_hash)), None)


def members(db: Database, project_id: int) -> list[Person]:
    where = "removed_at IS NULL AND id IN (SELECT person_id FROM members WHERE project_id = ?)"
    return _select(db, where, project_id)


def add(db: Database, name: str, role: str) -> Person:
    person_id = insert(db, "people", name=name, folded_name=name.casefold(), role=role, created_at=time.time())
    return Person(person_id, name, role, False)


def restore(db: Database, person_id: int, role: str) -> None:
    db.execute("UPDATE people SET role = ?, removed_at = NULL WHERE id = ?", [role, person_id])


def remove(db: Database, person_id: int) -> None:
    db.execute("UPDATE people SET removed_at = ? WHERE id = ?", [time.time(), person_id])
    db.execute("DELETE FROM members WHERE person_id = ?", [person_id])
    revoke_tokens(db, person_id)


def add_token(db: Database, person_id: int, token_hash: str) -> None:
    insert(db, "tokens", hash=token_hash, person_id=person_id, created_at=time.time())


def revoke_tokens(db: Database, person_id: int) -> None:
    db.execute("DELETE FROM tokens WHERE person_id = ?", [person_id])
    set_value(db, f"{LINKS_ENDED}{person_id}", repr(time.time()))


def join(db: Database, person_id: int, project_id: int) -> None:
    db.execute("INSERT OR IGNORE INTO members VALUES (?, ?)", [project_id, person_id])


def leave(db: Database, person_id: int, project_id: int) -> None:
    db.execute("DELETE FROM members WHERE project_id = ? AND person_id = ?", [project_id, person_id])


def project_ids(db: Database, person_id: int) -> set[int]:
    return set(db.column("SELECT project_id FROM members WHERE person_id = ?", person_id))


def with_links(db: Database) -> set[int]:
    return set(db.column("SELECT DISTINCT person_id FROM tokens"))


class Standing(NamedTuple):
    paused: bool = False
    qualified: bool = False


def standing(db: Database, project_id: int, person_id: int) -> Standing:
    sql = "SELECT paused, qualified FROM standings WHERE project_id = ? AND person_id = ?"
    return Standing(*map(bool, db.execute(sql, [project_id, person_id]).fetchone() or ()))


def set_standing(db: Database, project_id: int, person_id: int, **changes: bool) -> None:
    new = standing(db, project_id, person_id)._replace(**changes)
    db.execute("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?)", [project_id, person_id, *new])


def paused(db: Database, project_id: int) -> set[int]:
    return set(db.column("SELECT person_id FROM standings WHERE project_id = ? AND paused", project_id))


class Keyed(NamedTuple):
    """The key adds this `line` of the `comment`, which is empty once its essay is erased."""

    key: str
    comment: str
    line: int


def comment_keys(db: Database, project_id: int, person_id: int) -> list[Keyed]:
    sql = """SELECT key, coalesce(student_comment, ''), line FROM comment_keys LEFT JOIN reads ON reads.id = read_id
             WHERE comment_keys.project_id = ? AND comment_keys.person_id = ?"""
    return db.records(Keyed, sql, project_id, person_id)


def add_comment_key(db: Database, project_id: int, person_id: int, key: str, read_id: int, line: int) -> None:
    insert(db, "comment_keys", project_id=project_id, person_id=person_id, key=key, read_id=read_id, line=line)
