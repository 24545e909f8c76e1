"""Whole studies, from a user's files to a saved report. The commands and the Python API only call these.

Each takes its options by their Python names. `progress` is told the share that is done, and `note` each line that a
person should see before the long work starts.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from annotate.errors import AnnotateError, option
from annotate.files.asap import read_asap
from annotate.files.columns import NO_ID, find_columns, guess_id_column
from annotate.files.fce import read_fce
from annotate.files.reading import read_export
from annotate.files.score_columns import find_score_column
from annotate.files.scored import read_datasets
from annotate.files.source import Source
from annotate.learner import DEFAULT_BATCH_SIZE, DEFAULT_MODEL, DEFAULT_STRATEGY
from annotate.models import storage
from annotate.models.base import Model
from annotate.neural.settings import DEFAULT_ENCODER
from annotate.parallel import Progress, Workers
from annotate.rubric import Scale
from annotate.simulation import comparison, custom, whole_plan_report
from annotate.simulation.miel import experiment as miel
from annotate.simulation.miel.published import PROMPTS
from annotate.simulation.miel.reproduce import reproduce
from annotate.simulation.multitask.experiment import Study, run_study
from annotate.simulation.multitask.reproduce import report as multitask_report
from annotate.simulation.plan import DEFAULT_RUNS, Plan, parse_sizes
from annotate.simulation.report import Report
from annotate.simulation.signals import supplied, with_and_without
from annotate.simulation.whole_plan import Rehearsals


class Result(NamedTuple):
    """The report as it was saved, and the lines that tell a person what came of it."""

    report: Report
    lines: list[str]


def simulate(
    essays: Source,
    out: Path,
    *,
    model: object = DEFAULT_MODEL,
    strategies: object = None,
    plan: bool = False,
    qwk: float | None = None,
    of: str | None = None,
    differ: float | None = None,
    budget: int | None = None,
    sizes: str = "",
    batch_size: int | None = None,
    runs: int = DEFAULT_RUNS,
    trials: int = 1,
    seed: int = 0,
    scale: str | None = None,
    text_column: str | None = None,
    score_column: str | None = None,
    dataset_column: str | None = None,
    id_column: str | None = None,
    signals: Sequence[str] = (),
    detector: Source | None = None,
    start_from: tuple[Model, int] | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = lambda _: None,
    note: Callable[[str], None] = lambda _: None,
) -> Result:
    """Compare models and strategies on scored essays, or with `plan` replay whole projects.

    `model` and `strategies` are as `custom` takes them. `sizes` is text such as `50,100`, `differ` a percentage, and
    `start_from` a saved model with the size of its scale. docs/simulation.md describes the rest.
    """
    _refuse_ignored(plan, bool(sizes.strip()) or trials != 1, {qwk, of, differ, budget} != {None})
    table = read_export(essays, [text_column, score_column, *signals])
    text, outside = find_columns(table, NO_ID, text_column).text, list(map(table.column, signals))
    datasets = read_datasets(
        table,
        text,
        find_score_column(table, score_column, [guess_id_column(table), text, *outside]),
        Scale.parse(scale) if scale else None,
        table.column(dataset_column) if dataset_column else None,
        outside,
        table.column(id_column) if id_column else None,
    )
    error_detector = storage.read_detector(detector) if detector else None
    datasets = [supplied(dataset, error_detector, start_from) for dataset in datasets]

    if strategies is None:
        strategies = [DEFAULT_STRATEGY] if plan else ["random", DEFAULT_STRATEGY]
    models, pickers = with_and_without(custom.models(model), datasets), custom.strategies(strategies)
    batch_size = DEFAULT_BATCH_SIZE if batch_size is None else batch_size
    workers = Workers(jobs, scheduler)
    custom.prepare_workers(workers, [*models, *pickers])
    if plan:
        projects = Rehearsals(
            models, pickers, qwk, of and of.strip().lower(), budget or None, batch_size, runs, seed, differ
        )
        projects.check(datasets)
        note("\n".join(map(str, datasets)))
        report = whole_plan_report.simulate(datasets, projects, out, workers, progress)
        return _saved(report, out, report.sections[0].text)
    compared = Plan(models, pickers, parse_sizes(sizes, datasets), batch_size, runs, trials, seed)
    compared.check(datasets)
    note("\n".join(map(str, datasets)))
    report = comparison.simulate(datasets, compared, out, workers, progress)
    curves = comparison.readable_curves(report.tables["curves"])
    return _saved(report, out, curves.to_string(index=False), report.sections[0].text)


def reproduce_sampling(
    data: Path,
    out: Path,
    *,
    proposals: bool = False,
    runs: int = miel.RUNS,
    trials: int = miel.TRIALS,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress = lambda _: None,
) -> Result:
    """Miel's comparison of sampling methods. `data` has ASAP, and `proposals` adds what the paper leaves open."""
    datasets, workers = read_asap(data, PROMPTS), Workers(jobs, scheduler)
    report = reproduce(datasets, out, workers, progress, proposals=proposals, seed=seed, runs=runs, trials=trials)
    return _saved(report, out, report.sections[0].text)


def reproduce_multitask(
    data: Path,
    out: Path,
    *,
    model: Sequence[str] = Study.models,
    objectives: Sequence[str] = (),
    seeds: int = Study.seeds,
    other_seeds: int | None = None,
    gammas: Sequence[float] = Study.gammas,
    preset: str = Study.preset,
    encoder: str | None = None,
    vectors: Path | None = None,
    epochs: int | None = None,
    jobs: int = 1,
    progress: Progress = lambda _: None,
    note: Callable[[str], None] = lambda _: None,
) -> Result:
    """Cummins & Rei's multi-task scorer. `data` has FCE, and `Study` describes the options."""
    words = str(vectors) if vectors else None
    study = Study(model, objectives, seeds, gammas, preset, encoder or DEFAULT_ENCODER, words, epochs, other_seeds)
    study.check()
    corpus = read_fce(data)
    for line in corpus.notes:
        note(line)
    report = multitask_report(corpus, study, run_study(corpus, study, out, Workers(jobs), progress))
    return _saved(report, out, report.tables["results"].round(3).to_string(index=False))


def _refuse_ignored(plan: bool, has_curve_options: bool, has_goal_options: bool) -> None:
    if plan and has_curve_options:
        raise AnnotateError(
            f"The plan decides how much is read, so leave out {option('sizes')} and {option('trials')}. "
            f"For more, use {option('runs')}."
        )
    if not plan and has_goal_options:
        raise AnnotateError(
            f"{option('qwk')}, {option('of')}, {option('differ')} and {option('budget')} are for a replay of the "
            f"whole plan. Ask for that with {option('plan')}.",
            "plan",
        )


def _saved(report: Report, out: Path, *lines: str) -> Result:
    report.save(out)
    return Result(report, [*lines, f"Wrote {out / 'report.html'}."])
