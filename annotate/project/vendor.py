"""Scoring through files: hand out the open batch, and take scores back."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from annotate.errors import AnnotateError
from annotate.files.scores import Mark
from annotate.files.writing import Sheet
from annotate.project import rounds
from annotate.project.reading import own_read, store_read
from annotate.project.team import clean_name
from annotate.store import essays, people
from annotate.store import rounds as stored_rounds
from annotate.store.database import Store
from annotate.store.essays import Entry
from annotate.store.projects import Project
from annotate.store.reads import Judgement


@dataclass(frozen=True)
class Receipt:
    """How many rows were of each kind."""

    first: int = 0
    second: int = 0
    corrected: int = 0
    unchanged: int = 0
    skipped: int = 0
    empty: int = 0

    def __str__(self) -> str:
        others = {
            "second reads": self.second,
            "corrections": self.corrected,
            "already recorded": self.unchanged,
            "skipped": self.skipped,
            "rows with no score": self.empty,
        }
        return "; ".join([f"New scores: {self.first}", *(f"{kind}: {n}" for kind, n in others.items() if n)]) + "."


def batch(store: Store, project: Project, blind: bool = False) -> Sheet:
    """The open round's essays that still need a first read, in serving order."""
    with store.reading() as db:
        latest = stored_rounds.latest(db, project.id)
        unread = stored_rounds.unread(db, latest.id) if latest and latest.is_open else []
        texts = essays.texts(db, [each.essay_id for each in unread])
    names = [each.blind_name if blind else each.name for each in unread]
    return Sheet(["essay_id", "essay"], list(zip(names, texts, strict=True)))


def record(store: Store, project: Project, marks: Sequence[Mark], scorer: str) -> Receipt:
    """Store all the scores, or none. An essay marked as skipped is served no more."""
    scorer = clean_name(scorer, "scorer")
    with store.reading() as db:
        matched = _match(marks, essays.entries(db, project.id))
        for mark, text in zip(matched.values(), essays.texts(db, list(matched)), strict=True):
            if not _letters(text).startswith(_letters(mark.text)):
                raise AnnotateError(f"{mark.where}: this project's essay {mark.essay_id!r} has another text.")
    outcomes: Counter[str] = Counter(empty=len(marks) - len(matched))
    with store.writing() as db:
        person = people.named(db, scorer) or people.add(db, scorer, "scorer")
        if person.removed:
            raise AnnotateError(f"{person.name!r} was removed from this workspace. Invite them again first.")
        latest = stored_rounds.latest(db, project.id)
        for essay_id, mark in matched.items():
            if mark.point is None:
                essays.set_aside(db, [essay_id])
                outcomes["skipped"] += 1
                continue
            own = own_read(db, essay_id, person.id)
            comment = mark.comment or (own.comment if own else "")
            judgement = Judgement(
                essay_id,
                person.id,
                latest.id if latest else None,
                mark.point,
                comment,
                None,
                own.errors if own else None,
            )
            outcomes[store_read(db, project, judgement)] += 1
        if outcomes["first"] or outcomes["corrected"] or outcomes["skipped"]:
            rounds.after_reads(db, project)
    return Receipt(**outcomes)


def _letters(text: str) -> str:
    """The start of a text, without what a trip through a spreadsheet or another encoding can change."""
    return re.sub(r"[^a-z]+", "", text[:2000].encode("ascii", "ignore").decode().lower())[:40]


def _match(marks: Sequence[Mark], entries: Sequence[Entry]) -> dict[int, Mark]:
    """The marks that say something, by essay. A row names its essay by the lead's id or the blind one."""
    by_name = {entry.blind_name: entry for entry in entries} | {entry.name: entry for entry in entries}
    matched: dict[int, Mark] = {}
    for mark in marks:
        if mark.point is None and not mark.skipped:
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
