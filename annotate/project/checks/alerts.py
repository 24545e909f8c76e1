"""Essays that may disclose harm: scorers' alerts, and the watch list's."""

import sys
from collections.abc import Sequence

from annotate.errors import AnnotateError
from annotate.files.writing import Sheet
from annotate.parallel import Progress
from annotate.project.jobs import lanes
from annotate.project.outputs.history import as_time
from annotate.project.reads.recording import checked_comment
from annotate.screening import watch
from annotate.store import alerts, essays, events, projects
from annotate.store.alerts import Alert
from annotate.store.database import Store

CHUNK = 2000


def phrases(store: Store, project_id: int) -> tuple[str, ...]:
    with store.reading() as db:
        own = projects.watch_list(db, project_id)
    return watch.USUAL_PHRASES if own is None else own


def set_phrases(store: Store, project_id: int, actor: str, text: str) -> None:
    """Alerts that are open stay open, even if their phrase goes."""
    if (new := watch.parse(text)) != phrases(store, project_id):
        with store.writing() as db:
            projects.set_watch_list(db, project_id, new)
            events.add(db, project_id, actor, f"Changed the watch list, which has {len(new):,} phrases.")
            lanes.request(db, project_id, lanes.WATCH)


def search(store: Store, project_id: int, progress: Progress = lambda _: None) -> None:
    wanted = phrases(store, project_id)
    with store.reading() as db:
        ids = [entry.id for entry in essays.entries(db, project_id) if not entry.erased]
    for start in range(0, len(ids), CHUNK):
        with store.reading() as db:
            texts = essays.texts(db, some := ids[start : start + CHUNK])
        hits = [
            (each, phrase) for each, found in zip(some, watch.search(texts, wanted), strict=True) for phrase in found
        ]
        with store.writing() as db:
            for essay_id, phrase in hits:
                alerts.add(db, project_id, essay_id, None, phrase)
        progress((start + len(some)) / len(ids))


def listing(store: Store, project_id: int) -> list[Alert]:
    with store.reading() as db:
        return alerts.of_project(db, project_id)


def waiting(store: Store) -> dict[int, int]:
    with store.reading() as db:
        return alerts.open_counts(db)


def sheet(every: Sequence[Alert]) -> Sheet:
    rows = [
        (each.essay, each.person or "watch list", each.reason, as_time(each.created_at), each.closed_by, each.note)
        for each in sorted(every, key=lambda each: each.closed_by is not None)
    ]
    return Sheet(["essay_id", "raised_by", "reason", "time", "closed_by", "note"], rows)


def close(store: Store, project_id: int, actor: str, name: str, note: str, up_to: int = sys.maxsize) -> None:
    """`up_to` is the newest alert that the lead has seen."""
    if not note.strip():
        raise AnnotateError("Say what was done, or why nothing needs to be.")
    with store.writing() as db:
        if not alerts.close(db, essays.named(db, project_id, name).id, actor, checked_comment(note), up_to):
            raise AnnotateError(f"{name!r} has no open alert.")
