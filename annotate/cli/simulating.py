"""Commands that replay known scores."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note
from annotate.errors import AnnotateError

app = typer.Typer()
reproduce = typer.Typer(help="Run a paper's experiment.", no_args_is_help=True)
app.add_typer(reproduce, name="reproduce")

Folder = Annotated[Path, typer.Option(help="A folder for the results. The same command resumes there.")]
Runs = Annotated[int, typer.Option(min=1, max=1000, help="How many random holdouts.")]
Trials = Annotated[int, typer.Option(min=1, max=1000, help="How many seeds for each holdout.")]


@app.command()
def simulate(
    file: Annotated[Path, typer.Argument(help="A table of essays with their scores.", metavar="FILE")],
    out: Folder,
    model: Annotated[str, typer.Option(help="One or more, with commas. MODULE:NAME is an estimator of yours.")] = "gp",
    strategies: Annotated[
        str | None,
        typer.Option(
            help="One or more, with commas; by default random,variance, or with --plan variance. "
            "MODULE:NAME is a function of yours."
        ),
    ] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Replay whole projects, to their last score.")] = False,
    qwk: Annotated[float | None, typer.Option(help="With --plan, the QWK to show.")] = None,
    of: Annotated[
        str | None, typer.Option(help="With --plan: standard (the default), delivered, machine, or a test's total.")
    ] = None,
    differ: common.Differ = None,
    budget: Annotated[int | None, typer.Option(help="With --plan, reads in all; 0 for no limit.")] = None,
    sizes: Annotated[str, typer.Option(help="Training scores to measure at; by default 25,50,100,200.")] = "",
    batch_size: common.BatchSize = None,
    runs: Annotated[int, typer.Option(min=1, max=1000, help="How many random holdouts, or projects.")] = 10,
    trials: Trials = 1,
    seed: common.Seed = 0,
    scale: Annotated[str | None, typer.Option(help="Needed where the scores are not numbers.")] = None,
    text_column: common.TextColumn = None,
    score_column: common.ScoreColumn = None,
    dataset_column: Annotated[str | None, typer.Option(help="Simulate each of this column's values apart.")] = None,
    id_column: Annotated[str | None, typer.Option(help="With --of total, the column of students.")] = None,
    signals: Annotated[
        list[str] | None, typer.Option("--signal", metavar="COLUMN", help="Outside scores to try. It may be repeated.")
    ] = None,
    detector: Annotated[Path | None, typer.Option(help="An error detector to try as a signal.")] = None,
    start_from: Annotated[Path | None, typer.Option(help="A saved model to try as a signal.")] = None,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Replay scored essays, to compare models and strategies, or to see what a whole project would take."""
    from annotate.project.simulating import earlier_model
    from annotate.simulation import studies

    with common.progress_bar("Simulating") as progress:
        result = studies.simulate(
            common.source(file, encoding, sheet),
            out,
            model=model.split(","),
            strategies=None if strategies is None else strategies.replace(",", " ").split(),
            plan=plan,
            qwk=qwk,
            of=of,
            differ=common.percentage(differ),
            budget=budget,
            sizes=sizes,
            batch_size=batch_size,
            runs=runs,
            trials=trials,
            seed=seed,
            scale=scale,
            text_column=text_column,
            score_column=score_column,
            dataset_column=dataset_column,
            id_column=id_column,
            signals=signals or (),
            detector=common.source(detector) if detector else None,
            start_from=earlier_model(common.source(start_from)) if start_from else None,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            note=note,
        )
    note(*result.lines)


@reproduce.command()
def sampling(
    data: Annotated[Path, typer.Option(help="ASAP's training_set_rel3.tsv or .xlsx, or a folder of promptN.tsv.")],
    out: Folder,
    proposals: Annotated[bool, typer.Option("--proposals", help="Also try what the paper leaves open.")] = False,
    runs: Runs = 3,
    trials: Trials = 5,
    seed: common.Seed = 0,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Miel's comparison of sampling methods, on ASAP prompts 3, 5 and 6."""
    from annotate.simulation import studies

    with common.progress_bar("Running the trials") as progress:
        result = studies.reproduce_sampling(
            data,
            out,
            proposals=proposals,
            runs=runs,
            trials=trials,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    note(*result.lines)


@reproduce.command()
def multitask(
    data: Annotated[Path, typer.Option(help="A folder with FCE, as XML or as BEA-2019's JSON.")],
    out: Folder,
    model: Annotated[str, typer.Option(help="One or more, with commas.")] = "bilstm,lstm-50,lstm-300,transformer",
    objectives: Annotated[str, typer.Option(help="Only these, such as aes,aes+lm+ged.")] = "",
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How many times each is trained.")] = 3,
    other_seeds: Annotated[int | None, typer.Option(min=1, max=100, help="The same, for all but Table 3.")] = None,
    gammas: Annotated[str, typer.Option(help="The sweep of Figure 2.")] = "0.1,0.4,0.7,0.9",
    preset: Annotated[str, typer.Option(help="The LSTMs' sizes: small, or paper, which wants a GPU.")] = "small",
    encoder: Annotated[str | None, typer.Option(help="A pretrained model's name or folder.")] = None,
    vectors: Annotated[Path | None, typer.Option(help="A word2vec or GloVe file for the LSTMs.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="At most so many.")] = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many networks train at once.")] = 1,
) -> None:
    """Cummins & Rei's multi-task scorer, on FCE. On a CPU this takes hours."""
    from annotate.simulation import studies

    try:
        sweep = [float(gamma) for gamma in _listed(gammas)]
    except ValueError:
        raise AnnotateError("--gammas takes numbers, such as 0.1,0.4.") from None
    with common.progress_bar("Training") as progress:
        result = studies.reproduce_multitask(
            data,
            out,
            model=_listed(model),
            objectives=_listed(objectives),
            seeds=seeds,
            other_seeds=other_seeds,
            gammas=sweep,
            preset=preset,
            encoder=encoder,
            vectors=vectors,
            epochs=epochs,
            jobs=jobs,
            progress=progress,
            note=note,
        )
    note(*result.lines)


def _listed(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()
