"""Every essay with its score, and every read."""

from datetime import UTC, datetime

from annotate.files.table import plain
from annotate.files.writing import Cell, Sheet
from annotate.project.ledger import Ledger
from annotate.store import essays, reads, versions
from annotate.store.database import Store
from annotate.store.projects import Project

COLUMNS = ("essay_id", "score", "source", "machine_score", "confidence", "flags")


def scores(store: Store, project: Project, with_text: bool = False) -> Sheet:
    """In input order, followed by the input's other columns. Machine scores all come from one model."""
    with store.reading() as db:
        ledger = Ledger.load(db, project)
        complete = [version for version in versions.of_project(db, project.id) if version.scored_all]
        predictions = versions.predictions(db, complete[-1].id) if complete else {}
        entries = essays.entries(db, project.id)
        others = list(essays.other_columns(db, project.id))
        texts = essays.texts(db, [entry.id for entry in entries]) if with_text else None
    labels = project.rubric.scale.labels
    own = {read.essay_id: read for read in ledger.reads if read.purpose == "first"}
    other_names = list({name: None for other in others for name in other})
    rows = []
    for index, entry in enumerate(entries):
        row: list[Cell] = [entry.name, None, "pending", None, None, "blank"]
        if entry.rank is not None:
            read, guess = own.get(entry.id) or ledger.firsts.get(entry.rank), predictions.get(entry.rank)
            machine, confidence = (labels[guess.point], round(guess.confidence, 3)) if guess else (None, None)
            score, source = (labels[read.point], "human") if read else (machine, "machine" if guess else "pending")
            row = [entry.name, score, source, machine, confidence, ""]
        rows.append([*row, *(others[index].get(name, "") for name in other_names), *([texts[index]] if texts else [])])
    columns = [*COLUMNS, *_apart(other_names), *(["essay"] if with_text else [])]
    return Sheet(columns, rows, ["score", "machine_score"])


def history(store: Store, project: Project) -> Sheet:
    """Every read in the order made, corrected ones too."""
    with store.reading() as db:
        every = reads.history(db, project.id)
    corrected = {read.replaces for read in every}
    rows = [
        (
            read.essay,
            project.rubric.scale.labels[read.point],
            read.person,
            read.purpose,
            "corrected" if read.id in corrected else "current",
            read.round,
            datetime.fromtimestamp(read.created_at, UTC).isoformat(timespec="seconds"),
            None if read.seconds is None else round(read.seconds, 1),
            read.comment,
        )
        for read in every
    ]
    columns = ["essay_id", "score", "scorer", "purpose", "status", "round", "time", "seconds", "comment"]
    return Sheet(columns, rows, ["score"])


def _apart(names: list[str]) -> list[str]:
    """An input column named like one of ours, such as `score`, becomes `input_score`."""
    ours = {plain(name) for name in (*COLUMNS, "essay")}
    renamed = []
    for name in names:
        if plain(name) in ours:
            name = f"input_{name}"
            while name in names:
                name = f"input_{name}"
        renamed.append(name)
    return renamed
