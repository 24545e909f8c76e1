"""Essays that need a person: flagged ones, and those on which the machine is likeliest to be wrong."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from annotate.arrays import Floats, Ints
from annotate.errors import AnnotateError
from annotate.files.scores import parse_point
from annotate.files.writing import Sheet
from annotate.project import measures, rounds
from annotate.project.ledger import Ledger
from annotate.project.scores import Scorebook
from annotate.rubric import meaning
from annotate.store import deliveries, essays, events, flags, projects, queue, versions
from annotate.store.database import Database, Store
from annotate.store.essays import Entry
from annotate.store.flags import Flagged
from annotate.store.projects import Project

MIN_HOLDOUT = 20


class FlaggedEssay(NamedTuple):
    """`state` is `held`, `queued`, `read`, `released`, or `scored` where a flag does not hold it."""

    entry: Entry
    flags: tuple[str, ...]
    like: str
    state: str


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


def offer(store: Store, project: Project, size: int, pass_mark: str | None = None) -> Offer:
    """The least confident essays, or with a pass mark, those likeliest to be on its wrong side."""
    project.check_not_frozen("have people replace its machine scores")
    with store.reading() as db:
        ledger, version = Ledger.load(db, project), versions.delivered(db, project.id)
        if version is None:
            raise AnnotateError("No model has scored every essay yet.")
        raw, points, confidence = versions.as_arrays(db, version.id, len(project.trait_ids))
        book = Scorebook.load(db, ledger, [])
        taken = {*ledger.by_rank, *book.queued, *ledger.set_aside, *rounds.awaited(db, ledger)}
    risk = 1 - confidence.prod(axis=1) if pass_mark is None else _on_wrong_side(ledger, raw, points, pass_mark)
    free = np.array([rank for rank in range(len(risk)) if rank not in taken and not book.is_held(rank)], int)
    chosen = free[np.argsort(-risk[free], kind="stable")[:size]]
    of = "score" if pass_mark is None else "pass or fail"
    return Offer(chosen.tolist(), float(risk[chosen].sum()), len(free), float(risk[free].sum()), of)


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


def _on_wrong_side(ledger: Ledger, raw: Floats, points: Ints, pass_mark: str) -> Floats:
    """A person's score is taken to be the raw one plus normal noise, of the size seen on the holdout."""
    rubric, measure = ledger.project.reported, measures.of(ledger.project)[-1]
    if len(rubric.traits) > 1 and not rubric.has_total:
        raise AnnotateError("A pass mark needs one score for each essay, so give the rubric a total.")
    if len(ledger.measured) < MIN_HOLDOUT:
        raise AnnotateError(f"The risk near a pass mark is measured on the holdout, which needs {MIN_HOLDOUT} scores.")
    if measure.trait is not None or rubric.total == "lowest":
        mark = float(parse_point(pass_mark, rubric.traits[0].scale, "The pass mark") or 0)
    elif isinstance(number := meaning(pass_mark), Decimal):
        mark = float(number)
    else:
        raise AnnotateError("The pass mark must be a number: the lowest total that passes.")
    expected, machine = measure.unrounded(rubric, raw), measure.unrounded(rubric, points).round(2)
    human = measure.values(rubric, [case.by_rule.points for case in ledger.measured])
    if not (failing := np.append(machine, human) < mark).any() or failing.all():
        raise AnnotateError(
            f"With a pass mark of {pass_mark}, every essay is on one side. Give the lowest that passes."
        )
    noise = np.sqrt(np.mean((human - expected[[case.first.rank for case in ledger.measured]]) ** 2))
    border = (mark + np.append(machine, human)[failing].max()) / 2
    return ndtr(np.where(machine >= mark, 1, -1) * (border - expected) / max(noise, 1e-6))
