"""Where an assessment stands, in the one shape that pages, commands and programs take of a project and of a test."""

from typing import Any, NamedTuple

from annotate.project.exams import wording
from annotate.project.exams.overview import ExamProgress
from annotate.project.overview import advice, next_step, standard_text, status_json, status_text
from annotate.project.overview.next_step import Step
from annotate.project.overview.progress import Progress


class ProjectStatus(NamedTuple):
    """Of a project, or of one item of a test."""

    progress: Progress

    def next_step(self) -> Step:
        return next_step.next_step(self.progress)

    def in_students(self) -> str:
        """How good the machine's scores are. It is empty until there are enough random reads."""
        return standard_text.students(self.progress)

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

    def goal_text(self) -> str:
        progress, project = self.progress, self.progress.project
        aim = f"{100 * project.goal_differ:g}%" if progress.bar is None else f"{progress.bar:g}"
        lines = [f"goal: {aim}", f"budget: {project.budget or 'none'}", f"of: {project.goal_of}", self.in_students()]
        lines += [advice.in_figures(progress), status_text.quality(progress), advice.effort(progress)]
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

    def goal_text(self) -> str:
        return self.as_text()


Status = ProjectStatus | ExamStatus
