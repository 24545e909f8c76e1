"""A project as the arrays that the plan works on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.domain import STANDARD, Goal, Project, Purpose, resolution
from annotate.domain.case import Outcome
from annotate.engine.planning import standard
from annotate.engine.planning.evidence import Cuts, Evidence, SecondReads, State, Trait
from annotate.services.reads import habits, ladders
from annotate.services.reads.ladders import Ladder
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.scorebook import owed_a_read
from annotate.store import Database, essays, replies, resubmissions, rounds, versions
from annotate.store.versions import Version

NEARLY_ALL = 0.9


def load(db: Database, ledger: Ledger, version: Version | None, *, as_settled: bool = False) -> Evidence:
    """The human scores are as they were read, so that a lead who has seen the machine's cannot move its figures.

    With `as_settled`, they are as students get them.
    """
    project, size = ledger.project, ledger.rank_count
    cases = ledger.from_queue | ledger.by_rank
    outcomes = {rank: case.outcome if as_settled else case.by_rule for rank, case in cases.items()}
    students = np.array(essays.students_by_rank(db, project.id))
    has_changed = ledger.has_late_essays or resubmissions.earlier_versions(db, project.id)
    at_first = np.array(essays.students_by_rank(db, project.id, with_late=False)) if has_changed else students
    held = np.zeros(size, bool)
    held[list(owed_a_read(db, ledger))] = True
    return Evidence(
        students,
        at_first if ledger.is_by_student else np.ones(project.pool_end, int),
        _states(db, ledger, outcomes),
        held,
        _traits(db, ledger, version, outcomes),
        project.seed,
        are_short_answers(db, project),
    )


def are_short_answers(db: Database, project: Project) -> bool:
    return usual_words(db, project) < standard.SHORT_WORDS


def usual_words(db: Database, project: Project) -> float:
    ids = essays.ids_by_rank(db, project.id, range(min(standard.FIRST_TEXTS, project.pool_end)))
    return standard.usual_words(essays.beginnings(db, ids, standard.FIRST_CHARACTERS))


def _states(db: Database, ledger: Ledger, outcomes: Mapping[int, Outcome]) -> np.ndarray:
    project = ledger.project
    states, assigned = np.full(ledger.rank_count, State.UNREAD), rounds.ever_assigned(db, project.id)
    spent = replies.spent(db, project.id) if replies.in_use(db, project.id) else set()
    if not project.is_learning or ledger.holdout_end < ledger.rank_count:  # No random read will reach the late essays.
        states[project.pool_end :] = State.SKIPPED
    states[list(ledger.closed | ledger.settled.keys())] = State.DROPPED
    states[list(ledger.skipped)] = State.SKIPPED
    for rank, case in (ledger.from_queue | ledger.by_rank).items():
        if outcomes[rank].code or rank in ledger.erased:
            continue
        if case.first.is_swayed or rank in spent:
            states[rank] = State.SWAYED
        elif case.first.round is None:
            states[rank] = State.EARLIER
        else:
            states[rank] = State.PLANNED if rank in assigned or case.first.purpose == Purpose.QUEUE else State.CHOSEN
    return states


def _traits(db: Database, ledger: Ledger, version: Version | None, outcomes: Mapping[int, Outcome]) -> list[Trait]:
    rubric = ledger.project.reported
    shape = (ledger.rank_count, len(rubric.traits))
    raw, machine, human = np.full(shape, np.nan), np.zeros(shape, int), np.zeros(shape, int)
    by_key_points: list[Floats | None] = [None] * len(rubric.traits)
    if version:
        ranks, *unseen = versions.unseen_arrays(db, version.id, len(rubric.traits))
        raw[ranks], machine[ranks] = unseen
        if rubric.key_points:
            earned = np.zeros((*shape, 2))
            earned[ranks] = versions.earned_arrays(db, version.id, len(rubric.traits))
            by_key_points = [own if own.min() >= 0 else None for own in earned.swapaxes(0, 1)]
    if not ledger.leaves_out:
        raw[[case.first.rank for case in ledger.training]] = np.nan
    if scored := {rank: outcome.points for rank, outcome in outcomes.items() if outcome.points}:
        human[list(scored)] = list(scored.values())
    _take_traits_by_hand(ledger, outcomes, raw, machine)
    seconds = [_second_reads(db, ledger, each) for each in ladders.judged(ledger.project, STANDARD)]
    return [
        Trait(len(trait.scale), raw[:, at], machine[:, at], human[:, at], seconds[at], by_key_points[at])
        for at, trait in enumerate(rubric.traits)
    ]


def _take_traits_by_hand(ledger: Ledger, outcomes: Mapping[int, Outcome], raw: Floats, machine: Ints) -> None:
    """Once people have scored those for nearly everyone, their scores stand in for the machine's, which nobody gets."""
    places, given = (
        list(ledger.project.traits_by_hand),
        {rank: each.points for rank, each in ledger.trait_reads.items()},
    )
    given |= {rank: each.points for rank, each in outcomes.items() if each.points} if places and given else {}
    if places and len(given) >= NEARLY_ALL * (ledger.rank_count - len(ledger.closed - given.keys())) > 0:
        cells, points = np.ix_(list(given), places), np.array(list(given.values()))[:, places]
        machine[cells], raw[cells] = points, points + 0 * raw[cells]  # What is not predicted stays NaN.


def _second_reads(db: Database, ledger: Ledger, ladder: Ladder) -> SecondReads:
    """Each read is put on the reported scale, as if both had agreed."""
    rule, off = ledger.project.policy.resolution, habits.shown_off(habits.of(db, ledger)) if ledger.pairs else set()
    scores = [[resolution.resolve(rule, [point]) for point in read.points] for pair in ledger.pairs for read in pair]
    every = ladder.places(scores).reshape(-1, 2)
    sound = [at for at, pair in enumerate(ledger.pairs) if off.isdisjoint(read.person_id for read in pair)]
    ranks = [ledger.pairs[at][0].rank for at in sound]
    gaps, both = np.diff(every[sound]).ravel().tolist(), [(first, later) for first, later in every.tolist()]
    return SecondReads(ranks, gaps, rule in resolution.ADDING, both)


def for_goal(db: Database, ledger: Ledger, known: Evidence, goal: Goal) -> Evidence:
    """With the scores that the goal is on in place of the traits, and its pass marks."""
    judged = [on(db, ledger, known, each) for each in ladders.judged(ledger.project, goal)]
    return replace(known, traits=judged, cuts=cuts(db, ledger, known, goal.decisions.marks) if goal.decisions else None)


def cuts(db: Database, ledger: Ledger, known: Evidence, marks: Sequence[str]) -> Cuts:
    ladder = ladders.overall(ledger.project, marks)
    return Cuts(on(db, ledger, known, ladder), ladder.starts)


def on(db: Database, ledger: Ledger, known: Evidence, ladder: Ladder) -> Trait:
    if ladder.measure.trait is not None:
        return known.traits[ladder.measure.trait]
    raw, machine, human = (
        np.column_stack([getattr(each, side) for each in known.traits]) for side in ("raw", "machine", "human")
    )
    seconds = _second_reads(db, ledger, ladder)
    return Trait(len(ladder), ladder.unrounded(raw), ladder.places(machine), ladder.places(human), seconds)
