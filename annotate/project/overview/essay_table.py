"""Every essay with its score, to search, sort and filter. Only the rows that are asked for are worked out in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from annotate.arrays import Floats, Ints
from annotate.errors import AnnotateError
from annotate.files.writing import ITEM, Sheet
from annotate.project.cycle import rounds
from annotate.project.reads import pending
from annotate.project.reads.ledger import Ledger
from annotate.project.reads.measures import Measure
from annotate.project.reads.scorebook import PENDING, Scorebook
from annotate.project.receipts import start_of
from annotate.rubric import TOTAL, Rubric
from annotate.screening import BLANK, FLAGS, UNREADABLE
from annotate.store import alerts, deliveries, essays, flags, originals, resubmissions, rulings, search, versions
from annotate.store.database import Database
from annotate.store.deliveries import HUMAN, MACHINE
from annotate.store.essays import Entry
from annotate.store.projects import Project

SHOWN = {
    "all": "All essays",
    HUMAN: "Scored by a person",
    MACHINE: "Scored by the machine",
    PENDING.source: "No score yet",
    "regraded": "Regraded",
    "alerts": "With an open alert",
    UNREADABLE: "With a file that was not read",
    "flagged": "With any flag",
    **{flag: f"Flagged: {flag}" for flag in FLAGS},
}
ORDERS = ("input", "id", "score", "confidence")
START_CHARACTERS = 90
MAX_SEARCH_CHARACTERS = 500


@dataclass(frozen=True)
class Query:
    words: str = ""
    show: str = "all"
    sort: str = "input"
    descending: bool = False

    def __post_init__(self) -> None:
        for given, known in ((self.show, SHOWN), (self.sort, ORDERS)):
            if given not in known:
                raise AnnotateError(f"{given!r} is not one of {', '.join(known)}.")
        if len(self.words) > MAX_SEARCH_CHARACTERS:
            raise AnnotateError(f"A search can have {MAX_SEARCH_CHARACTERS} characters at most.")


class Row(NamedTuple):
    """A machine's score is left out while someone is due to read the essay blind, who may be the lead."""

    essay_id: str
    score: str
    source: str
    confidence: float | None
    flags: str
    alert: str
    starts: str


class Found(NamedTuple):
    """`rows` are a stretch of the essays that match. Of all essays, `blanks` are blank and have no score.

    So many that are `unreadable` have none either. `items` has each row's, where they are a whole test's.
    """

    matches: int
    rows: list[Row]
    blanks: int
    unreadable: int
    items: Sequence[Project] = ()

    @property
    def sheet(self) -> Sheet:
        if not self.items:
            return Sheet(Row._fields, self.rows, ["score"])
        rows = [(row[0], item.short_name, *row[1:]) for item, row in zip(self.items, self.rows, strict=True)]
        return Sheet([Row._fields[0], ITEM, *Row._fields[1:]], rows, ["score"])


def find(db: Database, ledger: Ledger, query: Query, start: int = 0, stop: int | None = None) -> Found:
    project_id, awaited = ledger.project.id, rounds.awaited(db, ledger)
    table = pd.DataFrame(essays.ids_and_ranks(db, project_id), columns=["id", "rank"]).set_index("id")
    if query.words.strip():
        table = table[table.index.isin(search.matching(db, project_id, query.words.strip()))]
    by_source = query.show in (HUMAN, MACHINE, PENDING.source)
    if by_source or query.sort in ("score", "confidence"):
        table = _with_scores(db, ledger, table, awaited)
    if query.show != "all":
        table = table[table["source"] == query.show if by_source else table.index.isin(_marked(db, ledger, query.show))]
    if query.sort == "id":
        in_order = pd.Index(essays.ids_by_name(db, project_id)).intersection(table.index, sort=False)
        table = table.loc[in_order]
    if query.sort in ("score", "confidence"):
        table = table.sort_values(query.sort, ascending=not query.descending, kind="stable")
    elif query.descending:
        table = table[::-1]
    rows = _rows(db, ledger, essays.by_id(db, table.index[start:stop].tolist()), awaited)
    unscored = [entry for entry in essays.without_text(db, project_id) if entry.id not in ledger.rulings]
    unreadable = sum(entry.unreadable and not entry.erased for entry in unscored)
    return Found(len(table), rows, sum(entry.is_blank for entry in unscored), unreadable)


