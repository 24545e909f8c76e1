"""Flagged essays, and the review queue."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from annotate.errors import AnnotateError
from annotate.files.writing import Sheet
from annotate.project.cycle import rounds
from annotate.project.delivering.doubtful import Offer
from annotate.project.reads.ledger import Ledger
from annotate.store import deliveries, essays, events, flags, projects, queue
from annotate.store.database import Database, Store
from annotate.store.essays import Entry
from annotate.store.flags import Flagged
from annotate.store.projects import Project


class FlaggedEssay(NamedTuple):
    """`state` is `held`, `queued`, `read`, `released`, or `scored` where a flag does not hold it."""

    entry: Entry
    flags: tuple[str, ...]
    like: str
    state: str


def flagged(db: Database, ledger: Ledger) -> list[FlaggedEssay]:
    """In input order, without blanks."""
    project, found = ledger.project, flags.of_project(db, ledger.project.id)
    entries = [each for each in essays.with_ranks(db, project.id, found) if not each.erased]
    queued, sealed = queue.ranks(db, project.id), deliveries.sealed(db, project.id, [each.id for each in entries])
    names: dict[int | None, list[str]] = {}
    others = {each.like_rank for each in found.values() if each.like_rank is not None} - found.keys()
    for entry in (*entries, *essays.with_ranks(db, project.id, others)):
        names.setdefault(entry.rank, []).append(entry.name)

    def state(entry: Entry, own: Flagged) -> str:
        if ledger.case_of(entry):
            return "read"
        if entry.rank in queued or own.released:
            return "queued" if entry.rank in queued else "released"
        return "held" if project.holds_flagged and entry.id not in sealed else "scored"

    def row(entry: Entry, own: Flagged) -> FlaggedEssay:
        like = next((name for name in names.get(own.like_rank, ()) if name != entry.name), "")
        return FlaggedEssay(entry, own.flags, like, state(entry, own))

    return [row(entry, found[entry.rank]) for entry in entries if entry.rank is not None]


def count_held(db: Database, ledger: Ledger) -> int:
    """Different texts that a flag keeps pending, and that are not in the queue."""
    project = ledger.project
    held = flags.unreleased(db, project.id) if project.holds_flagged else set()
    held -= {*ledger.by_rank, *ledger.erased, *queue.ranks(db, project.id)}
    entries = essays.with_ranks(db, project.id, held) if project.frozen_model else []
    sealed = deliveries.sealed(db, project.id, [entry.id for entry in entries])
    return len({entry.rank for entry in entries if entry.id not in sealed} if project.frozen_model else held)


def listing(store: Store, project: Project) -> list[FlaggedEssay]:
    with store.reading() as db:
        return flagged(db, Ledger.load(db, project))


def sheet(found: Sequence[FlaggedEssay]) -> Sheet:
    rows = [(each.entry.name, ";".join(each.flags), each.like, each.state) for each in found]
    return Sheet(["essay_id", "flags", "like", "state"], rows)


def by_flag(found: Sequence[FlaggedEssay]) -> Counter[str]:
    return Counter(flag for each in found for flag in each.flags)


def release(store: Store, project_id: int, actor: str, names: Collection[str]) -> str:
    """They get the machine's score, and keep their flags."""
    with store.writing() as db:
        found, entries = flags.of_project(db, project_id), [essays.named(db, project_id, name) for name in names]
        if unflagged := next((entry for entry in entries if entry.rank not in found), None):
            raise AnnotateError(f"{unflagged.name!r} has no flag that can be released.")
        ranks = [entry.rank for entry in entries if entry.rank is not None]
        flags.release(db, project_id, ranks)
        queue.drop_unread(db, project_id, essays.ids_by_rank(db, project_id, ranks))
        events.add(db, project_id, actor, f"Released {', '.join(entry.name for entry in entries)}.")
    return f"Released: {len(entries):,}."


def set_holding(store: Store, project_id: int, actor: str, holding: bool) -> None:
    with store.writing() as db:
        if projects.get(db, project_id).holds_flagged != holding:
            projects.update(db, project_id, holds_flagged=holding)
            events.add(db, project_id, actor, f"Set flagged essays to be {'held' if holding else 'scored as usual'}.")


def queue_flagged(store: Store, project_id: int, actor: str) -> str:
    """Those that the open round brings to a person anyway are left to it."""
    with store.writing() as db:
        project = projects.get(db, project_id)
        states = ("held",) if project.holds_flagged or project.frozen_model else ("scored",)
        ledger = Ledger.load(db, project)
        ranks = {each.entry.rank for each in flagged(db, ledger) if each.state in states} - ledger.set_aside
        wanted = [rank for rank in ranks - rounds.unread_ranks(db, project_id) if rank is not None]
        return _add(db, project_id, actor, sorted(wanted), "flagged essays")


def take_over_round(db: Database, project: Project) -> None:
    """Before the open round is closed for good: queue the flagged essays that `queue_flagged` left to it."""
    held = flags.unreleased(db, project.id)
    if project.holds_flagged and held & queue.ranks(db, project.id):
        queue.add(
            db, project.id, essays.ids_by_rank(db, project.id, sorted(held & rounds.unread_ranks(db, project.id)))
        )


def accept(store: Store, project_id: int, actor: str, offered: Offer) -> str:
    with store.writing() as db:
        return _add(db, project_id, actor, offered.ranks, "doubtful essays")


def clear(store: Store, project_id: int, actor: str) -> str:
    """Essays that someone has begun on stay."""
    with store.writing() as db:
        ids = essays.ids_by_rank(db, project_id, list(queue.ranks(db, project_id)))
        action = f"Took unread essays out of the review queue: {queue.drop_unread(db, project_id, ids):,}."
        events.add(db, project_id, actor, action)
    return action


def waiting(store: Store, project: Project) -> int:
    with store.reading() as db:
        return len(list(queue.waiting(db, project)))


def _add(db: Database, project_id: int, actor: str, ranks: Sequence[int], kind: str) -> str:
    queue.add(db, project_id, essays.ids_by_rank(db, project_id, ranks))
    events.add(db, project_id, actor, action := f"Added {kind} to the review queue: {len(ranks):,}.")
    return action
