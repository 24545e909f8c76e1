"""One simulated project: a split of the essays, and a learner that is given each score only when it asks."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from annotate.arrays import Ints
from annotate.engine import sampling
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner, ModelChoice, StrategyChoice, one_thread
from annotate.engine.metrics import qwk
from annotate.engine.models.base import Model
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.outside import Outside
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset
from annotate.files.partials import OWNER_ONLY
from annotate.parallel import Progress, Workers, part_of
from annotate.simulation import signals

HOLDOUT_SHARE = 0.3
MAX_HOLDOUT = 3000
# The features of a dataset up to this size are worked out once, and shared by its splits.
MAX_SHARED = 6000
COLUMNS = ["dataset", "run", "trial", "model", "strategy", "size", "qwk"]
MIN_HOLDOUT = 5
FILE = "finished.jsonl"
# The parts of the package that a result depends on.
CODE = ("engine", "simulation")


@dataclass(frozen=True)
class Chain:
    """A training set taken through all its sizes. With no `batch_size`, each size is picked afresh."""

    dataset: str
    run: int
    trial: int
    model: ModelChoice
    strategy: StrategyChoice
    sizes: tuple[int, ...]
    batch_size: int | None
    split_seed: int
    seed: int


@dataclass(frozen=True)
class Split:
    learner: Learner
    pool_points: Ints
    holdout: Texts
    holdout_points: Ints


def derive_seed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4])


def holdout_size(distinct: int) -> int:
    return min(round(distinct * HOLDOUT_SHARE), MAX_HOLDOUT)


def split(dataset: Dataset, seed: int, shared: Texts | None = None, cache: Path | None = None) -> Split:
    """Cut as a project is: identical texts are one essay, and the holdout is the start of a permutation."""
    order, students = sampling.units(dataset.texts, seed)
    holdout, pool = np.split(order, [holdout_size(len(order))])

    def load(rows: Ints) -> Pool:
        if shared is not None:
            return Pool.part_of(shared, rows)
        return Pool([dataset.texts[row] for row in rows], cache, dataset.numbers_of(rows))

    learner = Learner(len(pool), lambda rows: load(pool[rows]), len(dataset.scale), seed, students[len(holdout) :])
    points = np.array(dataset.points)
    return Split(learner, points[pool], load(holdout), points[holdout])


def grow(
    learner: Learner,
    ask: Callable[[int], int],
    model: ModelChoice,
    strategy: StrategyChoice,
    sizes: Sequence[int],
    batch_size: int,
    calibrate: bool = False,
) -> Iterator[tuple[dict[int, int], Model]]:
    """Go round by round, as a project does, and give the scores and the model at each size.

    A size inside a round is measured on the round's first essays, so measuring changes no pick.
    """
    scores: dict[int, int] = {}
    batch: list[int] = []
    fitted = None
    for size in sizes:
        while len(scores) < size:
            batch = batch or learner.pick(strategy, batch_size, scores, model, fitted)
            now, batch = batch[: size - len(scores)], batch[size - len(scores) :]
            scores, fitted = scores | {row: ask(row) for row in now}, None
        yield scores, (fitted := learner.fit(model, scores, calibrate=calibrate))


def models_of(chain: Chain, essays: Split) -> Iterator[Model]:
    """The model at each size. The holdout's scores are not within reach."""
    steps = (
        [(chain.seed, chain.sizes, chain.batch_size)]
        if chain.batch_size
        else [(derive_seed(chain.seed, size), (size,), size) for size in chain.sizes]
    )
    for seed, sizes, batch_size in steps:
        learner = essays.learner.with_seed(seed)
        for _, model in grow(learner, essays.pool_points.item, chain.model, chain.strategy, sizes, batch_size):
            yield model


@one_thread
def run(dataset: Dataset, chain: Chain, cache: Path | None = None) -> list[float | None]:
    """Holdout QWK at each size."""
    essays = recent.split(dataset, chain.split_seed, cache)
    essays = replace(essays, learner=signals.attached(essays.learner, dataset, chain.model))
    chain = replace(chain, model=signals.recipe_of(chain.model))
    return [qwk(essays.holdout_points, model.predict(essays.holdout).points) for model in models_of(chain, essays)]


class _Recent(threading.local):
    """Chains arrive grouped by dataset and split, so a worker keeps the features of the last of each."""

    source: tuple[str, Path | None] | None = None
    seed: int | None = None

    def split(self, dataset: Dataset, seed: int, cache: Path | None) -> Split:
        if (dataset.digest, cache) != self.source:
            self.shared = Texts(dataset.texts, cache, dataset.numbers) if len(dataset.texts) <= MAX_SHARED else None
            self.source, self.seed = (dataset.digest, cache), None
        if seed != self.seed:
            self.last, self.seed = split(dataset, seed, self.shared, cache), seed
        return self.last


