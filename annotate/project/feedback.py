"""Essays with their errors shown: as scorers marked them, or else as the detector found them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import jinja2

from annotate.files.writing import Sheet
from annotate.marks import Span, pieces
from annotate.project import export
from annotate.store import detectors, essays, reads
from annotate.store.database import Database, Store
from annotate.store.projects import Project

CAUTIONS = {
    "scorer": "A scorer marked these errors.",
    "detector": "A model highlighted likely errors. Some are not errors, and it misses many.",
    "": "This essay has not been checked for errors.",
}

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("annotate.project"), autoescape=True)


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


def highlighted(db: Database, essay_id: int) -> Highlighted:
    [text] = essays.texts(db, [essay_id])
    marked = [read.errors for read in reads.of_essay(db, essay_id) if read.errors is not None]
    if marked:
        return Highlighted(text, marked[0], "scorer")
    found = detectors.found(db, essay_id)
    return Highlighted(text) if found is None else Highlighted(text, found, "detector")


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
    scores = export.scores(store, project).rows
    with store.reading() as db:
        for entry, row in zip(essays.entries(db, project.id), scores, strict=True):
            yield row[:3], highlighted(db, entry.id)
