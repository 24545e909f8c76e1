"""A database as files: opening, locking and migrating one, and the shapes of a query's answer."""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import sqlite_utils
from filelock import lock_descriptor, unlock_descriptor

from annotate.arrays import Ints
from annotate.errors import AnnotateError
from annotate.files import workspace_files
from annotate.files.partials import OWNER_ONLY
from annotate.store.faults import DamagedError

Record = TypeVar("Record")
BUSY_SECONDS = 30
POLL_SECONDS = 0.002
OLDEST_SQLITE = (3, 35)  # For DROP COLUMN.
# On macOS, only `fullfsync` makes the drive itself store what it was sent. Other systems ignore it.
PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON")
SMALLEST_PAGE = 512
_OTHERS = stat.S_IRWXG | stat.S_IRWXO
SCRIPTS = sorted((Path(__file__).parent / "schema").glob("*.sql"))
APPLICATION_ID = 0x414E4E4F  # "ANNO"


class Database(sqlite_utils.Database):
    """Each method takes the SQL, and then the values of its parameters."""

    def value(self, sql: str, *values: object) -> Any:
        """The first row's first column, or None if there is no row."""
        row = self.execute(sql, values).fetchone()
        return row[0] if row else None

    def has(self, sql: str, *values: object) -> bool:
        return self.execute(sql, values).fetchone() is not None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, values)]

    def records(self, kind: Callable[..., Record], sql: str, *values: object) -> list[Record]:
        return list(starmap(kind, self.execute(sql, values)))

    def record(self, kind: Callable[..., Record], sql: str, *values: object) -> Record | None:
        return next(starmap(kind, self.execute(sql, values)), None)

    def integers(self, columns: list[str], source: str, *values: object) -> Ints:
        """A whole pool's numbers: a row for each row of `source`, in the order of the first column.

        Each column comes as one text. Row by row takes several times as long, and frees the interpreter at every row.
        """
        joined = ", ".join(f"group_concat({column})" for column in columns)
        texts = self.execute(f"SELECT {joined} FROM {source}", values).fetchone()
        table = np.column_stack([np.fromstring(text or "", np.int64, sep=",") for text in texts])
        return table[table[:, 0].argsort(kind="stable")]


def connect(path: Path | None, options: str = "mode=rw") -> Database:
    """With no path, a private database that goes when it is closed. No file is ever created here."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise AnnotateError(
            f"Annotate needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Install Annotate in a newer Python, such as python.org's or conda-forge's."
        )
    address = f"{_uri(path)}?{options}" if path else ""
    db = Database(sqlite3.connect(address, timeout=BUSY_SECONDS, uri=True), execute_plugins=False)
    try:
        for pragma in PRAGMAS:
            db.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        db.close()  # Windows cannot delete a file that is open.
        raise
    return db


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system's own lock, which a kill frees. `FileLock` takes the same, but doubles the cost of a small write."""
    deadline = time.monotonic() + BUSY_SECONDS
    with open(path, "ab", buffering=0, opener=partial(os.open, mode=OWNER_ONLY)) as file:
        while not lock_descriptor(file.fileno(), blocking=False):
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(POLL_SECONDS)
        try:
            yield
        finally:
            unlock_descriptor(file.fileno())


def has_log(path: Path) -> bool:
    """Whether a file beside the database holds changes, without which it is not whole."""
    return any(_size(path.with_name(path.name + ending)) for ending in ("-wal", "-journal"))


def is_cut_short(path: Path) -> bool:
    """SQLite finds missing pages itself. But it takes no bytes for a new database, and fills half a page with zeros.

    The file is not opened for this: on POSIX, closing it would drop every lock that this process holds on it.
    """
    size = _size(path)
    return size < SMALLEST_PAGE or (size % SMALLEST_PAGE != 0 and not has_log(path))


def keep_private(folder: Path) -> None:
    """Take other users' rights away from a workspace's own files, as far as this user may.

    SQLite gives a new log the rights of its database.
    """
    with suppress(OSError):
        for path in workspace_files.own_files(folder):
            with suppress(OSError):
                if (mode := stat.S_IMODE(path.stat().st_mode)) & _OTHERS:
                    path.chmod(mode & ~_OTHERS)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _uri(path: Path) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes into the path."""
    uri = path.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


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
