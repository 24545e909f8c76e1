"""The lead's view of one essay."""

from dataclasses import dataclass

from annotate.files.writing import Sheet
from annotate.project.cycle import rounds
from annotate.project.outputs import feedback, history
from annotate.project.outputs.feedback import Highlighted
from annotate.project.reads.cases import Case
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.scorebook import Scorebook
from annotate.store import essays
from annotate.store.database import Store
from annotate.store.deliveries import Score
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
    flags: tuple[str, ...]
    delivered: Score | None
    erased: bool


def view(store: Store, project: Project, name: str) -> EssayView:
    with store.reading() as db:
        entry, ledger = essays.named(db, project.id, name), Ledger.load(db, project)
        awaited, book = entry.rank in rounds.awaited(db, ledger), Scorebook.load(db, ledger, [entry])
        case = ledger.case_of(entry)
        reads = [read for read in ledger.history if read.essay_id == (case.first.essay_id if case else entry.id)]
        return EssayView(
            feedback.highlighted(db, entry, not awaited),
            case,
            history.of_reads(project, reads),
            None if awaited else book.guess(entry),
            awaited,
            book.flags(entry),
            None if awaited else book.sealed.get(entry.id),
            entry.erased,
        )


def text_of(store: Store, essay_id: int) -> str:
    with store.reading() as db:
        return essays.texts(db, [essay_id])[0]


def neighbour(store: Store, project: Project, name: str, earlier: bool) -> str:
    """The id of the essay before or after this one in the input. At either end, its own."""
    with store.reading() as db:
        return essays.neighbour(db, project.id, name, earlier) or name
