"""Every table that holds an essay's words, or something made from them."""

from collections.abc import Sequence

from annotate.store.database import Database


def erase(db: Database, essay_id: int) -> None:
    """All that is this student's alone, but for the id and the scores."""
    for sql in (
        "UPDATE essays SET erased = 1 WHERE id = ?",
        "UPDATE essay_contents SET other_columns = '{}' WHERE essay_id = ?",
        "UPDATE reads SET comment = '', errors = NULL WHERE essay_id = ?",
        "UPDATE leases SET note = '', expires_at = 0 WHERE essay_id = ?",
        "DELETE FROM alerts WHERE essay_id = ?",
        "DELETE FROM detections WHERE essay_id = ?",
        "DELETE FROM examples WHERE essay_id = ?",
    ):
        db.execute(sql, [essay_id])


def set_texts(db: Database, essay_ids: Sequence[int], text: str) -> None:
    db.conn.executemany("UPDATE essay_contents SET text = ? WHERE essay_id = ?", [(text, each) for each in essay_ids])


def forget_rank(db: Database, project_id: int, rank: int) -> None:
    """Once no essay has its text."""
    own = "SELECT id FROM essays WHERE project_id = ?1 AND rank = ?2"
    for sql in (
        "UPDATE essays SET set_aside = 1 WHERE project_id = ?1 AND rank = ?2",
        "UPDATE sketches SET flags = '', hashes = x'' WHERE project_id = ?1 AND rank = ?2",
        "DELETE FROM flags WHERE project_id = ?1 AND rank = ?2",
        f"DELETE FROM rereads WHERE essay_id IN ({own})",
    ):
        db.execute(sql, [project_id, rank])


def some_essays(db: Database, project_id: int, limit: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT id FROM essays WHERE project_id = ? LIMIT ?", [project_id, limit])]


def delete_essays(db: Database, essay_ids: Sequence[int]) -> None:
    db.conn.executemany("DELETE FROM essays WHERE id = ?", [[each] for each in essay_ids])
