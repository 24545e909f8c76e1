"""The names of a workspace's own files. Users may keep other files in its folder."""

from fnmatch import fnmatchcase
from pathlib import Path

DATABASE = "annotate.db"
CACHE = "cache"
WRITE_LOCK, INTAKE_LOCK = "write.lock", "intake.lock"
REMOVALS = "annotate.removals"
BACKUPS = "annotate.backups"
# While a backup is written, a file whose name starts so says where.
BACKING_UP = "annotate.backing-up"

_OWN = (DATABASE, f"{DATABASE}-*", CACHE, WRITE_LOCK, INTAKE_LOCK, REMOVALS, BACKUPS, f"{BACKING_UP}*")


def is_a_workspace(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def belongs_to_a_workspace(path: Path) -> bool:
    """`path` has no links in it, and need not exist yet. Case is ignored, as it is by most disks of laptops."""
    return any(_is_own_name(each.name) and is_a_workspace(each.parent) for each in (path, *path.parents))


def own_files(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if _is_own_name(path.name)]


def _is_own_name(name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in _OWN)
