"""Essays with their errors shown: as scorers marked them, or else as the detector found them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import jinja2

from annotate.files.writing import Sheet
from annotate.marks import Marked, Span, pieces
from annotate.project.cycle import rounds
from annotate.project.outputs import grades
from annotate.project.reads.ledger import Ledger
from annotate.store import detectors, essays, reads
from annotate.store.database import Database, Store
from annotate.store.essays import Entry
from annotate.store.projects import Project
from annotate.store.reads import FIRST, QUEUE, REVIEW, SECOND, Read

CAUTIONS = {
    "scorer": "A scorer marked these errors.",
    "detector": "A model highlighted likely errors. Some are not errors, and it misses many.",
    "": "This essay has not been checked for errors.",
}

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("annotate.project.outputs"), autoescape=True)


@dataclass(frozen=True)
class Highlighted:
    text: str
    errors: Sequence[Span] = ()
    marked_by: str = ""

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        return pieces(self.text, self.errors)

    @property
    def caution(self) -> str:
        return CAUTIONS[self.marked_by]


def highlighted(db: Database, entry: Entry, with_detector: bool) -> Highlighted:
    [text] = essays.own_texts(db, [entry])
    if text and (read := _marked_up(reads.of_essay(db, entry.id))):
        return Highlighted(text, read.errors or (), "scorer")
    found = detectors.found(db, entry.id) if with_detector and not entry.erased else None
    return Highlighted(text) if found is None else Highlighted(text, found, "detector")


def marked_for_training(db: Database, ledger: Ledger) -> list[Marked]:
    """The training essays that a scorer marked up."""
    found = [read for case in ledger.training if (read := _marked_up(case.compared))]
    texts = essays.texts(db, [read.essay_id for read in found])
    return [Marked(text, read.errors) for text, read in zip(texts, found, strict=True)]


def marks_file(store: Store, project: Project) -> bytes:
    """Those, as BEA-2019's JSON, to train a detector on."""
    with store.reading() as db:
        marked = marked_for_training(db, Ledger.load(db, project))
    return "".join(json.dumps({"text": each.text, "edits": [[0, each.errors]]}) + "\n" for each in marked).encode()


def _marked_up(standing: Sequence[Read]) -> Read | None:
    return next(
        (read for read in standing if read.errors is not None and read.purpose in (FIRST, SECOND, REVIEW, QUEUE)), None
    )


def sheet(store: Store, project: Project) -> Sheet:
    """Errors are in [[double brackets]]."""
    rows = [
        (
            *scored,
            essay.marked_by,
            len(essay.errors) if essay.marked_by else None,
            "".join(f"[[{text}]]" if wrong else text for text, wrong in essay.pieces),
        )
        for scored, essay in _every(store, project)
    ]
    return Sheet(["essay_id", "score", "source", "marked_by", "errors", "essay"], rows, ["score"])


def page(store: Store, project: Project) -> bytes:
    """HTML that prints an essay to a page."""
    return _TEMPLATES.get_template("feedback.html").render(name=project.name, essays=_every(store, project)).encode()


def _every(store: Store, project: Project) -> Iterator[tuple[Sequence[str | float | None], Highlighted]]:
    scores = grades.scores(store, project).rows
    with store.reading() as db:
        awaited = rounds.awaited(db, Ledger.load(db, project))
        for entry, row in zip(essays.entries(db, project.id), scores, strict=True):
            yield row[:3], highlighted(db, entry, entry.rank not in awaited)
