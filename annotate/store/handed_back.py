"""What students' pages and grades said when they last went out."""

import hashlib
import time
from collections.abc import Iterable, Mapping

from annotate.store.database import Database

# By what it is, such as one student's page, what it says.
Contents = Mapping[str, str]


def changed(db: Database, project_id: int, contents: Contents, since: float) -> set[str]:
    """Those that have not gone out as they are now, or only after this time."""
    sql = "SELECT what, content FROM handed_back WHERE project_id = ? AND changed_at <= ?"
    known = dict(db.execute(sql, [project_id, since]))
    return {what for what, content in contents.items() if known.get(digest(what)) != digest(content)}


def gone_out(db: Database, project_id: int, some: Iterable[str]) -> list[str]:
    known = set(db.column("SELECT what FROM handed_back WHERE project_id = ?", project_id))
    return [what for what in some if digest(what) in known]


def note(db: Database, project_id: int, contents: Contents) -> None:
    sql = """INSERT INTO handed_back VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
             SET content = excluded.content, changed_at = excluded.changed_at WHERE content != excluded.content"""
    now = time.time()
    db.conn.executemany(sql, ((project_id, digest(what), digest(own), now) for what, own in contents.items()))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
