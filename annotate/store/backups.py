"""A whole workspace as one file, which is its database. The cache is left out."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files import partials, saving, workspace_files
from annotate.store import connection, erasures, leases
from annotate.store.connection import DamagedError, StorageError
from annotate.store.database import FILE_NAME, Database, Store, get_value, set_value
from annotate.store.erasures import Removals

_ORIGIN, _DUE = "backed up from", "due after restore"


def back_up(store: Store, path: Path) -> None:
    """One state of the workspace, while people go on scoring. An earlier backup is replaced only by a whole one."""
    if saving.is_a_stream(path):
        return _stream(store, path)
    is_a_workspaces = workspace_files.belongs_to_a_workspace(Path(os.path.realpath(path)))
    if path.exists() and (is_a_workspaces or not _is_ours(path) or _is_live(path)):
        raise AnnotateError(f"{path} is there already, and is not a backup. Name another file.")
    saving.check_place(path)
    _copy(store, path)
    return erasures.remember_backup(store, Path(os.path.realpath(path)))


def for_download(store: Store) -> Path:
    """A backup under `store.downloads`, which the caller deletes."""
    _copy(store, path := store.downloads / secrets.token_hex(8), new_folder=True)
    return path


def sweep(store: Store) -> None:
    """Delete the hidden copies that killed backups left, wherever they were being written."""
    for marker in () if store.is_read_only else store.folder.glob(f"{workspace_files.BACKING_UP}*"):
        with suppress(OSError):
            if noted := marker.read_bytes():
                scratch = Path(os.fsdecode(noted))
                partials.sweep(scratch.parent)
                if scratch.parent.is_dir() and not scratch.exists():  # Else its disk may only be unplugged.
                    marker.unlink()


def restore(path: Path, folder: Path) -> Store:
    """Into a folder that has no workspace, so that no read can be overwritten.

    What was erased or removed since the backup is then due, and whoever opens the workspace sees to it first.
    """
    if any(folder.glob(f"{FILE_NAME}*")):
        raise AnnotateError(f"{folder} holds a workspace. Restore into a new folder.")
    if not _is_ours(path):
        raise AnnotateError(f"{path} is not a backup of a workspace. Make one with `annotate backup`.")
    with _becoming(folder / FILE_NAME, new_folder=True) as partial:
        shutil.copyfile(path, partial)
        if not _is_whole(partial, path):
            raise AnnotateError(f"{path} is damaged or cut short, so nothing was restored. Try an earlier backup.")
        with closing(connection.connect(partial)) as db, db.conn:
            workspace_id = get_value(db, "id")
            since = erasures.find(workspace_id, path, _likely_folders(get_value(db, _ORIGIN), path, folder))
            set_value(db, _DUE, "" if since is None else since.as_json(workspace_id))
    with (store := Store(folder)).writing() as db:
        leases.skip_tickets(db)
    if not _is_live(path):
        erasures.remember_backup(store, path.resolve())
    return store


def due_after_restore(store: Store, db: Database) -> Removals | None:
    """None if that is done, or if nothing could be found out."""
    return Removals.from_json(get_value(db, _DUE) or "", store.id)


def end_restore(db: Database) -> None:
    set_value(db, _DUE, "")


def _likely_folders(origin: str | None, backup: Path, new_folder: Path) -> set[Path]:
    """The workspace may have been renamed, and a backup of an earlier release does not say where it was."""
    folders = {backup.resolve().parent, new_folder.resolve().parent}
    if origin:
        folders.add(Path(origin).parent)
    for parent in list(folders):
        with suppress(OSError):
            folders.update(parent.iterdir())
    return folders | {Path(origin)} if origin else folders


def _copy(store: Store, path: Path, new_folder: bool = False) -> None:
    with _becoming(path, new_folder) as partial:
        _mark(store, partial.parent)
        with closing(connection.connect(partial)) as copy, store.reading() as db:
            db.conn.backup(copy.conn)
            copy.execute("PRAGMA journal_mode = DELETE")
        if not _is_whole(partial, store.path):
            raise DamagedError(f"it fails SQLite's integrity check, so {path.name} was not written")
        with closing(connection.connect(partial)) as copy, copy.conn:
            set_value(copy, _ORIGIN, str(store.folder).encode(errors="replace").decode())
    sweep(store)


def _stream(store: Store, path: Path) -> None:
    """SQLite writes only files, so the backup is one first."""
    with tempfile.TemporaryDirectory() as scratch:
        _copy(store, whole := Path(scratch, "backup.db"))
        with whole.open("rb") as file:
            saving.replace_file(path, iter(lambda: file.read(2**20), b""))


def _mark(store: Store, scratch: Path) -> None:
    """For `sweep`. A workspace that is read-only or full is backed up all the same."""
    marker = store.folder / f"{workspace_files.BACKING_UP}{scratch.name}"
    if not store.is_read_only:
        with suppress(OSError):
            marker.touch(partials.OWNER_ONLY)
            marker.write_bytes(os.fsencode(scratch))


def _is_whole(copy: Path, original: Path) -> bool:
    """Refuses a whole database that is no workspace of this release. A quick check would leave out the indexes."""
    if connection.is_cut_short(copy):
        return False
    try:
        with closing(connection.connect(copy)) as db:
            connection.is_current(db, original)
            return db.value("PRAGMA integrity_check") == "ok"
    except DamagedError:
        return False
    except sqlite3.DatabaseError as error:
        if connection.is_damage(error):
            return False
        raise


def _is_ours(path: Path) -> bool:
    return int.from_bytes(_header(path)[68:72]) == connection.APPLICATION_ID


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
        with partials.becoming(Path(os.path.realpath(path))) as partial:
            yield partial
    except DamagedError:
        raise
    except (OSError, sqlite3.Error, StorageError) as error:
        cause = getattr(error, "strerror", error.__cause__ or error)
        advice = "Check that its folder exists, may be written to and is not full."
        raise StorageError(f"{path}: cannot be written ({cause}). {advice}") from None
