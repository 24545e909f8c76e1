"""Every table that holds an essay's words, or something made from them."""

import json
from collections.abc import Sequence

from annotate.store.database import Database


def erase(db: Database, essay_id: int) -> None:
    """All that is this student's alone, but for the id and the scores."""
    for sql in (
        "UPDATE essays SET erased = 1 WHERE id = ?",
        "UPDATE essay_contents SET other_columns = '{}' WHERE essay_id = ?",
        "UPDATE reads SET comment = '', student_comment = '', errors = NULL WHERE essay_id = ?",
        "UPDATE leases SET note = '', expires_at = 0 WHERE essay_id = ?",
        "UPDATE rulings SET reason = '', student_comment = '' WHERE essay_id = ?",
        "DELETE FROM originals WHERE essay_id = ?",
        "DELETE FROM alerts WHERE essay_id = ?",
        "DELETE FROM detections WHERE essay_id = ?",
        "DELETE FROM examples WHERE essay_id = ?",
        "DELETE FROM signal_values WHERE essay_id = ?",
    ):
        db.execute(sql, [essay_id])


def remove(db: Database, essay_id: int) -> None:
    """After erasing: take it out of every list, and free its id."""
    db.execute("UPDATE essays SET removed = 1, name = blind_name WHERE id = ?", [essay_id])
    for table in ("deliveries", "rulings"):
        db.execute(f"DELETE FROM {table} WHERE essay_id = ?", [essay_id])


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
    return [row[0] for row in db.execute(sql, [apart_from, text])]


def some_essays(db: Database, project_id: int, limit: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT id FROM essays WHERE project_id = ? LIMIT ?", [project_id, limit])]


def delete_essays(db: Database, essay_ids: Sequence[int]) -> None:
    db.conn.executemany("DELETE FROM essays WHERE id = ?", [[each] for each in essay_ids])
