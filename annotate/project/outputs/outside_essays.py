"""Scores and flags, by a project's model, for essays that are not in the project."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from annotate import batching
from annotate.errors import AnnotateError
from annotate.features.texts import Numbers
from annotate.files.essays import Essay, is_blank
from annotate.files.writing import Sheet
from annotate.parallel import HERE, Workers
from annotate.project.checks import alerts, flagging
from annotate.project.modelling import predictions
from annotate.project.outputs import scoring_kit
from annotate.project.outputs.scoring_kit import MAX_REMEMBERED, Kit, Seen
from annotate.project.signals import columns
from annotate.sampling import identity
from annotate.store import essays, flags, signals, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Version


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
    chunks, seen = scoring_kit.score(kit, new, numbers_for, workers), Seen(sketches, lambda each: ranks.get(each.name))
    return scoring_kit.sheet(kit.rubric, chunks, seen, report, warn, numbers_for.warnings)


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
