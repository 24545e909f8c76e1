"""What a user asks the simulator to compare."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from annotate import learner
from annotate.errors import AnnotateError
from annotate.files.scored import Dataset
from annotate.learner import ModelChoice, StrategyChoice
from annotate.simulation.replay import Chain, derive_seed
from annotate.simulation.runner import check_sizes, pool_size
from annotate.simulation.signals import built_in

DEFAULT_SIZES = (25, 50, 100, 200)
DEFAULT_RUNS = 10
MAX_REPEATS = 1000
BASELINE = (learner.BASELINE, "random")


@dataclass(frozen=True)
class Plan:
    """Each run draws a new holdout. Each trial of a run gives the strategies a new seed."""

    models: Sequence[ModelChoice]
    strategies: Sequence[StrategyChoice]
    sizes: Sequence[int]
    batch_size: int = learner.DEFAULT_BATCH_SIZE
    runs: int = DEFAULT_RUNS
    trials: int = 1
    seed: int = 0

    def check(self, datasets: Sequence[Dataset]) -> None:
        check_methods(self.models, self.strategies, self.batch_size)
        if not (self.runs >= 1 and 1 <= self.runs * self.trials <= MAX_REPEATS):
            raise AnnotateError(f"Runs times trials must be from 1 to {MAX_REPEATS:,}.")
        for dataset in datasets:
            check_sizes(dataset, self.sizes)

    def chains(self, datasets: Sequence[Dataset]) -> list[Chain]:
        """All pairs, and the length-only baseline, share their splits and seeds, so that comparisons are paired."""
        return [
            Chain(
                dataset.name,
                run,
                trial,
                model,
                strategy,
                tuple(self.sizes),
                self.batch_size,
                split_seed=derive_seed(self.seed, run),
                seed=derive_seed(self.seed, run, trial),
            )
            for dataset in datasets
            for run in range(1, self.runs + 1)
            for trial in range(1, self.trials + 1)
            for model, strategy in dict.fromkeys([*product(self.models, self.strategies), BASELINE])
        ]


def check_methods(models: Sequence[ModelChoice], strategies: Sequence[StrategyChoice], batch_size: int) -> None:
    if not (models and strategies):
        raise AnnotateError("Choose at least one model and one strategy.")
    built_in(models)
    for strategy in strategies:
        if isinstance(strategy, str):
            learner.check_strategy(strategy)
    learner.check_batch_size(batch_size)


def parse_sizes(text: str, datasets: Sequence[Dataset]) -> list[int]:
    """With no text, those of the usual sizes that leave a strategy a choice: on all the essays, every one is alike."""
    if not text.strip():
        most = max(min(map(pool_size, datasets)) * 2 // 3, 1)
        return sorted({min(size, most) for size in DEFAULT_SIZES})
    parts = re.split(r"[,;\s]+", text.strip(",; "))
    if not all(re.fullmatch(r"[1-9]\d{0,8}", part) for part in parts):
        raise AnnotateError("Sizes must be whole numbers above 0, such as 50,100.")
    return sorted(set(map(int, parts)))
