"""Scoring through files: hand out the open batch, and take scores back."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotate.errors import AnnotateError
from annotate.files.scores import Mark
from annotate.files.writing import Sheet
from annotate.project.cycle import rounds
from annotate.project.reads.recording import own_read, store_read
from annotate.project.scoring.access import clean_name
from annotate.project.scoring.adjudication import store_adjudication
from annotate.store import essays, people, projects, queue, reads, rereads, standings
from annotate.store import rounds as stored_rounds
from annotate.store.database import Database, Store
from annotate.store.essays import Entry
from annotate.store.projects import Project
from annotate.store.reads import ADJUDICATION, FIRST, QUEUE, SECOND, UNSETTLED, Judgement


@dataclass(frozen=True)
class Receipt:
    """How many rows were of each kind."""

    first: int = 0
    second: int = 0
    review: int = 0
    queue: int = 0
    adjudication: int = 0
    corrected: int = 0
    unchanged: int = 0
    skipped: int = 0
    empty: int = 0
    frozen: bool = False

    def __str__(self) -> str:
        others = {
            "second reads": self.second,
            "reads of likely slips": self.review,
            "reads from the review queue": self.queue,
            "adjudications": self.adjudication,
            "corrections": self.corrected,
            "already recorded": self.unchanged,
            "skipped": self.skipped,
            "rows with no score": self.empty,
        }
        counts = "; ".join([f"New scores: {self.first}", *(f"{kind}: {n}" for kind, n in others.items() if n)])
        return f"{counts}." + " The project is frozen, so no score that was delivered changes." * self.frozen


def batch(
    store: Store, project: Project, blind: bool = False, second_reader: str | None = None, review: bool = False
) -> Sheet:
    """The open round's essays that still need a first read, or those that wait for another which this person may give.

    With `review`, the review queue's instead. Several traits get an empty column each.
    """
    with store.reading() as db:
        person = people.named(db, " ".join((second_reader or "").split()))
        if review:
            ids = [task.essay_id for task in queue.waiting(db, project, person.id if person else None)]
        elif second_reader is None:
            latest = stored_rounds.latest(db, project.id)
            ids = [each.essay_id for each in stored_rounds.unread(db, latest.id)] if latest and latest.is_open else []
        else:
            ids = [task.essay_id for task in rereads.waiting(db, project.id, person.id if person else None)]
            ids = np.random.default_rng(project.seed).permutation(ids).tolist()  # Else the holdout would come first.
        names = [each.blind_name if blind else each.name for each in essays.by_id(db, ids)]
        texts = essays.texts(db, ids)
    traits = project.rubric.columns if len(project.trait_ids) > 1 else []
    rows = [(name, text, *[None] * len(traits)) for name, text in zip(names, texts, strict=True)]
    return Sheet(["essay_id", "essay", *traits], rows, to_fill=project.rubric.columns)


def record(store: Store, project: Project, marks: Sequence[Mark], scorer: str, adjudicate: bool = False) -> Receipt:
    """Store all the scores, or none. An essay marked as skipped is served no more."""
    with store.reading() as db:
        matched = match(db, project.id, marks)
    with store.writing() as db:
        receipt = store_marks(db, projects.get(db, project.id), matched, scorer, adjudicate)
    return replace(receipt, empty=len(marks) - len(matched))


def match(db: Database, project_id: int, marks: Sequence[Mark]) -> dict[int, Mark]:
    matched = _match(marks, essays.entries(db, project_id))
    for mark, text in zip(matched.values(), essays.texts(db, list(matched)), strict=True):
        if text and not _letters(text).startswith(_letters(mark.text)):
            raise AnnotateError(f"{mark.where}: this project's essay {mark.essay_id!r} has another text.")
    return matched


def store_marks(db: Database, project: Project, matched: dict[int, Mark], scorer: str, adjudicate: bool) -> Receipt:
    scorer = clean_name(scorer, "scorer")
    person = people.named(db, scorer) or people.add(db, scorer, "scorer")
    if person.removed:
        raise AnnotateError(f"{person.name!r} was removed from this workspace. Invite them again first.")
    if standings.get(db, project.id, person.id).paused:
        raise AnnotateError(f"{person.name!r} is paused in this project. Resume them first.")
    latest, outcomes = stored_rounds.latest(db, project.id), Counter[str]()
    in_round = {each.essay_id for each in stored_rounds.unread(db, latest.id)} if latest and latest.is_open else set()
    repeats = (_repeats_queue_read(db, person.id, *each) for each in matched.items())
    if not (adjudicate or matched.keys() <= in_round) and all(repeats):
        return Receipt(unchanged=len(matched))
    for essay_id, mark in matched.items():
        try:
            judgement = Judgement(essay_id, person.id, latest.id if latest else None, ())
            purpose = ADJUDICATION if adjudicate else FIRST if essay_id in in_round else _purpose(db, essay_id)
            outcomes[_store(db, project, judgement, mark, purpose)] += 1
        except AnnotateError as error:
            raise AnnotateError(f"{mark.where}: {str(error)[0].lower()}{str(error)[1:]}") from None
    if outcomes.keys() - {"unchanged"}:
        rounds.after_reads(db, project)
    return Receipt(**outcomes, frozen=bool(project.frozen_model))


def _repeats_queue_read(db: Database, person_id: int, essay_id: int, mark: Mark) -> bool:
    """The queue's file, given again, must not pass for reads of the essays that an audit has drawn since."""
    own = own_read(db, essay_id, person_id, QUEUE)
    return own is not None and (own.points, own.code) == (mark.points, mark.code) and mark.comment in ("", own.comment)


