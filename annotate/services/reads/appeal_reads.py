"""What the read of an appealed answer does to the student's score."""

from annotate.domain import Project, Purpose, Read, Rubric, resolution
from annotate.domain.case import Outcome, outcome_of
from annotate.store import Database, appeals, reads, rulings
from annotate.store.appeals import Appeal

ON_APPEAL = "Read on appeal."


def read_of(db: Database, essay_id: int) -> Read | None:
    """The latest."""
    return max((read for read in reads.of_essay(db, essay_id) if read.purpose == Purpose.APPEAL), default=None)


def appealed(project: Project, appeal: Appeal) -> Outcome:
    """The score that the student had. Half a step is lost if the rule of resolution has no place for it any more."""
    old, new = (resolution.resolve(rule, [1]) for rule in (appeal.resolution, project.policy.resolution))
    return Outcome(tuple(point * new // old for point in appeal.points), appeal.code)


def is_lower(rubric: Rubric, new: Outcome, old: Outcome) -> bool:
    """A code is lower than any score."""
    if not (new.points and old.points):
        return bool(old.points)
    if rubric.has_total:
        return rubric.total_of(new.points) < rubric.total_of(old.points)
    return any(map(int.__lt__, new.points, old.points))


def by_the_read(project: Project, appeal: Appeal, read: Read) -> Outcome:
    """The read's score, as far as the appeal may lower one."""
    new, old = outcome_of(project.policy, read), appealed(project, appeal)
    if appeal.can_lower or not is_lower(project.reported, new, old):
        return new
    return old if project.rubric.has_total or new.code else Outcome(tuple(map(max, new.points, old.points)))


def follow(db: Database, project: Project, essay_id: int) -> None:
    """A person's read outranks the machine at once. Between two people, the lead decides."""
    appeal, read = appeals.of_project(db, project.id, essay_id).get(essay_id), read_of(db, essay_id)
    if not (appeal and read and appeal.by_machine and appeal.reply is None):
        return
    given, earlier = by_the_read(project, appeal, read), rulings.latest(db, essay_id)
    is_refused = given != outcome_of(project.policy, read) and given == appealed(project, appeal)
    if (earlier is None and not is_refused) or (earlier and earlier.reason == ON_APPEAL):
        rulings.add(
            db, project, essay_id, rulings.REGRADE, read.person, given.points, given.code, ON_APPEAL, read.upload_id
        )