def _with_scores(db: Database, ledger: Ledger, table: pd.DataFrame, awaited: set[int]) -> pd.DataFrame:
    """Most essays simply have the machine's score, which comes as arrays. The scorebook decides all the others."""
    rubric, version = ledger.project.reported, versions.delivered(db, ledger.project.id)
    ranks = table["rank"].to_numpy()
    source, score, confidence = np.full(len(table), PENDING.source, object), *np.full((2, len(table)), np.nan)
    stored = deliveries.machine_points(db, ledger.project.id, len(rubric.traits))
    at = table.index.get_indexer(pd.Index(stored[:, 0]))
    source[at[at >= 0]], score[at[at >= 0]] = MACHINE, _heights(rubric, stored[at >= 0, 1:])
    if version:
        sure = versions.percents(db, version.id, len(rubric.traits)).min(axis=1)
        is_predicted = (ranks >= 0) & (ranks < len(sure))
        confidence[is_predicted] = sure[ranks[is_predicted]]
    others = pending.exceptions(db, ledger, ledger.begun)
    book, places = (
        Scorebook.of_scores(db, ledger, others),
        table.index.get_indexer(pd.Index([entry.id for entry in others])),
    )
    given = [book.score(entry) for entry, place in zip(others, places.tolist(), strict=True) if place >= 0]
    places = places[places >= 0]
    source[places], score[places] = [each.source for each in given], np.nan
    if numbers := [each.points for each in given if each.points]:
        has_points = [bool(each.points) for each in given]
        score[places[has_points]] = _heights(rubric, np.array(numbers))
    hidden = (source == MACHINE) & np.isin(ranks, list(awaited))
    score[hidden], confidence[hidden | (source != MACHINE)] = np.nan, np.nan
    return table.assign(source=source, score=score, confidence=confidence)


def _heights(rubric: Rubric, points: Ints) -> Floats:
    """Numbers that sort as the scores do."""
    return Measure(TOTAL, None).unrounded(rubric, points) if rubric.has_total else points.sum(axis=1).astype(float)


def _marked(db: Database, ledger: Ledger, mark: str) -> set[int]:
    """The ids of the essays that have this flag, alert or regrade."""
    project_id = ledger.project.id
    if mark == "regraded":
        return {essay_id for essay_id, ruling in ledger.rulings.items() if ruling.kind == rulings.REGRADE}
    if mark == "alerts":
        return _alerted(db, project_id)
    if mark == UNREADABLE:
        return {file.essay_id for file in originals.with_faults(db, project_id)}
    ranks = [rank for rank, own in flags.of_project(db, project_id).items() if mark in ("flagged", *own.flags)]
    blanks = essays.without_text(db, project_id) if mark in ("flagged", BLANK) else []
    blanks = [entry for entry in blanks if mark != BLANK or entry.is_blank]
    return {entry.id for entry in (*essays.with_ranks(db, project_id, ranks), *blanks) if not entry.erased}


def _alerted(db: Database, project_id: int) -> set[int]:
    """An alert on an earlier version marks its student's row."""
    current = resubmissions.current_ids(db, project_id)
    raised = (alert.essay_id for alert in alerts.of_project(db, project_id) if alert.closed_by is None)
    return {current.get(essay_id, essay_id) for essay_id in raised}


def _rows(db: Database, ledger: Ledger, entries: Sequence[Entry], awaited: set[int]) -> list[Row]:
    book, alerted = Scorebook.load(db, ledger, entries), _alerted(db, ledger.project.id)
    rubric, rows = ledger.project.reported, []
    for entry, text in zip(entries, essays.own_texts(db, entries), strict=True):
        score = book.score(entry)
        is_hidden = score.source == MACHINE and entry.rank in awaited
        guess = book.guess(entry) if score.source == MACHINE and not is_hidden else None
        spelled = score.code or (rubric.overall(score.points) or rubric.describe(score.points) if score.points else "")
        rows.append(
            Row(
                entry.name,
                "" if is_hidden else spelled,
                score.source,
                round(min(each.confidence for each in guess), 2) if guess else None,
                ";".join(book.flags(entry)),
                "open" if entry.id in alerted else "",
                start_of(text, START_CHARACTERS),
            )
        )
    return rows