def _purpose(db: Database, essay_id: int) -> str:
    is_read = any(read.purpose in (FIRST, SECOND) for read in reads.of_essay(db, essay_id))
    return QUEUE if queue.has(db, essay_id) and not is_read else FIRST


def _store(db: Database, project: Project, judgement: Judgement, mark: Mark, purpose: str) -> str:
    if mark.skipped:
        essays.set_aside(db, [judgement.essay_id])
        return "skipped"
    points = tuple(UNSETTLED if point is None else point for point in mark.points)
    judgement = replace(judgement, points=points, code=mark.code, comment=mark.comment)
    if purpose == ADJUDICATION:
        return store_adjudication(db, project, judgement)
    if UNSETTLED in points:
        raise AnnotateError(f"There is no score for {project.rubric.traits[points.index(UNSETTLED)].name}.")
    if own := own_read(db, judgement.essay_id, judgement.person_id, purpose):
        judgement = replace(judgement, comment=mark.comment or own.comment, errors=own.errors)
    return store_read(db, project, judgement, purpose)


def _letters(text: str) -> str:
    """The start of a text, without what a trip through a spreadsheet or another encoding can change."""
    return re.sub(r"[^a-z]+", "", text[:2000].encode("ascii", "ignore").decode().lower())[:40]


def _match(marks: Sequence[Mark], entries: Sequence[Entry]) -> dict[int, Mark]:
    """The marks that say something, by essay. A row names its essay by the lead's id or the blind one."""
    by_name = {entry.blind_name: entry for entry in entries} | {entry.name: entry for entry in entries}
    matched: dict[int, Mark] = {}
    for mark in marks:
        if mark.is_empty:
            continue
        entry = by_name.get(mark.essay_id)
        if entry is None:
            raise AnnotateError(f"{mark.where}: {_unknown(mark.essay_id, entries)}.")
        if entry.rank is None:
            raise AnnotateError(f"{mark.where}: the essay {mark.essay_id!r} is blank, so it takes no score.")
        if (first := matched.setdefault(entry.id, mark)) is not mark:
            raise AnnotateError(f"{mark.where}: the id {mark.essay_id!r} is also in {first.where.rpartition(', ')[2]}.")
    if not matched:
        where = marks[0].where.rpartition(", ")[0] if marks else ""
        raise AnnotateError(f"{where or 'The table'} has no scores in it.")
    return matched


def _unknown(name: str, entries: Sequence[Entry]) -> str:
    padded = next((entry.name for entry in entries if name and entry.name.lstrip("0") == name), None)
    hint = f"; a spreadsheet may have dropped the zeros of {padded!r}, which .xlsx files keep" if padded else ""
    return f"no essay has the id {name!r}{hint}"
