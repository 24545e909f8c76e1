"""The command that creates a project or a test."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from annotate.cli import common
from annotate.cli.common import note
from annotate.cli.repeats import one

app = typer.Typer()

ON_THE_TOTAL = (
    "Each item has its own goal. A goal on the total takes fewer reads: set one with `annotate goal`, --test and --qwk."
)
BY_ITEM = "In a test, give one for all items, or ITEM=… for each."
Scales = Annotated[list[str] | None, typer.Option("--scale", help=f"A range (0-4) or a list (A1,A2,B1). {BY_ITEM}")]
Rubrics = Annotated[
    list[str] | None, typer.Option("--rubric", metavar="FILE", help=f"TOML with scale, descriptors and task. {BY_ITEM}")
]
Tasks = Annotated[list[str] | None, typer.Option("--task", metavar="FILE", help=f"The students' task. {BY_ITEM}")]
Sources = Annotated[list[str] | None, typer.Option("--source", metavar="FILE", help=f"The source passage. {BY_ITEM}")]
TextColumns = Annotated[
    list[str] | None,
    typer.Option("--text-column", help="Where it is not found by itself; in a test, once for each item."),
]


@app.command()
def init(
    workspace: common.Workspace,
    essays: Annotated[Path, typer.Option(help="A table (CSV, .xlsx, JSON, Parquet), or a zip or folder of files.")],
    scales: Scales = None,
    rubrics: Rubrics = None,
    tasks: Tasks = None,
    sources: Sources = None,
    project: Annotated[str | None, typer.Option(help="Its name; by default the file's.")] = None,
    id_column: common.IdColumn = None,
    text_columns: TextColumns = None,
    task_column: Annotated[
        str | None, typer.Option(help="The column of prompts, where each student chose one.")
    ] = None,
    test: Annotated[str | None, typer.Option(help="Make a test of this name, with a project for each item.")] = None,
    item_column: Annotated[
        str | None, typer.Option(help="A test's column of items, with a row for each answer.")
    ] = None,
    scored_items: Annotated[
        list[str] | None,
        typer.Option("--scored-item", help="A test's item that was scored elsewhere. It may be repeated."),
    ] = None,
    weights: common.Weights = None,
    start_from: Annotated[Path | None, typer.Option(help="A saved model, or a table of earlier scored essays.")] = None,
    earlier_item: Annotated[str | None, typer.Option(help="Which item of a test's saved model.")] = None,
    earlier_text_column: Annotated[str | None, typer.Option(help="That table's essays, if they are not found.")] = None,
    earlier_score_columns: Annotated[
        list[str] | None, typer.Option("--earlier-score-column", help="That table's scores; once for each trait.")
    ] = None,
    strategy: common.Strategy = None,
    model: common.Model = None,
    batch_size: common.BatchSize = None,
    holdout: common.Holdout = None,
    seed: common.Seed = 0,
    scores: Annotated[Path | None, typer.Option(help="Scores that you have already; it may be the same file.")] = None,
    score_columns: common.ScoreColumns = None,
    scorer: Annotated[str, typer.Option(help="Who gave those.")] = "Earlier scores",
    signals: Annotated[
        list[str] | None,
        typer.Option("--signal", metavar="COLUMN", help="Outside scores that help the model. It may be repeated."),
    ] = None,
    preview: common.Preview = False,
    encoding: common.Encoding = None,
    sheet: common.SheetName = None,
    one_per: common.OnePer = None,
    attempts: common.Attempts = None,
    question: common.Question = None,
) -> None:
    """Create a project or a test, and open round 1."""
    from annotate.files.answers import Layout
    from annotate.files.essays import EssayFile
    from annotate.files.rubrics import new_rubric
    from annotate.project.exams import creating
    from annotate.project.intake import earlier, importing
    from annotate.project.overview.plan_text import before_reading

    table = common.source(essays, encoding, sheet, one_per, attempts, question, task_column)
    before = common.source(start_from) if start_from else None
    if test is not None or item_column:
        common.refuse(
            "is for one project, and not a test.",
            project=project,
            task_column=task_column,
            question=question,
            holdout=holdout is not None,
        )
        common.refuse(
            "is not for a test. Create it, and then use `annotate record`.", scores=scores, score_column=score_columns
        )
        common.refuse("is not for a test. Create it, and then use `annotate signals` on an item.", signal=signals)
        layout = Layout(id_column, tuple(text_columns or ()), item_column, tuple(scored_items or ()))
        wording = creating.Wording(scales or (), rubrics or (), tasks or (), sources or ())
        with common.progress_bar("Reading the answers"):
            new = creating.read(
                test or essays.stem,
                table,
                layout,
                wording,
                weights or (),
                before,
                strategy=strategy,
                model=model,
                batch_size=batch_size,
                seed=seed,
            )
        note(new.receipt)
        if preview:
            return note(common.ONLY_A_PREVIEW)
        exam = common.open_workspace(workspace, create=True).create_exam(new)
        names = ", ".join(repr(item.project.name) for item in exam.items().values())
        note(f"Created the test {new.name!r}, with a project for each item: {names}.", ON_THE_TOTAL)
        return common.report_round(exam)

    common.refuse("is for a test. Name it with --test.", scored_item=scored_items, weight=weights)
    text_column = one("--text-column", text_columns)
    given = one("--scale", scales), one("--rubric", rubrics), one("--task", tasks), one("--source", sources)
    with common.progress_bar("Reading the essays"):
        start, rubric = earlier.with_rubric(
            before,
            partial(new_rubric, *given),
            earlier_item or project,
            earlier_text_column,
            earlier_score_columns or (),
        )
        file, known = EssayFile.read(table, id_column, text_column), None
        if scores or score_columns:
            is_same_file = scores in (None, essays)
            scored = table if scores is None or is_same_file else common.source(scores)
            known = importing.earlier_scores(file, scored, rubric, score_columns or (), is_same_file)
        name, model = project or Path(file.name).stem, model or (start.recipe if start else None)
        draft = importing.draft(name, file, rubric, strategy, model, batch_size, holdout, seed, known, scorer)
        draft = draft.with_signals(signals or ()).starting_from(start)
    note(draft.receipt)
    if preview:
        return note(common.ONLY_A_PREVIEW)
    handle = common.open_workspace(workspace, create=True).create(draft, allow_same_essays=project is not None)
    note(f"Created {draft.name!r}: {len(file.essays):,} essays.")
    if draft.is_planned and not start:
        note(before_reading(draft.distinct, handle.project.aim, draft.are_short_answers))
    elif known and not draft.is_planned:
        trained = handle.progress().training_scores
        note(f"Earlier scores that train the model: {trained:,}. The rest have a code, or are kept to measure it.")
    return common.report_round(handle)
