"""Signals in a simulation. Each model that takes them runs twice: as it is, and under a longer name with them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from annotate.errors import AnnotateError
from annotate.files.scored import Dataset
from annotate.learner import BASELINE, Learner, ModelChoice
from annotate.models import Recipe, storage
from annotate.models.base import Model
from annotate.models.signals import signals_from
from annotate.models.signals.base import Signal, Sources
from annotate.neural.packed import Detector

WITH_SIGNALS = " with signals"


@dataclass(frozen=True)
class Supplied(Dataset):
    """Essays, with a detector or an earlier model."""

    sources: Sources = field(default_factory=Sources)


def supplied(dataset: Dataset, detector: Detector | None, earlier: tuple[Model, int] | None) -> Dataset:
    """`earlier` is a model, and the size of its scale."""
    if not (detector or earlier):
        return dataset
    steps = [(earlier[0], (len(dataset.scale) - 1) / (earlier[1] - 1))] if earlier else []
    parts = [dataset.digest.encode(), *(storage.dump(each) for each in (detector, earlier and earlier[0]) if each)]
    fields: dict[str, Any] = vars(dataset) | {"digest": hashlib.sha256(b"".join(parts)).hexdigest()}
    return Supplied(**fields, sources=Sources(detector=detector, earlier=steps))


def of(dataset: Dataset) -> tuple[Signal, ...]:
    sources = dataset.sources if isinstance(dataset, Supplied) else Sources()
    return signals_from(replace(sources, outside=[(name, None) for name in dataset.numbers]))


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
