"""Run a simulation's tasks in parallel, and keep each result as it comes, so that an interrupted one resumes."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Protocol, TypeVar

from annotate.engine.features.texts import Texts
from annotate.engine.learner import ModelChoice
from annotate.engine.models.signals.base import Signal
from annotate.engine.models.signals.outside import Outside
from annotate.errors import AnnotateError
from annotate.files.partials import OWNER_ONLY
from annotate.files.scored import Dataset
from annotate.parallel import Progress, Workers, part_of
from annotate.simulation import signals

FILE = "finished.jsonl"
# The parts of the package that a result depends on.
CODE = ("features", "neural", "models", "selection", "planning", "screening", "metrics", "simulation")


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
    files = [package / "learner.py", package / "sampling.py"]
    files += sorted(file for part in CODE for file in (package / part).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
