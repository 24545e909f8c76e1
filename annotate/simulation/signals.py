"""Signals in a simulation. Each model that takes them runs twice: as it is, and under a longer name with them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from annotate.engine.learner import BASELINE, Learner, ModelChoice
from annotate.engine.models import Recipe, storage
from annotate.engine.models.base import Model
from annotate.engine.models.signals.attached import Earlier, ErrorRate
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.outside import Outside
from annotate.engine.neural.packed import Detector
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset

WITH_SIGNALS = " with signals"


@dataclass(frozen=True)
class Supplied(Dataset):
    """Essays with their signals, which may include a detector or an earlier model."""

    signals: tuple[Signal, ...] = ()


def supplied(dataset: Dataset, detector: Detector | None, earlier: tuple[Model, int] | None) -> Dataset:
    """`earlier` is a model, and the size of its scale."""
    signals: tuple[Signal, ...] = (*ErrorRate.of(detector), *of(dataset))
    if earlier:
        signals += (Earlier(earlier[0], (len(dataset.scale) - 1) / (earlier[1] - 1)),)
    files = [storage.dump(source) for source in (detector, earlier and earlier[0]) if source]
    digest = hashlib.sha256(b"".join([dataset.digest.encode(), *files])).hexdigest()
    fields: dict[str, Any] = vars(dataset) | {"digest": digest}
    return Supplied(**fields, signals=signals)


def of(dataset: Dataset) -> tuple[Signal, ...]:
    return dataset.signals if isinstance(dataset, Supplied) else tuple(map(Outside, dataset.numbers))


def with_and_without(models: Sequence[ModelChoice], datasets: Sequence[Dataset]) -> list[ModelChoice]:
    if not any(map(of, datasets)):
        return list(models)
    if not (takers := [model for model in models if isinstance(model, str) and Recipe.parse(model).takes_signals]):
        raise AnnotateError("None of these models takes signals. Choose gp, gp-encoder or gp-reader.")
    return [*models, *(model + WITH_SIGNALS for model in takers)]


def recipe_of(model: ModelChoice) -> ModelChoice:
    return model.removesuffix(WITH_SIGNALS) if isinstance(model, str) else model


def built_in(models: Iterable[ModelChoice]) -> list[Recipe]:
    """The recipes of those that are Annotate's."""
    return [
        Recipe.parse(model).checked()
        for model in map(recipe_of, models)
        if isinstance(model, str) and model != BASELINE
    ]


def attached(learner: Learner, dataset: Dataset, model: ModelChoice) -> Learner:
    return learner.with_signals(of(dataset)) if model != recipe_of(model) else learner
