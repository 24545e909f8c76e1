"""Scores and flags for essays that are not in the project."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from annotate import batching
from annotate.errors import AnnotateError
from annotate.features.texts import Texts
from annotate.files.essays import Essay, is_blank
from annotate.files.writing import Cell, Sheet
from annotate.parallel import HERE, Workers
from annotate.project.checks import alerts, flagging
from annotate.project.modelling import predictions
from annotate.project.modelling.predictions import Stored
from annotate.project.outputs import grades
from annotate.rubric import Rubric
from annotate.screening import NEAR_COPY, UNREADABLE, copies, watch
from annotate.screening.screen import Finding, Screen
from annotate.store import essays, flags, versions
from annotate.store.database import Store
from annotate.store.projects import Project

# Each essay that is remembered for the search for copies takes 512 bytes.
MAX_REMEMBERED = 100_000

Scored = tuple[str, list[Cell], Finding, list[str]]


def predict(
    store: Store,
    project: Project,
    new: Iterable[Essay],
    report: Callable[[int], None] = lambda _: None,
    workers: Workers = HERE,
    warn: Callable[[str], None] = lambda _: None,
) -> Sheet:
    """With the latest model, a chunk at a time. `report` is told how many are done, and `warn` of watch list hits."""
    with store.reading() as db:
        if (version := versions.latest(db, project.id)) is None:
            raise AnnotateError("There is no model yet. It is trained when the first round has been scored.")
    tools = predictions.stored(store, version), project.reported, flagging.screen_of(store, project)
    phrases, seen = alerts.phrases(store, project.id), _Seen(store, project)

    def calls(some: Iterable[Essay]) -> Iterator[tuple[object, ...]]:
        return ((*tools, phrases, chunk) for chunk in _chunks(some))

    def rows() -> Iterator[Sequence[Cell]]:
        for scored in batching.share_out(workers, _score, calls, new):
            for (name, cells, finding, hits), is_copy in zip(scored, seen.add(scored), strict=True):
                if hits:
                    warn(f"Alert: the essay {name!r} has words from the watch list: {', '.join(hits)}.")
                yield [name, *cells[:2], ";".join(finding.flags + (NEAR_COPY,) * is_copy), *cells[2:]]
            report(seen.count)

    by_trait = grades.trait_columns(project.rubric)
    numbers = ["machine_score", *by_trait[: len(project.trait_ids)]]
    return Sheet(["essay_id", "machine_score", "confidence", "flags", *by_trait], rows(), numbers)


class _Seen:
    """The project's essays, and the new ones so far. An essay is no copy of the project's essay with its own id."""

    def __init__(self, store: Store, project: Project) -> None:
        with store.reading() as db:
            sketches = [sketch for _, sketch in flags.sketches(db, project.id)]
            self._ranks = {each.name: each.rank for each in essays.entries(db, project.id) if each.rank is not None}
        self._pool, self._earlier, self._first, self.count = copies.Index(), copies.Index(), len(sketches), 0
        self._pool.add(range(len(sketches)), sketches)

    def add(self, scored: Sequence[Scored]) -> list[bool]:
        """Which of them are near copies."""
        sketches = [finding.sketch for _, _, finding, _ in scored]
        numbers = range(self._first + self.count, self._first + self.count + len(scored))
        own = [self._ranks.get(name, number) for (name, *_), number in zip(scored, numbers, strict=True)]
        if self.count < MAX_REMEMBERED:
            self._earlier.add(numbers, sketches)
        self.count += len(scored)
        found = self._pool.nearest(own, sketches) | self._earlier.nearest(numbers, sketches, only_earlier=True)
        return [row in found for row in range(len(scored))]


def _chunks(stream: Iterable[Essay]) -> Iterator[list[Essay]]:
    bare = (
        Essay(each.id, each.text, originals=[file._replace(content=None) for file in each.originals]) for each in stream
    )
    return batching.by_size(bare, lambda essay: len(essay.text), batching.MOST_ESSAYS, batching.MOST_CHARACTERS)


def _score(
    arrays: Stored, rubric: Rubric, screen: Screen, phrases: Sequence[str], chunk: Sequence[Essay]
) -> list[Scored]:
    texts = [essay.text for essay in chunk]
    guesses = predictions.predicted(predictions.load(arrays), Texts(texts), range(len(chunk)))
    findings = [
        finding._replace(flags=(UNREADABLE,)) if essay.is_unreadable else finding
        for essay, finding in zip(chunk, screen.check(texts), strict=True)
    ]
    found = zip(chunk, guesses, findings, watch.search(texts, phrases), strict=True)
    return [
        (essay.id, grades.machine_cells(rubric, None if is_blank(essay.text) else guess), finding, hits)
        for essay, guess, finding, hits in found
    ]
