"""A workspace, with a method for each command that works on one as a whole."""

from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from annotate.api.boundary import ACTOR, HERE, ByItem, File, Table, Value, Values, public, source_of
from annotate.api.project import Project
from annotate.api.scores import as_file, is_like_a_file
from annotate.api.whole_test import Test
from annotate.files.answers import Layout
from annotate.files.essays import EssayFile
from annotate.files.rubrics import new_rubric
from annotate.project import demo, workspace
from annotate.project.exams import creating
from annotate.project.intake import importing
from annotate.project.intake.earlier import with_rubric


class Workspace:
    """A folder of projects, created if it is new."""

    @public
    def __init__(self, folder: File) -> None:
        self._handle = workspace.Workspace.open(Path(folder), ACTOR, HERE, create=True)

    @classmethod
    def restore(cls, backup: File, folder: File) -> Self:
        """A new workspace from a backup."""
        _restore(backup, folder)
        return cls(folder)

    @public
    def create_project(
        self,
        essays: Table,
        *,
        scale: str | None = None,
        rubric: File | None = None,
        task: File | None = None,
        source: File | None = None,
        name: str | None = None,
        id_column: str | None = None,
        text_column: str | None = None,
        strategy: str | None = None,
        model: str | None = None,
        batch_size: int | None = None,
        holdout: int | None = None,
        seed: int = 0,
        scores: Any = None,
        score_columns: Values = (),
        scorer: str = importing.EARLIER_SCORER,
        signals: Values = (),
        task_column: str | None = None,
        start_from: Table | None = None,
        earlier_item: str | None = None,
        earlier_text_column: str | None = None,
        earlier_score_columns: Values = (),
        encoding: str | None = None,
        sheet: str | None = None,
        one_per: str | None = None,
        attempts: str | None = None,
        question: Value | None = None,
    ) -> Project:
        """As `annotate init`. `scores` are those that you have already, in any form that `record` takes."""
        before, rubric_of = (
            None if start_from is None else source_of(start_from),
            partial(new_rubric, scale, rubric, task, source),
        )
        start, wording = with_rubric(
            before, rubric_of, earlier_item or name, earlier_text_column, earlier_score_columns
        )
        table = replace(source_of(essays, encoding, sheet, one_per, attempts, question), task_column=task_column)
        model = model or (start.recipe if start else None)
        file, earlier = EssayFile.read(table, id_column, text_column), None
        is_own = scores is essays or (isinstance(scores, str | PathLike) and Path(scores) == Path(table.name))
        if is_own or (score_columns and scores is None):
            earlier = importing.earlier_scores(file, table, wording, score_columns, is_same_file=True)
        elif is_like_a_file(scores, wording, file.id_column):
            earlier = importing.earlier_scores(file, source_of(scores), wording, score_columns, is_same_file=False)
        elif scores is not None:
            earlier = as_file(scores, wording, adjudicate=False)
        usual_name = "Essays" if isinstance(essays, pd.DataFrame) else Path(file.name).stem
        draft = (
            importing.draft(
                name or usual_name, file, wording, strategy, model, batch_size, holdout, seed, earlier, scorer
            )
            .with_signals(signals)
            .starting_from(start)
        )
        for warning in (*file.warnings(), *draft.cautions):
            HERE.warn(warning)
        created = self._handle.create(draft, allow_same_essays=name is not None)
        for shift in created.progress().start.shifts if start else ():
            HERE.warn(shift)
        return Project(created)

    @public
    def create_test(
        self,
        essays: Table,
        *,
        name: str,
        scale: ByItem = (),
        rubric: ByItem = (),
        task: ByItem = (),
        source: ByItem = (),
        weights: ByItem = (),
        id_column: str | None = None,
        text_columns: Values = (),
        item_column: str | None = None,
        scored_items: Values = (),
        start_from: File | None = None,
        strategy: str | None = None,
        model: str | None = None,
        batch_size: int | None = None,
        seed: int = 0,
        encoding: str | None = None,
        sheet: str | None = None,
        attempts: str | None = None,
    ) -> Test:
        """As `annotate init --test`. An item's setting is one value for all, a list in order, or a dict by item."""
        draft = creating.read(
            name,
            source_of(essays, encoding, sheet, attempts=attempts),
            Layout(id_column, tuple(text_columns), item_column, tuple(scored_items)),
            creating.Wording(scale, rubric, task, source),
            weights,
            None if start_from is None else source_of(start_from),
            strategy=strategy,
            model=model,
            batch_size=batch_size,
            seed=seed,
        )
        for doubt in draft.receipt.doubts:
            HERE.warn(doubt.text)
        return Test(self._handle.create_exam(draft))

    @public
    def test(self, name: str | None = None) -> Test:
        """The test of this name, or the only one."""
        return Test(self._handle.exam(name))

    @public
    def tests(self) -> list[str]:
        """Their names."""
        return [each.name for each in self._handle.exams()]

    @public
    def project(self, name: str | None = None) -> Project:
        """The project of this name, or the only one."""
        return Project(self._handle.project(name))

    @public
    def projects(self) -> list[str]:
        """Their names."""
        return [each.project.name for each in self._handle.projects()]

    @public
    def demo(self, *, everything: bool = False) -> Project:
        """Add the demo project of model-written essays, unless it is there. `everything` adds the rest of the demo."""
        return Project(demo.build(self._handle, everything=everything))

    @public
    def invite(
        self,
        name: str,
        *,
        project: str | None = None,
        test: str | None = None,
        lead: bool = False,
        replace: bool = False,
        returning: bool = False,
        url: str | None = None,
    ) -> str:
        """Returns their personal link."""
        project_ids = [] if lead else self._handle.project_or_exam(project, test).project_ids
        return self._handle.invite(name, *project_ids, lead=lead, replace=replace, returning=returning, url=url)

    @public
    def remove(self, name: str) -> str:
        """End a person's access. Their scores stay."""
        return self._handle.remove(name)

    @public
    def backup(self, file: File) -> None:
        self._handle.back_up(Path(file))

    @public
    def serve(self, *, host: str = "127.0.0.1", port: int = 8501, url: str | None = None) -> None:
        """Run the app and its workers until interrupted."""
        from annotate.web import server  # Streamlit is slow to import.

        server.serve(self._handle.store.folder, host, port, url)


@public
def _restore(backup: File, folder: File) -> None:
    workspace.Workspace.restore(Path(backup), Path(folder), ACTOR, HERE)
