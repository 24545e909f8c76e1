"""Signals that come as columns: with the essays, or later by id."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from annotate.arrays import Floats
from annotate.domain import Entry, Project, Rubric, plain
from annotate.engine.models import MODELS, Recipe
from annotate.engine.models.signals.outside import FEWEST_NUMBERS
from annotate.errors import AnnotateError, NotInItem, option, some
from annotate.files import Source
from annotate.files.columns import Habits, find_id_column
from annotate.files.essays import Essay
from annotate.files.numbers import Column, cell_under, number, read_column
from annotate.files.reading import read_table
from annotate.services import changes, receipts
from annotate.services.changes import Edit
from annotate.services.receipts import Doubt, Receipt
from annotate.store import Database, essays, signals, uploads
from annotate.store.signals import Listed

MAX_SIGNALS = 50
ABOUT_STUDENTS = {
    *("age", "birth", "dob", "gender", "sex", "male", "female", "race", "ethnicity", "ethnic", "nationality", "l1"),
    *("ses", "income", "poverty", "lunch", "frl", "frpl", "fsm"),
    *("ell", "esl", "eal", "lep", "iep", "sped", "disability"),
    *("school", "district", "class", "period", "section", "cohort", "year", "zip", "postcode", "id"),
    *("gpa", "iq", "prior", "previous", "pretest", "attendance", "absences"),
}
# These may as well be a vendor's grade for the essay, so they count only as the whole heading.
WHOLE_HEADINGS = (["grade"], ["grade", "level"], ["teacher"])
# Scores of any kind follow length at .3 or more, even on short answers.
FEWEST_TO_JUDGE, LEAST_CORRELATION = 50, 0.2
FEWEST_PAIRS = 20
# A code for a missing number, such as -999, lies so many times the usual range outside it.
FAR_OUT = 5
# New numbers are on another scale if one is so many ranges outside the earlier ones, or their mean so many SDs off.
RANGES_OUTSIDE, SDS_OFF, FEWEST_TO_COMPARE = 0.5, 1.25, 10


@dataclass(frozen=True)
class Numbers:
    """Columns that have been checked, and not yet stored. `names` are the ids of the essays that they are for."""

    names: Sequence[str] = ()
    columns: Sequence[Column] = ()
    cautions: Sequence[str] = ()
    file: str = ""
    id_column: str | None = None
    unknown: Sequence[str] = ()
    misfits: Sequence[str] = ()

    @classmethod
    def of(
        cls, names: Sequence[str], columns: Sequence[Column], ranks: Sequence[int | None], lengths: Sequence[int]
    ) -> "Numbers":
        columns = list({plain(each.name): each for each in columns}.values())
        return cls(names, columns, [about_the_student(each, ranks, lengths) for each in columns])

    @property
    def counts(self) -> str:
        return " ".join(map(_described, self.columns))

    @property
    def doubts(self) -> list[Doubt]:
        found = [
            *self.cautions,
            *self.misfits,
            *(text for each in self.columns for text in about_the_cells(each)),
        ]
        if self.unknown:
            shown = some([repr(name[:40]) for name in self.unknown])
            found.append(f"Rows whose id no essay has, which are left out: {len(self.unknown):,} ({shown}).")
        return [Doubt(text) for text in found if text]

    @property
    def receipt(self) -> Receipt:
        rows = [
            [name, *("" if np.isnan(each.values[row]) else f"{each.values[row]:g}" for each in self.columns)]
            for row, name in enumerate(self.names[: receipts.FIRST_ROWS])
        ]
        ids = f"Ids are from {self.id_column!r}." if self.id_column else ""
        shown = receipts.first_rows(["Id", *(each.name for each in self.columns)], rows)
        return Receipt(ids, self.counts, shown, self.doubts)


def _described(column: Column) -> str:
    known = column.values[np.isfinite(column.values)]
    span = f", from {known.min():g} to {known.max():g}" if len(known) else ""
    unused = f" It is used once it has {FEWEST_NUMBERS}." if len(known) < FEWEST_NUMBERS else ""
    gaps = len(column.values) - len(known)
    return f"Numbers for the signal {column.name!r}: {len(known):,}{span}; gaps: {gaps:,}.{unused}"


def check_model(model: str) -> None:
    if not Recipe.parse(model).takes_signals:
        takers = ", ".join(name for name in MODELS if Recipe(name).takes_signals)
        raise AnnotateError(f"The model {Recipe.parse(model).name} takes no signals. Choose one of {takers} first.")


def of_essays(given: Sequence[Essay], ranks: Sequence[int | None], wanted: Sequence[str], rubric: Rubric) -> Numbers:
    """From the essays' other columns."""
    columns = _from_rows([essay.other for essay in given], wanted, rubric)
    return Numbers.of([essay.id for essay in given], columns, ranks, [len(essay.text) for essay in given])


