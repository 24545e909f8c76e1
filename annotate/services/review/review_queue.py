"""Flagged and doubtful essays, and the review queue in which they get a person's score."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.arrays import Floats
from annotate.domain import Entry
from annotate.errors import AnnotateError, NotInItem, some
from annotate.files import Sheet
from annotate.services import changes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger, decisions, pending
from annotate.store import Database, deliveries, essays, flags, projects, queue, versions
from annotate.store.flags import Flagged

MIN_HOLDOUT = 20


@dataclass(frozen=True)
class Offer:
    """The ranks to read, and how many scores a person would change: in those, and in all."""

    ranks: list[int]
    changes: float
    candidates: int
    all_changes: float
    of: str

    def __str__(self) -> str:
        at_random = self.all_changes * len(self.ranks) / max(self.candidates, 1)
        return (
            f"A person would give another {self.of} to about {self.all_changes:,.0f} of the {self.candidates:,} essays "
            f"that the machine scores. Reading these {len(self.ranks):,} should find about {self.changes:,.0f}, "
            f"where as many random essays would find {at_random:,.0f}."
        )


def offer(db: Database, ledger: Ledger, size: int, pass_mark: str | None = None) -> Offer:
    """The least confident essays, or with a pass mark, those likeliest to be on its wrong side."""
    project, version = ledger.project, versions.delivered(db, ledger.project.id)
    if size < 1:
        raise AnnotateError("Say how many essays you can afford to have read: 1 or more.")
    if version is None:
        raise AnnotateError("No model has scored every essay yet.")
    *_, confidence = versions.as_arrays(db, version.id, len(project.trait_ids))
    held = flags.unreleased(db, project.id) if project.holds_flagged else set()
    taken = ledger.closed | held | queue.ranks(db, project.id) | rounds.awaited(db, ledger)
    risk = 1 - confidence.prod(axis=1) if pass_mark is None else _on_wrong_side(db, ledger, pass_mark)
    free = np.array([rank for rank in range(pending.machine_frontier(db, ledger)) if rank not in taken], int)
    chosen = free[np.argsort(-risk[free], kind="stable")[:size]]
    of = "score" if pass_mark is None else "pass or fail"
    return Offer(chosen.tolist(), float(risk[chosen].sum()), len(free), float(risk[free].sum()), of)


def _on_wrong_side(db: Database, ledger: Ledger, pass_mark: str) -> Floats:
    found = decisions.near(db, ledger, [pass_mark])
    if found is None or len(ledger.measured) < MIN_HOLDOUT:
        raise AnnotateError(f"The risk near a pass mark is measured on the holdout, which needs {MIN_HOLDOUT} scores.")
    return found.chance


class FlaggedEssay(NamedTuple):
    """`state` is `held`, `queued`, `read`, `released`, or `scored` where a flag does not hold it."""

    entry: Entry
    flags: tuple[str, ...]
    like: str
    state: str


class Overview(NamedTuple):
    """`waiting` counts the essays in the queue that still need a read."""

    flagged: list[FlaggedEssay]
    waiting: int


def overview(db: Database, ledger: Ledger) -> Overview:
    return Overview(flagged(db, ledger), len(list(queue.waiting(db, ledger.project))))


def flagged(db: Database, ledger: Ledger) -> list[FlaggedEssay]:
    """In input order, without blanks."""
    project, found = ledger.project, flags.of_project(db, ledger.project.id)
    entries = [each for each in essays.with_ranks(db, project.id, found) if not each.erased]
    queued, stored = queue.ranks(db, project.id), deliveries.stored(db, project.id, [each.id for each in entries])
    names: dict[int | None, list[str]] = {}
    others = {each.like_rank for each in found.values() if each.like_rank is not None} - found.keys()
    for entry in (*entries, *essays.with_ranks(db, project.id, others)):
        names.setdefault(entry.rank, []).append(entry.name)

    def state(entry: Entry, own: Flagged) -> str:
        if entry.rank in ledger.begun or entry.id in ledger.rulings:
            return "read"
        if entry.rank in queued or own.released:
            return "queued" if entry.rank in queued else "released"
        return "held" if project.holds_flagged and entry.id not in stored else "scored"

    def row(entry: Entry, own: Flagged) -> FlaggedEssay:
        like = next((name for name in names.get(own.like_rank, ()) if name != entry.name), "")
        return FlaggedEssay(entry, own.flags, like, state(entry, own))

    return [row(entry, found[entry.rank]) for entry in entries if entry.rank is not None]


def sheet(db: Database, ledger: Ledger) -> Sheet:
    rows = [(each.entry.name, ";".join(each.flags), each.like, each.state) for each in flagged(db, ledger)]
    return Sheet(["essay_id", "flags", "like", "state"], rows)


def by_flag(found: Sequence[FlaggedEssay]) -> Counter[str]:
    return Counter(flag for each in found for flag in each.flags)


def release(edit: Edit, names: Collection[str]) -> None:
    """They get the machine's score, and keep their flags."""
    db, project_id = edit.db, edit.project.id
    found, entries = flags.of_project(db, project_id), [essays.named(db, project_id, name) for name in names]
    if unflagged := next((entry for entry in entries if entry.rank not in found), None):
        raise NotInItem(f"{unflagged.name!r} has no flag that can be released.")
    ranks = [entry.rank for entry in entries if entry.rank is not None]
    flags.release(db, project_id, ranks)
    queue.drop_unread(db, project_id, essays.ids_by_rank(db, project_id, ranks))
    edit.make(changes.FLAGS, f"Released: {len(entries):,} ({some([entry.name for entry in entries], 20)}).")


