"""Replay known scores. Each function saves a report in the folder `out`, resumes there, and returns its tables."""

from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import Field, PositiveInt

from annotate.api.boundary import File, Table, Values, public, source_of
from annotate.files.fce import read_fce
from annotate.neural.settings import DEFAULT_ENCODER
from annotate.parallel import Workers
from annotate.project.simulating import with_files
from annotate.simulation import studies
from annotate.simulation.multitask.experiment import Study
from annotate.simulation.plan import MAX_REPEATS

Repeats = Annotated[int, Field(ge=1, le=MAX_REPEATS)]


@public
def simulate(
    essays: Table,
    out: File,
    *,
    model: Values = ("gp",),
    strategies: Values | None = None,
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
    """Compare models and strategies on essays that are already scored, or with `plan` replay whole projects."""
    studies.check_options(plan, ",".join(sizes), trials, qwk, of, differ, budget)
    datasets = studies.datasets_of(
        source_of(essays, encoding, sheet), text_column, score_column, scale, dataset_column, signals, id_column
    )
    datasets = with_files(datasets, *(source_of(each) if each else None for each in (detector, start_from)))
    workers = Workers(jobs, scheduler)
    if plan:
        asked = studies.checked_rehearsals(datasets, model, strategies, qwk, of, differ, budget, batch_size, runs, seed)
        return studies.rehearse(datasets, asked, Path(out), workers, lambda _: None).tables
    compared = studies.checked_plan(datasets, model, strategies, ",".join(sizes), batch_size, runs, trials, seed)
    return studies.compare(datasets, compared, Path(out), workers, lambda _: None).tables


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
    workers = Workers(jobs, scheduler)
    return studies.miel(Path(data), Path(out), workers, lambda _: None, proposals, runs, trials, seed).tables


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
    words = str(vectors) if vectors else None
    study = Study(list(model), list(objectives), seeds, list(gammas), preset, encoder, words, epochs, other_seeds)
    study.check()
    return studies.multitask(read_fce(Path(data)), study, Path(out), Workers(jobs), lambda _: None).tables
