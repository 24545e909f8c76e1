"""A test is an assessment whose items add up. Only what its total changes is written here."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from annotate.domain import Project
from annotate.engine.acceptance.report import Report
from annotate.files import Sheet, Source
from annotate.files.scores import ScoreFile
from annotate.files.writing import stacked
from annotate.requests.assessment import Grading
from annotate.services.changes import AssessmentEdit, Outcome
from annotate.services.exams import creating, files, operations, reporting, results, standing, totals
from annotate.services.exams.roll import Given
from annotate.services.exports.formats import SCORES
from annotate.services.exports.gradebook import Scoresheet
from annotate.services.exports.results import Summary
from annotate.services.exports.student_page import Page
from annotate.services.handle import Columns, Handle
from annotate.services.intake import resubmissions
from annotate.services.intake.late_essays import Added
from annotate.services.intake.resubmissions import Choice
from annotate.services.progress.essay_views import Found, Query, Row
from annotate.services.scope import changes_all, which_item
from annotate.services.scoring.by_file import Recorded
from annotate.services.status import ExamStatus
from annotate.store import Database, exams, projects
from annotate.store.exams import Exam


class ExamHandle(Handle):
    """Its `id` is the test's."""

    noun = "test"
    set_goal = changes_all(operations.set_goal)
    score_blanks = changes_all(operations.score_missing)
    freeze = changes_all(operations.freeze, after=SCORES)
    reopen = changes_all(operations.reopen)

    @property
    def exam(self) -> Exam:
        with self.store.reading() as db:
            return exams.get(db, self.id)

    @property
    def name(self) -> str:
        return self.exam.name

    @property
    def project_ids(self) -> list[int]:
        with self.store.reading() as db:
            return exams.item_ids(db, exams.get(db, self.id).id)

    def _items_in(self, db: Database) -> list[Project]:
        return projects.of_exam(db, exams.get(db, self.id).id)

    def joined(self, ask: Callable[[Handle], Sheet]) -> Sheet:
        return stacked(self.of_items(ask))

    def status(self) -> ExamStatus:
        with self.store.reading() as db:
            return ExamStatus(standing.progress(db, self.id))

    def essays(self, query: Query, start: int = 0, stop: int | None = None) -> Found:
        """Item by item."""
        if query.point or query.like:
            self.need_one_item()
        self._after(SCORES)
        rows: list[Row] = []
        owners: list[Project] = []
        matches = blanks = unreadable = 0
        for item in self.items().values():
            end = None if stop is None else max(stop - matches, 0)
            found = replace(item, here=None).essays(query, max(start - matches, 0), end)
            rows += found.rows
            owners += [item.project] * len(found.rows)
            matches, blanks, unreadable = matches + found.matches, blanks + found.blanks, unreadable + found.unreadable
        return Found(matches, rows, blanks, unreadable, owners)

    # The totals

    def table(self, name: str) -> Sheet:
        if name not in ("scores", "scores-with-essays"):
            return super().table(name)
        self._after(SCORES)
        return totals.sheet(self.store, self.id, with_text=name != "scores")

    def report(self, groups: Sequence[str] = ()) -> Report:
        self._after(SCORES)
        return reporting.report(self.store, self.id, groups)

    def results(self, pass_mark: str | None = None, group: str | None = None, trait: str | None = None) -> Summary:
        if trait:
            raise which_item(self.projects)
        self._after(SCORES)
        with self.store.reading() as db:
            return results.summary(db, self.id, pass_mark, group)

    def group_columns(self) -> list[str]:
        with self.store.reading() as db:
            return results.group_columns(db, self.id)

    def scoresheet(self, choices: Grading) -> Scoresheet:
        return results.scoresheet(self.store, self.id, choices)

    def _pages(self, only: Collection[str] | None = None) -> Iterator[Page]:
        return results.pages(self.store, self.id, only)

    def saved_model(self) -> bytes:
        self._after(SCORES)
        return creating.dump_with_total(self.store, self.id)

    def _asking(self, edit: AssessmentEdit) -> AbstractContextManager[object]:
        return totals.asking(edit)

    def _set_weights(self, edit: AssessmentEdit, weights: Given) -> None:
        operations.set_weights(edit, weights)

    # One table for all items

    def read_scores(
        self,
        source: Source,
        id_column: str | None = None,
        score_columns: Sequence[str | None] = (),
        adjudicate: bool = False,
    ) -> Mapping[int, ScoreFile]:
        with self.store.reading() as db:
            return files.read_scores(db, self.id, source, id_column, score_columns, adjudicate)

    def _record(self, edit: AssessmentEdit, matched: files.Matched, scorer: str) -> Recorded:
        return files.record_scores(edit, matched, scorer)

    def add(
        self, source: Source, columns: Columns = (None, None), *, preview: bool = False, resubmitted: Choice = None
    ) -> Added:
        if columns[1] or source.question:
            raise which_item(self.projects)
        with self.store.reading() as db:
            new = files.arrival(db, self.id, source, resubmitted, columns[0])
        resubmissions.check(resubmitted, new.receipt.resubmitted, preview)
        if preview:
            return new.receipt
        with (
            self._offering(lambda agreed: agreed.add(source, columns, resubmitted=resubmitted).counts),
            self._editing() as edit,
        ):
            receipt = files.add(edit, new)
        self._follow_up(SCORES)
        return receipt

    # One audit

    def audit(self, size: int, read_twice: float = 0, group: str | None = None) -> Outcome:
        """`size` counts students."""
        self._after(SCORES)
        with self.store.reading() as db:
            drawn = operations.draw(db, self.id, size)
        return self._change(lambda edit: operations.audit(edit, drawn, read_twice, group))

    def erase(self, name: str, confirmed_alerts: int = 0) -> Outcome:
        outcome = super().erase(name, confirmed_alerts)
        self._follow_up()
        return outcome
