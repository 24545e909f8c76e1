"""Every essay with its score."""

from collections.abc import Collection, Sequence
from functools import cache

from annotate.files.writing import Cell, Sheet
from annotate.project.reads.scorebook import delivered
from annotate.rubric import Rubric, plain
from annotate.store import essays, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Predicted

COLUMNS = ("essay_id", "score", "source", "machine_score", "confidence", "flags")
CODE = "condition_code"


def sheet(store: Store, project: Project, with_text: bool = False) -> Sheet:
    """In input order, followed by the input's other columns."""
    with delivered(store, project.id) as (db, book, entries):
        others = essays.other_columns_of(db, [entry.id for entry in entries])
        texts = essays.own_texts(db, entries) if with_text else None
        read_ids = set(versions.read_ids(db, book.version.id) if book.version else ())
    trained_on = {read.rank for read in book.ledger.history if read.id in read_ids}
    rubric, given = book.ledger.project.reported, list(map(book.score, entries))
    coded, frozen = any(score.code for score in given), book.ledger.project.is_frozen
    overall, other_names = cache(rubric.overall), list({name: None for other in others for name in other})
    traits = rubric.columns if len(rubric.traits) > 1 else []
    rows = []
    for index, (entry, score) in enumerate(zip(entries, given, strict=True)):
        machine, confidence, *by_trait = machine_cells(rubric, book.guess(entry), entry.rank in trained_on)
        row: list[Cell] = [entry.name, overall(score.points), score.source, machine, confidence]
        row.append(";".join(book.flags(entry)))
        if traits:
            row += rubric.labels(score.points) if score.points else [None] * len(traits)
            row += by_trait
        row += [score.code] * coded + [score.scored_by] * frozen
        rows.append([*row, *(others[index].get(name, "") for name in other_names), *([texts[index]] if texts else [])])
    ours = [*COLUMNS, *traits, *trait_columns(rubric), *[CODE] * coded, *["scored_by"] * frozen]
    columns = [*ours, *apart(other_names, [*ours, "essay"]), *["essay"] * with_text]
    return Sheet(columns, rows, ["score", "machine_score", *traits, *trait_columns(rubric)[: len(traits)]])


def trait_columns(rubric: Rubric) -> list[str]:
    """The model's columns for each trait, where there are several."""
    names = rubric.columns if len(rubric.traits) > 1 else []
    return [f"{kind}_{name}" for kind in ("machine", "confidence") for name in names]


def machine_cells(rubric: Rubric, guess: Sequence[Predicted] | None, has_taught: bool = False) -> list[Cell]:
    """`machine_score`, `confidence`, and the trait columns. A total has no confidence.

    For an essay that `has_taught` the model, only a prediction made without its score says how good the model is.
    """
    if guess is None or (has_taught and guess[0].left_out_point is None):
        return [None] * (2 + len(trait_columns(rubric)))
    points = [each.unseen_point for each in guess]
    sure = [round(each.confidence, 3) for each in guess]
    if len(guess) == 1:
        return [rubric.overall(points), sure[0]]
    return [rubric.overall(points), None, *rubric.labels(points), *sure]


def apart(names: list[str], ours: Collection[str]) -> list[str]:
    """An input column named like one of ours, such as `score`, becomes `input_score`."""
    taken = {plain(name) for name in ours}
    renamed = []
    for name in names:
        if plain(name) in taken:
            name = f"input_{name}"
            while name in names:
                name = f"input_{name}"
        renamed.append(name)
    return renamed
