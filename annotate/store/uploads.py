"""The files that brought scores or late essays, so that each can be undone by itself."""

import json
import time
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from pydantic import TypeAdapter

from annotate.domain import Project
from annotate.store.database import Database, insert

SCORES, ESSAYS, SIGNALS = "scores", "essays", "signals"
# The reads of one screen of like answers. Its scorer can undo it, and the list of uploads leaves it out.
GROUP = "group"
# By student and item, a score from elsewhere before and after an upload.
ChangedScores = dict[str, dict[str, tuple[Decimal | None, Decimal]]]


class Upload(NamedTuple):
    """`freeze` numbers the freeze during which it came, or is 0."""

    id: int
    kind: str
    name: str
    digest: str
    scorer: str
    actor: str
    summary: str
    freeze: int
    undone: bool
    created_at: float
    project_id: int
    part_of: int | None

    @property
    def number(self) -> int:
        """Of the whole file, which in a test may have brought something to several items."""
        return self.part_of or self.id


def add(
    db: Database,
    project: Project,
    kind: str,
    name: str,
    digest: str,
    actor: str,
    scorer: str = "",
    part_of: int | None = None,
) -> int:
    return insert(
        db,
        "uploads",
        project_id=project.id,
        kind=kind,
        name=name,
        digest=digest,
        scorer=scorer,
        actor=actor,
        part_of=part_of,
        freeze=project.freezes if project.is_frozen else 0,
        created_at=time.time(),
    )


def finish(db: Database, upload_id: int, summary: str, set_aside: Iterable[int] = ()) -> None:
    sql = "UPDATE uploads SET summary = ?, set_aside = ? WHERE id = ?"
    db.execute(sql, [summary, json.dumps(sorted(set_aside)), upload_id])


def drop(db: Database, upload_id: int) -> None:
    """For one that brought nothing new. The next takes its number."""
    db.execute("DELETE FROM uploads WHERE id = ?", [upload_id])


def of_project(db: Database, project_id: int) -> list[Upload]:
    """Oldest first."""
    sql = f"SELECT {', '.join(Upload._fields)} FROM uploads WHERE project_id = ? AND kind != ? ORDER BY id"
    return db.records(Upload, sql, project_id, GROUP)


def standing_parts(db: Database, number: int) -> int:
    return db.value("SELECT count(*) FROM uploads WHERE ?1 IN (id, part_of) AND NOT undone", number)


def note_scored_elsewhere(db: Database, upload_id: int, changed: ChangedScores) -> None:
    db.execute("UPDATE uploads SET scored_elsewhere = ? WHERE id = ?", [json.dumps(changed, default=str), upload_id])


def scored_elsewhere(db: Database, upload_id: int) -> ChangedScores:
    [stored] = db.execute("SELECT scored_elsewhere FROM uploads WHERE id = ?", [upload_id]).fetchone()
    return TypeAdapter(ChangedScores).validate_json(stored)


def ranks_set_aside(db: Database, upload_id: int) -> list[int]:
    return json.loads(db.execute("SELECT set_aside FROM uploads WHERE id = ?", [upload_id]).fetchone()[0])


def mark_undone(db: Database, upload_id: int) -> None:
    db.execute("UPDATE uploads SET undone = 1 WHERE id = ?", [upload_id])
    db.execute("DELETE FROM rulings WHERE upload_id = ?", [upload_id])
