"""What can go wrong under a workspace, each in words that name the cause and the next step."""

import errno
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotate.errors import AnnotateError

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
