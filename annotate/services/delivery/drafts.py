"""Comments that no scorer wrote for their student. A person approves each wording before any student sees it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotate.domain import Entry
from annotate.errors import AnnotateError, NotInItem, some
from annotate.files import Sheet
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, Scorebook
from annotate.services.reads.recording import checked_comment
from annotate.store import Database, drafts, essays
from annotate.store.drafts import Draft


class Comment(NamedTuple):
    """One wording, for all the students who would get it. It is known by its first draft's number."""

    number: int
    text: str
    origin: str
    approved_by: str | None
    ids: list[int]
    students: list[Entry]
    scores: list[str]


def current(db: Database, ledger: Ledger) -> list[tuple[Draft, Entry]]:
    """Those that were not dismissed, and whose student still has the score that they were written for.

    One would give that score away to a blind reader, so it is not among them while a read is due.
    """
    every = [each for each in drafts.of_project(db, ledger.project.id) if not each.is_dismissed]
    entries = essays.by_id(db, [each.essay_id for each in every])
    book, pairs = Scorebook.of_scores(db, ledger, entries), zip(every, entries, strict=True)
    awaited = rounds.awaited(db, ledger) if every else set()
    return [(draft, own) for draft, own in pairs if book.score(own).points == draft.points and own.rank not in awaited]


def listing(db: Database, ledger: Ledger) -> list[Comment]:
    """Those that wait come first, and among them, those for the most students."""
    grouped: dict[tuple[str, str | None], list[tuple[Draft, Entry]]] = defaultdict(list)
    for draft, entry in current(db, ledger):
        grouped[draft.wording or draft.text, draft.decided_by].append((draft, entry))
    found = [
        Comment(
            own[0][0].id,
            text,
            own[0][0].origin,
            person,
            [draft.id for draft, _ in own],
            [entry for _, entry in own],
            [ledger.project.reported.describe(draft.points) for draft, _ in own],
        )
        for (text, person), own in grouped.items()
    ]
    return sorted(found, key=lambda each: (each.approved_by is not None, -len(each.ids)))


def sheet(db: Database, ledger: Ledger) -> Sheet:
    rows = [
        (
            each.number,
            each.text,
            len(each.students),
            f"approved by {each.approved_by}" if each.approved_by else "waits",
            each.origin or "scorers",
            some([entry.name for entry in each.students], 20),
        )
        for each in listing(db, ledger)
    ]
    return Sheet(["comment", "text", "students", "state", "written_by", "essay_ids"], rows)


def decide(edit: Edit, number: int, approve: bool, text: str | None = None, leave_out: Sequence[str] = ()) -> None:
    """It may be approved in other words, and for all but some students. One that is approved can still be dismissed."""
    found = [each for each in listing(edit.db, Ledger.load(edit.db, edit.project)) if each.number == number]
    if not found:
        raise NotInItem(
            f"There is no comment {number}. It may have been dealt with, or its student's score has changed."
        )
    [comment], wording = found, checked_comment(found[0].text if text is None else text)
    if approve and not wording:
        raise AnnotateError("A comment needs some words. To send none, dismiss it.")
    if strangers := sorted(set(leave_out) - {entry.name for entry in comment.students}):
        raise AnnotateError(f"That comment is not for {some(strangers)}.")
    kept = [own for own, entry in zip(comment.ids, comment.students, strict=True) if entry.name not in leave_out]
    drafts.decide(edit.db, comment.ids, edit.actor, None)
    drafts.decide(edit.db, kept if approve else [], edit.actor, wording)
    count = len(kept if approve else comment.ids)
    edit.make(changes.DRAFTS, f"{'Approved' if approve else 'Dismissed'} comment {number}. Students: {count:,}.")
