"""The lead's views of the essays: all of them, to search, sort and filter, and one by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from annotate.arrays import Floats, Ints
from annotate.domain import HUMAN, MACHINE, Case, Entry, Project, Rubric, Score, plain
from annotate.domain.rubric import TOTAL
from annotate.engine.screening import BLANK, FLAGS, UNREADABLE
from annotate.errors import AnnotateError, start_of
from annotate.files import Sheet
from annotate.files.writing import ITEM
from annotate.services import rounds
from annotate.services.exports import feedback, grades
from annotate.services.exports.feedback import Highlighted
from annotate.services.first_reader import findings
from annotate.services.intake import resubmissions
from annotate.services.intake.resubmissions import Version
from annotate.services.reads import PENDING, Ledger, Measure, Reason, Scorebook, pending, recording
from annotate.services.scoring import groups
from annotate.store import Database, alerts, deliveries, essays, flags, originals, rulings, search, signals, versions
from annotate.store import resubmissions as stored_resubmissions
from annotate.store.alerts import Alert
from annotate.store.versions import Predicted

SHOWN = {
    "all": "All essays",
    HUMAN: "Scored by a person",
    MACHINE: "Scored by the machine",
    PENDING.source: "No score yet",
    "regraded": "Regraded",
    "alerts": "With an open alert",
    UNREADABLE: "With a file that was not read in full",
    "flagged": "With any flag",
    **{flag: f"Flagged: {flag}" for flag in FLAGS},
}
ORDERS = ("input", "id", "score", "confidence")
START_CHARACTERS = 90
MAX_SEARCH_CHARACTERS = 500


@dataclass(frozen=True)
class Query:
    """`comment` has words of a scorer's, `point` is a key point's number, and `like` the id of an answer."""

    words: str = ""
    show: str = "all"
    sort: str = "input"
    descending: bool = False
    comment: str = ""
    point: int | None = None
    like: str | None = None

    def __post_init__(self) -> None:
        for given, known in ((self.show, SHOWN), (self.sort, ORDERS)):
            if given not in known:
                raise AnnotateError(f"{given!r} is not one of {', '.join(known)}.")
        if max(len(self.words), len(self.comment)) > MAX_SEARCH_CHARACTERS:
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
    ids = matching(db, ledger, query)
    rows = _rows(db, ledger, essays.by_id(db, ids[start:stop]), rounds.awaited(db, ledger))
    unscored = [entry for entry in essays.without_text(db, ledger.project.id) if entry.id not in ledger.rulings]
    unreadable = sum(entry.unreadable and not entry.erased for entry in unscored)
    return Found(len(ids), rows, sum(entry.is_blank for entry in unscored), unreadable)


def matching(db: Database, ledger: Ledger, query: Query) -> list[int]:
    """The essays' ids, in the query's order."""
    project_id = ledger.project.id
    table = pd.DataFrame(essays.ids_and_ranks(db, project_id), columns=["id", "rank"]).set_index("id")
    if query.words.strip():
        table = table[table.index.isin(search.matching(db, project_id, query.words.strip()))]
    if words := query.comment.strip().casefold():
        said = (read.rank for read in ledger.reads if words in f"{read.comment}\n{read.student_comment}".casefold())
        table = table[table["rank"].isin(set(said))]
    if query.point is not None:
        table = table[table.index.isin(_with_key_point(db, ledger, query.point))]
    if query.like:
        places = {rank: at for at, rank in enumerate(groups.like(db, ledger, essays.named(db, project_id, query.like)))}
        table = table[table["rank"].isin(places)].sort_values(
            "rank", key=lambda ranks: ranks.map(places), kind="stable"
        )
    by_source = query.show in (HUMAN, MACHINE, PENDING.source)
    if by_source or query.sort in ("score", "confidence"):
        table = _with_scores(db, ledger, table, rounds.awaited(db, ledger))
    if query.show != "all":
        table = table[table["source"] == query.show if by_source else table.index.isin(_marked(db, ledger, query.show))]
    if query.sort == "id":
        in_order = pd.Index(essays.ids_by_name(db, project_id)).intersection(table.index, sort=False)
        table = table.loc[in_order]
    if query.sort in ("score", "confidence"):
        table = table.sort_values(query.sort, ascending=not query.descending, kind="stable")
    elif query.descending:
        table = table[::-1]
    return table.index.tolist()


def _with_key_point(db: Database, ledger: Ledger, number: int) -> list[int]:
    point, entries = ledger.project.rubric.key_point(number), essays.entries(db, ledger.project.id)
    book, awaited = Scorebook.of_scores(db, ledger, entries), rounds.awaited(db, ledger) - ledger.begun
    return [entry.id for entry in entries if entry.rank not in awaited and point.is_in(book.score(entry).has)]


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
    current = stored_resubmissions.current_ids(db, project_id)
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


@dataclass(frozen=True)
class EssayView:
    """While an essay is `awaited`, nothing that a model made of it is shown: the lead may be its scorer.

    `marks` has the essay as each reader marked it, and `like` names what a near copy is most like.
    `versions` has all of the student's, oldest first, where there are several. `alerts` are those of them all.
    """

    entry: Entry
    essay: Highlighted
    marks: dict[str, Highlighted]
    score: Score | None
    why_pending: Reason | None
    case: Case | None
    history: Sheet
    machine: list[Predicted] | None
    awaited: bool
    flags: tuple[str, ...]
    like: str
    can_be_released: bool
    alerts: list[Alert]
    other_columns: dict[str, str]
    originals: list[originals.Listed]
    left_out: dict[str, str]
    llm: str
    versions: list[Version]

    @property
    def is_earlier(self) -> bool:
        return bool(self.versions) and self.versions[-1].entry != self.entry


def view(db: Database, ledger: Ledger, name: str) -> EssayView:
    project = ledger.project
    entry = essays.named(db, project.id, name)
    versions = resubmissions.versions_of(db, entry.id)
    version_ids = [version.id for version in versions]
    awaited = entry.rank in rounds.awaited(db, ledger)
    book = Scorebook.load(db, resubmissions.with_earlier_rulings(db, ledger), [entry])
    case, score, essay = ledger.case_of(entry), book.score(entry), feedback.highlighted(db, entry, not awaited)
    read_ids = {*version_ids, case.first.essay_id if case else entry.id}
    reads = [read for read in ledger.history if read.essay_id in read_ids]
    ruled = [ruling for ruling in rulings.history(db, project.id) if ruling.essay_id in version_ids]
    marked_up = recording.marked_up([read for read in reads if read.status == "current" and read.essay_id == entry.id])
    why_pending = pending.reason_for(book, entry, pending.to_read(db, ledger))
    flagged = None if entry.rank is None else book.flagged.get(entry.rank)
    like_ranks = [flagged.like_rank] if flagged and flagged.like_rank is not None else []
    alike = essays.with_ranks(db, project.id, like_ranks, with_earlier=True)
    others = essays.other_columns_of(db, [entry.id])[0]
    outside = signals.by_rank(db, project.id, [] if entry.rank is None or entry.erased else [entry.rank])
    return EssayView(
        entry=entry,
        essay=essay,
        marks={read.person: Highlighted(essay.text, read.errors or (), "scorer") for read in marked_up},
        score=None if awaited and score.source == MACHINE else score,
        why_pending=why_pending,
        case=case,
        history=grades.history_of(project, reads, ruled, version_ids[:-1]),
        machine=None if awaited else book.guess(entry),
        awaited=awaited,
        flags=book.flags(entry),
        like=next((each.name for each in alike if each.id not in version_ids), ""),
        can_be_released=why_pending in (Reason.HELD, Reason.QUEUED) and flagged is not None,
        alerts=[alert for alert in alerts.of_project(db, project.id) if alert.essay_id in version_ids],
        other_columns={name: cell for name, cell in others.items() if plain(name) not in map(plain, outside)}
        | ({} if awaited else {name: f"{own[0]:g}" for name, own in outside.items() if np.isfinite(own).any()}),
        llm="" if awaited else findings.opinion_of(db, project, entry),
        originals=originals.listed(db, entry.id),
        left_out=essays.left_out(db, [entry.id])[0],
        versions=resubmissions.scored_versions(db, ledger, versions) if len(versions) > 1 else [],
    )
