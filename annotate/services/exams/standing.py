"""Where a test and each of its items stand. It seldom loads reads, so that Home stays quick with many items."""

from dataclasses import dataclass

from annotate.domain import Project
from annotate.engine.planning.decisions import Wrong
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.plan import Figures as ItemFigures
from annotate.engine.planning.total_plan import Figures
from annotate.services import lanes, rounds
from annotate.services.delivery import freezing
from annotate.services.exams import samples
from annotate.services.exams.roll import is_unscorable, item_of
from annotate.services.reads import Differences, Ledger, Reason, differences, evidence, forecast, pending
from annotate.services.reads.habits import Holdup
from annotate.services.scoring import point_views, suggestions
from annotate.store import (
    Database,
    alerts,
    appeals,
    essays,
    exams,
    jobs,
    leases,
    projects,
    queue,
    replies,
    rereads,
    starts,
    versions,
)
from annotate.store import reads as stored_reads
from annotate.store import rounds as stored_rounds
from annotate.store.exams import Exam

WAITS = [reason for reason in Reason if reason not in (Reason.BLANK, Reason.UNREADABLE)]


@dataclass(frozen=True)
class ItemState:
    """`to_read` counts the answers that are `in_round` or `queued`, and `second_reads` those that wait for another.

    It `has_own_goal_met` by its last verdict. `blank` and `unreadable` count only answers that have no score yet.
    `outdated` counts the scores that would change if the lead agreed. Once it is settled, `waiting` counts the
    answers that have a text and no score.
    """

    project: Project
    reads: int
    to_read: int
    in_round: int
    queued: int
    second_reads: int
    is_training: bool
    has_own_goal_met: bool
    figures: ItemFigures | None
    differences: Differences | None
    needs: Range | None
    blank: int
    unreadable: int
    texts: int
    error: str | None
    shifts: list[str]
    is_unscorable: bool
    is_stuck: bool
    outdated: int
    waiting: int
    key_points_waiting: list[str]
    groups_are_quicker: bool
    has_language_model: bool
    appeals: int
    unread_appeals: int
    unread_confirmations: list[str]
    holdup: Holdup

    @property
    def name(self) -> str:
        return self.project.short_name


@dataclass(frozen=True)
class ExamProgress:
    """`gaps` are the students who lack a score from elsewhere. `alerts` counts the answers with an open one."""

    exam: Exam
    items: list[ItemState]
    students: int
    gaps: int
    is_balancing: bool
    is_spent: bool
    alerts: int
    audited: samples.Audited | None

    @property
    def reads(self) -> int:
        return sum(item.reads for item in self.items)

    @property
    def to_read(self) -> int:
        return sum(item.to_read for item in self.items)

    @property
    def is_frozen(self) -> bool:
        states = [item.project.is_frozen for item in self.items if not item.is_unscorable]
        return bool(states) and all(states)

    @property
    def is_settled(self) -> bool:
        states = [item.project.is_settled for item in self.items if not item.is_unscorable]
        return bool(states) and all(states)

    @property
    def outdated(self) -> int:
        return sum(item.outdated for item in self.items)

    @property
    def is_working(self) -> bool:
        return self.is_balancing or any(item.is_training for item in self.items)

    @property
    def figures(self) -> Figures | None:
        """As the plan last found them. Late answers and undone uploads withdraw them until it has looked again."""
        verdict, texts = self.exam.verdict, sum(item.texts for item in self.items)
        return verdict.figures if verdict and verdict.texts == texts and verdict.reads <= self.reads else None

    @property
    def overturned(self) -> list[str]:
        """The items, or the total, whose audit shows that they miss their goal."""
        items = [item.name for item in self.items if item.differences and item.differences.is_overturned]
        return ["the total"] * bool(self.audited and self.audited.overturns) + items

    @property
    def held_up(self) -> list[ItemState]:
        """Those with a scorer who is off come first."""
        return sorted((item for item in self.items if item.holdup), key=lambda item: not item.holdup.off)

    @property
    def wrong(self) -> Wrong | None:
        verdict = self.exam.verdict
        return (
            verdict.wrong
            if verdict and self.figures and verdict.pass_marks.marks == self.exam.pass_marks.marks
            else None
        )

    @property
    def is_ready(self) -> bool:
        exam = self.exam
        if self.overturned or self.held_up:
            return False
        if not exam.aims_at_total and self.is_settled:
            return True
        is_current = exam.is_current and (self.is_settled or self.figures is not None)
        if not exam.aims_at_total and not is_current:
            return all(item.has_own_goal_met for item in self.items) and not self.is_working and not self.is_frozen
        return is_current and exam.is_shown

    @property
    def needs(self) -> Range | None:
        """Further reads, where anything is known of them."""
        exam, verdict = self.exam, self.exam.verdict
        if self.is_ready:
            return Range(self.to_read, self.to_read, self.to_read)
        if exam.goal is None and not (exam.pass_marks and all(item.has_own_goal_met for item in self.items)):
            known = [item.needs for item in self.items if item.needs]
            return Range(*map(sum, zip(*known, strict=True))) if len(known) == len(self.items) else None
        if verdict is None or verdict.goal != exam.goal or not verdict.needs.high:
            return None
        return Range(*(max(each - self.reads + verdict.reads, self.to_read, 1) for each in verdict.needs))


