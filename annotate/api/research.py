"""Replay known scores. Each function saves a report in the folder `out`, resumes there, and returns its tables."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, PositiveInt

from annotate.api.boundary import File, Table, Values, public, source_of
from annotate.neural.settings import DEFAULT_ENCODER
from annotate.project.simulating import earlier_model
from annotate.simulation import studies
from annotate.simulation.plan import MAX_REPEATS

Repeats = Annotated[int, Field(ge=1, le=MAX_REPEATS)]


@public
def simulate(
    essays: Table,
    out: File,
    *,
    model: Any = "gp",
    strategies: Any = None,
    plan: bool = False,
    qwk: float | None = None,
    of: str | None = None,
    differ: float | None = None,
    budget: int | None = None,
    sizes: Values = (),
    batch_size: int | None = None,
    runs: Repeats = 10,
    trials: Repeats = 1,
    seed: int = 0,
    scale: str | None = None,
    text_column: str | None = None,
    score_column: str | None = None,
    dataset_column: str | None = None,
    id_column: str | None = None,
    signals: Values = (),
    detector: File | None = None,
    start_from: File | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    jobs: PositiveInt | None = 1,
    scheduler: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Compare models and strategies on essays that are already scored, or with `plan` replay whole projects.

    `model` takes names and scikit-learn estimators, and `strategies` names and functions of `(pool, n, rng)`: one, a
    list, or a dict by name. docs/simulation.md describes them, and the other arguments.
    """
    return studies.simulate(
        source_of(essays, encoding, sheet),
        Path(out),
        model=model,
        strategies=strategies,
        plan=plan,
        qwk=qwk,
        of=of,
        differ=differ,
        budget=budget,
        sizes=",".join(sizes),
        batch_size=batch_size,
        runs=runs,
        trials=trials,
        seed=seed,
        scale=scale,
        text_column=text_column,
        score_column=score_column,
        dataset_column=dataset_column,
        id_column=id_column,
        signals=signals,
        detector=source_of(detector) if detector else None,
        start_from=earlier_model(source_of(start_from)) if start_from else None,
        jobs=jobs,
        scheduler=scheduler,
    ).report.tables


@public
def reproduce_sampling(
    data: File,
    out: File,
    *,
    proposals: bool = False,
    runs: Repeats = 3,
    trials: Repeats = 5,
    seed: int = 0,
    jobs: PositiveInt | None = 1,
    scheduler: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Miel's comparison of sampling methods, on ASAP prompts 3, 5 and 6."""
    return studies.reproduce_sampling(
        Path(data), Path(out), proposals=proposals, runs=runs, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler
    ).report.tables


@public
def reproduce_multitask(
    data: File,
    out: File,
    *,
    model: Values = ("bilstm", "lstm-50", "lstm-300", "transformer"),
    objectives: Values = (),
    seeds: Repeats = 3,
    other_seeds: Repeats | None = None,
    gammas: tuple[float, ...] = (0.1, 0.4, 0.7, 0.9),
    preset: str = "small",
    encoder: str = DEFAULT_ENCODER,
    vectors: File | None = None,
    epochs: PositiveInt | None = None,
    jobs: PositiveInt = 1,
) -> dict[str, pd.DataFrame]:
    """Cummins & Rei's multi-task scorer, on FCE. On a CPU this takes hours."""
    return studies.reproduce_multitask(
        Path(data),
        Path(out),
        model=model,
        objectives=objectives,
        seeds=seeds,
        other_seeds=other_seeds,
        gammas=gammas,
        preset=preset,
        encoder=encoder,
        vectors=Path(vectors) if vectors else None,
        epochs=epochs,
        jobs=jobs,
    ).report.tables
