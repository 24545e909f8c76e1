"""Every table that holds an essay's words, and the note of who was erased or removed."""

import json
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from pathlib import Path
from sqlite3 import Error as SQLiteError
from typing import NamedTuple

from annotate.domain import Entry
from annotate.files import partials, workspace_files
from annotate.store import connection, resubmissions
from annotate.store.database import Database, Store, get_value
from annotate.store.people import LINKS_ENDED

ERASED_FILE = "(erased)"
_UNDONE = " (undone upload "
SUFFIX = ".removals"
_PERSON = "people.id || '@' || CAST(people.created_at * 1000 AS INTEGER)"


class FileAbout(NamedTuple):
    """`is_theirs_alone` says that it had nothing about any other student."""

    upload_id: int
    name: str
    is_theirs_alone: bool


def erase(db: Database, essay_id: int) -> None:
    """All that is this student's alone, but for the id, the scores and the alerts."""
    for sql in (
        "UPDATE essays SET erased = 1 WHERE id = ?",
        "UPDATE essay_contents SET other_columns = '{}', left_out = NULL WHERE essay_id = ?",
        "UPDATE reads SET comment = '', student_comment = '', errors = NULL WHERE essay_id = ?",
        "UPDATE leases SET note = '', expires_at = 0 WHERE essay_id = ?",
        "UPDATE rulings SET reason = '', student_comment = '' WHERE essay_id = ?",
        "DELETE FROM originals WHERE essay_id = ?",
        "DELETE FROM detections WHERE essay_id = ?",
        "DELETE FROM examples WHERE essay_id = ?",
        "DELETE FROM proposals WHERE essay_id = ?",
        # A language model's may have the words of any answer that it saw.
        "DELETE FROM proposals WHERE person_id IS NULL AND project_id = (SELECT project_id FROM essays WHERE id = ?)",
        "DELETE FROM drafts WHERE essay_id = ?",
        "DELETE FROM appeals WHERE essay_id = ?",
        "DELETE FROM signal_values WHERE essay_id = ?",
    ):
        db.execute(sql, [essay_id])


def erase_alerts(db: Database, project_id: int, version: Entry) -> None:
    """Those too that were kept when an upload with this student's id was undone."""
    sql = """DELETE FROM alerts WHERE essay_id = ?1 OR essay_id IN (
              SELECT id FROM essays WHERE project_id = ?2 AND removed AND erased AND instr(name, ?3) = 1)"""
    db.execute(sql, [version.id, project_id, version.name + _UNDONE])


def files_about(db: Database, essay_id: int) -> list[FileAbout]:
    """The uploads that brought this student's essay, or a score or a number for it."""
    sql = """WITH versions(id) AS (
                 SELECT ?1 UNION SELECT earlier_id FROM essays JOIN versions USING (id) WHERE earlier_id IS NOT NULL
             ), brought(upload_id, essay_id) AS (
                 SELECT upload_id, id FROM essays WHERE project_id = ?2 AND upload_id IS NOT NULL
                 UNION ALL SELECT upload_id, essay_id FROM reads WHERE project_id = ?2 AND upload_id IS NOT NULL
                 UNION ALL SELECT upload_id, essay_id FROM rulings WHERE project_id = ?2 AND upload_id IS NOT NULL
                 UNION ALL SELECT upload_id, essay_id FROM signal_values JOIN signals ON signals.id = signal_id
                 WHERE project_id = ?2
             )
             SELECT uploads.id, name, min(essay_id IN versions) FROM uploads JOIN brought ON upload_id = uploads.id
             GROUP BY uploads.id HAVING max(essay_id IN versions)"""
    project_id = db.value("SELECT project_id FROM essays WHERE id = ?", essay_id)
    return db.records(FileAbout, sql, essay_id, project_id)