def _from_rows(rows: Sequence[dict[str, str]], wanted: Sequence[str], rubric: Rubric) -> list[Column]:
    headings = list({heading: None for row in rows for heading in row})
    columns = []
    for name in wanted:
        heading = cell_under(name, dict(zip(headings, headings, strict=True)))
        if heading is None:
            others = f"those are {', '.join(map(repr, headings))}" if headings else "there are none"
            raise AnnotateError(f"The signal {name!r} is not among the essays' other columns; {others}.")
        columns.append(read_column(heading, [cell_under(heading, row) or "" for row in rows], rubric))
    return columns


def read(
    db: Database, project: Project, wanted: Sequence[str], source: Source | None = None, id_column: str | None = None
) -> Numbers:
    """From a file by id, or with none, from the columns that came with the essays."""
    changes.check(project, changes.SIGNALS)
    check_model(project.settings.model)
    if not wanted:
        raise AnnotateError(f"Name the column of numbers with {option('add')}.", "add")
    entries = [entry for entry in essays.entries(db, project.id) if not entry.erased]
    if source is None:
        columns = _from_rows(essays.other_columns_of(db, [entry.id for entry in entries]), wanted, project.rubric)
        return _of_entries(db, entries, columns)
    table = read_table(source, [id_column, *wanted])
    places = list(map(table.column, wanted))
    ids = find_id_column(table, id_column, Habits(project.headings.id if project.headings else None))
    if ids in places:
        raise source.error("the id and the signal cannot be the same column")
    by_name = {entry.blind_name: entry for entry in entries} | {entry.name: entry for entry in entries}
    rows: dict[int, tuple[int, list[str]]] = {}
    found, unknown = [], []
    for count, (row, cells) in enumerate(table.rows(), 1):
        name, own = str(count) if ids is None else cells[ids].strip(), [cells[place] for place in places]
        if (entry := by_name.get(name)) is None:
            unknown.append(name)
        elif entry.id not in rows:
            rows[entry.id] = row, own
            found.append(entry)
        elif rows[entry.id][1] != own:
            raise source.error(f"the id {name!r} has two different numbers", f"rows {rows[entry.id][0]} and {row}")
    if not found:
        cause = f"none of its ids is an essay's of this project; choose the ids with {option('id_column')}"
        raise source.error(cause, field="id_column")
    columns = [
        read_column(table.columns[place], [own[at] for _, own in rows.values()], project.rubric)
        for at, place in enumerate(places)
    ]
    return replace(
        _of_entries(db, found, columns),
        file=Path(source.name).name,
        id_column=None if ids is None else table.columns[ids],
        unknown=unknown,
        misfits=list(_misfits(db, project.id, list(rows), columns)),
    )


def _of_entries(db: Database, entries: Sequence[Entry], columns: Sequence[Column]) -> Numbers:
    lengths = essays.lengths(db, [entry.id for entry in entries])
    return Numbers.of([entry.name for entry in entries], columns, [entry.rank for entry in entries], lengths)


