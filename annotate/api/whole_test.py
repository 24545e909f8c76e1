"""A test, with a method for each command that takes `--test`."""

from pathlib import Path
from typing import Any

import pandas as pd

from annotate.api.boundary import HERE, ByItem, File, Table, Value, Values, frame, public, source_of
from annotate.api.project import Project
from annotate.files.saving import replace_file
from annotate.project.delivering.regrading import LOWEST
from annotate.project.exam_handle import ExamHandle
from annotate.project.exams import wording
from annotate.project.intake.resubmissions import choice_of
from annotate.project.modelling import saved
from annotate.project.receipts import Receipt


class Test:
    """Several items with the same students. Get it from a `Workspace`. Each item is a `Project`."""

    __test__ = False  # Or pytest would take it for a class of tests, wherever it is imported.

    def __init__(self, handle: ExamHandle) -> None:
        self._handle = handle

    @public
    def items(self) -> list[str]:
        """The names of those that are scored here."""
        return list(self._handle.items())

    @public
    def item(self, name: Value) -> Project:
        return Project(self._handle.item(str(name)))

    @public
    def batch(self, *, blind: bool = False, second_reader: str | None = None, review: bool = False) -> pd.DataFrame:
        """Every item's answers that need a score. Empty when nothing is left to read."""
        return frame(self._handle.batch(blind, second_reader, review))

    @public
    def record(
        self,
        scores: Table,
        *,
        scorer: Value,
        id_column: str | None = None,
        score_columns: Values = (),
        adjudicate: bool = False,
        preview: bool = False,
        confirm: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> Receipt:
        """From a batch with its scores filled in, or from a table with a column for each item."""
        source = source_of(scores, encoding, sheet)
        receipt = self._handle.record(
            source, str(scorer), id_column, score_columns, adjudicate=adjudicate, preview=preview, confirmed=confirm
        )
        for doubt in () if preview or confirm else receipt.doubts:
            HERE.warn(doubt.text)
        return receipt

    @public
    def add(
        self,
        essays: Table,
        *,
        resubmitted: str | None = None,
        take: Values = (),
        preview: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
        attempts: str | None = None,
    ) -> Receipt:
        """Add late students, from a table like the first. `resubmitted` and `take` are as for a project."""
        return self._handle.add(
            source_of(essays, encoding, sheet, attempts=attempts),
            preview=preview,
            resubmitted=choice_of(resubmitted, take),
        )

    @public
    def status(self) -> dict[str, Any]:
        """What `annotate status --test NAME --json` prints."""
        return wording.as_json(self._handle.progress())

    @public
    def goal(
        self,
        *,
        qwk: float | None = None,
        of: str | None = None,
        differ: float | None = None,
        all_by_hand: bool | None = None,
        budget: int | None = None,
    ) -> dict[str, Any]:
        """As a project's, for every item. A `qwk` alone is the total's, and `of="total"` makes it the only goal."""
        self._handle.set_goal(qwk, budget, of, all_by_hand, differ)
        return self.status()

    @public
    def configure(
        self,
        *,
        weights: ByItem = (),
        strategy: str | None = None,
        model: str | None = None,
        batch_size: int | None = None,
        marking: bool | None = None,
        masking: bool | None = None,
        confirm: bool = False,
    ) -> str:
        """All but the weights are set for every item."""
        return self._handle.confirming(confirm).configure(
            weights, strategy=strategy, model=model, batch_size=batch_size, marking=marking, masking=masking
        )

    @public
    def blanks(self, give: Value = LOWEST, *, confirm: bool = False) -> str:
        """Count every missing answer as its item's lowest score, or give the blank ones a condition code."""
        return self._handle.confirming(confirm).score_blanks(str(give))

    @public
    def freeze(self) -> str:
        return self._handle.freeze()

    @public
    def reopen(self, *, confirm: bool = False) -> str:
        return self._handle.confirming(confirm).reopen()

    @public
    def rescore(self, *, confirm: bool = False) -> str:
        """Give out the newest model's scores. Without `confirm`, it raises `Unconfirmed`, whose `rows` list them."""
        return self._handle.confirming(confirm).rescore()

    @public
    def audit(self, n: int | None = None, *, read_twice: float = 0, drop_second_reads: bool = False) -> str:
        """`n` counts students."""
        return self._handle.audit(n, read_twice, drop_second_reads)

    @public
    def results(
        self, *, pass_mark: Value | None = None, group: str | None = None, distribution: bool = False
    ) -> pd.DataFrame:
        found = self._handle.results(None if pass_mark is None else str(pass_mark), group)
        return frame(found.distribution if distribution else found.sheet)

    @public
    def report(self, out: File | None = None, *, groups: Values = ()) -> str:
        """Returns the report as HTML, and writes it to `out` if that is given."""
        html = self._handle.report(groups).html()
        if out:
            replace_file(Path(out), [html])
        return html.decode()

    @public
    def export(self) -> pd.DataFrame:
        """A row for each student, with a column for each item and the total."""
        table = self._handle.export()
        for warning in self._handle.export_warnings():
            HERE.warn(warning)
        return frame(table)

    @public
    def save_model(self, file: File) -> None:
        """One file, with a model for each item."""
        saved.check_destination(Path(file))
        replace_file(Path(file), [self._handle.saved_model()])

    @public
    def erase(self, essay_id: Value, *, open_alerts: int = 0) -> str:
        """Erase all of a student's answers for good. Their id and their scores stay.

        It is refused while an alert is open, unless `open_alerts` gives the number of those that may go too.
        """
        return self._handle.erase(str(essay_id), open_alerts)

    @public
    def delete(self, *, open_alerts: int = 0) -> str:
        """Delete the test for good.

        It is refused while an alert is open, unless `open_alerts` gives the number of those that may go too.
        """
        return self._handle.delete(open_alerts)
