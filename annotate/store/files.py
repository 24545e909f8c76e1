"""A database as files: opening one, locking it, and putting a whole one in place."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor
from sqlite_utils import Database

from annotate.errors import AnnotateError

BUSY_SECONDS = 30
POLL_SECONDS = 0.002
OLDEST_SQLITE = (3, 35)  # For DROP COLUMN.
# On macOS, only `fullfsync` makes the drive itself store what it was sent. Other systems ignore it.
PRAGMAS = ("foreign_keys = ON", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON")
PARTIAL = ".partial-"
SMALLEST_PAGE = 512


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
    with path.open("ab", buffering=0) as file:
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


@contextmanager
def becoming(path: Path, mode: int) -> Iterator[Path]:
    """An empty file that takes this path once it is whole, and on the disk."""
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=path.parent) as scratch:
        partial = Path(scratch, "partial.db")
        partial.touch(mode)
        yield partial
        _flush(partial, os.O_RDWR)
        partial.replace(path)
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot flush one.
        _flush(path.parent, os.O_RDONLY)


def discard_partials(folder: Path) -> None:
    """What `becoming` left when it was killed."""
    for scratch in folder.glob(f"{PARTIAL}*"):
        shutil.rmtree(scratch, ignore_errors=True)


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _uri(path: Path) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes into the path."""
    uri = path.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
