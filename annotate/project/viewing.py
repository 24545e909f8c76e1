"""The lead's view of one essay."""

from dataclasses import dataclass

from annotate.errors import AnnotateError
from annotate.project import feedback
from annotate.project.feedback import Highlighted
from annotate.store import essays, reads, rounds, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.reads import Read
from annotate.store.versions import Predicted


@dataclass(frozen=True)
class EssayView:
    """While an essay is `being_scored`, nothing that a model made of it is shown: the lead may be its scorer."""

    name: str
    essay: Highlighted
    reads: list[Read]
    machine: Predicted | None
    being_scored: bool


def view(store: Store, project: Project, name: str) -> EssayView:
    with store.reading() as db:
        entry = essays.named(db, project.id, name.strip())
        if entry is None:
            raise AnnotateError(f"No essay has the id {name.strip()!r}.")
        latest = rounds.latest(db, project.id)
        unread = rounds.unread(db, latest.id) if latest and latest.is_open else []
        if entry.rank is not None and essays.ids_by_rank(db, project.id, [entry.rank])[0] in {
            each.essay_id for each in unread
        }:
            return EssayView(entry.name, Highlighted(essays.texts(db, [entry.id])[0]), [], None, True)
        machine = None if entry.rank is None else versions.delivered_prediction(db, project.id, entry.rank)
        return EssayView(entry.name, feedback.highlighted(db, entry.id), reads.of_essay(db, entry.id), machine, False)


def neighbour(store: Store, project: Project, name: str, earlier: bool) -> str:
    """The id of the essay before or after this one in the input. At either end, or with no such id, the nearest."""
    with store.reading() as db:
        entry = essays.named(db, project.id, name.strip())
        return essays.neighbour(db, project.id, entry.id if entry else 0, earlier and entry is not None) or name
