"""Every essay with its score."""

from collections.abc import Collection, Sequence
from functools import cache

from annotate.files.writing import Cell, Sheet
from annotate.project.cases import Case, Outcome
from annotate.project.ledger import Ledger
from annotate.rubric import Rubric, plain
from annotate.store import essays, versions
from annotate.store.database import Store
from annotate.store.projects import Project
from annotate.store.versions import Predicted

COLUMNS = ("essay_id", "score", "source", "machine_score", "confidence", "flags")
CODE = "condition_code"


def scores(store: Store, project: Project, with_text: bool = False) -> Sheet:
    """In input order, followed by the input's other columns. Machine scores all come from one model."""
    with store.reading() as db:
        ledger = Ledger.load(db, project)
        delivered = versions.delivered(db, project.id)
        predictions = versions.predictions(db, delivered.id) if delivered else {}
        entries = essays.entries(db, project.id)
        others = list(essays.other_columns(db, project.id))
        texts = essays.texts(db, [entry.id for entry in entries]) if with_text else None
    rubric, coded = project.reported, any(case.outcome.code for case in ledger.cases.values())
    overall, other_names = cache(rubric.overall), list({name: None for other in others for name in other})
    traits = rubric.columns if len(rubric.traits) > 1 else []
    rows = []
    for index, entry in enumerate(entries):
        guess = None if entry.rank is None else predictions.get(entry.rank)
        source, given = _given(ledger.case_of(entry), guess)
        machine, confidence, *by_trait = machine_cells(rubric, guess)
        row: list[Cell] = [entry.name, overall(given.points), source, machine, confidence]
        row.append("blank" if entry.rank is None else "")
        if traits:
            row += rubric.labels(given.points) if given.points else [None] * len(traits)
            row += by_trait
        row += [given.code] * coded
        rows.append([*row, *(others[index].get(name, "") for name in other_names), *([texts[index]] if texts else [])])
    ours = [*COLUMNS, *traits, *trait_columns(rubric), *[CODE] * coded]
    columns = [*ours, *_apart(other_names, [*ours, "essay"]), *["essay"] * with_text]
    return Sheet(columns, rows, ["score", "machine_score", *traits, *trait_columns(rubric)[: len(traits)]])


def trait_columns(rubric: Rubric) -> list[str]:
    """The model's columns for each trait, where there are several."""
    names = rubric.columns if len(rubric.traits) > 1 else []
    return [f"{kind}_{name}" for kind in ("machine", "confidence") for name in names]


def machine_cells(rubric: Rubric, guess: Sequence[Predicted] | None) -> list[Cell]:
    """`machine_score`, `confidence`, and the trait columns. A total has no confidence."""
    if guess is None:
        return [None] * (2 + len(trait_columns(rubric)))
    points, sure = [each.point for each in guess], [round(each.confidence, 3) for each in guess]
    if len(guess) == 1:
        return [rubric.overall(points), sure[0]]
    return [rubric.overall(points), None, *rubric.labels(points), *sure]


def _given(case: Case | None, guess: Sequence[Predicted] | None) -> tuple[str, Outcome]:
    """Once a person has begun on an essay, it waits for people."""
    if case and case.is_final:
        return "human", case.outcome
    if guess and not case:
        return "machine", Outcome(tuple(each.point for each in guess))
    return "pending", Outcome()


def _apart(names: list[str], ours: Collection[str]) -> list[str]:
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
