"""A workspace, with a method for each command that works on one as a whole."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.api.arguments import checked, function, method
from annotate.api.assessment import Project, Test
from annotate.api.caller import announce, caller, source_of, tell, warn
from annotate.api.scores import as_file, is_like_a_file
from annotate.domain import Rubric
from annotate.errors import AnnotateError, option
from annotate.files import Source
from annotate.files.answers import Layout
from annotate.files.essay_file import EssayFile
from annotate.files.rubrics import new_rubric
from annotate.files.scores import ScoreFile
from annotate.requests import workspace as requests
from annotate.requests.base import fields_of
from annotate.services import demo, workspace
from annotate.services.changes import Outcome
from annotate.services.exams import creating
from annotate.services.inline_jobs import InlineJobs
from annotate.services.intake import earlier, importing
from annotate.services.progress.advice import before_reading

ON_THE_TOTAL = (
    "Each item has its own goal. A goal on the total takes fewer reads: set one with `annotate goal`, --test and --qwk."
)


class Workspace:
    """A folder of projects and tests, created if it is new.

    Args:
        folder: The workspace's folder.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(checked(fields_of(requests.Restore)[1], folder))
        self._handle: workspace.Workspace | None = None
        if not caller().tell:  # A command makes one only when it has something to put in it.
            self._open(create=True)

    def _open(self, create: bool = False) -> workspace.Workspace:
        if self._handle is None:
            self._handle = workspace.Workspace.open(self._folder, caller().actor, _inline_jobs(), create=create)
        return self._handle

    @staticmethod
    @function(requests.Restore)
    def restore(request: requests.Restore) -> "Workspace":
        notes = workspace.Workspace.restore(Path(request.backup), Path(request.folder), caller().actor, _inline_jobs())
        tell(f"Restored into {request.folder}.", *notes)
        return Workspace(request.folder)

    @method(requests.CreateProject)
    def create_project(self, request: requests.CreateProject) -> Any:
        """Returns the `Project`, or in a preview, what was understood."""
        with caller().bar("Reading the essays"):
            draft = _draft(request)
        announce(draft.receipt, request.preview)
        if request.preview:
            return draft.receipt
        project = self._open(create=True).create(draft, allow_same_essays=request.name is not None)
        tell(f"Created {draft.name!r}: {len(draft.file.essays):,} essays.")
        if draft.start:
            warn(*project.progress().start.shifts)
        elif draft.is_planned:
            tell(before_reading(draft.distinct, project.project.aim, draft.are_short_answers))
        if draft.scores and not draft.is_planned:
            trained = project.progress().training_scores
            tell(f"Earlier scores that train the model: {trained:,}. The rest have a code, or are kept to measure it.")
        return Project(project)

    @method(requests.CreateTest)
    def create_test(self, request: requests.CreateTest) -> Any:
        """Returns the `Test`, or in a preview, what was understood."""
        source = source_of(request.essays, request)
        with caller().bar("Reading the answers"):
            draft = creating.read(
                request.name or _usual_name(request, source.name),
                source,
                Layout(
                    request.id_column, tuple(request.text_columns), request.item_column, tuple(request.scored_items)
                ),
                None if request.start_from is None else source_of(request.start_from),
                request,
            )
        announce(draft.receipt, request.preview)
        if request.preview:
            return draft.receipt
        test = self._open(create=True).create_exam(draft)
        names = ", ".join(repr(item.name) for item in test.projects)
        tell(f"Created the test {draft.name!r}, with a project for each item: {names}.", ON_THE_TOTAL)
        return Test(test)

    @method(requests.Find)
    def project(self, request: requests.Find) -> Project:
        return Project(self._open().project(request.name))

    def projects(self) -> list[str]:
        """The names of the projects, and of the tests' items."""
        return [project.name for project in self._open().projects()]

    @method(requests.Find)
    def test(self, request: requests.Find) -> Test:
        return Test(self._open().exam(request.name))

    def tests(self) -> list[str]:
        """The names of the tests."""
        return [test.name for test in self._open().exams()]

    @method(requests.Demo)
    def demo(self, request: requests.Demo) -> Project:
        return Project(demo.build(self._open(create=True), everything=request.everything))

    @method(requests.Invite)
    def invite(self, request: requests.Invite) -> str:
        """Returns the link."""
        opened = self._open()
        project_ids = [] if request.lead else opened.assessment(request.project, request.test).project_ids
        options = {"lead": request.lead, "replace": request.replace, "returning": request.returning}
        return opened.invite(request.name, *project_ids, url=request.url, **options)

    @method(requests.Remove)
    def remove(self, request: requests.Remove) -> Outcome:
        return Outcome(self._open().remove(request.name))

    @method(requests.Backup)
    def backup(self, request: requests.Backup) -> None:
        self._open().back_up(Path(request.file))
        tell(f"Wrote {request.file}. It holds every essay and score.")

    @method(requests.Serve)
    def serve(self, request: requests.Serve) -> None:
        from annotate.web import server  # Streamlit is slow to import.

        if request.port > 65535:
            raise AnnotateError("A port is at most 65535.", "port")
        server.serve(self._folder, request.host, request.port, request.url)


def _inline_jobs() -> InlineJobs:
    """The caller's own process does the work that the server's workers would, so that it needs no server."""
    return InlineJobs(caller().warn, caller().bar, caller().workers)


def _draft(request: requests.CreateProject) -> importing.Draft:
    scale, rubric_file, task, passage = (_only(request, field) for field in ("scale", "rubric", "task", "source"))
    start, rubric = earlier.with_rubric(
        None if request.start_from is None else source_of(request.start_from),
        partial(new_rubric, scale, rubric_file, task, passage),
        request.earlier_item or request.name,
        request.earlier_text_column,
        request.earlier_score_columns,
    )
    source = source_of(request.essays, request)
    file = EssayFile.read(source, request.id_column, request.text_column)
    draft = importing.draft(
        request.name or _usual_name(request, file.name),
        file,
        rubric,
        request.strategy,
        request.model or (start.recipe if start else None),
        request.batch_size,
        request.holdout,
        request.seed,
        _earlier_scores(request, source, file, rubric),
        request.scorer,
    )
    return draft.with_signals(request.signals).starting_from(start)


def _only(request: requests.CreateProject, field: str) -> str | None:
    values = getattr(request, field)
    if len(values) > 1 or isinstance(values, dict):
        raise AnnotateError(f"A project takes one value for {option(field)}. Only a test has one for each item.", field)
    return values[0] if values else None


def _usual_name(request: requests.Create, file_name: str) -> str:
    return "Essays" if isinstance(request.essays, pd.DataFrame) else Path(file_name).stem


def _earlier_scores(
    request: requests.CreateProject, source: Source, file: EssayFile, rubric: Rubric
) -> ScoreFile | None:
    scores, columns = request.scores, request.score_columns
    is_same_file = scores is request.essays or (isinstance(scores, str) and Path(scores) == Path(source.name))
    if is_same_file or (columns and scores is None):
        return importing.earlier_scores(file, source, rubric, columns, is_same_file=True)
    if is_like_a_file(scores, rubric, file.id_column):
        return importing.earlier_scores(file, source_of(scores), rubric, columns, is_same_file=False)
    return None if scores is None else as_file(scores, rubric, adjudicate=False)
