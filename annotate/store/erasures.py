"""Every table that holds an essay's words, or something made from them."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from annotate.store.database import Database
from annotate.store.essays import Entry

ERASED_FILE = "(erased)"
_UNDONE = " (undone upload "


class FileAbout(NamedTuple):
    """`is_theirs_alone` says that it had nothing about any other student."""

    upload_id: int
    name: str
    is_theirs_alone: bool


def erase(db: Database, essay_id: int) -> None:
    """All that is this student's alone, but for the id, the scores and the alerts."""
    for sql in (
        "UPDATE essays SET erased = 1 WHERE id = ?",
        "UPDATE essay_contents SET other_columns = '{}' WHERE essay_id = ?",
        "UPDATE reads SET comment = '', student_comment = '', errors = NULL WHERE essay_id = ?",
        "UPDATE leases SET note = '', expires_at = 0 WHERE essay_id = ?",
        "UPDATE rulings SET reason = '', student_comment = '' WHERE essay_id = ?",
        "DELETE FROM originals WHERE essay_id = ?",
        "DELETE FROM detections WHERE essay_id = ?",
        "DELETE FROM examples WHERE essay_id = ?",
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
