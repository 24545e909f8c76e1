"""What the read of an appealed answer does to the student's score."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotate.domain import Project, Purpose, Read, Rubric, Score, resolution
from annotate.domain.case import Outcome, outcome_of
from annotate.store import Database, appeals, deliveries, reads, rulings
from annotate.store.appeals import Appeal

ON_APPEAL, DECIDED = "Read on appeal.", "Decided on appeal."


def read_of(db: Database, appeal: Appeal) -> Read | None:
    """The latest since it was lodged. Against the machine's score any blind read will do, such as an audit's."""
    since = (read for read in reads.of_essay(db, appeal.essay_id) if read.id > appeal.after_read)
    return max(
        (
            read
            for read in since
            if read.purpose == Purpose.APPEAL or (appeal.by_machine and read.purpose.is_independent)
        ),
        default=None,
    )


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


def by_the_read(project: Project, appeal: Appeal, read: Read, now: Score | None) -> Outcome:
    """The read's score, as far as the appeal may lower the one that was appealed, or that the student has `now`."""
    new, old = outcome_of(project.policy, read), appealed(project, appeal)
    if now and now.points and is_lower(project.reported, old, Outcome(now.points)):
        old = Outcome(now.points)
    if appeal.can_lower or not is_lower(project.reported, new, old):
        return new
    return old if project.rubric.has_total or new.code else Outcome(tuple(map(max, new.points, old.points)))


def follow(db: Database, project: Project, essay_id: int) -> None:
    """A person's read outranks the machine at once. Between two people, the lead decides."""
    appeal = appeals.of_project(db, project.id, essay_id).get(essay_id)
    if not (appeal and appeal.by_machine and appeal.reply is None and (read := read_of(db, appeal))):
        return
    stored, earlier = deliveries.stored(db, project.id, [essay_id]).get(essay_id), rulings.latest(db, essay_id)
    given = by_the_read(project, appeal, read, stored)
    is_taken = given == outcome_of(project.policy, read)
    if read.purpose == Purpose.APPEAL:
        is_needed = is_taken or (stored is not None and given.points != stored.points)
    else:  # It would stand by itself.
        is_needed = not is_taken
    if earlier.reason == ON_APPEAL if earlier else is_needed:
        rulings.add(
            db, project, essay_id, rulings.REGRADE, read.person, given.points, given.code, ON_APPEAL, read.upload_id
        )


def deciding(db: Database, project: Project) -> dict[int, Read]:
    """By essay, the reads whose score a student got on appeal."""
    found = {}
    for essay_id, appeal in appeals.of_project(db, project.id).items():
        read, ruling = read_of(db, appeal), rulings.latest(db, essay_id)
        is_on_appeal = read and ruling and ruling.reason in (ON_APPEAL, DECIDED)
        if read and ruling and is_on_appeal and outcome_of(project.policy, read) == Outcome(ruling.points, ruling.code):
            found[essay_id] = read
    return found


@contextmanager
def recounting(db: Database, project: Project) -> Iterator[None]:
    """Around a change in what ticks earn, which holds for those of an appeal's read too."""
    before = deciding(db, project)
    yield
    for essay_id, old in before.items():
        [new] = (read for read in reads.of_essay(db, essay_id) if read.origin == old.origin)
        if new.points != old.points and (ruling := rulings.latest(db, essay_id)):
            points = outcome_of(project.policy, new).points
            rulings.add(db, project, essay_id, rulings.REGRADE, ruling.scorer, points, None, ruling.reason)
