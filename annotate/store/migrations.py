"""Each format version is one SQL script in `schema/`. A released script never changes."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.store.connection import Database
from annotate.store.faults import DamagedError

SCRIPTS = sorted((Path(__file__).parent / "schema").glob("*.sql"))
APPLICATION_ID = 0x414E4E4F  # "ANNO"


def is_current(db: Database, path: Path) -> bool:
    """Refuses a database that this release must not touch."""
    version = _version(db)
    if version == 0 and not db.table_names():
        raise DamagedError(f"{path.name} holds nothing")
    if db.value("PRAGMA application_id") != APPLICATION_ID:
        raise AnnotateError(f"{path} is not an Annotate database.")
    if version > len(SCRIPTS):
        raise AnnotateError(
            f"{path} was written by a newer release of Annotate (format {version}; this release reads up to "
            f"{len(SCRIPTS)}). Upgrade Annotate to open it."
        )
    return version == len(SCRIPTS)


def migrate(db: Database) -> None:
    """Run under the write lock: of two processes that race here, the second finds nothing to do."""
    for version, script in list(enumerate(SCRIPTS, 1))[_version(db) :]:
        for statement in _statements(script.read_text("utf-8")):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {version}")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _version(db: Database) -> int:
    return db.value("PRAGMA user_version")


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and so give up the lock."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
