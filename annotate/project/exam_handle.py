"""One handle on a test, with a method for each thing that a lead does with all its items at once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from annotate.acceptance.report import Report
from annotate.errors import AnnotateError
from annotate.files.source import Source
from annotate.files.writing import Sheet
from annotate.project.catching_up import Here
from annotate.project.changes import Consent, offering
from annotate.project.exams import (
    by_file,
    by_item,
    finishing,
    last_term,
    membership,
    overview,
    reporting,
    results,
    roll,
    steering,
    totals,
    wording,
)
from annotate.project.exams.by_item import Given
from annotate.project.exams.editing import ExamEdit, editing
from annotate.project.exams.overview import ExamProgress
from annotate.project.exams.roll import item_of
from annotate.project.handle import Handle, RollBack, check_audit
from annotate.project.intake import resubmissions, settings
from annotate.project.intake.late_essays import Added
from annotate.project.intake.resubmissions import Choice
from annotate.project.modelling import saved
from annotate.project.outputs import travelling
from annotate.project.outputs.formats import ROUNDS, SCORES
from annotate.project.outputs.results import Summary
from annotate.project.scoring import access
from annotate.project.scoring.access import Member
from annotate.project.scoring.by_file import Recorded
from annotate.store import exams, projects
from annotate.store.alerts import Alert
from annotate.store.database import Database, Store
from annotate.store.exams import Exam

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class ExamHandle:
    """As `Handle` is for a project. Whatever concerns one item alone is done through that item's."""

    store: Store
    id: int
    actor: str
    here: Here | None = None
    agreed: Consent = False

    def confirming(self, agreed: Consent) -> "ExamHandle":
        return replace(self, agreed=agreed)

    @property
    def exam(self) -> Exam:
        return self._query(exams.get)

    @property
    def name(self) -> str:
        return self.exam.name

    @property
    def project_ids(self) -> list[int]:
        return self._query(exams.item_ids)

    def items(self) -> dict[str, Handle]:
        found = self._query(projects.of_exam)
        return {item_of(each).name: Handle(self.store, each.id, self.actor, self.here) for each in found}

    def item(self, name: str) -> Handle:
        items = self.items()
        return items[by_item.named(name, list(items))]

    def progress(self) -> ExamProgress:
        return self._query(overview.progress)

    # Scoring by file

    def batch(self, blind: bool = False, second_reader: str | None = None, review: bool = False) -> Sheet:
        self._bring_up_to_date(ROUNDS)
        return self._query(by_file.batch, blind, second_reader, review)

    def record(
        self,
        source: Source,
        scorer: str,
        id_column: str | None = None,
        score_columns: Sequence[str | None] = (),
        *,
        adjudicate: bool = False,
        preview: bool = False,
        confirmed: bool = False,
    ) -> Recorded:
        files = self._query(by_file.read, source, id_column, score_columns, adjudicate)
        with suppress(RollBack), editing(self.store, self.id, self.actor) as edit:
            receipt = by_file.record(edit, source.name, files, scorer)
            if preview:
                raise RollBack
            receipt.check(confirmed)
        if not preview:
            self.follow_up()
        return receipt

    def add(self, source: Source, *, preview: bool = False, resubmitted: Choice = None) -> Added:
        new = self._query(membership.arrival, source, resubmitted)
        resubmissions.check(resubmitted, new.receipt.resubmitted, preview)
        if preview:
            return new.receipt
        receipt = membership.add(self.store, self.id, self.actor, new)
        self.follow_up(SCORES)
        return receipt

    # Settings

    def set_goal(
        self,
        qwk: float | None = None,
        budget: int | None = None,
        of: str | None = None,
        all_by_hand: bool | None = None,
        differ: float | None = None,
    ) -> str:
        return self._change(steering.set_goal, qwk, budget, of, all_by_hand, differ)

    def configure(self, weights: Given = (), **wanted: Any) -> str:
        """The weights, and for every item, any of the settings that `Handle.configure` takes."""

        def both(edit: ExamEdit) -> None:
            steering.set_weights(edit, weights)
            for item in edit.items:
                settings.change(item, **wanted)
            for said in dict.fromkeys(said for item in edit.items for said in item.said):
                edit.tell(said)

        return self._change(both)

    def score_blanks(self, given: str) -> str:
        def asking_first(edit: ExamEdit) -> None:
            with totals.asking(edit):
                steering.score_missing(edit, given)

        return self._change(asking_first)

    def roster(self) -> list[Member]:
        """A person counts as on the test if they are on any of its items."""
        rosters = zip(*(item.roster() for item in self.items().values()), strict=False)
        return [max(each, key=lambda member: member.is_on_project) for each in rosters]

    def set_member(self, name: str, member: bool) -> str:
        def on_every_item(edit: ExamEdit) -> None:
            for item in edit.items:
                access.set_member(item, name, member)
            edit.tell(f"Put {name} on every item." if member else f"Took {name} off every item.")

        return self._change(on_every_item)

    # Final scores

    def export(self) -> Sheet:
        self._bring_up_to_date(SCORES)
        return totals.sheet(self.store, self.id)

    def export_warnings(self) -> list[str]:
        now = self.progress()
        return [*wording.warnings(now), *wording.about_the_totals(now)]

    def results(self, pass_mark: str | None = None, group: str | None = None) -> Summary:
        self._bring_up_to_date(SCORES)
        return self._query(results.summary, pass_mark, group)

    def group_columns(self) -> list[str]:
        return self._query(results.group_columns)

    def freeze(self) -> str:
        self._bring_up_to_date(SCORES)
        return self._change(finishing.freeze)

    def rescore(self) -> str:
        self._bring_up_to_date(SCORES)
        return self._change(finishing.rescore)

    def reopen(self) -> str:
        return self._change(finishing.reopen)

    def audit(self, size: int | None, read_twice: float = 0, drop_second_reads: bool = False) -> str:
        """Bring the audit to so many students, or else give up the second reads that it waits for."""
        check_audit(size, drop_second_reads)
        if size is None:
            return self._change(finishing.drop_second_reads)
        self._bring_up_to_date(SCORES)
        return self._change(finishing.audit, self._query(finishing.draw, size), read_twice)

    def report(self, groups: Sequence[str] = ()) -> Report:
        self._bring_up_to_date(SCORES)
        return reporting.report(self.store, self.id, groups)

    def saved_model(self) -> bytes:
        self._bring_up_to_date(SCORES)
        models = []
        with self.store.reading() as db:
            items = roll.scorable(db, self.id)
        for item in items:
            try:
                models.append(travelling.of_project(self.store, item))
            except AnnotateError as error:
                raise AnnotateError(f"{roll.item_of(item).name}: {error}") from None
        return self._query(last_term.with_total, saved.dump(models))

    def open_alerts(self, name: str | None = None) -> list[Alert]:
        """Those that would go with one student's answers, or with the test."""
        self._finish_watching()
        return self._query(membership.open_alerts, name)

    def erase(self, name: str, confirmed_alerts: int = 0) -> str:
        with suppress(AnnotateError):  # Their machine scores can never be made afterwards.
            self._bring_up_to_date(SCORES)
        self._finish_watching()
        outcome = membership.erase(self.store, self.id, self.actor, name, confirmed_alerts)
        self.follow_up()
        return outcome

    def delete(self, confirmed_alerts: int = 0) -> str:
        self._finish_watching()
        return membership.delete(self.store, self.id, self.actor, confirmed_alerts)

    def _finish_watching(self) -> None:
        for item in self.items().values():
            item.finish_watching()

    def follow_up(self, needs: str = ROUNDS) -> None:
        if self.here:
            self.here.after_change(self.store, *self.project_ids, needs=needs)

    def _bring_up_to_date(self, needs: str) -> None:
        if self.here:
            self.here.before_output(self.store, *self.project_ids, needs=needs)

    def _change(
        self, act: Callable[Concatenate[ExamEdit, Arguments], None], *given: Arguments.args, **named: Arguments.kwargs
    ) -> str:
        again = offering(lambda question: self.confirming(question)._change(act, *given, **named))
        with again, editing(self.store, self.id, self.actor, self.agreed) as edit:
            act(edit, *given, **named)
        self.follow_up()
        return edit.outcome

    def _query(
        self,
        ask: Callable[Concatenate[Database, int, Arguments], Result],
        *given: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        with self.store.reading() as db:
            return ask(db, self.id, *given, **named)
