"""A file takes its name only once it is whole and on the disk. Until then it lies in a hidden folder beside it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor

PREFIX = ".partial-"
OWNER_ONLY = 0o600
_STEM, _LOCK = "partial", "lock"


@contextmanager
def becoming(path: Path) -> Iterator[Path]:
    """An empty file with the same ending, which only its owner may read."""
    sweep(path.parent)
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, dir=path.parent) as scratch,
        Path(scratch, _LOCK).open("ab") as lock,
    ):
        with suppress(OSError):  # Some network disks have no locks, and then nothing is swept.
            lock_descriptor(lock.fileno())
        partial = Path(scratch, _STEM + path.suffix)
        partial.touch(OWNER_ONLY)
        yield partial
        _flush(partial, os.O_RDWR)
        partial.replace(path)
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot flush one.
        _flush(path.parent, os.O_RDONLY)


def sweep(folder: Path) -> None:
    """Delete what writers left in this folder when they were killed."""
    with suppress(OSError):
        for scratch in list(folder.glob(f"{PREFIX}*")):
            if _is_abandoned(scratch):
                shutil.rmtree(scratch, ignore_errors=True)


def _is_abandoned(scratch: Path) -> bool:
    """A writer takes its lock before it makes its file, and a kill frees the lock."""
    try:
        if not any(scratch.glob(f"{_STEM}*")):
            return False
        with (scratch / _LOCK).open("ab") as lock:
            return lock_descriptor(lock.fileno(), blocking=False)
    except OSError:
        return False


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
