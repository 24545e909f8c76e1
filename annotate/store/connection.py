"""A database as files: opening, locking and migrating one, its queries' answers, and what can go wrong."""

import errno
import os
import re
import shutil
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
FULL = "The disk is full. Make room on it, and try again."
BUSY = "Another program is keeping the workspace's database busy. Try again when it has finished."
READ_ONLY = (
    "The workspace is read-only: its disk or its permissions forbid writing. Allow it, or copy the whole folder to a "
    "place where you can write."
)
# With less room than this, a disk is taken to be the cause of whatever failed on it.
NO_ROOM_BYTES = 64 * 1024
# safetensors gives the system's number for a full disk only in its message: that of POSIX, or of Windows.
_FULL_IN_WORDS = re.compile(r"\(os error (28|112)\)")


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


class StorageError(AnnotateError):
    """The disk, not the input, is at fault. The same action may work later."""


class DamagedError(StorageError):
    def __init__(self, sign: str) -> None:
        super().__init__(
            f"The workspace's database is damaged ({sign}). Keep its folder as it is, and restore your last backup "
            "into a new one with `annotate restore`."
        )


@contextmanager
def named(folder: Path) -> Iterator[None]:
    """Raise those of SQLite's errors that are no fault of the SQL as a `StorageError`."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if fault := _of_sqlite(error, folder):
            raise fault from error
        raise


def behind(error: BaseException, folder: Path) -> StorageError | None:
    """The fault of storage, if any, that led to this error, whichever library met it and whoever reworded it."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, StorageError):
            return cause
        if getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or _FULL_IN_WORDS.search(str(cause)):
            return StorageError(FULL)
        cause = cause.__cause__ or cause.__context__
    return StorageError(FULL) if _has_no_room(folder) else None


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _of_sqlite(error: sqlite3.DatabaseError, folder: Path) -> StorageError | None:
    if is_damage(error):
        return DamagedError(str(error))
    match _code(error):
        case sqlite3.SQLITE_BUSY:
            return StorageError(BUSY)
        case sqlite3.SQLITE_FULL:
            return StorageError(FULL)
        case sqlite3.SQLITE_READONLY:
            return StorageError(READ_ONLY)
        case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN if _has_no_room(folder):
            return StorageError(FULL)
        case sqlite3.SQLITE_IOERR:
            return StorageError(
                "The workspace's disk refused a read or a write. It may be full, over your quota or failing: "
                "make room on it, and try again."
            )
        case sqlite3.SQLITE_CANTOPEN:
            return StorageError(
                "The workspace's database cannot be opened. Check that you may read and write its folder and every "
                "file in it, or copy the whole folder to a place where you can."
            )
    return None


def _code(error: sqlite3.DatabaseError) -> int:
    """The primary result code is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _has_no_room(folder: Path) -> bool:
    try:
        usage = shutil.disk_usage(folder)
    except OSError:
        return False
    return usage.free < NO_ROOM_BYTES < usage.total  # Some file systems report no size at all.
