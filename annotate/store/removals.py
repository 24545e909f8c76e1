"""Who was erased or removed. It is noted outside the database too, so that an older backup does not bring them back.

A note has no names: essays go by their blind names, which are random, and people by when they were added.
"""

import json
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from pathlib import Path
from sqlite3 import Error as SQLiteError

from annotate.files import partials, workspace_files
from annotate.store import connection, resubmissions
from annotate.store.database import Database, Store, get_value
from annotate.store.people import LINKS_ENDED

SUFFIX = ".removals"
_PERSON = "people.id || '@' || CAST(people.created_at * 1000 AS INTEGER)"


@dataclass(frozen=True)
class Removals:
    """`removed` and `links_ended` have the last time at which that was done to each person."""

    erased: frozenset[str] = frozenset()
    removed: dict[str, float] = field(default_factory=dict)
    links_ended: dict[str, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.erased or self.removed or self.links_ended)

    def __or__(self, other: "Removals") -> "Removals":
        return Removals(
            self.erased | other.erased,
            _latest(self.removed, other.removed),
            _latest(self.links_ended, other.links_ended),
        )

    def as_json(self, workspace_id: str | None) -> str:
        people = {"removed": self.removed, "links_ended": self.links_ended}
        return json.dumps({"workspace": workspace_id, "erased": sorted(self.erased), **people})

    @classmethod
    def from_json(cls, text: str, workspace_id: str | None) -> "Removals | None":
        """None if it is another workspace's, or damaged."""
        with suppress(ValueError, KeyError, TypeError):
            note = json.loads(text)
            if note["workspace"] == workspace_id:
                return cls(frozenset(note["erased"]), dict(note["removed"]), dict(note["links_ended"]))
        return None


def note(store: Store, known: Removals | None = None) -> None:
    """In the workspace's folder, and beside each of its backups that can be reached."""
    own = store.folder / workspace_files.REMOVALS
    with store.writing() as db:  # For the lock, so that an earlier note cannot replace a later one.
        removals = _in_database(db) | (_in_note(own, store.id) or Removals()) | (known or Removals())
        if not removals:
            return
        content = removals.as_json(store.id)
        _write(own, content)
    for backup in _backups(store):
        with suppress(OSError):
            if backup.is_file():
                _write(backup.with_name(backup.name + SUFFIX), content)


def remember_backup(store: Store, path: Path) -> None:
    listing = store.folder / workspace_files.BACKUPS
    if not store.is_read_only and path not in _backups(store):
        with suppress(OSError):
            listing.touch(partials.OWNER_ONLY)
            with listing.open("a", encoding="ascii") as file:
                file.write(f"\n{json.dumps(str(path))}")


def find(workspace_id: str | None, backup: Path, folders: Iterable[Path]) -> Removals | None:
    """From the notes beside a backup, and from those folders that hold its workspace. None if there is neither."""
    notes = [_in_note(each, workspace_id) for each in backup.parent.glob(f"*{SUFFIX}")]
    for folder in folders:
        notes.append(_in_note(folder / workspace_files.REMOVALS, workspace_id))
        notes.append(_in_workspace(folder, workspace_id))
    known = [note for note in notes if note is not None]
    return reduce(or_, known) if known else None


def essays_to_erase(db: Database, removals: Removals) -> dict[int, list[str]]:
    """Their ids, by project. A student is named once, whichever of their versions the notes have."""
    sql = """SELECT project_id, essays.id FROM essays JOIN projects ON projects.id = project_id
             WHERE ready AND NOT erased AND blind_name IN (SELECT value FROM json_each(?))"""
    by_project: dict[int, list[str]] = {}
    for project_id, essay_id in db.execute(sql, [json.dumps(sorted(removals.erased))]).fetchall():
        by_project.setdefault(project_id, []).append(resubmissions.versions(db, essay_id)[-1].name)
    return {project_id: list(dict.fromkeys(names)) for project_id, names in by_project.items()}


def people_to_remove(db: Database, removals: Removals) -> list[str]:
    """Someone who has got a link since their removal has returned."""
    sql = f"""SELECT name, {_PERSON}, (SELECT coalesce(max(created_at), 0) FROM tokens WHERE person_id = people.id)
              FROM people WHERE removed_at IS NULL"""
    return [name for name, key, linked_at in db.execute(sql) if linked_at < removals.removed.get(key, 0)]


def end_links(db: Database, removals: Removals) -> int:
    """Returns how many there were."""
    sql = f"DELETE FROM tokens WHERE created_at < ? AND person_id IN (SELECT id FROM people WHERE {_PERSON} = ?)"
    return sum(db.execute(sql, [time, key]).rowcount for key, time in removals.links_ended.items())


def _in_database(db: Database) -> Removals:
    """An essay that went with its upload was not erased by anyone. A backup may know a student by any version."""
    erased = db.execute(
        """WITH versions(id) AS (
               SELECT id FROM essays WHERE erased AND NOT removed
               UNION SELECT earlier_id FROM versions JOIN essays USING (id)
           ) SELECT blind_name FROM versions JOIN essays USING (id)"""
    )
    removed = db.execute(f"SELECT {_PERSON}, removed_at FROM people WHERE removed_at IS NOT NULL")
    ended = db.execute(
        f"SELECT {_PERSON}, CAST(value AS REAL) FROM people JOIN workspace ON key = ? || people.id", [LINKS_ENDED]
    )
    return Removals(frozenset(row[0] for row in erased), dict(removed), dict(ended))


def _in_workspace(folder: Path, workspace_id: str | None) -> Removals | None:
    """It may be damaged, or of another release, so it is only read."""
    path = folder / workspace_files.DATABASE
    with suppress(OSError):
        if not path.is_file():
            return None
        with_its_log = ["mode=ro&readonly_shm=1"] if connection.has_log(path) else []
        for options in (*with_its_log, "mode=ro&immutable=1"):
            with suppress(SQLiteError), closing(connection.connect(path, options)) as db:
                return _in_database(db) if get_value(db, "id") == workspace_id else None
    return None


def _in_note(path: Path, workspace_id: str | None) -> Removals | None:
    try:
        return Removals.from_json(path.read_text("ascii", "replace"), workspace_id)
    except OSError:
        return None


def _backups(store: Store) -> list[Path]:
    paths = []
    with suppress(OSError):
        for line in (store.folder / workspace_files.BACKUPS).read_text("ascii", "replace").splitlines():
            with suppress(ValueError):  # A line that a full disk cut short.
                paths.append(Path(json.loads(line)))
    return paths


def _write(path: Path, content: str) -> None:
    """The database has the same, so a disk that is full does not undo a removal."""
    with suppress(OSError), partials.becoming(path) as partial:
        partial.write_text(content, "ascii")


def _latest(some: dict[str, float], others: dict[str, float]) -> dict[str, float]:
    return {key: max(some.get(key, 0), others.get(key, 0)) for key in some | others}