def set_holding(edit: Edit, holding: bool) -> None:
    if edit.project.holds_flagged != holding:
        projects.update(edit.db, edit.project.id, holds_flagged=holding)
        edit.make(changes.FLAGS, f"Set flagged essays to be {'held' if holding else 'scored as usual'}.")


def queue_flagged(edit: Edit) -> None:
    """One that is in the open round too is read once, for both."""
    project, ledger = edit.project, Ledger.load(edit.db, edit.project)
    state = "held" if project.holds_flagged else "scored"
    entries = [each.entry for each in flagged(edit.db, ledger) if each.state == state]
    ranks = {entry.rank for entry in entries if entry.rank is not None}
    if readable := sorted(ranks - ledger.closed):
        add(edit, readable, "flagged essays")
    if unreadable := [entry.name for entry in entries if entry.rank in ledger.closed]:
        edit.tell(
            f"Nobody is served {some(unreadable)}: each was set aside, or is an example. "
            "Release it to the machine, or regrade it."
        )
    if not ranks:
        edit.tell("No flagged essay is waiting to be sent to scorers.")


def fill(edit: Edit, with_flagged: bool, doubtful_count: int | None, pass_mark: str | None, clear: bool) -> None:
    if clear:
        empty(edit)
    if doubtful_count:
        offered = offer(edit.db, Ledger.load(edit.db, edit.project), doubtful_count, pass_mark)
        edit.tell(str(offered))
        accept(edit, offered)
    if with_flagged:
        queue_flagged(edit)


def accept(edit: Edit, offered: Offer) -> None:
    add(edit, offered.ranks, "doubtful essays")


def empty(edit: Edit) -> None:
    """Essays that someone has begun on stay."""
    db, project_id = edit.db, edit.project.id
    dropped = queue.drop_unread(db, project_id, essays.ids_by_rank(db, project_id, list(queue.ranks(db, project_id))))
    if dropped and edit.project.is_settled and not edit.project.is_frozen:
        rounds.close_open(db, edit.project)  # It has them too. Settling opens another, with what is still owed a read.
    edit.make(changes.QUEUE, f"Took unread essays out of the review queue: {dropped:,}.")


def add(edit: Edit, ranks: Sequence[int], kind: str) -> None:
    queue.add(edit.db, edit.project.id, essays.ids_by_rank(edit.db, edit.project.id, ranks))
    edit.make(changes.QUEUE, f"Added {kind} to the review queue: {len(ranks):,}.")
