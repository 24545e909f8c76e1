"""Where an assessment stands, in the one shape that pages, commands and programs take of a project and of a test."""

from typing import Any, NamedTuple

from annotate.engine.acceptance.figures import MIN_FOR_VERDICT
from annotate.services.delivery.auditing import USUAL_SIZE
from annotate.services.exams import wording
from annotate.services.exams.standing import ExamProgress
from annotate.services.progress import advice, next_step, status_json, status_text
from annotate.services.progress.next_step import Step, counted
from annotate.services.progress.state import Progress

USUAL_STUDENTS_AUDITED = 100


class Unread(NamedTuple):
    """The essays that wait for a person, and a sentence on the open round."""

    summary: str
    in_round: int
    second_reads: int
    queued: int


class Audit(NamedTuple):
    """Its sizes count a project's essays, or a test's students. `summary` says how far it is."""

    size: int
    most: int
    usual: int
    summary: str
    unread: int
    second_reads: int

    @property
    def suggested_size(self) -> int:
        return self.size or min(max(self.usual, MIN_FOR_VERDICT), self.most)


class Ending(NamedTuple):
    """How final the scores are. The `verdict` is empty until there is a model."""

    verdict: str
    is_settled: bool
    is_frozen: bool
    would_move: int
    audit: Audit
    has_report: bool

    @property
    def is_learning(self) -> bool:
        return not (self.is_settled or self.is_frozen)


class ProjectStatus(NamedTuple):
    """Of a project, or of one item of a test."""

    progress: Progress

    def next_step(self) -> Step:
        return next_step.next_step(self.progress)

    def in_students(self) -> str:
        """How good the machine's scores are. It is empty until there are enough random reads."""
        return advice.students(self.progress)

    def size(self) -> str:
        return f"{counted(self.progress.counts.essays)} · {counted(self.progress.outlook.made, 'read')} so far"

    def scored(self) -> str:
        """How near the scores are to being complete."""
        essays = self.progress.counts.essays
        return f"{essays - self.progress.pending.total:,} of {essays:,} essays have a score."

    def has_model(self) -> bool:
        return self.progress.version is not None

    def unread(self) -> Unread:
        progress = self.progress
        return Unread(status_text.round_summary(progress), progress.round.unread, progress.rereads, progress.queued)

    def ending(self) -> Ending:
        progress, project, audit = self.progress, self.progress.project, self.progress.audit
        summary = f"{audit.read:,} of {audit.size:,} audit essays are scored."
        usual = min(USUAL_SIZE, project.pool_end // 5)
        return Ending(
            verdict=advice.in_figures(progress) if self.has_model() else "",
            is_settled=project.is_settled,
            is_frozen=project.is_frozen,
            would_move=len(progress.outdated) + len(progress.overruled),
            audit=Audit(audit.size, audit.most, usual, summary, audit.size - audit.read, audit.second_reads),
            has_report=self.has_model() and bool(progress.holdout_measured or audit.read) and bool(project.screened),
        )

    def round_notes(self) -> list[str]:
        """For someone who has just taken a batch, or changed something."""
        progress = self.progress
        return [*status_text.alert_notes(progress.alerts), *progress.start.shifts, status_text.round_summary(progress)]

    def doubts(self) -> list[str]:
        """About the machine's scores."""
        return status_text.about_machine_scores(self.progress)

    def export_warnings(self) -> list[str]:
        """The doubts, and why some students have no score yet."""
        return status_text.export_warnings(self.progress)

    def falls_short_alone(self) -> bool:
        """Whether the machine saves little, and no language model helps it."""
        return bool(status_text.little_saved(self.progress)) and not self.progress.has_language_model

    def goal_text(self) -> str:
        progress, project = self.progress, self.progress.project
        aim = f"{100 * project.goal_differ:g}%" if progress.bar is None else f"{progress.bar:g}"
        lines = [f"goal: {aim}", f"budget: {project.budget or 'none'}", f"of: {project.goal_of}", self.in_students()]
        lines += [
            advice.in_figures(progress),
            advice.weak_traits(progress),
            status_text.quality(progress),
            advice.effort(progress),
        ]
        return "\n".join(filter(None, lines))

    def as_text(self) -> str:
        return status_text.as_text(self.progress)

    def as_json(self) -> dict[str, Any]:
        return status_json.as_json(self.progress)


class ExamStatus(NamedTuple):
    """Of a whole test. It has the same methods."""

    progress: ExamProgress

    def next_step(self) -> Step:
        return wording.next_step(self.progress)

    def in_students(self) -> str:
        return wording.students(self.progress)

    def size(self) -> str:
        progress, exam = self.progress, self.progress.exam
        items = counted(len(progress.items) + len(exam.scored_items), "item")
        budget = f"of a budget of {exam.budget:,}" if exam.budget else "so far"
        return (
            f"A test of {items} · {counted(progress.students, 'student')} · {counted(progress.reads, 'read')} {budget}"
        )

    def scored(self) -> str:
        return self.next_step().sentence

    def has_model(self) -> bool:
        return all(item.figures for item in self.progress.items)

    def unread(self) -> Unread:
        counts = ((item.in_round, item.second_reads, item.queued) for item in self.progress.items)
        return Unread(self.next_step().sentence, *map(sum, zip(*counts, strict=True)))

    def ending(self) -> Ending:
        progress, size = self.progress, len(self.progress.exam.audit)
        summary = f"The audit has {counted(size, 'student')}, with {counted(progress.to_read, 'answer')} left to read."
        usual = min(USUAL_STUDENTS_AUDITED, progress.students // 5)
        second_reads = self.unread().second_reads if size else 0
        return Ending(
            verdict=self.next_step().sentence,
            is_settled=progress.is_settled,
            is_frozen=progress.is_frozen,
            would_move=progress.outdated,
            audit=Audit(size, progress.students, usual, summary, progress.to_read, second_reads),
            has_report=progress.exam.verdict is not None or progress.is_frozen or self.has_model(),
        )

    def round_notes(self) -> list[str]:
        alerts = status_text.alert_notes(self.progress.alerts)
        return [*alerts, *wording.warnings(self.progress), self.next_step().sentence]

    def export_warnings(self) -> list[str]:
        return [*wording.warnings(self.progress), *wording.about_the_totals(self.progress)]

    def as_text(self) -> str:
        return wording.as_text(self.progress)

    def as_json(self) -> dict[str, Any]:
        return wording.as_json(self.progress)

    def doubts(self) -> list[str]:
        return self.export_warnings()

    def falls_short_alone(self) -> bool:
        return bool(wording.little_saved(self.progress)) and not any(i.has_language_model for i in self.progress.items)

    def goal_text(self) -> str:
        return self.as_text()


Status = ProjectStatus | ExamStatus
