"""A new scorer's practice: up to two sets with feedback, of which they must pass one."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.metrics.agreement import Leeway
from annotate.rubric import Rubric
from annotate.store import events, examples, reads, standings
from annotate.store.database import Database
from annotate.store.examples import QUALIFICATION_SETS, Example
from annotate.store.people import Person
from annotate.store.projects import Project
from annotate.store.reads import Read

MIN_SET = 5
# The share of scores that must be right: on scales of up to four points, and on longer ones.
SHORT_SCALE, PASS_SHORT, PASS_LONG = 4, 0.8, 0.7
FAILED = "You did not pass the qualification. Talk to your lead, who can let you score."


@dataclass(frozen=True)
class Stage:
    """A person with no `next` essay has either passed or failed."""

    next: Example | None = None
    heading: str = ""
    passed: bool = False
    begins_second_set: bool = False


def is_due(db: Database, project: Project, person: Person) -> bool:
    """Leads, and people who were already scoring, need not qualify."""
    if not project.policy.qualification or person.is_lead or standings.get(db, project.id, person.id).qualified:
        return False
    return not reads.has_scored(db, project.id, person.id)


def stage(db: Database, project: Project, person: Person) -> Stage:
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


def feedback(db: Database, project: Project, person: Person, read: Read) -> str:
    """What the scorer is told after a read. If that read passes a set, they are qualified from now on."""
    rubric, lines = project.rubric, []
    for paper in examples.of_project(db, project.id):
        if paper.essay_id == read.essay_id:
            given, expected = read.code or rubric.describe(read.points), rubric.describe(paper.points)
            lines += [f"Right: {given}." if given == expected else f"You gave {given}.\nThe score is {expected}."]
            lines += [paper.rationale]
    now = stage(db, project, person)
    if now.passed and not standings.get(db, project.id, person.id).qualified:
        standings.change(db, project.id, person.id, qualified=True)
        events.add(db, project.id, person.name, "Passed the qualification.")
    if now.next is None:
        lines.insert(0, "You have passed. The next essay counts." if now.passed else FAILED)
    elif now.begins_second_set:
        lines.insert(0, "You did not pass this set. A second one follows.")
    return "\n\n".join(filter(None, lines))
