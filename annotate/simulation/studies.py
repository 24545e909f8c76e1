"""Whole studies, from a user's files to a saved report. The commands and the Python API only call these.

`progress` is told the share that is done, and `note` each line that a
person should see before the long work starts.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from annotate.domain import Scale
from annotate.engine.learner import DEFAULT_BATCH_SIZE, DEFAULT_STRATEGY
from annotate.engine.models import storage
from annotate.engine.models.base import Model
from annotate.engine.neural.packed import DEFAULT_ENCODER
from annotate.errors import AnnotateError, option
from annotate.files import Source
from annotate.files.columns import NO_ID, find_columns, find_score_column, guess_id_column
from annotate.files.corpora import read_asap, read_datasets, read_fce
from annotate.files.reading import read_export
from annotate.parallel import Progress, Workers
from annotate.requests.workspace import ReproduceMultitask, ReproduceSampling, Simulate
from annotate.simulation import comparison, custom, whole_plan
from annotate.simulation.comparison import Plan, parse_sizes
from annotate.simulation.miel.published import PROMPTS
from annotate.simulation.miel.reproduce import reproduce
from annotate.simulation.multitask.experiment import Study, run_study
from annotate.simulation.multitask.reproduce import report as multitask_report
from annotate.simulation.signals import supplied, with_and_without
from annotate.simulation.summary import Report
from annotate.simulation.whole_plan import Rehearsals

Note = Callable[[str], None]


class Result(NamedTuple):
    """The report as it was saved, and the lines that tell a person what came of it."""

    report: Report
    lines: list[str]


def simulate(
    request: Simulate, essays: Source, start_from: tuple[Model, int] | None, progress: Progress, note: Note
) -> Result:
    """`start_from` is the request's saved model, with the size of its scale."""
    out, sizes, strategies = Path(request.out), ",".join(map(str, request.sizes)), request.strategies
    _refuse_ignored(
        request.plan,
        bool(sizes.strip()) or request.trials != 1,
        {request.qwk, request.of, request.differ, request.budget} != {None},
    )
    table = read_export(essays, [request.text_column, request.score_column, *request.signals])
    text, outside = find_columns(table, NO_ID, request.text_column).text, list(map(table.column, request.signals))
    datasets = read_datasets(
        table,
        text,
        find_score_column(table, request.score_column, [guess_id_column(table), text, *outside]),
        Scale.parse(request.scale) if request.scale else None,
        table.column(request.dataset_column) if request.dataset_column else None,
        outside,
        table.column(request.id_column) if request.id_column else None,
    )
    error_detector = storage.read_detector(Source(request.detector)) if request.detector else None
    datasets = [supplied(dataset, error_detector, start_from) for dataset in datasets]

    if strategies is None:
        strategies = [DEFAULT_STRATEGY] if request.plan else ["random", DEFAULT_STRATEGY]
    models, pickers = with_and_without(custom.models(request.model), datasets), custom.strategies(strategies)
    batch_size = DEFAULT_BATCH_SIZE if request.batch_size is None else request.batch_size
    workers = Workers(request.jobs, request.scheduler)
    custom.prepare_workers(workers, [*models, *pickers])
    if request.plan:
        projects = Rehearsals(
            models,
            pickers,
            request.qwk,
            request.of,
            request.budget or None,
            batch_size,
            request.runs,
            request.seed,
            request.differ,
        )
        projects.check(datasets)
        note("\n".join(map(str, datasets)))
        report = whole_plan.simulate(datasets, projects, out, workers, progress)
        return _saved(report, out, report.sections[0].text)
    compared = Plan(
        models, pickers, parse_sizes(sizes, datasets), batch_size, request.runs, request.trials, request.seed
    )
    compared.check(datasets)
    note("\n".join(map(str, datasets)))
    report = comparison.simulate(datasets, compared, out, workers, progress)
    curves = comparison.readable_curves(report.tables["curves"])
    return _saved(report, out, curves.to_string(index=False), report.sections[0].text)


def reproduce_sampling(request: ReproduceSampling, progress: Progress) -> Result:
    data, out = Path(request.data), Path(request.out)
    datasets, workers = read_asap(data, PROMPTS), Workers(request.jobs, request.scheduler)
    report = reproduce(
        datasets,
        out,
        workers,
        progress,
        proposals=request.proposals,
        seed=request.seed,
        runs=request.runs,
        trials=request.trials,
    )
    return _saved(report, out, report.sections[0].text)


def reproduce_multitask(request: ReproduceMultitask, progress: Progress, note: Note) -> Result:
    try:
        gammas = list(map(float, request.gammas))
    except (TypeError, ValueError):
        raise AnnotateError(f"{option('gammas')} takes numbers, such as 0.1,0.4.", "gammas") from None
    models, objectives = ([str(name).lower() for name in names] for names in (request.model, request.objectives))
    networks = (request.preset, request.encoder or DEFAULT_ENCODER, request.vectors, request.epochs)
    study = Study(models, objectives, request.seeds, gammas, *networks, request.other_seeds)
    study.check()
    corpus, out = read_fce(Path(request.data)), Path(request.out)
    for line in corpus.notes:
        note(line)
    report = multitask_report(corpus, study, run_study(corpus, study, out, Workers(request.jobs), progress))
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
