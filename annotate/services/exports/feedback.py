"""Essays with their errors shown: as scorers marked them, or else as the detector found them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import jinja2

from annotate.domain import Entry, Project, Span
from annotate.domain.marks import merged, pieces
from annotate.files import Sheet
from annotate.services import rounds
from annotate.services.reads import Ledger, recording
from annotate.services.reads.scorebook import delivered
from annotate.store import Database, Store, detectors, essays, reads

CAUTIONS = {
    "scorer": "Scorers marked these errors.",
    "detector": "A model highlighted likely errors. Some are not errors, and it misses many.",
    "": "This essay has not been checked for errors.",
}

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("annotate.services.exports"), autoescape=True, trim_blocks=True, auto_reload=False
)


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
    if text and (marked_up := recording.marked_up(reads.of_essay(db, entry.id))):
        return Highlighted(
            text, merged([span for read in marked_up for span in read.errors or ()], len(text)), "scorer"
        )
    found = detectors.found(db, entry.id) if with_detector and not entry.erased else None
    return Highlighted(text) if found is None else Highlighted(text, found, "detector")


def marks_file(store: Store, project: Project) -> bytes:
    """The training essays as BEA-2019's JSON, to train a detector on. Each reader's marks are a list of their own."""
    with store.reading() as db:
        marked = recording.marked_training_essays(db, Ledger.load(db, project))
    records = ({"text": text, "edits": list(enumerate(read.errors for read in own))} for text, own in marked)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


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


def _every(store: Store, project: Project) -> Iterator[tuple[Sequence[str | None], Highlighted]]:
    with delivered(store, project.id) as (db, book, entries):
        awaited, rubric = rounds.awaited(db, book.ledger), book.ledger.project.reported
        for entry, score in zip(entries, map(book.score, entries), strict=True):
            yield (
                (entry.name, rubric.overall(score.points), score.source),
                highlighted(db, entry, entry.rank not in awaited),
            )
