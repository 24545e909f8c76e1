"""Essays that may disclose harm: scorers' alerts, and the watch list's."""

import re
import sys
from collections.abc import Sequence

from annotate import parallel
from annotate.domain import Project, Span
from annotate.engine.screening import watch
from annotate.errors import AnnotateError, NotInItem
from annotate.files import Sheet
from annotate.files.documents.looks import INVISIBLE, STRUCK
from annotate.files.writing import as_time
from annotate.parallel import Progress
from annotate.services import changes
from annotate.services.changes import Edit
from annotate.services.reads.recording import checked_comment
from annotate.store import Database, Store, alerts, essays, projects, resubmissions
from annotate.store.alerts import Alert


def phrases(store: Store, project_id: int) -> tuple[str, ...]:
    with store.reading() as db:
        return _phrases(db, project_id)


def _phrases(db: Database, project_id: int) -> tuple[str, ...]:
    own = projects.watch_list(db, project_id)
    return watch.USUAL_PHRASES if own is None else own


def set_phrases(edit: Edit, text: str) -> None:
    """Alerts that are open stay open, even if their phrase goes."""
    if (new := watch.parse(text)) != _phrases(edit.db, edit.project.id):
        projects.set_watch_list(edit.db, edit.project.id, new)
        edit.make(changes.WATCH_LIST, f"Changed the watch list, which has {len(new):,} phrases.")


def search(store: Store, project_id: int, progress: Progress = lambda _: None) -> None:
    wanted, done = phrases(store, project_id), 0
    with store.reading() as db:
        entries = [*essays.entries(db, project_id), *resubmissions.earlier_versions(db, project_id)]
    ids = [entry.id for entry in entries if not entry.erased]

    def fetch(some: Sequence[int]) -> list[str]:
        """A student may disclose something, and then strike it out or hide it."""
        with store.reading() as db:
            whole = zip(essays.texts(db, some), essays.left_out(db, some), strict=True)
        return ["\n".join([text, unseen.get(STRUCK, ""), unseen.get(INVISIBLE, "")]) for text, unseen in whole]

    for some, texts in parallel.batches_with_texts(ids, fetch):
        hits = [
            (each, phrase) for each, found in zip(some, watch.search(texts, wanted), strict=True) for phrase in found
        ]
        with store.writing() as db:
            for essay_id, phrase in hits:
                alerts.add_found(db, project_id, essay_id, phrase)
        done += len(some)
        progress(done / len(ids))


def listing(db: Database, project: Project) -> list[Alert]:
    """The open ones come first."""
    return sorted(alerts.of_project(db, project.id), key=lambda each: each.closed_by is not None)


def found_phrases(text: str, raised: Sequence[Alert]) -> list[Span]:
    """Where an essay has the phrases for which the watch list raised these alerts."""
    spans = []
    for alert in (each for each in raised if each.person is None and "\n" not in each.reason):
        words = re.findall(r"[^\W_]+", re.sub("['’]", "", alert.reason))
        pattern = r"[\W_]*".join("['’]?".join(map(re.escape, word)) for word in words)
        ending = r"\w*" if alert.reason.endswith("*") else ""
        spans += [match.span() for match in re.finditer(pattern + ending, text, re.IGNORECASE)]
    return spans


def sheet(db: Database, project: Project) -> Sheet:
    rows = [
        (each.essay, each.person or "watch list", each.reason, as_time(each.created_at), each.closed_by, each.note)
        for each in listing(db, project)
    ]
    return Sheet(["essay_id", "raised_by", "reason", "time", "closed_by", "note"], rows)


def close(edit: Edit, name: str, note: str, up_to: int | None = None) -> None:
    """`up_to` is the newest alert that the lead has seen.

    It closes those of one version: the one that is named, or if that has none open, the latest before it that has.
    """
    if not note.strip():
        raise AnnotateError("Say what was done, or why nothing needs to be.")
    entry = essays.named(edit.db, edit.project.id, name)
    for version in reversed(resubmissions.versions(edit.db, entry.id)):
        is_meant = version.id == entry.id or (version.id < entry.id and up_to is None)
        if is_meant and alerts.close(edit.db, version.id, edit.actor, checked_comment(note), up_to or sys.maxsize):
            edit.make(changes.ALERTS, f"Closed the alert on {version.name}.")
            return
    raise NotInItem(f"{name!r} has no open alert.")
