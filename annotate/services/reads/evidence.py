"""A project as the arrays that the plan works on."""

from collections.abc import Mapping

import numpy as np

from annotate.arrays import Floats
from annotate.domain import Project, Purpose, Read, resolution
from annotate.domain.case import Outcome
from annotate.engine import metrics
from annotate.engine.metrics import KEY, Checks
from annotate.engine.planning import standard
from annotate.engine.planning.evidence import Evidence, SecondReads, State, Trait
from annotate.services.reads.ledger import Ledger
from annotate.services.reads.scorebook import owed_a_read
from annotate.store import Database, essays, examples, replies, resubmissions, rounds, versions
from annotate.store.versions import Version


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
    seconds = _second_reads(db, ledger)
    return [
        Trait(len(trait.scale), raw[:, at], machine[:, at], human[:, at], seconds[at], by_key_points[at])
        for at, trait in enumerate(rubric.traits)
    ]


def _second_reads(db: Database, ledger: Ledger) -> list[SecondReads]:
    """For each trait."""
    pairs, are_added = sound_pairs(db, ledger), ledger.project.policy.resolution in resolution.ADDING
    ranks, step = [first.rank for first, _ in pairs], 1 + are_added
    return [
        SecondReads(ranks, [step * (later.points[at] - first.points[at]) for first, later in pairs], are_added)
        for at in range(len(ledger.project.trait_ids))
    ]


def checks_of_scorers(db: Database, ledger: Ledger) -> list[Checks]:
    """For each trait. Reviews of likely slips are no random sample, so they are no checks."""
    keys = {paper.essay_id: paper.points for paper in examples.of_project(db, ledger.project.id)}
    rows = [(b.origin, b.person_id, a.person_id, *b.points, *a.points) for a, b in ledger.pairs]
    rows += [
        (read.origin, read.person_id, KEY, *read.points, *keys[read.essay_id])
        for read in ledger.reads
        if read.purpose == Purpose.VALIDITY and read.points and read.essay_id in keys
    ]
    traits = len(ledger.project.trait_ids)
    _, scorer, partner, *points = np.array(sorted(rows), int).reshape(-1, 3 + 2 * traits).T
    return [Checks(scorer, partner, points[trait], points[traits + trait]) for trait in range(traits)]


def sound_pairs(db: Database, ledger: Ledger) -> list[tuple[Read, Read]]:
    """Two reads of one essay, where neither is by a scorer who is shown to be off."""
    if not ledger.pairs:
        return []
    every = checks_of_scorers(db, ledger)
    off = {person for own in every for person in metrics.findings(own, len(every))}
    return [pair for pair in ledger.pairs if off.isdisjoint(read.person_id for read in pair)]
