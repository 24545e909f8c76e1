"""A pretrained encoder reads a simulation's essays once, or every worker would."""

from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path

from annotate.features.texts import Texts
from annotate.files.scored import Dataset
from annotate.models import Recipe
from annotate.models.signals.outside import Outside
from annotate.parallel import Progress, Workers, part_of
from annotate.simulation import signals


class SharedReading:
    """Where there is something to read, that is the first half of the progress."""

    def __init__(self, folder: Path, workers: Workers, progress: Progress) -> None:
        # A cluster's machines may not see this folder, so they keep no cache.
        self.cache = None if workers.scheduler else folder.resolve() / "cache"
        self._whole = self._rest = progress

    def fill(self, datasets: Sequence[Dataset], models: Collection[str]) -> None:
        named = [signal for model in set(map(signals.recipe_of, models)) for signal in Recipe.parse(model).signals]
        slow = [
            (dataset, [*named, *(each for each in signals.of(dataset) if not isinstance(each, Outside))])
            for dataset in datasets
        ]
        steps = [step for dataset, own in slow if own for step in product([Texts(dataset.texts, self.cache)], own)]
        if self.cache is None or not steps:
            return
        for done, (texts, signal) in enumerate(steps):
            signal.prepare(texts, part_of(self._whole, done, 2 * len(steps)))
        self._rest = part_of(self._whole, 1, 2)

    def progress(self, share: float) -> None:
        """Of the runs themselves."""
        self._rest(share)
