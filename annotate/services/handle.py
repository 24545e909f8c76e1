"""An assessment, with a method for each thing that a lead does. Pages, commands and the API all call it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from annotate.domain import Rubric
from annotate.engine.acceptance.report import Report
from annotate.engine.llm.endpoint import Endpoint
from annotate.errors import AnnotateError, NotInItem, option, some
from annotate.files import Sheet, Source, Table
from annotate.files.appeals import Plea, Students, from_lines, from_table, one_of
from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay, checked_stream
from annotate.files.reading import read_export, read_table, stream_export
from annotate.files.scores import ScoreFile
from annotate.files.table import Original
from annotate.lms.gradebook import Gradebook
from annotate.parallel import HERE, Workers
from annotate.requests.assessment import Grading
from annotate.services import lanes, rounds, worker
from annotate.services.changes import AssessmentEdit, Outcome
from annotate.services.delivery import appealing, auditing, drafts, freezing
from annotate.services.exams import roll
from annotate.services.exams.files import Matched
from annotate.services.exports import (
    evaluation,
    feedback_pages,
    formats,
    gradebook,
    lessons,
    model_file,
    new_essays,
    results,
    student_page,
)
from annotate.services.exports.feedback_pages import queue_unexplained
from annotate.services.exports.formats import ALERTS, ERRORS, ROUNDS, SCORES
from annotate.services.exports.gradebook import Filled, Scoresheet
from annotate.services.exports.student_page import Page
from annotate.services.first_reader import asking, consent, findings
from annotate.services.first_reader.errands import Errand
from annotate.services.intake import erasing, late_essays, resubmissions, settings, undoing
from annotate.services.intake.resubmissions import Choice
from annotate.services.progress import essay_views, goal, state
from annotate.services.progress.essay_views import Found, Query
from annotate.services.progress.status_text import TO_RESCORE
from annotate.services.reads import Ledger, evidence
from annotate.services.receipts import Receipt
from annotate.services.report import reporting
from annotate.services.review import alerts, detecting, review_queue
from annotate.services.scope import (
    Scope,
    changes_all,
    changes_each,
    changes_one,
    looks_at,
    moves_each,
    queries,
    revises,
)
from annotate.services.scoring import (
    access,
    adjudication,
    by_file,
    examples,
    key_points,
    matching,
    new_points,
    point_views,
    rescoring,
    rules,
    scorers,
)
from annotate.services.scoring.by_file import Recorded
from annotate.services.signals import columns
from annotate.services.signals.columns import Numbers
from annotate.services.status import ProjectStatus, Status
from annotate.services.training import explanations, saved_model, signal_gain, slips
from annotate.store import deliveries, essays, handed_back, jobs, originals, reads
from annotate.store.alerts import Alert
from annotate.store.deliveries import Grade
from annotate.store.handed_back import Contents
from annotate.store.key_points import unjudged
from annotate.store.uploads import Upload

Result = TypeVar("Result")
# The headings of the ids and of the essays, where they are not found by themselves.
Columns = tuple[str | None, str | None]


class RollBack(Exception):
    """Ends a preview."""


class Handle(Scope):
    """A project, or one item of a test. Each method is written for any number of items, and `ExamHandle` inherits it.

    An operation that is one function of a service is declared in a line, and takes that function's arguments.
    One that `queries` or `looks_at` is about a single rubric or answer, and so needs one item.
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

    progress = looks_at(state.progress)
    originals = queries(resubmissions.files_of)

    def status(self) -> Status:
        return ProjectStatus(self.progress())

    def essays(self, query: Query, start: int = 0, stop: int | None = None) -> Found:
        self._after(SCORES)
        return self._show_scores(lambda db, ledger: essay_views.find(db, ledger, query, start, stop))

    def essay(self, name: str) -> essay_views.EssayView:
        return self._show_scores(lambda db, ledger: essay_views.view(db, ledger, name))

    def text_of(self, essay_id: int) -> str:
        with self.store.reading() as db:
            return essays.texts(db, [essay_id])[0]

    def original(self, number: int) -> Original | None:
        return self._query(lambda db, project: originals.get(db, project.id, number))

    def explain(self, name: str) -> explanations.Explanation:
        self._after(SCORES)
        return explanations.why(self.store, self.project, name)

    # Tables and documents

    results = looks_at(results.summary, after=SCORES)

    def table(self, name: str) -> Sheet:
        """One of `formats.TABLES`."""
        self._after(formats.TABLES[name].needs)
        return self.joined(lambda item: formats.TABLES[name].make(self.store, item.project))

    def document(self, name: str, groups: Sequence[str] = ()) -> bytes:
        """One of `formats.DOCUMENTS`."""
        self._after(formats.DOCUMENTS[name].needs)
        return formats.DOCUMENTS[name].make(self.store, self.projects, groups)

    def report(self, groups: Sequence[str] = ()) -> Report:
        self._after(SCORES)
        return reporting.report(self.store, self.project, groups)

    def scoresheet(self, choices: Grading) -> Scoresheet:
        return gradebook.scoresheet(self.store, self.project, choices)

    def gradebook(
        self, book: Gradebook, choices: Grading, members: Source | None = None, since: float | None = None
    ) -> Filled:
        """`members` says who is in which group. With a time, it has only the rows that had not gone out by then."""
        self._after(ERRORS if choices.with_comments else SCORES)
        filled = gradebook.fill(self.scoresheet(choices), book, choices, read_table(members) if members else None)
        with self.store.reading() as db:
            first = self._items_in(db)[0].id
            filled = filled.naming_the_lapsed(handed_back.gone_out(db, first, filled.ungraded))
            return filled if since is None else filled.only(handed_back.changed(db, first, filled.contents, since))

    def feedback_pages(self, as_one: bool = False, since: float | None = None) -> tuple[bytes, Contents]:
        """A zip with a page for each student, or `as_one` file. With a time, as for the gradebook."""
        pages = list(self._after(ERRORS)._pages())
        return feedback_pages.bundle(self.store, self.project_ids[0], self.name, pages, as_one, since)

    def note_handed_back(self, contents: Contents, grades: Sequence[Grade] = ()) -> None:
        """Once someone has the file. The students' pages then show these grades."""
        if not self.store.is_read_only:
            with self.store.writing() as db:
                deliveries.put_grades(db, grades)
                handed_back.note(db, self._items_in(db)[0].id, contents)

    def page_of(self, student: str) -> bytes:
        """By an id, a name or an e-mail address."""
        pages = list(self._after(ERRORS)._pages([one_of(self.students(), student, "The page")]))
        return feedback_pages.as_html(self.name, pages).encode()

    def _pages(self, only: Collection[str] | None = None) -> Iterator[Page]:
        return student_page.pages(self.store, self.project, only)

    def feedback_warnings(self) -> list[str]:
        with self.store.reading() as db:
            return feedback_pages.warnings(db, self._items_in(db)[0])

    def lacking_reasons(self) -> tuple[int, int]:
        """The answers whose page lists no key points, and the drafted comments that wait for approval."""
        items = self.items().values()
        waiting = sum(each.approved_by is None for item in items for each in item.drafted_comments())
        return sum(len(item._look(student_page.unexplained)) for item in items), waiting

    def lessons(self, kind: str) -> Sheet:
        """What the class got wrong: `items`, or one of `lessons.BY_ITEM`."""
        self._after(SCORES)
        with self.store.reading() as db:
            ledgers = [Ledger.load(db, item) for item in self._items_in(db)]
            if kind == "items":
                return lessons.items(db, ledgers)
        return self.joined(lambda item: item._look(lessons.BY_ITEM[kind]))

    def saved_model(self) -> bytes:
        self._after(SCORES)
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
        self._after(ROUNDS)
        if not self.store.is_read_only:
            worker.insist(self.store, self.project.id, lanes.SCREEN, workers=workers)
        warn = self.here.warn if self.here else lambda _: None
        return new_essays.predict(self.store, self.project, new, report, workers, warn)

    # Uploads

    def batch(self, blind: bool = False, second_reader: str | None = None, review: bool = False) -> Sheet:
        """Item by item, so that a scorer stays with one rubric."""
        self._after(ROUNDS)
        return self.joined(lambda item: by_file.batch(self.store, item.project, blind, second_reader, review))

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
        table = read(late_essays.like_the_first([project], source), [id_column, text_column, *headings])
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
        arrival = self._query(late_essays.for_one_item, arrival)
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

    # Settings and rounds

    set_goal = changes_each(goal.change)
    set_suggestions = changes_all(goal.suggest)
    set_rules = moves_each(rules.change)
    close_round = changes_each(rounds.close_early)
    set_aside = changes_one(rounds.set_aside)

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

    # Key points

    key_point_list = looks_at(point_views.sheet)
    key_points_of = looks_at(point_views.of_answer, after=SCORES)
    proposals = queries(point_views.proposals_sheet)
    candidates = looks_at(new_points.candidates)
    add_key_points = revises(key_points.add)
    change_key_point = revises(key_points.change)
    merge_key_points = revises(key_points.merge)
    remove_key_point = revises(key_points.remove)
    set_by_total = revises(key_points.set_by_total)
    accept_proposal = revises(key_points.accept)
    dismiss_proposal = revises(key_points.dismiss)
    decide_candidates = revises(new_points.decide)

    def unjudged(self) -> dict[int, int]:
        """By a key point's number, the answers that were ticked before it came."""
        return self._query(lambda db, project: unjudged(db, project.id, project.rubric))

    def are_short_answers(self) -> bool:
        return any(self._query_each(evidence.are_short_answers))

    # The team

    team = looks_at(scorers.team_status)
    set_member = changes_each(access.set_member)
    reread = changes_one(slips.reread)
    settle = changes_one(adjudication.settle)
    example_candidates = looks_at(examples.candidates)
    remove_example = changes_one(examples.remove)
    examples = queries(examples.listing)

    def roster(self) -> list[access.Member]:
        """A person counts as on a test if they are on any of its items."""
        rosters = self._query_each(lambda db, item: access.roster(db, item.id))
        return [max(places, key=lambda member: member.is_on_project) for places in zip(*rosters, strict=True)]

    def oversee(self, action: str, name: str) -> Outcome:
        """One of `oversight.ACTIONS`, on the scorer of this name."""
        return self._move_each(rules.ACTIONS[action], name)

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

    def add_example(self, name: str, use: str, rationale: str = "", scores: Sequence[str] = ()) -> Outcome:
        self.need_one_item()
        return self._change_each(examples.add, name, use.strip().lower(), rationale, scores)

    # Flags, alerts and errors

    flagged = looks_at(review_queue.overview, after=SCORES)
    release = changes_one(review_queue.release, after=SCORES)
    hold_flagged = changes_each(review_queue.set_holding)
    doubtful = looks_at(review_queue.offer, after=SCORES)
    queue_doubtful = changes_one(review_queue.accept)
    close_alert = changes_one(alerts.close, after=ALERTS)
    set_watch_list = changes_each(alerts.set_phrases)
    attach_detector = changes_each(detecting.attach)
    detach_detector = changes_each(detecting.detach)
    train_detector = changes_one(detecting.request_training)
    stop_detector_training = changes_each(detecting.cancel_training)
    retry_detector = changes_each(detecting.try_again)
    alerts = queries(alerts.listing)

    def fill_queue(
        self, *, flagged: bool = False, doubtful: int | None = None, pass_mark: str | None = None, clear: bool = False
    ) -> Outcome:
        """`doubtful` counts answers of each item. A pass mark is on one item's scale."""
        if pass_mark:
            self.need_one_item()
        self._after(SCORES)
        return self._change_each(review_queue.fill, flagged, doubtful, pass_mark, clear)

    def watch_list(self) -> tuple[str, ...]:
        """Of a test, every phrase that any of its items has."""
        lists = (alerts.phrases(self.store, project_id) for project_id in self.project_ids)
        return tuple(dict.fromkeys(chain.from_iterable(lists)))

    def detector(self) -> detecting.State:
        return detecting.state(self.store, self.project.id)

    # Signals

    read_signals = queries(columns.read)
    remove_signal = changes_each(columns.remove)

    def signals(self) -> signal_gain.Overview:
        """In the server, what they add is missing until a worker has weighed them."""
        while not (overview := self._look(signal_gain.overview)).is_weighed and self.here:
            with self.here.bar("Weighing the signals"):
                signal_gain.weigh(self.store, self.project.id)
        if not overview.is_weighed:
            signal_gain.request(self.store, self.project.id)
        return overview

    def add_signals(self, new: Numbers) -> Receipt:
        with self._editing() as edit:
            receipt = columns.add(edit.items[0], new)
        self._follow_up()
        return receipt

    # A language model

    llm_preview = looks_at(consent.sending)
    llm_trial = looks_at(findings.trial)
    llm_differences = looks_at(findings.differing)
    use_llm_replies = changes_one(asking.use_replies)
    stop_llm = changes_each(consent.stop)
    llm_tally = queries(consent.tally)
    drafted_comments = looks_at(drafts.listing, after=ERRORS)
    comment_list = looks_at(drafts.sheet, after=ERRORS)
    decide_comment = changes_each(drafts.decide)

    def llm_address(self) -> Endpoint | None:
        return self._query_each(consent.last_address)[0]

    def ask_llm(self, shown: consent.Sending) -> Outcome:
        """Only the server's own worker, or this very call, sends essays: no other command takes the work up."""
        self.need_one_item()
        outcome, errand = self._change_each(consent.agree, shown, self.here is None), shown.setup.errand
        if self.here is None:
            return outcome
        with self.here.bar("The language model is reading") as report:
            asking.run(self.store, self.project.id, report, is_job=False)
        self._follow_up()
        if errand is Errand.POINTS:
            listed = f"`annotate points` lists them with {option('proposals')}"
            return Outcome(f"Key points that are proposed: {len(list(self.proposals().rows)):,}. {listed}.")
        if errand is Errand.COMMENTS:
            waiting = sum(each.approved_by is None for each in self.drafted_comments())
            return Outcome(f"Comments that wait for your approval: {waiting:,}. `annotate comments` lists them.")
        return Outcome("\n".join(map(str, filter(None, [self.llm_tally(), errand is Errand.TRY and self.llm_trial()]))))

    # Appeals

    hearings = looks_at(appealing.hearings)
    appeal_list = looks_at(appealing.sheet)
    like_the_upheld = looks_at(appealing.like_the_upheld)
    lodge_appeals = changes_all(appealing.lodge, after=SCORES)
    allow_lowering = changes_each(appealing.allow_lowering)
    decide_appeal = changes_one(appealing.decide)
    withdraw_appeal = changes_each(appealing.withdraw)
    queue_like_appeals = changes_each(appealing.queue_like)
    queue_unexplained = changes_each(queue_unexplained, after=SCORES)

    def students(self) -> Students:
        with self.store.reading() as db:
            return appealing.students(db, self._items_in(db))

    def read_appeals(self, given: Source | str) -> list[Plea]:
        """From a table, or from lines of text."""
        known = self.students(), list(self.items())
        if isinstance(given, str):
            return from_lines(given, *known)
        # Where the first row is a student's, it is taken for the header, and is read as a row after all.
        ids = chain.from_iterable(self._query_each(lambda db, item: [e.name for e in essays.entries(db, item.id)]))
        try:
            table = read_table(given)
        except AnnotateError:
            table = read_table(given, list(ids))
        return from_table(table, *known)

    # Final scores

    score_blanks = changes_each(freezing.score_blanks_asking)
    freeze = changes_each(freezing.freeze, after=SCORES)
    rescore = moves_each(freezing.rescore, after=SCORES)
    reopen = changes_each(freezing.reopen)
    drop_second_reads = changes_each(auditing.drop_second_reads)

    def rescore_many(self, query: Query, change: rescoring.Change, leave_out: Sequence[str] = ()) -> Outcome:
        """All the answers that the query finds. Where the model learns at once, this says who else would move."""
        self._after(SCORES)
        spared = self._query(lambda db, project: {essays.named(db, project.id, name).id for name in leave_out})
        ids = [essay_id for essay_id in self._look(essay_views.matching, query) if essay_id not in spared]
        outcome = self._change_each(rescoring.rescore, ids, change)
        others = self._after(SCORES).progress().outdated if self.here else []
        moving = f" It would now change {len(others):,} more: {some(others)}. {TO_RESCORE}" if others else ""
        return Outcome(outcome + moving)

    def regrade(self, name: str, scores: Sequence[str], scorer: str, reason: str) -> Outcome:
        self.need_one_item()
        self._score_if_possible()
        return self._change_each(freezing.regrade, name, scores, scorer, reason)

    def audit(self, size: int, read_twice: float = 0, group: str | None = None) -> Outcome:
        """Bring the audit to this size. `read_twice` is a share from 0 to 1."""
        self._after(SCORES)
        return self._change_each(auditing.add, self._look(auditing.draw, size), read_twice, group)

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
