"""Scores and flags for a stream of essays, from a project's model or a saved one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from annotate import parallel
from annotate.arrays import Ints
from annotate.domain import Project, Rubric
from annotate.engine.features.texts import Numbers, Texts
from annotate.engine.sampling import identity
from annotate.engine.screening import INFLATED, NEAR_COPY, UNREADABLE, copies, watch
from annotate.engine.screening.screen import Finding, Screens
from annotate.errors import AnnotateError
from annotate.files import Cell, Sheet
from annotate.files.essays import Essay, is_blank
from annotate.files.key_points import cell_of, column_of
from annotate.parallel import HERE, Workers
from annotate.services.exports import grades
from annotate.services.reads import prompts
from annotate.services.review import alerts, flagging
from annotate.services.signals import columns
from annotate.services.training import predictions
from annotate.services.training.predictions import Stored
from annotate.services.training.saved_model import owner_key
from annotate.store import Store, essays, flags, signals, versions
from annotate.store.key_points import load_found
from annotate.store.versions import Predicted, Version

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

    return parallel.share_out(workers, _score, calls, new)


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
    return Sheet(["essay_id", "machine_score", "confidence", "flags", *by_trait, *column_of(rubric)], rows(), numbers)


def _chunks(stream: Iterable[Essay]) -> Iterator[list[Essay]]:
    """The files' bytes go first, since only the texts' length bounds a chunk."""
    bare = (replace(each, originals=[file._replace(content=None) for file in each.originals]) for each in stream)
    return parallel.batches_by_size(bare, lambda essay: len(essay.text), parallel.MOST_ESSAYS, parallel.MOST_CHARACTERS)


def _score(kit: Kit, chunk: Sequence[Essay], named: Sequence[str], numbers: Numbers) -> list[Scored]:
    texts = [essay.text for essay in chunk]
    guesses = predictions.predicted(predictions.load(kit.arrays), Texts(texts, None, numbers), range(len(chunk)))
    found = zip(chunk, guesses, kit.screens.check(texts, named), watch.search(texts, kit.phrases), strict=True)
    return [
        Scored(
            essay.id,
            owner_key(essay.id, essay.text),
            len(essay.text),
            _cells(kit.rubric, None if is_blank(essay.text_to_score) else guess),
            [] if is_blank(essay.text_to_score) else [each.raw for each in guess],
            finding._replace(flags=_flags(essay, finding, guess)),
            hits,
        )
        for essay, guess, finding, hits in found
    ]


def _cells(rubric: Rubric, guess: Sequence[Predicted] | None) -> list[Cell]:
    found = [point.id for trait in guess or () for point in load_found(trait.found)]
    return [*grades.machine_cells(rubric, guess), *cell_of(rubric, found)]


def _flags(essay: Essay, finding: Finding, guess: Sequence[Predicted]) -> tuple[str, ...]:
    if essay.is_unreadable:
        return (UNREADABLE,)
    if not is_blank(essay.text) and any(each.inflated for each in guess):
        return (*finding.flags, INFLATED)
    return finding.flags


def latest_model(store: Store, project: Project) -> Version:
    with store.reading() as db:
        if (version := versions.latest(db, project.id)) is None:
            raise AnnotateError("There is no model yet. It is trained when the first round has been scored.")
    return version


def predict(
    store: Store,
    project: Project,
    new: Iterable[Essay],
    report: Callable[[int], None] = lambda _: None,
    workers: Workers = HERE,
    warn: Callable[[str], None] = lambda _: None,
) -> Sheet:
    """An essay is no copy of the project's essay with its own id."""
    version, phrases = latest_model(store, project), alerts.phrases(store, project.id)
    screens = flagging.screens_of(store, project)
    kit = Kit(predictions.stored(store, version), project.reported, screens, phrases, project.task_column)
    with store.reading() as db:
        sketches = [sketch for _, sketch in flags.sketches(db, project.id)]
        ranks = {each.name: each.rank for each in essays.entries(db, project.id)}
    numbers_for = _Numbers(store, project, [each.name for each in version.outside])
    chunks, seen = score(kit, new, numbers_for, workers), Seen(sketches, lambda each: ranks.get(each.name))
    return sheet(kit.rubric, chunks, seen, report, warn, numbers_for.warnings)


class _Numbers:
    """A new essay's outside numbers are in its own columns, or else are those of the project's essay with its text."""

    def __init__(self, store: Store, project: Project, names: Sequence[str]) -> None:
        self._store, self._project, self._gaps = store, project, dict.fromkeys(names, 0)
        self._first: dict[str, list[float]] = {name: [] for name in names}

    def __call__(self, chunk: Sequence[Essay]) -> Numbers:
        found = {name: np.array(columns.of_late(name, chunk, self._project.rubric)) for name in self._gaps}
        if any(np.isnan(own).any() for own in found.values()):
            ranks = [self._ranks.get(identity(essay.text), -1) for essay in chunk]
            for name, known in predictions.numbers_of(self._store, self._project.id, ranks).items():
                if name in found:
                    found[name] = np.where(np.isnan(found[name]), known, found[name])
        for name, own in found.items():
            self._first[name].extend(own[: MAX_REMEMBERED - len(self._first[name])].tolist())
            self._gaps[name] += int(np.isnan(own[[not is_blank(essay.text) for essay in chunk]]).sum())
        return found

    def warnings(self) -> list[str]:
        with self._store.reading() as db:
            return [
                doubt
                for each in signals.listed(db, self._project.id)
                if each.name in self._gaps
                for doubt in columns.doubts_of_new(db, each, self._first[each.name], self._gaps[each.name])
            ]

    @cached_property
    def _ranks(self) -> dict[bytes, int]:
        with self._store.reading() as db:
            ranks = range(essays.rank_count(db, self._project.id))
            texts = parallel.fetched_batches(ranks, partial(essays.texts_by_rank, db, self._project.id))
            return dict(zip(map(identity, texts), ranks, strict=True))
