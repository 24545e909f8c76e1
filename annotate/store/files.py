"""A database as files: opening one, locking it, and keeping it private."""

import os
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor

from annotate.errors import AnnotateError
from annotate.files import workspace_files
from annotate.files.partials import OWNER_ONLY
from annotate.store.connection import Database

BUSY_SECONDS = 30
POLL_SECONDS = 0.002
OLDEST_SQLITE = (3, 35)  # For DROP COLUMN.
# On macOS, only `fullfsync` makes the drive itself store what it was sent. Other systems ignore it.
PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON")
SMALLEST_PAGE = 512
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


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