def _misfits(db: Database, project_id: int, essay_ids: Sequence[int], columns: Sequence[Column]) -> Iterator[str]:
    """Against the numbers that these would leave standing."""
    known = {plain(each.name): each.id for each in signals.attached(db, project_id)}
    for column in (each for each in columns if plain(each.name) in known):
        replaced = set(compress(essay_ids, np.isfinite(column.values)))
        standing = signals.by_essay(db, known[plain(column.name)])
        left = (value for essay_id, value in standing.items() if essay_id not in replaced)
        yield from about_the_scale(column.name, left, column.values)


def add(edit: Edit, new: Numbers) -> Receipt:
    """As an upload of its own. Its numbers replace earlier ones, and its gaps leave those standing."""
    name = new.file or "the essays' own file"
    digest = hashlib.sha256(b"".join(column.values.tobytes() for column in new.columns))
    upload_id = uploads.add(edit.db, edit.project, uploads.SIGNALS, name, digest.hexdigest(), edit.actor)
    store(edit.db, edit.project.id, new, upload_id)
    uploads.finish(edit.db, upload_id, new.counts)
    edit.make(changes.SIGNALS, f"Took signals from {name}, as upload {upload_id}. {new.counts}")
    return replace(new.receipt, upload=upload_id)


def store(db: Database, project_id: int, new: Numbers, upload_id: int = signals.NO_UPLOAD) -> None:
    if not new.columns:
        return
    known = {plain(each.name): each for each in signals.listed(db, project_id)}
    if len(known.keys() | {plain(each.name) for each in new.columns}) > MAX_SIGNALS:
        raise AnnotateError(f"A project can have {MAX_SIGNALS} signals at most.")
    for column, caution in zip(new.columns, new.cautions, strict=True):
        old = known.get(plain(column.name))
        if old and old.llm:
            raise AnnotateError(f"The signal {old.name!r} is a language model's. Remove it, or rename the column.")
        signal_id = old.id if old else signals.add(db, project_id, column.name)
        signals.put_values(db, signal_id, _by_essay(db, project_id, new.names, column.values.tolist()), upload_id)
        signals.revise(db, signal_id, caution)


def _by_essay(db: Database, project_id: int, names: Sequence[str], values: Sequence[float]) -> list[tuple[int, float]]:
    ids = {entry.name: entry.id for entry in essays.entries(db, project_id) if not entry.erased}
    return [
        (ids[name], value) for name, value in zip(names, values, strict=True) if name in ids and not np.isnan(value)
    ]


def of_late(signal: str, late: Sequence[Essay], rubric: Rubric) -> list[float]:
    return [number(cell_under(signal, essay.other) or "", rubric) for essay in late]


def store_late(db: Database, project: Project, late: Sequence[Essay]) -> None:
    """They never train, so the model stays as it is."""
    for signal in signals.attached(db, project.id):
        values = of_late(signal.name, late, project.rubric)
        signals.put_values(db, signal.id, _by_essay(db, project.id, [essay.id for essay in late], values))


def doubts_of_late(db: Database, project: Project, late: Sequence[Essay]) -> Iterator[str]:
    for signal in signals.listed(db, project.id):
        values = of_late(signal.name, late, project.rubric)
        yield from doubts_of_new(db, signal, values, int(np.isnan(values).sum()))


def doubts_of_new(db: Database, signal: Listed, values: Sequence[float], gaps: int) -> Iterator[str]:
    """About the numbers of essays that the model did not learn from."""
    if gaps:
        remedy = "give the numbers in a column of that name"
        if signal.llm:
            remedy = "have the language model score them in the project"
        yield (
            f"Essays with no number for the signal {signal.name!r}: {gaps:,}. They are scored from their text alone, "
            f"which may be less accurate than the project's figures say. To avoid that, {remedy}."
        )
    yield from about_the_scale(signal.name, signals.by_essay(db, signal.id).values(), values)


