"""One handle on a project, with a method for each thing that a lead does. Pages, commands and the API all call it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from annotate.acceptance.report import Report
from annotate.errors import AnnotateError
from annotate.files.essays import Essay, EssayFile, checked_stream
from annotate.files.reading import read_export, stream_export
from annotate.files.scores import ScoreFile
from annotate.files.source import Source
from annotate.files.table import Original, Table
from annotate.files.writing import Sheet
from annotate.llm.endpoint import Endpoint
from annotate.lms.gradebook import Gradebook
from annotate.marks import Marked
from annotate.neural.packed import Detector
from annotate.parallel import HERE, Workers
from annotate.project import worker
from annotate.project.catching_up import Here
from annotate.project.changes import Consent, Edit, editing, offering
from annotate.project.checks import alerts, detecting
from annotate.project.cycle import rounds
from annotate.project.delivering import auditing, doubtful, freezing, regrading, review_queue
from annotate.project.delivering.doubtful import Offer
from annotate.project.exams import totals
from annotate.project.intake import (
    erasing,
    essay_versions,
    late_essays,
    resubmissions,
    rubric_changes,
    settings,
    submitted,
    undoing,
)
from annotate.project.intake.resubmissions import Choice
from annotate.project.jobs import lanes
from annotate.project.modelling import explanations, slips, worth
from annotate.project.outputs import evaluation, feedback_pages, formats, gradebook, outside_essays, reporting, results
from annotate.project.outputs.formats import ROUNDS, SCORES
from annotate.project.outputs.gradebook import Choices, Filled
from annotate.project.outputs.results import Summary
from annotate.project.overview import essay_table, essay_view, goal, progress, status_text, team_tables
from annotate.project.overview.progress import Progress
from annotate.project.reads import moves, remembering, scorebook
from annotate.project.reads.ledger import Ledger
from annotate.project.receipts import Receipt
from annotate.project.scoring import access, adjudication, batches, by_file, examples, matching, oversight, rules
from annotate.project.scoring.examples import Candidate
from annotate.project.signals import asking, columns, consent, opinions, publishing
from annotate.project.signals.columns import Numbers
from annotate.rubric import Rubric
from annotate.store import essays, jobs, originals, projects, reads, uploads
from annotate.store.alerts import Alert
from annotate.store.database import Database, Store
from annotate.store.examples import Example
from annotate.store.projects import Project
from annotate.store.uploads import Upload

Given = ParamSpec("Given")
Result = TypeVar("Result")


class RollBack(Exception):
    """Ends a preview."""


def check_audit(size: int | None, drop_second_reads: bool) -> None:
    if (size is None) != drop_second_reads:
        raise AnnotateError("Give either the audit's size (-n), or --drop-second-reads.")


@dataclass(frozen=True)
class Handle:
    """`actor` is named in the log. Without `here`, the work that follows a change is left to the server's workers.

    A method that changes something returns what to tell the person.
    """

    store: Store
    id: int
    actor: str
    here: Here | None = None
    agreed: Consent = False

    def confirming(self, agreed: Consent) -> "Handle":
        """With the person's yes to a change that would move scores which are out, or has a cost that it names."""
        return replace(self, agreed=agreed)

    # Where it stands

    @property
    def project(self) -> Project:
        with self.store.reading() as db:
            return projects.get(db, self.id)

    @property
    def name(self) -> str:
        return self.project.name

    @property
    def project_ids(self) -> list[int]:
        return [self.id]

    def progress(self) -> Progress:
        return self._look(progress.progress)

    def team(self) -> team_tables.Team:
        return self._look(team_tables.team_status)

    def essays(self, query: essay_table.Query, start: int = 0, stop: int | None = None) -> essay_table.Found:
        self._bring_up_to_date(SCORES)
        return self._show_scores(essay_table.find, query, start, stop)

    def essay(self, name: str) -> essay_view.EssayView:
        return self._show_scores(essay_view.view, name)

    def text_of(self, essay_id: int) -> str:
        return self._query(lambda db, _: essays.texts(db, [essay_id])[0])

    def originals(self, name: str) -> dict[str, bytes]:
        return self._query(submitted.files_of, name)

    def original(self, number: int) -> Original | None:
        return self._query(lambda db, _: originals.get(db, self.id, number))

    def explain(self, name: str) -> explanations.Explanation:
        self._bring_up_to_date(SCORES)
        return explanations.why(self.store, self.project, name)

    # Tables and documents

    def table(self, name: str) -> Sheet:
        self._bring_up_to_date(formats.TABLES[name].needs)
        return formats.TABLES[name].make(self.store, self.project)

    def document(self, name: str, groups: Sequence[str] = ()) -> bytes:
        self._bring_up_to_date(formats.DOCUMENTS[name].needs)
        return formats.DOCUMENTS[name].make(self.store, self.project, groups)

    def report(self, groups: Sequence[str] = ()) -> Report:
        self._bring_up_to_date(SCORES)
        return reporting.report(self.store, self.project, groups)

    def results(self, pass_mark: str | None = None, group: str | None = None, trait: str | None = None) -> Summary:
        self._bring_up_to_date(SCORES)
        return self._look(results.summary, pass_mark, group, trait)

    def gradebook(self, book: Gradebook, choices: Choices, preview: bool = False) -> Filled:
        self._bring_up_to_date(SCORES)
        filled = gradebook.fill(self.store, self.project, book, choices)
        if not preview:
            gradebook.remember(self.store, filled)
        return filled

    def scores_to_convert(self, trait: str | None) -> list[str]:
        return gradebook.scores_to_convert(self.store, self.project, trait)

    def feedback_warnings(self) -> list[str]:
        return self._query(feedback_pages.warnings)

    def export_warnings(self) -> list[str]:
        return status_text.export_warnings(self.progress())

    def saved_model(self) -> bytes:
        return self.document("saved.model")

    def group_columns(self) -> list[str]:
        return evaluation.group_columns(self.store, self.project)

    def other_columns(self) -> list[str]:
        return self._query(lambda db, _: essays.other_headings(db, self.id))

    def has_marks(self) -> bool:
        return self._query(lambda db, _: reads.any_marked(db, self.id))

    def essays_to_predict(
        self, source: Source, id_column: str | None = None, text_column: str | None = None
    ) -> tuple[int, Iterator[Essay]]:
        """Their number, and a stream of them."""
        table = self._table_of_essays(stream_export, source, id_column, text_column)
        return checked_stream(table, self._query(late_essays.columns_like_the_first, table, id_column, text_column))

    def predict(
        self, new: Iterable[Essay], report: Callable[[int], None] = lambda _: None, workers: Workers = HERE
    ) -> Sheet:
        self._bring_up_to_date(ROUNDS)
        if not self.store.is_read_only:
            worker.insist(self.store, self.id, lanes.SCREEN, workers=workers)
        warn = self.here.warn if self.here else lambda _: None
        return outside_essays.predict(self.store, self.project, new, report, workers, warn)

    # Uploads

    def batch(self, blind: bool = False, second_reader: str | None = None, review: bool = False) -> Sheet:
        self._bring_up_to_date(ROUNDS)
        return self._query(batches.sheet, blind, second_reader, review)

    def read_scores(
        self,
        source: Source,
        id_column: str | None = None,
        score_columns: Sequence[str | None] = (),
        adjudicate: bool = False,
    ) -> ScoreFile:
        return self._query(by_file.read, source, id_column, score_columns, adjudicate)

    def record(
        self, file: ScoreFile, scorer: str, *, preview: bool = False, confirmed: bool = False
    ) -> by_file.Recorded:
        """A preview does all the same and takes it back, so what it says is what will happen."""
        if not file.marks:
            return by_file.nothing(file)
        rows = self._query(lambda db, _: matching.match(db, self.id, file))
        with suppress(RollBack), editing(self.store, self.id, self.actor) as edit:
            receipt = by_file.record(edit, file, rows, scorer)
            if preview:
                raise RollBack
            receipt.check(confirmed)
        if not preview:
            self._follow_up()
        return receipt

    def read_essays(self, source: Source, id_column: str | None = None, text_column: str | None = None) -> EssayFile:
        return self.essays_of(self.read_table(source, id_column, text_column), id_column, text_column)

    def read_table(self, source: Source, id_column: str | None = None, text_column: str | None = None) -> Table:
        return self._table_of_essays(read_export, source, id_column, text_column)

    def essays_of(self, table: Table, id_column: str | None = None, text_column: str | None = None) -> EssayFile:
        columns = self._query(late_essays.columns_like_the_first, table, id_column, text_column)
        file = EssayFile.of(table, columns, needs_text=False)
        if not id_column:
            self._query(late_essays.check_ids, file)
        return file

    def add_essays(self, file: EssayFile, *, preview: bool = False, resubmitted: Choice = None) -> late_essays.Added:
        arrival = self._query(lambda db, _: late_essays.arrival(db, self.id, file, resubmitted))
        resubmissions.check(resubmitted, arrival.changed, preview)
        if preview:
            return arrival.receipt
        with editing(self.store, self.id, self.actor) as edit:
            receipt = late_essays.add(edit, arrival)
        self._follow_up(SCORES)
        return receipt

    def versions(self, name: str | None = None) -> Sheet:
        self._score_if_possible()
        return self._show_scores(essay_versions.sheet, name)

    def uploads(self) -> list[Upload]:
        return self._query(lambda db, _: uploads.of_project(db, self.id))

    def undo(self, upload: int) -> str:
        self.finish_watching()
        with offering(lambda question: self.confirming(question).undo(upload)):
            outcome = undoing.undo(self.store, self.id, self.actor, upload, self.agreed)
        self._follow_up()
        return outcome

    # Settings and rounds

    def configure(self, *, rubric: Rubric | None = None, **wanted: Any) -> str:
        """Any of `strategy`, `model`, `batch_size`, `holdout`, `marking` and `masking`. None is no change."""

        def both(edit: Edit) -> None:
            settings.change(edit, **wanted)
            rubric_changes.change(edit, rubric or edit.project.rubric)

        return self._change(both)

    def set_goal(
        self,
        qwk: float | None = None,
        budget: int | None = None,
        enlarge_holdout_by: int = 0,
        of: str | None = None,
        all_by_hand: bool | None = None,
        differ: float | None = None,
    ) -> str:
        return self._change(goal.change, qwk, budget, enlarge_holdout_by, of, all_by_hand, differ)

    def set_rules(self, **wanted: Any) -> str:
        return self._change(rules.change, **wanted)

    def close_round(self, number: int | None = None) -> str:
        return self._change(rounds.close_early, number)

    def set_aside(self, names: Sequence[str]) -> str:
        return self._change(rounds.set_aside, names)

    # The team

    def roster(self) -> list[access.Member]:
        return self._query(lambda db, _: access.roster(db, self.id))

    def set_member(self, name: str, member: bool) -> str:
        return self._change(access.set_member, name, member)

    def oversee(self, **named: str | None) -> str:
        """At most one of `oversight.ACTIONS`, with the scorer's name."""
        asked = [(oversight.ACTIONS[action], name) for action, name in named.items() if name]
        if len(asked) > 1:
            raise AnnotateError("Give one action at a time.")
        return "".join(self._change(act, name) for act, name in asked)

    def second_looks(self) -> slips.SecondLooks:
        """Disputes and likely slips. In the server, the slips are None until a worker has searched."""
        while (found := self._look(slips.second_looks)).suspects is None and self.here:
            with self.here.bar("Checking the scores"):
                slips.search(self.store, self.id)
        return found

    def search_for_slips(self) -> None:
        slips.request_search(self.store, self.id)

    def is_searching_for_slips(self) -> bool:
        return self._query(lambda db, _: bool(jobs.unfinished(db, self.id, lanes.FIND_SLIPS)))

    def reread(self, suspects: Sequence[slips.Suspect]) -> str:
        return self._change(slips.reread, suspects)

    def settle(self, name: str, points: Sequence[int | None], code: str | None = None, comment: str = "") -> str:
        return self._change(adjudication.settle, name, points, code, comment)

    def examples(self) -> list[Example]:
        return self._query(examples.listing)

    def example_candidates(self) -> list[Candidate]:
        return self._look(examples.candidates)

    def add_example(self, name: str, use: str, rationale: str = "", scores: Sequence[str] = ()) -> str:
        return self._change(examples.add, name, use.strip().lower(), rationale, scores)

    def remove_example(self, name: str) -> str:
        return self._change(examples.remove, name)

    # Flags, alerts and errors

    def flagged(self) -> review_queue.Overview:
        self._bring_up_to_date(SCORES)
        return self._look(review_queue.overview)

    def release(self, names: Sequence[str]) -> str:
        self._bring_up_to_date(SCORES)
        return self._change(review_queue.release, names)

    def hold_flagged(self, holding: bool) -> str:
        return self._change(review_queue.set_holding, holding)

    def queue_flagged(self) -> str:
        self._bring_up_to_date(SCORES)
        return self._change(review_queue.queue_flagged)

    def doubtful(self, size: int, pass_mark: str | None = None) -> Offer:
        self._bring_up_to_date(SCORES)
        return self._look(doubtful.offer, size, pass_mark)

    def queue_doubtful(self, offered: Offer) -> str:
        return self._change(review_queue.accept, offered)

    def empty_queue(self) -> str:
        return self._change(review_queue.empty)

    def fill_queue(
        self, flagged: bool, size: int | None, pass_mark: str | None, preview: bool, clear: bool
    ) -> list[str]:
        """Any of the three steps above, as one change. The last line says how many essays then wait."""
        if (pass_mark or preview) and not size:
            raise AnnotateError("Say with --doubtful how many essays you can afford to have read.")
        said = []
        if size and preview:
            said.append(str(self.doubtful(size, pass_mark)))
        elif size or flagged or clear:
            self._bring_up_to_date(SCORES)
            with editing(self.store, self.id, self.actor) as edit:
                review_queue.fill(edit, flagged, size, pass_mark, clear)
            self._follow_up()
            said = edit.said
        return [*said, f"Waiting in the review queue: {self.flagged().waiting:,}."]

    def alerts(self) -> list[Alert]:
        return self._query(alerts.listing)

    def close_alert(self, name: str, note: str, up_to: int | None = None) -> str:
        self._bring_up_to_date(formats.ALERTS)
        return self._change(alerts.close, name, note, up_to)

    def watch_list(self) -> tuple[str, ...]:
        return alerts.phrases(self.store, self.id)

    def set_watch_list(self, text: str) -> str:
        return self._change(alerts.set_phrases, text)

    def detector(self) -> detecting.State:
        return detecting.state(self.store, self.id)

    def attach_detector(self, name: str, detector: Detector) -> str:
        return self._change(detecting.attach, name, detector)

    def detach_detector(self) -> str:
        return self._change(detecting.detach)

    def train_detector(self, name: str, marked: Sequence[Marked], model: str) -> str:
        return self._change(detecting.request_training, name, marked, model)

    def stop_detector_training(self) -> str:
        return self._change(detecting.cancel_training)

    def retry_detector(self) -> str:
        return self._change(detecting.try_again)

    # Signals

    def signals(self) -> worth.Overview:
        """In the server, what they add is missing until a worker has weighed them."""
        while not (found := self._look(worth.overview)).is_weighed and self.here:
            with self.here.bar("Weighing the signals"):
                worth.weigh(self.store, self.id)
        if not found.is_weighed:
            worth.request(self.store, self.id)
        return found

    def read_signals(self, names: Sequence[str], source: Source | None = None, id_column: str | None = None) -> Numbers:
        return self._query(columns.read, names, source, id_column)

    def add_signals(self, new: Numbers, *, preview: bool = False) -> Receipt:
        if preview:
            return new.receipt
        with editing(self.store, self.id, self.actor) as edit:
            receipt = columns.add(edit, new)
        self._follow_up()
        return receipt

    def remove_signal(self, name: str) -> str:
        return self._change(columns.remove, name)

    def llm_preview(self, endpoint: Endpoint) -> consent.Sending:
        return self._query(consent.sending, endpoint)

    def ask_llm(self, shown: consent.Sending) -> str:
        """Only the server's own worker, or this very call, sends essays: no other command takes the work up."""
        outcome = self._change(consent.agree, shown, self.here is None)
        if self.here is None:
            return outcome
        with self.here.bar("The language model is scoring") as report:
            asking.run(self.store, self.id, report, is_job=False)
        self._follow_up()
        return str(self.llm_tally())

    def use_llm_replies(self, shown: consent.Sending) -> str:
        return self._change(publishing.use_replies, shown)

    def stop_llm(self) -> str:
        return self._change(consent.stop)

    def llm_tally(self) -> opinions.Tally | None:
        return self._query(opinions.tally)

    # Final scores

    def regrade(self, name: str, scores: Sequence[str], scorer: str, reason: str) -> str:
        self._score_if_possible()
        return self._change(regrading.regrade, name, scores, scorer, reason)

    def score_blanks(self, given: str) -> str:
        def asking_first(edit: Edit) -> None:
            with moves.asking(edit):
                regrading.score_blanks(edit, given)

        return self._change(asking_first)

    def freeze(self) -> str:
        self._bring_up_to_date(SCORES)
        return self._change(freezing.freeze)

    def rescore(self) -> str:
        self._bring_up_to_date(SCORES)
        return self._change(freezing.rescore)

    def reopen(self) -> str:
        return self._change(freezing.reopen)

    def audit(self, size: int | None, read_twice: float = 0, drop_second_reads: bool = False) -> str:
        """Bring the audit to this size, or else give up the second reads that it waits for."""
        check_audit(size, drop_second_reads)
        if size is None:
            return self._change(auditing.drop_second_reads)
        self._bring_up_to_date(SCORES)
        return self._change(auditing.add, self._look(auditing.draw, size), read_twice)

    def open_alerts(self, name: str | None = None) -> list[Alert]:
        """Those that would go with one student's essay, or with the project."""
        self.finish_watching()
        return self._query(lambda db, _: erasing.open_alerts(db, self.id, name))

    def finish_watching(self) -> None:
        """The watch list must have seen what is about to go."""
        if self.here and not self.store.is_read_only:
            worker.catch_up(self.store, self.id, lanes.WATCH)

    def erase(self, name: str, confirmed_alerts: int = 0) -> str:
        self._score_if_possible()  # Its machine score can never be made afterwards.
        self.finish_watching()
        return erasing.erase_essay(self.store, self.id, self.actor, name, confirmed_alerts)

    def delete(self, confirmed_alerts: int = 0) -> str:
        self._query(totals.check_deleting)
        self.finish_watching()
        return erasing.delete_project(self.store, self.id, self.actor, confirmed_alerts)

    def _change(self, act: Callable[Concatenate[Edit, Given], None], *given: Given.args, **named: Given.kwargs) -> str:
        again = offering(lambda question: self.confirming(question)._change(act, *given, **named))
        with again, editing(self.store, self.id, self.actor, self.agreed) as edit:
            act(edit, *given, **named)
        self._follow_up()
        return edit.outcome

    def _query(
        self, ask: Callable[Concatenate[Database, Project, Given], Result], *given: Given.args, **named: Given.kwargs
    ) -> Result:
        with self.store.reading() as db:
            return ask(db, projects.get(db, self.id), *given, **named)

    def _look(
        self, ask: Callable[Concatenate[Database, Ledger, Given], Result], *given: Given.args, **named: Given.kwargs
    ) -> Result:
        """The ledger is loaded once, and all that is asked sees the state that it saw."""
        return self._query(lambda db, project: ask(db, remembering.ledger(self.store, db, project), *given, **named))

    def _show_scores(
        self, ask: Callable[Concatenate[Database, Ledger, Given], Result], *given: Given.args, **named: Given.kwargs
    ) -> Result:
        """A settled score that the lead has seen may be passed on, so it counts as out."""
        shown = self._look(ask, *given, **named)
        scorebook.note_as_out(self.store, self.project)
        return shown

    def _table_of_essays(
        self, read: Callable[[Source, list[str | None]], Table], source: Source, *named: str | None
    ) -> Table:
        project = self.project
        headings = [project.headings.id, project.headings.text] if project.headings else []
        table = read(late_essays.like_the_first(project, source), [*named, *headings])
        return late_essays.with_the_first_question(project, table)

    def _bring_up_to_date(self, needs: str) -> None:
        if self.here:
            self.here.before_output(self.store, self.id, needs=needs)

    def _score_if_possible(self) -> None:
        """For what must work even while the model does not."""
        with suppress(AnnotateError):
            self._bring_up_to_date(SCORES)

    def _follow_up(self, needs: str = ROUNDS) -> None:
        if self.here:
            self.here.after_change(self.store, self.id, needs=needs)
