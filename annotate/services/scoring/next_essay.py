"""Which essay a scorer gets next. A new one first practises, and must pass one of two sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from annotate.domain import Person, Project, Purpose, Read, Rubric
from annotate.engine.metrics import Leeway
from annotate.services import lanes, rounds
from annotate.store import (
    Database,
    appeals,
    events,
    examples,
    exams,
    jobs,
    leases,
    people,
    projects,
    queue,
    reads,
    rereads,
)
from annotate.store import rounds as stored_rounds
from annotate.store.examples import QUALIFICATION_SETS, Example
from annotate.store.leases import Task

PAUSED = "Your lead has paused your scoring in this project. This page goes on when they resume it."
LEARNING = "The model is learning, and picking the next essays."
WAY_ON = "Another scorer can take it, or a lead can score it under Essays."
# Likely slips are mixed in at about this rate, where there are no second reads to set one.
MIN_REREAD_SHARE = 0.2
MIN_SET = 5
# The share of scores that must be right: on scales of up to four points, and on longer ones.
SHORT_SCALE, PASS_SHORT, PASS_LONG = 4, 0.8, 0.7
FAILED = "You did not pass the qualification. Talk to your lead, who can let you score."


class Nothing(NamedTuple):
    """`elsewhere` is another item of the test that has work for the person."""

    state: Literal["waiting", "done"]
    message: str
    elsewhere: Project | None = None


def next_task(db: Database, project: Project, person: Person, now: float, scored: int) -> Task | Nothing:
    """Appeals and the review queue come first. Second reads and validity papers are mixed in by chance.

    Second reads also fill the time between rounds.
    """
    if people.standing(db, project.id, person.id).paused:
        return Nothing("waiting", PAUSED)
    if must_qualify(db, project, person) and not (stage := stage_of(db, project, person)).passed:
        return Task(stage.next.essay_id, Purpose.QUALIFICATION) if stage.next else Nothing("waiting", FAILED)

    policy, skipped = project.policy, leases.skipped_by(db, person.id)
    rng = np.random.default_rng([project.seed, person.id, scored, len(skipped)])
    task = appeals.next_for(db, project.id, person.id, now) or queue.next_for(db, project, person.id, now)
    task = task or _first_read(db, project, person, now)
    share = policy.second_share or MIN_REREAD_SHARE
    if task is None or policy.seconds_first or rng.random() < share / (1 + share):
        task = rereads.next_for(db, project.id, person.id, now) or task
    if task and rng.random() < policy.validity_share:
        papers = [each for each in examples.unseen_validity_papers(db, project.id, person.id) if each not in skipped]
        if papers:
            return Task(int(rng.choice(papers)), Purpose.VALIDITY)
    return task or _in_the_test(db, project, person, now) or _why_nothing(db, project, person, now)


def after_a_skip(db: Database, project: Project, person: Person, essay_id: int) -> str:
    """Where the essay goes. It says the same of a validity paper, which must not be told apart."""
    scorers = {each.id for each in people.members(db, project.id) if not each.is_lead}
    if scorers - people.paused(db, project.id) - leases.skippers(db, essay_id):
        return "Skipped. It goes to another scorer."
    if person.is_lead:
        return "Skipped. There is no other scorer, so it waits under Essays, for you to score it or set it aside."
    return "Skipped. It goes to your lead."


def item_with_work(db: Database, project: Project, person: Person, now: float) -> Project | None:
    """Of this item's test: one where the person holds an answer, or else the one with the fewest other readers."""
    if project.item is None:
        return None
    joined = people.project_ids(db, person.id)
    own = [each for each in exams.item_ids(db, project.item.exam_id) if person.is_lead or each in joined]
    held = [each for each in own if leases.held_by(db, person.id, each, now)]
    for item_id in held or sorted(own, key=lambda each: len(leases.running(db, each, now))):
        item, latest = projects.get(db, item_id), stored_rounds.latest(db, item_id)
        in_round = latest and latest.is_open and stored_rounds.next_for(db, latest.id, person.id, now)
        task = in_round or queue.next_for(db, item, person.id, now) or rereads.next_for(db, item_id, person.id, now)
        task = task or appeals.next_for(db, item_id, person.id, now)
        if (held or task) and not people.standing(db, item_id, person.id).paused:
            return item
    return None


