"""Whole studies, from a user's files to a saved report. The commands and the Python API both start here."""

from collections.abc import Sequence
from pathlib import Path

from annotate.errors import AnnotateError
from annotate.files.asap import read_asap
from annotate.files.columns import NO_ID, find_columns, guess_id_column
from annotate.files.fce import Corpus
from annotate.files.reading import read_export
from annotate.files.score_columns import find_score_column
from annotate.files.scored import Dataset, read_datasets
from annotate.files.source import Source
from annotate.learner import DEFAULT_BATCH_SIZE, DEFAULT_STRATEGY
from annotate.models import Recipe
from annotate.parallel import Progress, Workers
from annotate.rubric import Scale
from annotate.simulation import comparison, signals, whole_plan_report
from annotate.simulation.miel.published import PROMPTS
from annotate.simulation.miel.reproduce import reproduce
from annotate.simulation.multitask.experiment import Study, run_study
from annotate.simulation.multitask.reproduce import report
from annotate.simulation.plan import Plan, parse_sizes
from annotate.simulation.report import Report
from annotate.simulation.whole_plan import Rehearsals

COMPARED = ("random", "variance")


def datasets_of(
    source: Source,
    text_column: str | None,
    score_column: str | None,
    scale: str | None,
    dataset_column: str | None,
    signal_columns: Sequence[str] = (),
    id_column: str | None = None,
) -> list[Dataset]:
    table = read_export(source, [text_column, score_column, *signal_columns])
    columns, outside = find_columns(table, NO_ID, text_column), list(map(table.column, signal_columns))
    return read_datasets(
        table,
        columns.text,
        find_score_column(table, score_column, [guess_id_column(table), columns.text, *outside]),
        Scale.parse(scale) if scale else None,
        table.column(dataset_column) if dataset_column else None,
        outside,
        table.column(id_column) if id_column else None,
    )


def checked_plan(
    datasets: Sequence[Dataset],
    models: Sequence[str],
    strategies: Sequence[str] | None,
    sizes: str,
    batch_size: int | None,
    runs: int,
    trials: int,
    seed: int,
) -> Plan:
    recipes = _recipes(models, datasets)
    batch = DEFAULT_BATCH_SIZE if batch_size is None else batch_size
    plan = Plan(
        recipes,
        list(COMPARED if strategies is None else strategies),
        parse_sizes(sizes, datasets),
        batch,
        runs,
        trials,
        seed,
    )
    plan.check(datasets)
    return plan


def check_options(whole_plan: bool, sizes: str, trials: int, *goal_options: object) -> None:
    """Refuse an option that this kind of simulation would ignore."""
    if whole_plan and (sizes.strip() or trials != 1):
        raise AnnotateError(
            "The plan decides how much is read, so leave out --sizes and --trials. For more, use --runs."
        )
    if not whole_plan and any(each is not None for each in goal_options):
        raise AnnotateError(
            "--qwk, --of, --differ and --budget are for a replay of the whole plan. Ask for that with --plan."
        )


def checked_rehearsals(
    datasets: Sequence[Dataset],
    models: Sequence[str],
    strategies: Sequence[str] | None,
    qwk: float | None,
    of: str | None,
    differ: float | None,
    budget: int | None,
    batch_size: int | None,
    runs: int,
    seed: int,
) -> Rehearsals:
    """None stands for what a new project has."""
    asked = Rehearsals(
        _recipes(models, datasets),
        [DEFAULT_STRATEGY] if strategies is None else list(strategies),
        qwk,
        of and of.strip().lower(),
        budget or None,
        DEFAULT_BATCH_SIZE if batch_size is None else batch_size,
        runs,
        seed,
        differ,
    )
    asked.check()
    return asked


def rehearse(datasets: Sequence[Dataset], asked: Rehearsals, out: Path, workers: Workers, progress: Progress) -> Report:
    return _saved(whole_plan_report.simulate(datasets, asked, out, workers, progress), out)


def compare(datasets: Sequence[Dataset], plan: Plan, out: Path, workers: Workers, progress: Progress) -> Report:
    return _saved(comparison.simulate(datasets, plan, out, workers, progress), out)


def miel(
    data: Path, out: Path, workers: Workers, progress: Progress, proposals: bool, runs: int, trials: int, seed: int
) -> Report:
    datasets = read_asap(data, PROMPTS)
    return _saved(
        reproduce(datasets, out, workers, progress, proposals=proposals, seed=seed, runs=runs, trials=trials), out
    )


def multitask(corpus: Corpus, study: Study, out: Path, workers: Workers, progress: Progress) -> Report:
    return _saved(report(corpus, study, run_study(corpus, study, out, workers, progress)), out)


def _recipes(models: Sequence[str], datasets: Sequence[Dataset]) -> list[str]:
    return signals.with_and_without([str(Recipe.parse(each).checked()) for each in models], datasets)


def _saved(made: Report, out: Path) -> Report:
    made.save(out)
    return made