def progress(db: Database, exam_id: int) -> ExamProgress:
    exam, items, reads = exams.get(db, exam_id), projects.of_exam(db, exam_id), exams.reads_by_item(db, exam_id)
    states = [_item(db, item, reads.get(item.id, 0)) for item in items]
    is_balancing = any(jobs.unfinished(db, item.id, lanes.BALANCE) for item in items)
    per_text = 1 + max(item.policy.second_share for item in items)
    is_spent = bool(exam.budget) and rounds.left_in_the_test(db, item_of(items[0])) < per_text
    alerted = sum(count for item_id, count in alerts.open_counts(db).items() if item_id in {item.id for item in items})
    students, gaps = exams.student_count(db, exam_id), exams.gaps(db, exam)
    return ExamProgress(exam, states, students, gaps, is_balancing, is_spent, alerted, samples.audited(db, exam))


def _item(db: Database, project: Project, reads: int) -> ItemState:
    verdict, latest = versions.latest_verdict(db, project.id), stored_rounds.latest(db, project.id)
    plan = verdict.plan if verdict and verdict.goal == project.aim else None
    in_round = {each.essay_id for each in stored_rounds.unread(db, latest.id)} if latest and latest.is_open else set()
    queued = {task.essay_id for task in queue.waiting(db, project)}
    to_read = len(in_round | queued)
    blank, unreadable = essays.unscored_with_no_text(db, project.id)
    differing = Differences.as_planned(verdict.plan, project.aim) if verdict else None
    outdated = waiting = 0
    if verdict and verdict.plan.traits and (differing is None or not project.is_learning):
        ledger = Ledger.load(db, project)
        differing = differences.of(db, ledger)
        outdated = len(freezing.outdated(db, ledger)) + len(freezing.overruled(db, ledger))
        waiting = sum(map(pending.load(db, ledger).students, WAITS)) * project.is_settled
    has_language_model = replies.in_use(db, project.id) is not None
    sways = suggestions.by_scorer(db, Ledger.load(db, project)) if has_language_model and project.all_by_hand else {}
    return ItemState(
        project=project,
        reads=reads,
        to_read=to_read,
        in_round=len(in_round),
        queued=len(queued),
        second_reads=len(list(rereads.waiting(db, project.id))),
        is_training=bool(jobs.unfinished(db, project.id, lanes.ADVANCE)),
        has_own_goal_met=bool(plan and plan.is_ready) and (project.is_settled or not project.all_by_hand),
        figures=verdict.plan.weakest if verdict else None,
        differences=differing,
        needs=plan.needs if plan else None,
        blank=blank,
        unreadable=unreadable,
        texts=essays.rank_count(db, project.id),
        error=jobs.first_error(db, project.id, (lanes.ADVANCE, lanes.SCORE_ALL, lanes.BALANCE)),
        shifts=starts.findings(db, project.id).shifts if project.started_from else [],
        is_unscorable=not to_read and is_unscorable(db, project),
        is_stuck=bool(to_read) and _is_stuck(db, project, latest),
        outdated=outdated,
        waiting=waiting,
        key_points_waiting=point_views.waiting(db, project),
        appeals=appeals.count_open(db, project.id),
        unread_appeals=len(appeals.unread(db, project.id)),
        holdup=Holdup.of(db, Ledger.load(db, project)) if stored_reads.are_compared(db, project.id) else Holdup(),
        has_language_model=has_language_model,
        unread_confirmations=list(suggestions.warnings(db, sways).values()),
        groups_are_quicker=bool(in_round) and _groups_are_quicker(db, project, reads, plan.needs if plan else None),
    )


def _groups_are_quicker(db: Database, project: Project, reads: int, needs: Range | None) -> bool:
    unread = essays.rank_count(db, project.id) - reads
    return forecast.groups_are_quicker(
        project, evidence.usual_words(db, project), unread, needs and min(needs.likely, unread)
    )


def _is_stuck(db: Database, project: Project, latest: stored_rounds.Round | None) -> bool:
    """Whether an answer waits that everyone on the team has skipped."""
    if not leases.skips(db, project.id):
        return False
    ledger = Ledger.load(db, project)
    return bool(
        (latest and latest.is_open and pending.stuck_in_round(db, ledger, latest))
        or pending.stuck_outside_rounds(db, ledger)
    )
