"""The lead's view of one essay."""

from dataclasses import dataclass

from annotate.files.writing import Sheet
from annotate.project import feedback, history, rounds
from annotate.project.cases import Case
from annotate.project.feedback import Highlighted
from annotate.project.ledger import Ledger
from annotate.store import essays, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Predicted


@dataclass(frozen=True)
class EssayView:
    """While an essay is `awaited`, nothing that a model made of it is shown: the lead may be its scorer."""

    essay: Highlighted
    case: Case | None
    history: Sheet
    machine: list[Predicted] | None
    awaited: bool


def view(store: Store, project: Project, name: str) -> EssayView:
    with store.reading() as db:
        entry, ledger = essays.named(db, project.id, name), Ledger.load(db, project)
        awaited, delivered, machine = entry.rank in rounds.awaited(db, ledger), versions.delivered(db, project.id), None
        if delivered and entry.rank is not None and not awaited:
            machine = versions.predictions(db, delivered.id, entry.rank + 1, entry.rank).get(entry.rank)
        case = ledger.case_of(entry)
        reads = [read for read in ledger.history if read.essay_id == (case.first.essay_id if case else entry.id)]
        highlighted = feedback.highlighted(db, entry.id, not awaited)
        return EssayView(highlighted, case, history.of_reads(project, reads), machine, awaited)


def text_of(store: Store, case: Case) -> str:
    with store.reading() as db:
        return essays.texts(db, [case.first.essay_id])[0]


def neighbour(store: Store, project: Project, name: str, earlier: bool) -> str:
    """The id of the essay before or after this one in the input. At either end, its own."""
    with store.reading() as db:
        return essays.neighbour(db, project.id, name, earlier) or name