def forget_file_name(db: Database, project_id: int, file: FileAbout) -> None:
    """In the list of uploads, and where the log names it: in a test, that may be another item's log."""
    db.execute("UPDATE uploads SET name = ? WHERE id = ?", [ERASED_FILE, file.upload_id])
    sql = """UPDATE events SET action = replace(action, ?2, ?3) WHERE instr(action, ?4) AND project_id IN (
             SELECT id FROM projects WHERE id = ?1 OR exam_id = (SELECT exam_id FROM projects WHERE id = ?1))"""
    for sign in (f"upload {file.upload_id}.", f"upload {file.upload_id},", f"{file.name} to the test"):
        db.execute(sql, [project_id, f" {file.name}", f" {ERASED_FILE}", sign])


def remove(db: Database, essay_id: int) -> None:
    """After erasing: take it out of every list, and free its id."""
    db.execute("UPDATE essays SET removed = 1, name = blind_name WHERE id = ?", [essay_id])
    for table in ("deliveries", "rulings"):
        db.execute(f"DELETE FROM {table} WHERE essay_id = ?", [essay_id])


def name_for_alerts(db: Database, entry: Entry, upload_id: int) -> None:
    """After `remove`: any alerts that it has must still say whose they are."""
    sql = "UPDATE essays SET name = ?2 WHERE id = ?1 AND EXISTS (SELECT 1 FROM alerts WHERE essay_id = ?1)"
    db.execute(sql, [entry.id, f"{entry.name}{_UNDONE}{upload_id})"])


def restore_blank(db: Database, essay_id: int, name: str, other_columns: dict[str, str]) -> None:
    """Undo `remove`, where there were no words to lose."""
    db.execute("UPDATE essays SET removed = 0, erased = 0, name = ? WHERE id = ?", [name, essay_id])
    db.execute("UPDATE essay_contents SET other_columns = ? WHERE essay_id = ?", [json.dumps(other_columns), essay_id])


def set_texts_of_erased(db: Database, essay_id: int, text: str) -> None:
    """Of this essay, and of the erased ones that share its rank."""
    sql = """UPDATE essay_contents SET text = ?2 WHERE essay_id = ?1 OR essay_id IN (
             SELECT id FROM essays WHERE erased
             AND (project_id, rank) = (SELECT project_id, rank FROM essays WHERE id = ?1))"""
    db.execute(sql, [essay_id, text])


def forget_rank(db: Database, project_id: int, rank: int) -> None:
    """Once no essay has its text."""
    own = "SELECT id FROM essays WHERE project_id = ?1 AND rank = ?2"
    for sql in (
        "UPDATE essays SET set_aside = 1 WHERE project_id = ?1 AND rank = ?2",
        "UPDATE sketches SET flags = '', hashes = x'' WHERE project_id = ?1 AND rank = ?2",
        "DELETE FROM flags WHERE project_id = ?1 AND rank = ?2",
        "DELETE FROM replies WHERE project_id = ?1 AND rank = ?2",
        "UPDATE replies SET reason = '' WHERE project_id = ?1 AND ?2 IN (SELECT value FROM json_each(precedents))",
        f"DELETE FROM rereads WHERE essay_id IN ({own})",
    ):
        db.execute(sql, [project_id, rank])


def projects_with_text(db: Database, text: str, apart_from: int) -> list[str]:
    sql = """SELECT DISTINCT projects.name FROM projects CROSS JOIN essays ON project_id = projects.id
             CROSS JOIN essay_contents ON essay_id = essays.id WHERE ready AND projects.id != ? AND text = ?"""
    return db.column(sql, apart_from, text)


def some_essays(db: Database, project_id: int, limit: int) -> list[int]:
    return db.column("SELECT id FROM essays WHERE project_id = ? LIMIT ?", project_id, limit)


def delete_essays(db: Database, essay_ids: Sequence[int]) -> None:
    db.conn.executemany("DELETE FROM essays WHERE id = ?", [[each] for each in essay_ids])


# Who was erased or removed. It is noted outside the database too, so that an older backup does not bring them back.
# A note has no names: essays go by their blind names, which are random, and people by when they were added.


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


def note_removals(store: Store, known: Removals | None = None) -> None:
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
