"""Scores and flags for a stream of essays, from a project's model or a saved one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from annotate import batching
from annotate.arrays import Ints
from annotate.features.texts import Numbers, Texts
from annotate.files.essays import Essay, is_blank
from annotate.files.writing import Cell, Sheet
from annotate.parallel import Workers
from annotate.project.modelling import predictions
from annotate.project.modelling.predictions import Stored
from annotate.project.modelling.saved import owner_key
from annotate.project.outputs import grades
from annotate.project.reads import prompts
from annotate.rubric import Rubric
from annotate.screening import INFLATED, NEAR_COPY, UNREADABLE, copies, watch
from annotate.screening.prompts import Screens
from annotate.screening.screen import Finding
from annotate.store.versions import Predicted

# Each essay that is remembered for the search for copies takes 512 bytes.
MAX_REMEMBERED = 100_000


@dataclass(frozen=True)
class Kit:
    """All that another process needs to score essays. `rubric` has the reported scales."""

    arrays: Stored
    rubric: Rubric
    screens: Screens
    phrases: Sequence[str]
    task_column: str | None


class Scored(NamedTuple):
    """`hits` are phrases of the watch list, and `raw` has each trait's expected score, unless it is blank."""

    name: str
    key: int
    length: int
    cells: list[Cell]
    raw: list[float]
    finding: Finding
    hits: list[str]


class Seen:
    """A project's essays, and the new ones so far. `own` gives the place of the project's essay that a new one is."""

    def __init__(self, sketches: Sequence[Ints], own: Callable[[Scored], int | None]) -> None:
        self._pool, self._earlier, self._own = copies.Index(), copies.Index(), own
        self._pool.add(range(len(sketches)), sketches)
        self._first, self.count = len(sketches), 0

    def add(self, scored: Sequence[Scored]) -> list[bool]:
        """Which of them are near copies."""
        sketches = [each.finding.sketch for each in scored]
        numbers = range(self._first + self.count, self._first + self.count + len(scored))
        own = [
            number if place is None else place for place, number in zip(map(self._own, scored), numbers, strict=True)
        ]
        if self.count < MAX_REMEMBERED:
            self._earlier.add(numbers, sketches)
        self.count += len(scored)
        found = self._pool.nearest(own, sketches) | self._earlier.nearest(numbers, sketches, only_earlier=True)
        return [row in found for row in range(len(scored))]


def score(
    kit: Kit, new: Iterable[Essay], numbers_for: Callable[[Sequence[Essay]], Numbers], workers: Workers
) -> Iterator[list[Scored]]:
    """A chunk at a time."""

    def calls(some: Iterable[Essay]) -> Iterator[tuple[object, ...]]:
        for chunk in _chunks(some):  # A worker needs none of the students' other columns.
            named = [prompts.of_essay(kit.task_column, essay) for essay in chunk]
            yield kit, [replace(essay, other={}) for essay in chunk], named, numbers_for(chunk)

    return batching.share_out(workers, _score, calls, new)


def sheet(
    rubric: Rubric,
    chunks: Iterable[list[Scored]],
    seen: Seen,
    report: Callable[[int], None],
    warn: Callable[[str], None],
    last_words: Callable[[], Iterable[str]],
) -> Sheet:
    """`report` is told how many are done, and `warn` of watch list hits, and at the end of the `last_words`."""

    def rows() -> Iterator[Sequence[Cell]]:
        for chunk in chunks:
            for each, is_copy in zip(chunk, seen.add(chunk), strict=True):
                if each.hits:
                    warn(f"Alert: the essay {each.name!r} has words from the watch list: {', '.join(each.hits)}.")
                flags = ";".join(each.finding.flags + (NEAR_COPY,) * is_copy)
                yield [each.name, *each.cells[:2], flags, *each.cells[2:]]
            report(seen.count)
        for warning in last_words():
            warn(warning)

    by_trait = grades.trait_columns(rubric)
    numbers = ["machine_score", *by_trait[: len(rubric.traits)]]
    return Sheet(["essay_id", "machine_score", "confidence", "flags", *by_trait], rows(), numbers)


def _chunks(stream: Iterable[Essay]) -> Iterator[list[Essay]]:
    """The files' bytes go first, since only the texts' length bounds a chunk."""
    bare = (replace(each, originals=[file._replace(content=None) for file in each.originals]) for each in stream)
    return batching.by_size(bare, lambda essay: len(essay.text), batching.MOST_ESSAYS, batching.MOST_CHARACTERS)


def _score(kit: Kit, chunk: Sequence[Essay], named: Sequence[str], numbers: Numbers) -> list[Scored]:
    texts = [essay.text for essay in chunk]
    guesses = predictions.predicted(predictions.load(kit.arrays), Texts(texts, None, numbers), range(len(chunk)))
    found = zip(chunk, guesses, kit.screens.check(texts, named), watch.search(texts, kit.phrases), strict=True)
    return [
        Scored(
            essay.id,
            owner_key(essay.id, essay.text),
            len(essay.text),
            grades.machine_cells(kit.rubric, None if is_blank(essay.text) else guess),
            [] if is_blank(essay.text) else [each.raw for each in guess],
            finding._replace(flags=_flags(essay, finding, guess)),
            hits,
        )
        for essay, guess, finding, hits in found
    ]


def _flags(essay: Essay, finding: Finding, guess: Sequence[Predicted]) -> tuple[str, ...]:
    if essay.is_unreadable:
        return (UNREADABLE,)
    if not is_blank(essay.text) and any(each.inflated for each in guess):
        return (*finding.flags, INFLATED)
    return finding.flags
