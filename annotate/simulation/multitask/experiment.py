"""Which networks are trained, and in what order. Each finished one is a file, so a study resumes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.models import READER, storage
from annotate.engine.neural.packed import DEFAULT_ENCODER, OBJECTIVES, PRESETS, TRANSFORMER, Settings
from annotate.errors import AnnotateError
from annotate.files.corpora import SCALE_SIZE, Corpus
from annotate.files.saving import replace_file
from annotate.parallel import Progress, Workers

ALL_THREE = "aes+lm+ged"
# What each model is trained for, unless the user names objectives. The two LSTMs stand in for NEA.
# The reader is a live project's model, for comparison. It is no network, and is run only when it is named.
MODELS = {
    "bilstm": ("aes", "aes+lm", ALL_THREE, "ged", "ged+lm"),
    "lstm-50": ("aes",),
    "lstm-300": ("aes",),
    "transformer": ("aes", "aes+ged"),
    READER: ("aes",),
}

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Study:
    models: Sequence[str] = tuple(name for name in MODELS if name != READER)
    objectives: Sequence[str] = ()
    seeds: int = 3
    gammas: Sequence[float] = (0.1, 0.4, 0.7, 0.9)
    preset: str = "small"
    encoder: str = DEFAULT_ENCODER
    vectors: str | None = None
    epochs: int | None = None
    other_seeds: int | None = None

    def check(self) -> None:
        for kind, given, known in (
            ("model", self.models, MODELS),
            ("objective", self.objectives, OBJECTIVES),
            ("preset", [self.preset], PRESETS),
        ):
            if unknown := [name for name in given if name not in known]:
                raise AnnotateError(f"There is no {kind} {unknown[0]!r}; choose from {', '.join(known)}.")
        if not self.gammas or not all(0 <= gamma <= 1 for gamma in self.gammas):
            raise AnnotateError("Each gamma must be from 0 to 1.")
        if not self.pairs:
            raise AnnotateError("None of these models has any of these objectives: only bilstm has lm.")

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [
            (model, objective)
            for model in dict.fromkeys(self.models)
            for objective in dict.fromkeys(self.objectives or MODELS[model])
            if model == "bilstm" or objective in MODELS[model] or (model, objective) == ("transformer", "ged")
        ]

    def seeds_of(self, model: str, objective: str) -> int:
        """`other_seeds` is for all but the three rows of Table 3, on which the paper's claim rests."""
        if model == READER:
            return 1
        in_table_3 = model == "bilstm" and objective in ("aes", "aes+lm", ALL_THREE)
        return self.seeds if in_table_3 else self.other_seeds or self.seeds

    def settings(self, model: str, objective: str, seed: int, gamma: float | None = None) -> Settings:
        base = TRANSFORMER if model == "transformer" else replace(PRESETS[self.preset], vectors=self.vectors)
        if model.startswith("lstm"):
            base = replace(base, bidirectional=False, characters=0, embedding=int(model.removeprefix("lstm-")))
        if (model, objective) == ("transformer", "aes"):
            base = base.without("ged")
        if gamma is not None and model == "bilstm" and objective.startswith("aes+"):
            base = replace(base, gamma=gamma)
        return replace(base, objective=objective, seed=seed, encoder=self.encoder, epochs=self.epochs or base.epochs)


@dataclass(frozen=True)
class Results:
    """`trials` is keyed by model, objective and seed, and `sweep` by gamma. `gamma` is the sweep's choice."""

    trials: dict[tuple[str, str, int], Outcome]
    sweep: dict[float, Outcome]
    gamma: float


def best_on_dev(outcome: Outcome, task: str) -> float:
    return max(figures[task] for figures in outcome["history"])


def run_study(corpus: Corpus, study: Study, folder: Path, workers: Workers, progress: Progress) -> Results:
    """First the sweep of gamma on one seed, and then everything else with the gamma that did best on dev."""
    keys = [(*pair, seed) for pair in study.pairs for seed in range(1, study.seeds_of(*pair) + 1)]
    keys = sorted((key for key in keys if key[0] != READER), key=lambda key: key[2])
    swept = study.gammas if ("bilstm", ALL_THREE) in study.pairs else []
    share = len(swept) / max(len(swept) + len(keys), 1)
    settings = [study.settings("bilstm", ALL_THREE, 1, gamma) for gamma in swept]
    sweep = dict(
        zip(swept, _run_all(corpus, settings, folder, workers, lambda done: progress(share * done)), strict=True)
    )
    # At 0 or 1 one of the two tasks is not trained, so neither can be the joint model.
    joint = [gamma for gamma in sweep if 0 < gamma < 1]
    gamma = max(
        joint, key=lambda each: sum(best_on_dev(sweep[each], task) for task in ("aes", "ged")), default=study.gammas[0]
    )
    settings = [study.settings(*key, gamma) for key in keys]
    outcomes = _run_all(corpus, settings, folder, workers, lambda done: progress(share + (1 - share) * done))
    trials = dict(zip(keys, outcomes, strict=True))
    if (READER, "aes") in study.pairs:
        trials[READER, "aes", 1] = _by_reader(corpus, study.encoder, folder / "cache")
    return Results(trials, sweep, gamma)


def _by_reader(corpus: Corpus, encoder: str, cache: Path) -> Outcome:
    """What it has read is kept in the cache, so this resumes too."""
    learner = Learner.over([essay.text for essay in corpus.train], SCALE_SIZE, 0, cache=cache)
    recipe = READER if encoder == DEFAULT_ENCODER else f"{READER}:{encoder}"
    model = learner.fit(recipe, {row: essay.point for row, essay in enumerate(corpus.train) if essay.point is not None})
    dev, test = (model.predict(Texts([essay.text for essay in own], cache)).raw for own in (corpus.dev, corpus.test))
    scores = {"dev_scores": dev.tolist(), "test_scores": test.tolist()}
    return {"settings": {"architecture": READER}, "device": "cpu", "history": [], **scores}


def _run_all(
    corpus: Corpus, runs: Sequence[Settings], folder: Path, workers: Workers, progress: Progress
) -> list[Outcome]:
    try:
        (folder / "runs").mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise AnnotateError(f"{folder}: cannot be written ({error.strerror}).") from None
    data = hashlib.sha256(repr((corpus.train, corpus.dev, corpus.test)).encode()).hexdigest()
    paths = [folder / "runs" / f"{hashlib.sha256(repr((data, each)).encode()).hexdigest()[:16]}.json" for each in runs]
    waiting = [(settings, path) for settings, path in zip(runs, paths, strict=True) if not path.exists()]
    if workers.jobs == 1:
        for done, (settings, path) in enumerate(waiting):
            _run_one(corpus, settings, path, lambda share, done=done: progress((done + share) / len(waiting)))  # type: ignore[misc]
    else:
        for done, _ in enumerate(workers.map(_run_one, [(corpus, *each) for each in waiting]), 1):
            progress(done / len(waiting))
    return [json.loads(path.read_text("utf-8")) for path in paths]


def _run_one(corpus: Corpus, settings: Settings, path: Path, progress: Progress = lambda _: None) -> None:
    from annotate.engine.neural.tasks import run_trial

    outcome, detector = run_trial(corpus, settings, checkpoint := path.with_suffix(".safetensors"), progress)
    if detector:
        replace_file(file := path.with_suffix(".detector"), [storage.dump(detector)])
        outcome["detector"] = f"runs/{file.name}"
    replace_file(path, [json.dumps(outcome).encode()])
    checkpoint.unlink(missing_ok=True)
