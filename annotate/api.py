"""The public Python API. What it offers keeps working in later releases."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.errors import AnnotateError
from annotate.files.essays import Essay, read_essays
from annotate.files.rubrics import read_rubric
from annotate.files.scores import parse_mark
from annotate.files.source import Source
from annotate.files.writing import Sheet
from annotate.project import worker
from annotate.project.intake import importing
from annotate.project.jobs import lanes
from annotate.project.outputs import grades, outside_essays
from annotate.project.overview import status_json
from annotate.project.overview.progress import progress
from annotate.project.scoring import by_file
from annotate.rubric import Rubric
from annotate.store import projects
from annotate.store.database import Store

File = str | PathLike[str]


class Project:
    """One writing task. Get it from a `Workspace`. Tables have the columns of the commands of the same names."""

    def __init__(self, store: Store, project_id: int) -> None:
        self._store, self._id = store, project_id

    def batch(self, *, blind: bool = False) -> pd.DataFrame:
        """The open round's essays that still need a score. Empty when nothing is left to pick."""
        return _frame(by_file.batch(self._store, self._advanced(), blind))

    def record(self, scores: "Mapping[Any, Any] | pd.Series[Any] | pd.DataFrame", *, scorer: str) -> None:
        """Store scores by essay id. If that completes the round, retrain and open the next.

        With several traits, each essay has a dict or list of scores, or a row of a table that is indexed by id.
        """
        project = self._advanced()
        marks = []
        items = scores.iterrows() if isinstance(scores, pd.DataFrame) else scores.items()
        for number, (essay_id, given) in enumerate(items, 1):
            cells = ["" if pd.isna(value) else str(value) for value in _by_trait(given, project.rubric)]
            marks.append(parse_mark(f"scores, item {number}", str(essay_id), cells, project.rubric))
        by_file.record(self._store, project, marks, scorer)
        self._advanced()

    def status(self) -> dict[str, Any]:
        """What `annotate status --json` prints."""
        return status_json.as_json(progress(self._store, self._id))

    def export(self) -> pd.DataFrame:
        project = self._advanced()
        for kind in (lanes.SCORE_ALL, lanes.SCREEN):
            worker.insist(self._store, self._id, kind)
        return _frame(grades.scores(self._store, project))

    def predict(self, essays: Mapping[Any, str]) -> pd.DataFrame:
        """Score new essays, given as texts by id."""
        new = [Essay(str(essay_id), text) for essay_id, text in essays.items()]
        return _frame(outside_essays.predict(self._store, self._advanced(), new, warn=warnings.warn))

    def _advanced(self) -> projects.Project:
        if failure := worker.work_alone(self._store, self._id):
            warnings.warn(failure, stacklevel=3)
        with self._store.reading() as db:
            return projects.get(db, self._id)


class Workspace:
    """A folder of projects, created if it is new."""

    def __init__(self, folder: File) -> None:
        self._store = Store(Path(folder), create=True)

    def create_project(
        self,
        essays: File,
        *,
        scale: str | None = None,
        rubric: File | None = None,
        name: str | None = None,
        id_column: str | None = None,
        text_column: str | None = None,
        strategy: str | None = None,
        model: str | None = None,
        batch_size: int | None = None,
        holdout: int | None = None,
        seed: int = 0,
    ) -> Project:
        """As `annotate init`."""
        if (scale is None) == (rubric is None):
            raise AnnotateError("Give either a scale or a rubric.")
        wording = Rubric.holistic(scale or "") if rubric is None else read_rubric(Source(fspath(rubric)))
        found = read_essays(Source(fspath(essays)), id_column, text_column)
        draft = importing.draft(name or Path(essays).stem, found, wording, strategy, model, batch_size, holdout, seed)
        created = importing.create_project(self._store, draft, allow_same_essays=name is not None)
        worker.work_alone(self._store, created.id)
        return Project(self._store, created.id)

    def project(self, name: str | None = None) -> Project:
        """The project of this name, or the only one."""
        return Project(self._store, importing.find_project(self._store, name).id)


def _by_trait(given: Any, rubric: Rubric) -> Sequence[Any]:
    """One value alone is a holistic score or a condition code."""
    if isinstance(given, Mapping | pd.Series):
        return [given.get(name) for name in rubric.columns]
    return given if isinstance(given, list | tuple) else [given, *[None] * (len(rubric.traits) - 1)]


def _frame(sheet: Sheet) -> pd.DataFrame:
    return pd.DataFrame(list(sheet.rows), columns=list(sheet.columns))
