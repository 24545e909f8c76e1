"""An assessment, with a method for each thing that a lead does. Pages, commands and the API all call it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from annotate.domain.marks import Marked
from annotate.domain.rubric import Rubric
from annotate.engine.acceptance.report import Report
from annotate.engine.llm.endpoint import Endpoint
from annotate.engine.neural.packed import Detector
from annotate.errors import AnnotateError, NotInItem, option
from annotate.files.essays import Essay, EssayFile, checked_stream
from annotate.files.reading import read_export, stream_export
from annotate.files.scores import ScoreFile
from annotate.files.source import Source
from annotate.files.table import Original, Table
from annotate.files.writing import Sheet
from annotate.lms.gradebook import Gradebook
from annotate.parallel import HERE, Workers
from annotate.services import lanes, rounds, worker
from annotate.services.changes import AssessmentEdit, Edit, Outcome
from annotate.services.delivery import auditing, freezing
from annotate.services.exams import roll
from annotate.services.exams.files import Matched
from annotate.services.exports import (
    evaluation,
    feedback_pages,
    formats,
    gradebook,
    model_file,
    new_essays,
    reporting,
    results,
)
from annotate.services.exports.feedback_pages import Page
from annotate.services.exports.formats import ALERTS, ERRORS, ROUNDS, SCORES
from annotate.services.exports.gradebook import Choices, Filled, Scoresheet
from annotate.services.exports.results import Summary
from annotate.services.intake import erasing, late_essays, resubmissions, settings, undoing
from annotate.services.intake.resubmissions import Choice
from annotate.services.progress import essay_views, goal, state
from annotate.services.progress.essay_views import Found, Query
from annotate.services.progress.state import Progress
from annotate.services.reads import scorebook
from annotate.services.receipts import Receipt
from annotate.services.review import alerts, detecting, review_queue
from annotate.services.review.review_queue import Offer
from annotate.services.scope import Scope
from annotate.services.scoring import access, adjudication, by_file, examples, matching, rules, scorers
from annotate.services.scoring.by_file import Recorded
from annotate.services.scoring.examples import Candidate
from annotate.services.signals import asking, columns, consent
from annotate.services.signals.columns import Numbers
from annotate.services.status import ProjectStatus, Status
from annotate.services.training import explanations, saved_model, signal_gain, slips
from annotate.store import essays, jobs, originals, reads
from annotate.store.alerts import Alert
from annotate.store.examples import Example
from annotate.store.uploads import Upload

Result = TypeVar("Result")
# The headings of the ids and of the essays, where they are not found by themselves.
Columns = tuple[str | None, str | None]


class RollBack(Exception):
    """Ends a preview."""


class Handle(Scope):
    """A project, or one item of a test. Each method is written for any number of items, and `ExamHandle` inherits it.

    One that is about a single rubric or answer goes through `project`, `_query` or `_look`, and so needs one item.
    """

    @property
    def name(self) -> str:
        return self.project.name

    def items(self) -> dict[str, "Handle"]:
        """By name. A project is its own only item."""
        return {
            item.short_name: Handle(self.store, item.id, self.actor, self.here, self.agreed) for item in self.projects
        }

    def item(self, name: str) -> "Handle":
        items = self.items()
        return items[roll.item_named(name, list(items))]

    def of_items(self, ask: Callable[["Handle"], Result]) -> dict[str, Result]:
        """What each item answers. One that has nothing of what was named is left out, unless none has."""
        answers, refusals = {}, []
        for name, item in self.items().items():
            try:
                answers[name] = ask(item)
            except NotInItem as error:
                refusals.append(error)
        if not answers:
            raise refusals[0]
        return answers

    def joined(self, ask: Callable[["Handle"], Sheet]) -> Sheet:
        """The items' tables as one."""
        return ask(self)

    # Where it stands

    def status(self) -> Status:
        return ProjectStatus(self.progress())

    def progress(self) -> Progress:
        return self._look(state.progress)

    def essays(self, query: Query, start: int = 0, stop: int | None = None) -> Found:
        self._bring_up_to_date(SCORES)
        return self._show_scores(lambda db, ledger: essay_views.find(db, ledger, query, start, stop))

    def essay(self, name: str) -> essay_views.EssayView:
        return self._show_scores(lambda db, ledger: essay_views.view(db, ledger, name))

    def text_of(self, essay_id: int) -> str:
        with self.store.reading() as db:
            return essays.texts(db, [essay_id])[0]

    def originals(self, name: str) -> dict[str, bytes]:
        return self._query(resubmissions.files_of, name)

    def original(self, number: int) -> Original | None:
        return self._query(lambda db, project: originals.get(db, project.id, number))

    def explain(self, name: str) -> explanations.Explanation:
        self._bring_up_to_date(SCORES)
        return explanations.why(self.store, self.project, name)

    # Tables and documents

    def table(self, name: str) -> Sheet:
        """One of `formats.TABLES`."""
        self._bring_up_to_date(formats.TABLES[name].needs)
        return self.joined(lambda item: formats.TABLES[name].make(self.store, item.project))

    def document(self, name: str, groups: Sequence[str] = ()) -> bytes:
        """One of `formats.DOCUMENTS`."""
        self._bring_up_to_date(formats.DOCUMENTS[name].needs)
        return formats.DOCUMENTS[name].make(self.store, self.projects, groups)

    def report(self, groups: Sequence[str] = ()) -> Report:
        self._bring_up_to_date(SCORES)
        return reporting.report(self.store, self.project, groups)

    def results(self, pass_mark: str | None = None, group: str | None = None, trait: str | None = None) -> Summary:
        self._bring_up_to_date(SCORES)
        return self._look(results.summary, pass_mark, group, trait)

    def scoresheet(self, choices: Choices) -> Scoresheet:
        return gradebook.scoresheet(self.store, self.project, choices)

    def gradebook(self, book: Gradebook, choices: Choices, preview: bool = False) -> Filled:
        self._bring_up_to_date(SCORES)
        filled = gradebook.fill(self.scoresheet(choices), book, choices)
        if not preview:
            gradebook.remember(self.store, filled)
        return filled

    def feedback_pages(self) -> bytes:
        """A zip with a page for each student."""
        self._bring_up_to_date(ERRORS)
        return feedback_pages.archive(self.name, self._pages())

    def _pages(self) -> Iterator[Page]:
        return feedback_pages.pages(self.store, self.project)

    def feedback_warnings(self) -> list[str]:
        with self.store.reading() as db:
            return feedback_pages.warnings(db, self._items_in(db)[0])

    def saved_model(self) -> bytes:
        self._bring_up_to_date(SCORES)
        return saved_model.dump([model_file.of_project(self.store, self.project)])

    def group_columns(self) -> list[str]:
        return evaluation.group_columns(self.store, self.project)

    def other_columns(self) -> list[str]:
        return self._query(lambda db, project: essays.other_headings(db, project.id))

    def has_marks(self) -> bool:
        return any(self._query_each(lambda db, item: reads.any_marked(db, item.id)))

    def essays_to_predict(
        self, source: Source, id_column: str | None = None, text_column: str | None = None
    ) -> tuple[int, Iterator[Essay]]:
        """Their number, and a stream of them."""
        table = self.read_table(source, id_column, text_column, read=stream_export)
        return checked_stream(table, self._query(late_essays.columns_like_the_first, table, id_column, text_column))

    def predict(
        self, new: Iterable[Essay], report: Callable[[int], None] = lambda _: None, workers: Workers = HERE
    ) -> Sheet:
        self._bring_up_to_date(ROUNDS)
        if not self.store.is_read_only:
            worker.insist(self.store, self.project.id, lanes.SCREEN, workers=workers)
        warn = self.here.warn if self.here else lambda _: None
        return new_essays.predict(self.store, self.project, new, report, workers, warn)

    # Uploads

    def batch(self, blind: bool = False, second_reader: str | None = None, review: bool = False) -> Sheet:
        """Item by item, so that a scorer stays with one rubric."""
        self._bring_up_to_date(ROUNDS)
        return self.joined(lambda item: item._query(by_file.batch, blind, second_reader, review))

    def read_scores(
        self,
        source: Source,
        id_column: str | None = None,
        score_columns: Sequence[str | None] = (),
        adjudicate: bool = False,
    ) -> Mapping[int, ScoreFile]:
        """By item."""
        return {self.id: self._query(by_file.read, source, id_column, score_columns, adjudicate)}

    def record(
        self,
        scores: ScoreFile | Mapping[int, ScoreFile],
        scorer: str,
        *,
        preview: bool = False,
        confirmed: bool = False,
    ) -> Recorded:
        """A preview does all the same and takes it back, so what it says is what will happen."""
        files = scores if isinstance(scores, Mapping) else {self.project.id: scores}
        if not any(file.marks for file in files.values()):
            return by_file.nothing(next(iter(files.values())))
        with self.store.reading() as db:
            matched = {item_id: (file, matching.match(db, item_id, file)) for item_id, file in files.items()}
        with suppress(RollBack), self._editing() as edit:
            receipt = self._record(edit, matched, scorer)
            if preview:
                raise RollBack
            receipt.check(confirmed)
        if not preview:
            self._follow_up()
        return receipt

    def _record(self, edit: AssessmentEdit, matched: Matched, scorer: str) -> Recorded:
        return by_file.record(edit.items[0], *matched[self.id], scorer)

    def read_table(
        self,
        source: Source,
        id_column: str | None = None,
        text_column: str | None = None,
        read: Callable[[Source, list[str | None]], Table] = read_export,
    ) -> Table:
        """A table of essays, read as the first was."""
        project = self.project
        headings = [project.headings.id, project.headings.text] if project.headings else []
        table = read(late_essays.like_the_first(project, source), [id_column, text_column, *headings])
        return late_essays.with_the_first_question(project, table)

    def essays_of(self, table: Table, id_column: str | None = None, text_column: str | None = None) -> EssayFile:
        columns = self._query(late_essays.columns_like_the_first, table, id_column, text_column)
        file = EssayFile.of(table, columns, needs_text=False)
        if not id_column:
            self._query(late_essays.check_ids, file)
        return file

    def add(
        self, source: Source, columns: Columns = (None, None), *, preview: bool = False, resubmitted: Choice = None
    ) -> late_essays.Added:
        file = self.essays_of(self.read_table(source, *columns), *columns)
        return self.add_essays(file, preview=preview, resubmitted=resubmitted)

    def add_essays(self, file: EssayFile, *, preview: bool = False, resubmitted: Choice = None) -> late_essays.Added:
        arrival = self._query(lambda db, project: late_essays.arrival(db, project.id, file, resubmitted))
        resubmissions.check(resubmitted, arrival.changed, preview)
        if preview:
            return arrival.receipt
        with self._editing() as edit:
            receipt = late_essays.add(edit.items[0], arrival)
        self._follow_up(SCORES)
        return receipt

    def versions(self, name: str | None = None) -> Sheet:
        self._score_if_possible()
        return self.joined(lambda item: item._show_scores(partial(resubmissions.versions_sheet, name=name)))

    def uploads(self) -> list[Upload]:
        with self.store.reading() as db:
            return undoing.listing(db, self._items_in(db))

    def undo(self, upload: int) -> Outcome:
        self._finish_watching()
        with self._offering(lambda agreed: agreed.undo(upload)):
            outcome = undoing.undo(self.store, self.project_ids, self.actor, upload, self.agreed, self._asking)
        self._follow_up()
        return outcome

    def _asking(self, edit: AssessmentEdit) -> AbstractContextManager[object]:
        """Around a change that may move more than the items' own scores."""
        return nullcontext()

    # Settings and rounds

    def configure(self, *, rubric: Rubric | None = None, weights: roll.Given = (), **wanted: Any) -> Outcome:
        """`wanted` has any of what `settings.change` takes. A rubric is for one item, and weights for a test."""
        if rubric:
            self.need_one_item()

        def all_of_it(edit: AssessmentEdit) -> None:
            if weights:
                self._set_weights(edit, weights)
            edit.each(settings.change, **wanted)
            if rubric:
                edit.each(settings.change_rubric, rubric)

        return self._change(all_of_it)

    def _set_weights(self, edit: AssessmentEdit, weights: roll.Given) -> None:
        raise AnnotateError(f"{option('weights')} is for a whole test, and not for a project or an item.", "weights")

    def set_goal(
        self,
        qwk: float | None = None,
        budget: int | None = None,
        enlarge_holdout_by: int = 0,
        of: str | None = None,
        all_by_hand: bool | None = None,
        differ: float | None = None,
    ) -> Outcome:
        return self._change_each(goal.change, qwk, budget, enlarge_holdout_by, of, all_by_hand, differ)

    def set_rules(self, **wanted: Any) -> Outcome:
        return self._change_each(rules.change, **wanted)

    def close_round(self, number: int | None = None) -> Outcome:
        return self._change_each(rounds.close_early, number)

    def set_aside(self, names: Sequence[str]) -> Outcome:
        return self._change_one(rounds.set_aside, names)

    # The team

    def team(self) -> scorers.Team:
        return self._look(scorers.team_status)

    def roster(self) -> list[access.Member]:
        """A person counts as on a test if they are on any of its items."""
        rosters = self._query_each(lambda db, item: access.roster(db, item.id))
        return [max(places, key=lambda member: member.is_on_project) for places in zip(*rosters, strict=True)]

    def set_member(self, name: str, member: bool) -> Outcome:
        return self._change_each(access.set_member, name, member)

    def oversee(self, action: str, name: str) -> Outcome:
        """One of `oversight.ACTIONS`, on the scorer of this name."""
        return self._change_each(rules.ACTIONS[action], name)

    def second_looks(self) -> slips.SecondLooks:
        """Disputes and likely slips. In the server, the slips are None until a worker has searched."""
        while (looks := self._look(slips.second_looks)).suspects is None and self.here:
            with self.here.bar("Checking the scores"):
                slips.search(self.store, self.project.id)
        return looks

    def search_for_slips(self) -> None:
        slips.request_search(self.store, self.project.id)

    def is_searching_for_slips(self) -> bool:
        return self._query(lambda db, project: bool(jobs.unfinished(db, project.id, lanes.FIND_SLIPS)))

    def reread(self, suspects: Sequence[slips.Suspect]) -> Outcome:
        return self._change_one(slips.reread, suspects)

    def settle(self, name: str, points: Sequence[int | None], code: str | None = None, comment: str = "") -> Outcome:
        return self._change_one(adjudication.settle, name, points, code, comment)

    def examples(self) -> list[Example]:
        return self._query(examples.listing)

    def example_candidates(self) -> list[Candidate]:
        return self._look(examples.candidates)

    def add_example(self, name: str, use: str, rationale: str = "", scores: Sequence[str] = ()) -> Outcome:
        self.need_one_item()
        return self._change_each(examples.add, name, use.strip().lower(), rationale, scores)

    def remove_example(self, name: str) -> Outcome:
        return self._change_one(examples.remove, name)

    # Flags, alerts and errors

    def flagged(self) -> review_queue.Overview:
        self._bring_up_to_date(SCORES)
        return self._look(review_queue.overview)

    def release(self, names: Sequence[str]) -> Outcome:
        self._bring_up_to_date(SCORES)
        return self._change_one(review_queue.release, names)

    def hold_flagged(self, holding: bool) -> Outcome:
        return self._change_each(review_queue.set_holding, holding)

    def doubtful(self, size: int, pass_mark: str | None = None) -> Offer:
        self._bring_up_to_date(SCORES)
        return self._look(review_queue.offer, size, pass_mark)

    def queue_doubtful(self, offered: Offer) -> Outcome:
        return self._change_one(review_queue.accept, offered)

    def fill_queue(
        self, *, flagged: bool = False, doubtful: int | None = None, pass_mark: str | None = None, clear: bool = False
    ) -> Outcome:
        """`doubtful` counts answers of each item. A pass mark is on one item's scale."""
        if pass_mark:
            self.need_one_item()
        self._bring_up_to_date(SCORES)
        return self._change_each(review_queue.fill, flagged, doubtful, pass_mark, clear)

    def alerts(self) -> list[Alert]:
        return self._query(alerts.listing)

    def close_alert(self, name: str, note: str, up_to: int | None = None) -> Outcome:
        self._bring_up_to_date(ALERTS)
        return self._change_one(alerts.close, name, note, up_to)

    def watch_list(self) -> tuple[str, ...]:
        """Of a test, every phrase that any of its items has."""
        lists = (alerts.phrases(self.store, project_id) for project_id in self.project_ids)
        return tuple(dict.fromkeys(chain.from_iterable(lists)))

    def set_watch_list(self, text: str) -> Outcome:
        return self._change_each(alerts.set_phrases, text)

    def detector(self) -> detecting.State:
        return detecting.state(self.store, self.project.id)

    def attach_detector(self, name: str, detector: Detector) -> Outcome:
        return self._change_each(detecting.attach, name, detector)

    def detach_detector(self) -> Outcome:
        return self._change_each(detecting.detach)

    def train_detector(self, name: str, marked: Sequence[Marked], model: str) -> Outcome:
        return self._change_one(detecting.request_training, name, marked, model)

    def stop_detector_training(self) -> Outcome:
        return self._change_each(detecting.cancel_training)

    def retry_detector(self) -> Outcome:
        return self._change_each(detecting.try_again)

    # Signals

    def signals(self) -> signal_gain.Overview:
        """In the server, what they add is missing until a worker has weighed them."""
        while not (overview := self._look(signal_gain.overview)).is_weighed and self.here:
            with self.here.bar("Weighing the signals"):
                signal_gain.weigh(self.store, self.project.id)
        if not overview.is_weighed:
            signal_gain.request(self.store, self.project.id)
        return overview

    def read_signals(self, names: Sequence[str], source: Source | None = None, id_column: str | None = None) -> Numbers:
        return self._query(columns.read, names, source, id_column)

    def add_signals(self, new: Numbers) -> Receipt:
        with self._editing() as edit:
            receipt = columns.add(edit.items[0], new)
        self._follow_up()
        return receipt

    def remove_signal(self, name: str) -> Outcome:
        return self._change_each(columns.remove, name)

    def llm_preview(self, endpoint: Endpoint) -> consent.Sending:
        return self._query(consent.sending, endpoint)

    def ask_llm(self, shown: consent.Sending) -> Outcome:
        """Only the server's own worker, or this very call, sends essays: no other command takes the work up."""
        outcome = self._change_one(consent.agree, shown, self.here is None)
        if self.here is None:
            return outcome
        with self.here.bar("The language model is scoring") as report:
            asking.run(self.store, self.project.id, report, is_job=False)
        self._follow_up()
        return Outcome(self.llm_tally())

    def use_llm_replies(self, shown: consent.Sending) -> Outcome:
        return self._change_one(asking.use_replies, shown)

    def stop_llm(self) -> Outcome:
        return self._change_each(consent.stop)

    def llm_tally(self) -> consent.Tally | None:
        return self._query(consent.tally)

    # Final scores

    def regrade(self, name: str, scores: Sequence[str], scorer: str, reason: str) -> Outcome:
        self.need_one_item()
        self._score_if_possible()
        return self._change_each(freezing.regrade, name, scores, scorer, reason)

    def score_blanks(self, score: str) -> Outcome:
        def asking_first(edit: Edit) -> None:
            with scorebook.asking_first(edit):
                freezing.score_blanks(edit, score)

        return self._change_each(asking_first)

    def freeze(self) -> Outcome:
        self._bring_up_to_date(SCORES)
        return self._change_each(freezing.freeze)

    def rescore(self) -> Outcome:
        self._bring_up_to_date(SCORES)
        return self._change_each(freezing.rescore)

    def reopen(self) -> Outcome:
        return self._change_each(freezing.reopen)

    def audit(self, size: int, read_twice: float = 0) -> Outcome:
        """Bring the audit to this size. `read_twice` is a share from 0 to 1."""
        self._bring_up_to_date(SCORES)
        return self._change_each(auditing.add, self._look(auditing.draw, size), read_twice)

    def drop_second_reads(self) -> Outcome:
        """Those that the audit waits for."""
        return self._change_each(auditing.drop_second_reads)

    def open_alerts(self, name: str | None = None) -> list[Alert]:
        """Those that would go with one student's work, or with all of it."""
        self._finish_watching()
        with self.store.reading() as db:
            return erasing.open_alerts(db, self._items_in(db), name)

    def erase(self, name: str, confirmed_alerts: int = 0) -> Outcome:
        self._score_if_possible()  # Their machine score can never be made afterwards.
        self._finish_watching()
        return erasing.erase_student(self.store, self.project_ids, self.actor, name, confirmed_alerts)

    def delete(self, confirmed_alerts: int = 0) -> Outcome:
        self._finish_watching()
        what = f"the {self.noun} {self.name!r}"
        return erasing.delete(self.store, self.project_ids, self.actor, what, confirmed_alerts)
