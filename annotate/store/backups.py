"""A whole workspace as one file, which is its database. The cache is left out."""

import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.store import leases, migrations
from annotate.store.database import FILE_NAME, Database, StorageError, Store


def back_up(store: Store, path: Path, new_folder: bool = False) -> None:
    """One state of the workspace, while people go on scoring. An earlier backup is replaced only by a whole one."""
    if path.exists() and (not _is_ours(path) or _is_live(path)):
        raise AnnotateError(f"{path} is there already, and is not a backup. Name another file.")
    with _becoming(path, new_folder) as partial, closing(sqlite3.connect(partial)) as copy, store.reading() as db:
        db.conn.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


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
    with _becoming(folder / FILE_NAME, new_folder=True) as partial:
        shutil.copyfile(path, partial)
        with closing(Database(partial, execute_plugins=False)) as db:
            try:
                is_whole = db.execute("PRAGMA quick_check").fetchone()[0] == "ok"
            except sqlite3.DatabaseError:
                is_whole = False
            if not is_whole:
                raise AnnotateError(f"{path} is damaged or cut short, so nothing was restored.")
            migrations.is_current(db, path)
    with (store := Store(folder)).writing() as db:
        leases.skip_tickets(db)
    return store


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
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
            (partial := Path(scratch, FILE_NAME)).touch(0o600)
            yield partial
            partial.replace(path)
    except (OSError, sqlite3.Error, StorageError) as error:
        cause = getattr(error, "strerror", error.__cause__ or error)
        raise StorageError(f"{path}: cannot be written ({cause}).") from None
