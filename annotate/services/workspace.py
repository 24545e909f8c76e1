"""One handle on a workspace: its projects, its people and its backups."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from annotate.domain import Project
from annotate.errors import AnnotateError, option
from annotate.files.answers import find_item
from annotate.services.delivery import settling
from annotate.services.exam_handle import ExamHandle
from annotate.services.exams import creating
from annotate.services.exams.creating import ExamDraft
from annotate.services.exports.formats import SCORES
from annotate.services.handle import Handle
from annotate.services.inline_jobs import InlineJobs
from annotate.services.intake import erasing, importing, leftovers
from annotate.services.intake.importing import Draft
from annotate.services.scoring import access
from annotate.store import Store, alerts, backups, erasures, exams, projects
from annotate.store.exams import Exam


@dataclass(frozen=True)
class Workspace:
    """`actor` and `here` are passed on to its projects' handles. `swept` names projects that its opening removed."""

    store: Store
    actor: str
    here: InlineJobs | None = None
    swept: tuple[str, ...] = ()

    @classmethod
    def open(
        cls, folder: Path | str, actor: str, here: InlineJobs | None = None, *, create: bool = False
    ) -> "Workspace":
        """An import, deletion or erasure that was cut short is undone or finished first."""
        store = Store(folder, create=create)
        swept = leftovers.finish_if_possible(store)
        settling.store_earlier_scores(store)
        workspace = cls(store, actor, here, tuple(swept))
        workspace.finish_restoring()
        if here and workspace.has_traces():
            here.warn(
                "Text that was erased or deleted is not yet out of the workspace's files. Check that its disk has room."
            )
        return workspace

    @classmethod
    def restore(cls, backup: Path, folder: Path, actor: str, here: InlineJobs | None = None) -> list[str]:
        """Make a new workspace from a backup. Returns what to tell the person."""
        store = backups.restore(backup, folder)
        with store.reading() as db:
            if backups.due_after_restore(store, db) is None:
                return [erasing.UNKNOWN]
        return cls(store, actor, here).finish_restoring()

    def finish_restoring(self) -> list[str]:
        return erasing.finish_restoring(self.store, self._score_if_possible)

    def _score_if_possible(self, project_id: int) -> None:
        if self.here:
            with suppress(AnnotateError):
                self.here.before_output(self.store, project_id, needs=SCORES)

    def projects(self) -> list[Handle]:
        with self.store.reading() as db:
            return [self.handle(project.id) for project in projects.ready(db)]

    def handle(self, project_id: int) -> Handle:
        return Handle(self.store, project_id, self.actor, self.here)

    def exams(self) -> list[ExamHandle]:
        with self.store.reading() as db:
            return [self.exam_handle(exam.id) for exam in exams.every(db)]

    def exam_handle(self, exam_id: int) -> ExamHandle:
        return ExamHandle(self.store, exam_id, self.actor, self.here)

    def project(self, name: str | None = None) -> Handle:
        """The project of this name, or the only one. An item also goes by its title, as in `Spring: Q1`."""
        with self.store.reading() as db:
            every = projects.ready(db)
        found = [each for each in every if _is_named(each.name, name)] or [
            each
            for each in every
            if each.item and (_is_named(each.title, name) or find_item([each.item.name], name or ""))
        ]
        if len(found) == 1:
            return self.handle(found[0].id)
        if not every:
            raise AnnotateError("This workspace has no project yet. Create one with `annotate init`.")
        cause = "This workspace has several projects" if name is None else f"There is no project {name!r}"
        whole = f" For a whole test, give {option('test')}." if any(each.item for each in every) else ""
        raise AnnotateError(f"{cause}; choose with {option('project')} from {_listed(every)}.{whole}", "project")

    def exam(self, name: str | None = None) -> ExamHandle:
        """The test of this name, or the only one."""
        with self.store.reading() as db:
            every = exams.every(db)
        found = [each for each in every if _is_named(each.name, name)]
        if len(found) == 1:
            return self.exam_handle(found[0].id)
        if not every:
            raise AnnotateError(f"This workspace has no test. Create one with `annotate init` and {option('test')}.")
        cause = "This workspace has several tests" if name is None else f"There is no test {name!r}"
        raise AnnotateError(f"{cause}; choose with {option('test')} from {_listed(every)}.", "test")

    def assessment(self, project: str | None, test: str | None) -> Handle:
        """With neither name, a workspace that holds one test and nothing else means that test."""
        if test is not None:
            return self.exam(test) if project is None else self.exam(test).item(project)
        with self.store.reading() as db:
            owners = {each.item and each.item.exam_id for each in projects.ready(db)}
            names = _listed(exams.every(db))
        if project is None and len(owners) == 1 and None not in owners:
            return self.exam()
        try:
            return self.project(project)
        except AnnotateError as error:
            raise AnnotateError(
                f"{error} Or choose a whole test with {option('test')} from {names}." if names else str(error)
            ) from None

    def just_deleted(self, name: str | None, test: str | None = None) -> str | None:
        """The project, if any, that a repeated deletion means, and that the opening has finished with.

        With no name that is never another project, which would be the workspace's only one by now.
        """
        if test is not None and any(_is_named(each.name, test) for each in self.exams()):
            return None
        if name is not None and any(_is_named(each.project.name, name) for each in self.projects()):
            return None
        return next((each for each in self.swept if _is_named(each, name)), None)

    def create(self, draft: Draft, *, allow_same_essays: bool = False) -> Handle:
        project_id = importing.create(self.store, self.actor, draft, allow_same_essays=allow_same_essays)
        if self.here:
            self.here.after_change(self.store, project_id)
        return self.handle(project_id)

    def create_exam(self, draft: ExamDraft) -> ExamHandle:
        exam = self.exam_handle(creating.create(self.store, self.actor, draft))
        if self.here:
            self.here.after_change(self.store, *exam.project_ids)
        return exam

    def invite(
        self,
        name: str,
        *project_ids: int | None,
        lead: bool = False,
        replace: bool = False,
        only_new: bool = False,
        returning: bool = False,
        url: str | None = None,
    ) -> str:
        """To one project, or to all the items of a test. Returns their personal link."""
        with self.store.writing() as db:
            token = access.invite(
                db,
                self.actor,
                name,
                lead=lead,
                project_ids=[each for each in project_ids if each is not None],
                replace=replace,
                only_new=only_new,
                returning=returning,
            )
        if replace:
            erasures.note_removals(self.store)
        return access.link(self.store, token, url)

    def remove(self, name: str) -> str:
        with self.store.writing() as db:
            outcome = access.remove(db, self.actor, name)
        erasures.note_removals(self.store)
        return outcome

    def open_alerts(self) -> dict[int, int]:
        """By project, the essays that have one."""
        with self.store.reading() as db:
            return alerts.open_counts(db)

    def back_up(self, path: Path) -> None:
        backups.back_up(self.store, path)

    def has_traces(self) -> bool:
        return leftovers.has_traces(self.store)

    def finish_erasing(self) -> str:
        with leftovers.alone(self.store):
            leftovers.finish(self.store)
        return "The erased text is out of the workspace's files."


def _listed(choices: Sequence[Project | Exam]) -> str:
    return ", ".join(repr(choice.name) for choice in choices)


def _is_named(project_name: str, wanted: str | None) -> bool:
    return wanted is None or project_name.casefold() == " ".join(wanted.split()).casefold()