def _in_the_test(db: Database, project: Project, person: Person, now: float) -> Nothing | None:
    """A scorer stays on an item for as long as it has work, and while its own next round is being picked."""
    if project.item is None or rounds.is_training(db, project.id):
        return None
    if (other := item_with_work(db, project, person, now)) and other.item and other.id != project.id:
        return Nothing(
            "waiting",
            f"{project.item.name} has nothing more for you now. Next is {other.item.name}, which has its own rubric.",
            other,
        )
    if stored_rounds.unread_ranks(db, project.id):
        return None
    held_up = None
    for item_id in exams.item_ids(db, project.item.exam_id):
        if any(jobs.unfinished(db, item_id, kind) for kind in (lanes.ADVANCE, lanes.BALANCE)):
            return Nothing("waiting", "The models are learning, and picking the next answers.")
        latest = stored_rounds.latest(db, item_id)
        if project.follows_total and latest and stored_rounds.unread_ranks(db, item_id):
            if stored_rounds.with_others(db, latest.id, person.id)[0]:
                return Nothing("waiting", "Others are reading the last answers of this round. More may follow here.")
            held_up = projects.get(db, item_id).item
    if held_up:
        return Nothing("waiting", f"You skipped what is left of {held_up.name}, or have read it before. {WAY_ON}")
    return None


def _first_read(db: Database, project: Project, person: Person, now: float) -> Task | None:
    latest = stored_rounds.latest(db, project.id)
    return stored_rounds.next_for(db, latest.id, person.id, now) if latest and latest.is_open else None


def _why_nothing(db: Database, project: Project, person: Person, now: float) -> Nothing:
    latest = stored_rounds.latest(db, project.id)
    if latest is None or not latest.is_open:
        if rounds.is_training(db, project.id):
            return Nothing("waiting", LEARNING)
        return Nothing("done", "Nothing is left to score. Thank you.")
    count, soonest = stored_rounds.with_others(db, latest.id, person.id)
    if not count:
        return Nothing("waiting", f"You skipped what is left of this round, or have read it before. {WAY_ON}")
    return Nothing(
        "waiting",
        f"Someone else is reading the last {'essay' if count == 1 else f'{count} essays'} of this round. "
        f"If they have left, you take over within {int(max(soonest - now, 0) // 60) + 1} min.",
    )


@dataclass(frozen=True)
class Stage:
    """A person with no `next` essay has either passed or failed."""

    next: Example | None = None
    heading: str = ""
    passed: bool = False
    begins_second_set: bool = False


def must_qualify(db: Database, project: Project, person: Person) -> bool:
    """Leads, and people who were already scoring, need not qualify."""
    if not project.policy.qualification or person.is_lead or people.standing(db, project.id, person.id).qualified:
        return False
    return not reads.has_scored(db, project.id, person.id)


def stage_of(db: Database, project: Project, person: Person) -> Stage:
    given = {read.essay_id: read for read in reads.qualifying(db, project.id, person.id)}
    sets = [papers for use in QUALIFICATION_SETS if len(papers := examples.of_project(db, project.id, use)) >= MIN_SET]
    for number, papers in enumerate(sets):
        if left := [paper for paper in papers if paper.essay_id not in given]:
            title = "Second qualification set" if number else "Qualification"
            heading = f"{title}: essay {len(papers) - len(left) + 1} of {len(papers)}."
            return Stage(left[0], heading, begins_second_set=number > 0 and left == papers)
        if passes(project.rubric, [(given[paper.essay_id], paper) for paper in papers]):
            return Stage(passed=True)
    return Stage(passed=not sets)


def passes(rubric: Rubric, answers: Sequence[tuple[Read, Example]]) -> bool:
    """Enough exact scores, and none more than a point off. On a scale of nine points or more, both are wider."""
    right, needed = 0, 0.0
    for read, paper in answers:
        if read.code:
            return False
        for trait, given, expected in zip(rubric.traits, read.points, paper.points, strict=True):
            leeway, off = Leeway.of(len(trait.scale)), abs(given - expected)
            if off > leeway.near:
                return False
            right += off <= leeway.same
            needed += PASS_SHORT if len(trait.scale) <= SHORT_SCALE else PASS_LONG
    return right >= round(needed, 6)


def practice_feedback(db: Database, project: Project, person: Person, read: Read) -> str:
    """What the scorer is told after a read. If that read passes a set, they are qualified from now on."""
    rubric, lines = project.rubric, []
    for paper in examples.of_project(db, project.id):
        if paper.essay_id == read.essay_id:
            given, expected = read.code or rubric.describe(read.points), rubric.describe(paper.points)
            lines += [f"Right: {given}." if given == expected else f"You gave {given}.\nThe score is {expected}."]
            lines += [paper.explained(rubric)]
    now = stage_of(db, project, person)
    if now.passed and not people.standing(db, project.id, person.id).qualified:
        people.set_standing(db, project.id, person.id, qualified=True)
        events.add(db, project.id, person.name, "Passed the qualification.")
    if now.next is None:
        lines.insert(0, "You have passed. The next essay counts." if now.passed else FAILED)
    elif now.begins_second_set:
        lines.insert(0, "You did not pass this set. A second one follows.")
    return "\n\n".join(filter(None, lines))