def remove(edit: Edit, name: str) -> None:
    every = signals.listed(edit.db, edit.project.id)
    for signal in every:
        if plain(signal.name) == plain(name):
            signals.remove(edit.db, signal.id)
            return edit.make(changes.SIGNALS, f"Removed the signal {signal.name!r}.")
    raise NotInItem(
        f"There is no signal {name!r}. This project has {', '.join(repr(each.name) for each in every) or 'none'}."
    )


def about_the_student(column: Column, ranks: Sequence[int | None], lengths: Sequence[int]) -> str:
    """A warning, or nothing. `ranks` and `lengths` are of the essays that the values are for."""
    signs = list(_signs(column, ranks, np.array(lengths, float)))
    if not signs:
        return ""
    return (
        f"The signal {column.name!r} looks as if it describes the student and not the answer: {', and '.join(signs)}. "
        "If so, leave it out, or students are graded on who they are."
    )


def about_the_cells(column: Column) -> Iterator[str]:
    if column.strange:
        shown = some([repr(cell[:20]) for cell in dict.fromkeys(column.strange)], 3)
        yield f"Cells of {column.name!r} that are no number, and count as gaps: {len(column.strange):,} ({shown})."
    distinct = np.unique(column.values[np.isfinite(column.values)])
    if len(distinct) == 1:
        yield f"Every number in {column.name!r} is {distinct[0]:g}, which tells the model nothing."
    for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])) if len(distinct) > 2 else ():
        if np.abs(rest - end).min() > FAR_OUT * np.ptp(rest):
            yield f"In {column.name!r}, {end:g} lies far from all other numbers. If it marks a gap, empty those cells."


def about_the_scale(name: str, standing: Iterable[float], values: Iterable[float]) -> Iterator[str]:
    old, new = (each[np.isfinite(each)] for each in (np.fromiter(standing, float), np.fromiter(values, float)))
    if len(old) < FEWEST_TO_COMPARE or not len(new):
        return
    is_outside = max(old.min() - new.min(), new.max() - old.max()) > RANGES_OUTSIDE * np.ptp(old)
    if is_outside or (len(new) >= FEWEST_TO_COMPARE and abs(new.mean() - old.mean()) > SDS_OFF * old.std()):
        yield (
            f"The new numbers for {name!r} run from {new.min():g} to {new.max():g}, and the project's from "
            f"{old.min():g} to {old.max():g}. On another scale, or as a code for a gap, they make scores wrong. "
            "If so, convert them or empty those cells, and give them again."
        )


def _signs(column: Column, ranks: Sequence[int | None], lengths: Floats) -> Iterator[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).casefold())
    if ABOUT_STUDENTS.intersection(words) or words in WHOLE_HEADINGS:
        yield "its heading suggests so"
    known = np.flatnonzero(np.isfinite(column.values) & np.array([rank is not None for rank in ranks], bool))
    values = column.values[known]
    if len(values) < FEWEST_TO_JUDGE or not np.ptp(values):
        return
    by_text = defaultdict(list)
    for row, value in zip(known.tolist(), values.tolist(), strict=True):
        by_text[ranks[row]].append(value)
    gaps = np.concatenate([np.diff(own) for own in by_text.values()])
    if len(gaps) >= FEWEST_PAIRS and np.mean(gaps**2) > values.var():
        yield "students who wrote the very same text have quite different numbers"
    elif np.ptp(lengths[known]) and abs(_rank_correlation(values, lengths[known])) < LEAST_CORRELATION:
        yield "it has next to nothing to do with the answers' length, unlike nearly every score"


def _rank_correlation(one: Floats, other: Floats) -> float:
    """Spearman's. SciPy's own would add a third of a second to the start of every command."""
    return pd.Series(one).rank().corr(pd.Series(other).rank())
