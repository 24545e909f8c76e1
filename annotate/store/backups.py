"""A whole workspace as one file, which is its database. The cache is left out."""

import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.store import faults, files, leases, migrations
from annotate.store.database import FILE_NAME, StorageError, Store
from annotate.store.faults import DamagedError


def back_up(store: Store, path: Path, new_folder: bool = False) -> None:
    """One state of the workspace, while people go on scoring. An earlier backup is replaced only by a whole one."""
    if path.exists() and (not _is_ours(path) or _is_live(path)):
        raise AnnotateError(f"{path} is there already, and is not a backup. Name another file.")
    with _becoming(path, new_folder) as partial:
        with closing(files.connect(partial)) as copy, store.reading() as db:
            db.conn.backup(copy.conn)
            copy.execute("PRAGMA journal_mode = DELETE")
        if not _is_whole(partial, store.path):
            raise DamagedError(f"it fails SQLite's integrity check, so {path.name} was not written")


def for_download(store: Store) -> Path:
    """A backup under `store.downloads`, which the caller deletes."""
    back_up(store, path := store.downloads / secrets.token_hex(8), new_folder=True)
    return path


def restore(path: Path, folder: Path) -> Store:
    """Into a folder that has no workspace, so that no read can be overwritten."""
    if any(folder.glob(f"{FILE_NAME}*")):
        raise AnnotateError(f"{folder} holds a workspace. Restore into a new folder.")
    if not _is_ours(path):
        raise AnnotateError(f"{path} is not a backup of a workspace. Make one with `annotate backup`.")
    files.discard_partials(folder)
    with _becoming(folder / FILE_NAME, new_folder=True) as partial:
        shutil.copyfile(path, partial)
        if not _is_whole(partial, path):
            raise AnnotateError(f"{path} is damaged or cut short, so nothing was restored. Try an earlier backup.")
    with (store := Store(folder)).writing() as db:
        leases.skip_tickets(db)
    return store


def _is_whole(copy: Path, original: Path) -> bool:
    """Refuses a whole database that is no workspace of this release. A quick check would leave out the indexes."""
    if files.is_cut_short(copy):
        return False
    try:
        with closing(files.connect(copy)) as db:
            migrations.is_current(db, original)
            return db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    except DamagedError:
        return False
    except sqlite3.DatabaseError as error:
        if faults.is_damage(error):
            return False
        raise


def _is_ours(path: Path) -> bool:
    return int.from_bytes(_header(path)[68:72]) == migrations.APPLICATION_ID


def _is_live(path: Path) -> bool:
    """A workspace keeps a write-ahead log, and a backup does not."""
    return _header(path)[18] == 2


def _header(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(100)
    except OSError:
        return b""


@contextmanager
def _becoming(path: Path, new_folder: bool = False) -> Iterator[Path]:
    """A file that takes this path once it is whole. Only its owner may read it."""
    try:
        if new_folder:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with files.becoming(path, 0o600) as partial:
            yield partial
    except DamagedError:
        raise
    except (OSError, sqlite3.Error, StorageError) as error:
        cause = getattr(error, "strerror", error.__cause__ or error)
        advice = "Check that its folder exists, may be written to and is not full."
        raise StorageError(f"{path}: cannot be written ({cause}). {advice}") from None
