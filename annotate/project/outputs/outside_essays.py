"""Scores and flags for essays that are not in the project."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from annotate import batching
from annotate.errors import AnnotateError
from annotate.features.texts import Numbers, Texts
from annotate.files.essays import Essay, is_blank
from annotate.files.writing import Cell, Sheet
from annotate.parallel import HERE, Workers
from annotate.project.checks import alerts, flagging
from annotate.project.modelling import predictions
from annotate.project.modelling.predictions import Stored
from annotate.project.outputs import grades
from annotate.project.signals import columns
from annotate.rubric import Rubric
from annotate.sampling import identity
from annotate.screening import INFLATED, NEAR_COPY, UNREADABLE, copies, watch
from annotate.screening.screen import Finding, Screen
from annotate.store import essays, flags, signals, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Predicted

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

    numbers_for = _Numbers(store, project, [each.name for each in version.outside])

    def calls(some: Iterable[Essay]) -> Iterator[tuple[object, ...]]:
        for chunk in _chunks(some):  # A worker needs none of the students' other columns.
            yield *tools, phrases, [replace(essay, other={}) for essay in chunk], numbers_for(chunk)

    def rows() -> Iterator[Sequence[Cell]]:
        for scored in batching.share_out(workers, _score, calls, new):
            for (name, cells, finding, hits), is_copy in zip(scored, seen.add(scored), strict=True):
                if hits:
                    warn(f"Alert: the essay {name!r} has words from the watch list: {', '.join(hits)}.")
                yield [name, *cells[:2], ";".join(finding.flags + (NEAR_COPY,) * is_copy), *cells[2:]]
            report(seen.count)
        for warning in numbers_for.warnings():
            warn(warning)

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
    """The files' bytes go first, since only the texts' length bounds a chunk."""
    bare = (replace(each, originals=[file._replace(content=None) for file in each.originals]) for each in stream)
    return batching.by_size(bare, lambda essay: len(essay.text), batching.MOST_ESSAYS, batching.MOST_CHARACTERS)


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
            texts = batching.fetched(ranks, partial(essays.texts_by_rank, db, self._project.id))
            return dict(zip(map(identity, texts), ranks, strict=True))


def _score(
    arrays: Stored, rubric: Rubric, screen: Screen, phrases: Sequence[str], chunk: Sequence[Essay], numbers: Numbers
) -> list[Scored]:
    texts = [essay.text for essay in chunk]
    guesses = predictions.predicted(predictions.load(arrays), Texts(texts, None, numbers), range(len(chunk)))
    found = zip(chunk, guesses, screen.check(texts), watch.search(texts, phrases), strict=True)
    return [
        (
            essay.id,
            grades.machine_cells(rubric, None if is_blank(essay.text) else guess),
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