recent = _Recent()


def pool_size(dataset: Dataset) -> int:
    distinct = len(sampling.units(dataset.texts, 0)[0])
    if holdout_size(distinct) < MIN_HOLDOUT:
        raise AnnotateError(f"{dataset.name}: {distinct} different essays are too few to simulate.")
    return distinct - holdout_size(distinct)


def check_sizes(dataset: Dataset, sizes: Sequence[int]) -> None:
    if max(sizes) > (pool := pool_size(dataset)):
        raise AnnotateError(
            f"{dataset.name}: a size of {max(sizes):,} is more than the {pool:,} essays outside the holdout."
        )


def run_chains(
    datasets: Sequence[Dataset],
    chains: Sequence[Chain],
    folder: Path,
    workers: Workers,
    progress: Progress,
) -> pd.DataFrame:
    """A row for each trial, in the order of the chains."""
    by_name = {dataset.name: [dataset] for dataset in datasets}
    results = run_all(_play, by_name, chains, folder, workers, progress)
    rows = [
        (chain.dataset, chain.run, chain.trial, str(chain.model), str(chain.strategy), size, figure)
        for chain, figures in zip(chains, results, strict=True)
        for size, figure in zip(chain.sizes, figures, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"qwk": float})


def _play(datasets: Sequence[Dataset], chain: Chain, cache: Path | None) -> list[float | None]:
    return run(datasets[0], chain, cache)


class _Task(Protocol):
    """Its `repr` has every setting that its result depends on."""

    @property
    def dataset(self) -> str: ...

    @property
    def model(self) -> ModelChoice: ...


Task = TypeVar("Task", bound=_Task)


def run_all(
    play: Callable[[Sequence[Dataset], Task, Path | None], Any],
    datasets: Mapping[str, Sequence[Dataset]],
    tasks: Sequence[Task],
    folder: Path,
    workers: Workers,
    progress: Progress,
) -> list[Any]:
    """Each task's result, in order. One is reused only for the same essays, settings and code.

    `play` takes the datasets that a task names, the task, and a folder for features. It gives what JSON can hold.
    """
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / FILE).touch(OWNER_ONLY)
        journal = (folder / FILE).open("a+", encoding="utf-8", errors="replace")
    except OSError as error:
        raise AnnotateError(f"{folder}: cannot be written ({error.strerror}).") from None
    keys = {task: _key(datasets[task.dataset], task) for task in tasks}
    with journal:
        journal.seek(0)
        finished: dict[str, Any] = {}
        for line in journal:
            with suppress(ValueError):  # A line that a crash cut short.
                finished |= json.loads(line)
        waiting = [task for task in tasks if keys[task] not in finished]
        # A cluster's machines may not see this folder, so they keep no cache.
        features = None if workers.scheduler else folder.resolve() / "cache"
        if features:
            progress = _encode_once(datasets.values(), {task.model for task in waiting}, features, progress)
        results = workers.map(play, ((datasets[task.dataset], task, features) for task in waiting))
        for done, (result, task) in enumerate(zip(results, waiting, strict=True), len(tasks) - len(waiting) + 1):
            finished[keys[task]] = result
            journal.write("\n" + json.dumps({keys[task]: result}))
            journal.flush()
            progress(done / len(tasks))
    return [finished[keys[task]] for task in tasks]


def _encode_once(
    datasets: Iterable[Sequence[Dataset]], models: Iterable[ModelChoice], features: Path, progress: Progress
) -> Progress:
    """A pretrained encoder reads the essays here, or every worker would. Returns the progress of what is left."""
    of_models = [signal for recipe in set(signals.built_in(models)) for signal in recipe.signals]
    steps: list[tuple[Texts, Signal]] = []
    for dataset in (dataset for group in datasets for dataset in group):
        if slow := [*of_models, *(signal for signal in signals.of(dataset) if not isinstance(signal, Outside))]:
            steps += product([Texts(dataset.texts, features)], slow)
    for done, (texts, signal) in enumerate(steps):
        signal.prepare(texts, part_of(progress, done, 2 * len(steps)))
    return part_of(progress, 1, 2) if steps else progress


def _key(datasets: Sequence[Dataset], task: _Task) -> str:
    content = repr(([dataset.digest for dataset in datasets], task, _code_digest()))
    return hashlib.sha256(content.encode()).hexdigest()[:24]


@cache
def _code_digest() -> str:
    package = Path(__file__).parents[1]
    files = sorted(file for part in CODE for file in (package / part).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
