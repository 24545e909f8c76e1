"""A project or a test, with a method for each command that works on one."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from annotate.api import key_points, scores
from annotate.api.arguments import method
from annotate.api.caller import Facts, Output, announce, caller, frame, source_of, tell, warn
from annotate.api.predicting import predicted
from annotate.domain import Project as StoredProject
from annotate.engine.llm.endpoint import Endpoint
from annotate.engine.models import storage
from annotate.engine.screening import watch
from annotate.errors import AnnotateError, option
from annotate.files import Sheet
from annotate.files.appeals import Plea, one_of
from annotate.files.documents import read_document
from annotate.files.reading import as_cell, check_csv_name, read_gradebook
from annotate.files.rubrics import rubric_toml, worded
from annotate.files.saving import Kind
from annotate.requests import assessment as requests
from annotate.requests.base import Confirmable, GivesTable, Request
from annotate.services.changes import Outcome
from annotate.services.delivery.appealing import LIKE_THE_UPHELD
from annotate.services.exports import results
from annotate.services.exports.feedback_pages import UNEXPLAINED, WAITING
from annotate.services.exports.lessons import SO_FAR
from annotate.services.first_reader.errands import Errand
from annotate.services.handle import Handle
from annotate.services.intake import resubmissions, undoing
from annotate.services.intake.resubmissions import choice_of
from annotate.services.progress import status_text
from annotate.services.progress.essay_views import Query
from annotate.services.receipts import Receipt
from annotate.services.scoring import rescoring, rules, scorers
from annotate.services.training import explanations, saved_model, signal_gain, slips
from annotate.store.search import WorkspaceEssays


class Assessment:
    """What a `Project` and a `Test` can do. Get one from a `Workspace`.

    A table has the columns of the command of the same name, and in a test, a column `item`. A method that only changes
    something returns a sentence that says what it did.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def items(self) -> list[str]:
        """The names of the items that are scored here. A project is its own only item."""
        return list(self._handle.items())

    def item(self, name: str | float) -> "Project":
        """One item, which works as a project does.

        Args:
            name: Its name, as `items` lists it.
        """
        return Project(self._handle.item(str(name)))

    # Scoring

    @method(requests.Batch)
    def batch(self, request: requests.Batch) -> pd.DataFrame:
        if request.in_groups:
            return self._table("groups-blind" if request.blind else "groups", request)
        return self._output(request).table(self._handle.batch(request.blind, request.second_reader, request.review))

    @method(requests.Record)
    def record(self, request: requests.Record) -> Receipt:
        """With several traits, each essay has a dict or a list of scores, or a row of a table."""
        handle, is_table = self._handle, self._is_a_table(request)
        if is_table:
            source = source_of(request.scores, request)
            files = handle.read_scores(source, request.id_column, request.score_columns, request.adjudicate)
        else:
            files = {handle.project.id: scores.as_file(request.scores, handle.project.rubric, request.adjudicate)}
        receipt = handle.record(files, request.scorer, preview=request.preview, confirmed=request.confirm)
        announce(receipt, request.preview, is_checked=request.confirm or not is_table)
        return receipt

    def _is_a_table(self, request: requests.Record) -> bool:
        names_columns = request.id_column or request.score_columns
        if isinstance(request.scores, pd.DataFrame) and (names_columns or self._handle.noun == "test"):
            return True
        first = self._handle.projects[0]
        return scores.is_like_a_file(request.scores, first.rubric, first.headings.id if first.headings else None)

    @method(requests.Add)
    def add(self, request: requests.Add) -> Receipt:
        receipt = self._handle.add(
            source_of(request.essays, request),
            (request.id_column, request.text_column),
            preview=request.preview,
            resubmitted=choice_of(request.resubmitted, request.take),
        )
        announce(receipt, request.preview)
        return receipt

    @method(requests.Versions)
    def versions(self, request: requests.Versions) -> pd.DataFrame:
        return self._output(request).table(self._handle.versions(request.essay_id))

    @method(requests.Unreadable)
    def unreadable(self, request: requests.Unreadable) -> pd.DataFrame:
        return self._table("unreadable", request)

    @method(requests.Original)
    def original(self, request: requests.Original) -> dict[str, bytes]:
        """Returns their bytes, by name."""
        files = self._handle.originals(request.essay_id)
        if request.out:
            tell(*(f"Wrote {path}." for path in resubmissions.save(files, Path(request.out))))
        return files

    @method(requests.Uploads)
    def uploads(self, request: requests.Uploads) -> pd.DataFrame:
        return self._output(request).table(undoing.sheet(self._handle.uploads()))

    @method(requests.Undo)
    def undo(self, request: requests.Undo) -> Outcome:
        return self._handle.undo(request.upload)

    @method(requests.CloseRound)
    def close_round(self, _: requests.CloseRound) -> Outcome:
        return self._handle.close_round()

    # Where it stands, and its settings

    @method(requests.Status)
    def status(self, _: requests.Status) -> Facts:
        """Returns what `annotate status --json` prints.

        A figure that cannot be estimated is None. With several traits, `scale` is None, and the figures are the
        total's, or with no total the weakest trait's. A test has the `students_` keys for each item, and their sums.

        - project, scale, strategy, model, batch_size, holdout: the project and its settings.
        - second_share, seconds_first, resolution, adjudicate_over, validity_share, qualification: the team's rules.
        - essays, blank, duplicates: rows imported; how many have no text; how many repeat an earlier text.
        - round, round_open, round_unread, skipped_by_all: the latest round.
        - training_scores, holdout_scores: essays with a first read, in each part.
        - holdout_measured, holdout_set_aside, holdout_coded: holdout essays that the figures rest on; those that left
          because nobody could score them, or with a condition code.
        - rereads_waiting, disputed: essays that wait for another read, and for adjudication.
        - holdout_qwk, holdout_qwk_low, holdout_qwk_high: machine QWK: the latest model against first reads, with a 95%
          interval.
        - human_qwk, holdout_human_qwk: first against second reads: all of them, and those in the holdout.
        - curve: for each round: `round`, `model`, `training_scores`, `qwk`, `qwk_low`, `qwk_high`, `length_qwk`.
        - traits: for each trait: `name`, `scale`, and its own QWKs and curve.
        - embedding, fitting: the share of essays that the encoder or detector has read, and of a network's training,
          while under way.
        - students_by_machine, students_differing, students_differing_low, students_differing_high: the students whom
          the machine scores, or would as things stand; those of them who would get another score from a person, with a
          95% range. With several traits, on the one where most differ.
        - machine_agreement, saves_little: the standard's figure; whether people are likely to read over half.
        - sealed, goal_of, goal_differ, all_by_hand: whether the holdout is sealed; `standard`, `differ`, `delivered` or
          `machine`; the percentage under `differ`; whether people score all.
        - delivered_qwk, delivered_qwk_low, share_read: the weakest trait's delivered QWK, with its 95% lower bound, and
          with the scorers' error where second reads show it; the share of students whose essay was read. A sealed
          project has no delivered QWK.
        - reads_needed_low, reads_needed_high: the forecast's 80% range, unless the holdout is sealed.
        - goal, budget, reads, reads_needed, hours_saved: the QWK or the bar to reach, which is `null` under `differ`;
          the budget; reads of every kind so far; the forecast.
        - pass_marks, goal_wrong_decisions: the cut scores, and the percentage of students who may be on their wrong
          side. A test has these too, and the next ones but for the last.
        - wrong_decisions, wrong_decisions_low, wrong_decisions_high, wrongly_passed, wrongly_failed,
          wrong_decisions_by_scorers: the students whom the machine puts on the wrong side, with the 95% range and each
          direction; those whom another scorer would move.
        - goal_on_total, traits_by_hand, weak_traits: what the goal is on, and the traits that would have people read
          most essays.
        - scorers_off: the scorers who keep it from being ready. A test also has `gap_kept`, the share of a gap between
          classes that its totals keep.
        - advice, lower_bound, enlarge_holdout_by: `train`, `holdout`, `ready`, `unreachable`, or `held` by a dispute or
          a scorer who is off; the bound that `ready` rests on. Without a sealed holdout, `unreachable` means only that
          the budget is spent.
        - pending, pending_blank, pending_unreadable, pending_erased: essays with no score: all of them, with those that
          wait for the goal; the blank ones, those that cannot be read, and those that were erased first.
        - warnings: signs that the machine's scores rest on too little, such as every score so far being the same.
        - held, queued, alerts, frozen: essays pending by a flag, in the review queue, and with an open alert; whether
          the project is frozen.
        - settled, would_move: whether the goal is met and the machine's scores are stored; how many scores `rescore`
          would change.
        - test, task_column, started_from, shifts: the test that it is an item of; its column of prompts; the file that
          it started from, and what has shifted since.
        - worker_restarts: workers that died in the last hour.
        - error: why the last training failed, if it did.
        """
        status = self._handle.status()
        return Facts(status.as_json(), status.as_text())

    @method(requests.Configure)
    def configure(self, request: requests.Configure) -> Facts:
        """Returns the settings as they then are. Where a test's items differ in one, it is a dict by item."""
        files = (request.rubric, request.task, request.source)
        rubric = worded(self._handle.project.rubric, *files) if any(files) else None
        names = ("strategy", "model", "batch_size", "holdout", "marking", "masking", "weights")
        outcome = self._handle.configure(rubric=rubric, **{name: getattr(request, name) for name in names})
        tell(outcome.is_change and outcome)
        return self._settings(_rounds)

    @method(requests.Rubric)
    def rubric(self, request: requests.Rubric) -> str:
        toml = rubric_toml(self._handle.project.rubric)
        self._output(request).document(toml.encode(), request.out)
        return toml

    @method(requests.Points)
    def points(self, request: requests.Points) -> pd.DataFrame:
        """Returns the list as it then is."""
        output = self._checked_output(request)
        tell(key_points.change(self._handle, request))
        return output.table(key_points.listing(self._handle, request))

    @method(requests.Goal)
    def goal(self, request: requests.Goal) -> Facts:
        """Returns the status as it then is."""
        names = ("qwk", "budget", "of", "all_by_hand", "differ", "wrong_decisions")
        self._handle.set_goal(
            **{name: getattr(request, name) for name in names},
            enlarge_holdout_by=request.enlarge_holdout,
            pass_marks=request.pass_mark or None,
            by_hand=request.by_hand or None,
        )
        if request.suggestions is not None:
            tell(self._handle.set_suggestions(request.suggestions))
        status = self._handle.status()
        return Facts(status.as_json(), status.goal_text())

    # The team

    @method(requests.Rules)
    def rules(self, request: requests.Rules) -> Facts:
        """Returns the rules as they then are, by the names that `status` has for them."""
        shares = {"second_share": request.second_reads, "validity_share": request.validity}
        names = ("resolution", "adjudicate_over", "seconds_first", "qualification")
        self._handle.set_rules(
            **{name: share and share / 100 for name, share in shares.items()},
            **{name: getattr(request, name) for name in names},
        )
        return self._settings(lambda item: (asdict(item.policy), rules.summary(item.policy)))

    @method(requests.Team)
    def team(self, request: requests.Team) -> Facts:
        """Returns what `annotate team --json` prints. For a test, `items` has that for each item by name."""
        for action in requests.ACTIONS_ON_A_SCORER:
            if name := getattr(request, action):
                tell(self._handle.oversee(action, name))
        teams = self._handle.of_items(Handle.team)
        figures = {name: scorers.as_json(team) for name, team in teams.items()}
        text = self._by_item({name: scorers.as_text(team) for name, team in teams.items()})
        return Facts({"items": figures} if self._handle.noun == "test" else figures.popitem()[1], text)

    @method(requests.Disputes)
    def disputes(self, request: requests.Disputes) -> pd.DataFrame:
        return self._table("disputes", request)

    @method(requests.Slips)
    def slips(self, request: requests.Slips) -> pd.DataFrame:
        def of_item(item: Handle) -> Sheet:
            suspects = item.second_looks().suspects or []
            if request.reread and suspects:
                tell(item.reread(suspects))
            return slips.sheet(suspects)

        return self._checked_output(request).table(self._handle.joined(of_item))

    @method(requests.Examples)
    def examples(self, request: requests.Examples) -> pd.DataFrame:
        output = self._checked_output(request)
        if request.add:
            # A person reads the caution in the outcome.
            candidates = [] if request.score or caller().tell else self._handle.example_candidates()
            warn(*(essay.caution for essay in candidates if essay.caution and essay.case.first.essay == request.add))
            tell(self._handle.add_example(request.add, request.use, request.rationale, request.score))
        if request.remove:
            tell(self._handle.remove_example(request.remove))
        return output.table(self._handle.table("examples"))

    # Essays that need a person

    @method(requests.Essays)
    def essays(self, request: requests.Essays) -> pd.DataFrame:
        query = replace(_query(request), sort=request.sort, descending=request.descending)
        return self._output(request).table(self._handle.essays(query).sheet)

    @method(requests.Flags)
    def flags(self, request: requests.Flags) -> pd.DataFrame:
        output = self._checked_output(request)
        if request.release:
            tell(self._handle.release(request.release))
        if request.hold is not None:
            self._handle.hold_flagged(request.hold)
        return output.table(self._handle.table("flags"))

    @method(requests.Queue)
    def queue(self, request: requests.Queue) -> str:
        """Returns what was done, and how many essays then wait."""
        handle, lines = self._handle, []
        if request.preview:
            lines.append(
                self._by_item(handle.of_items(lambda item: str(item.doubtful(request.doubtful, request.pass_mark))))
            )
        elif request.flagged or request.doubtful or request.clear:
            lines.append(
                handle.fill_queue(
                    flagged=request.flagged, doubtful=request.doubtful, pass_mark=request.pass_mark, clear=request.clear
                )
            )
        lines += [handle.queue_unexplained()] if request.unexplained and not request.preview else []
        lines += [handle.queue_like_appeals()] if request.like_appeals and not request.preview else []
        waiting = sum(handle.of_items(lambda item: item.flagged().waiting).values())
        return "\n".join([*lines, f"Waiting in the review queue: {waiting:,}."])

    @method(requests.Alerts)
    def alerts(self, request: requests.Alerts) -> pd.DataFrame:
        output = self._checked_output(request)
        self._change_alerts(request)
        tell(watch.CAUTION)
        return output.table(self._handle.table("alerts"))

    @method(requests.Phrases)
    def phrases(self, request: requests.Phrases) -> list[str]:
        self._change_alerts(request)
        phrases = list(self._handle.watch_list())
        self._output(request).document("".join(f"{phrase}\n" for phrase in phrases).encode(), request.out)
        return phrases

    def _change_alerts(self, request: requests.Alerts) -> None:
        phrases = _watch_list(request.watch_list)
        if request.close:
            self._handle.close_alert(request.close, request.note)
        if phrases is not None:
            self._handle.set_watch_list("\n".join(phrases))

    @method(requests.Explain)
    def explain(self, request: requests.Explain) -> pd.DataFrame:
        """The table's `attrs["neighbours"]` has the nearest hand-scored essays, as scores by id."""
        explanation = self._handle.explain(request.essay_id)
        table = pd.DataFrame(explanation.table[1:], columns=explanation.table[0])
        neighbours = {neighbour.essay: neighbour.score for neighbour in explanation.neighbours}
        table.attrs.update(method=explanations.METHOD, neighbours=neighbours)
        return table

    @method(requests.Detector)
    def detector(self, request: requests.Detector) -> str | None:
        """Describes the detector that is then attached, if any."""
        if request.attach:
            self._handle.attach_detector(Path(request.attach).name, storage.read_detector(source_of(request.attach)))
        if request.detach:
            self._handle.detach_detector()
        states = self._handle.of_items(Handle.detector)
        warn(*(state.error for state in states.values() if state.error))
        attached = {item: state.attached for item, state in states.items() if state.attached}
        return self._by_item({item: f"{file.name}: {file.summary}" for item, file in attached.items()}) or None

    # Signals

    @method(requests.Signals)
    def signals(self, request: requests.Signals) -> pd.DataFrame | Receipt:
        """A preview returns what was understood of the new numbers."""
        handle, output = self._handle, self._checked_output(request)
        if request.remove:
            tell(handle.remove_signal(request.remove))
        if request.add or request.file is not None:
            source = None if request.file is None else source_of(request.file, request)
            numbers = handle.read_signals(request.add, source, request.id_column)
            receipt = numbers.receipt if request.preview else handle.add_signals(numbers)
            announce(receipt, request.preview)
            if request.preview:
                return receipt
        overviews = handle.of_items(Handle.signals)
        lines = {item: "\n".join(signal_gain.lines(overview)) for item, overview in overviews.items() if overview.rows}
        tell(self._by_item(lines) or f"This {handle.noun} has no outside signal.")
        return output.table(handle.joined(lambda item: overviews[item.project.short_name].sheet))

    @method(requests.Llm)
    def llm(self, request: requests.Llm) -> str:
        """Returns what came of it, or in a preview, what would be sent, where, and about how many tokens."""
        errand = Errand(request.draft or ("try" if request.trial else "again" if request.again else "score"))
        endpoint, items = _endpoint(request, self._handle.llm_address()), self._handle.items()
        sendings = self._handle.of_items(lambda item: item.llm_preview(endpoint, errand, request.only))
        preview = self._by_item({item: str(sending) for item, sending in sendings.items()})
        if request.preview:
            return f"{preview}\nThis is a preview, so nothing was sent."
        if not request.use_replies:
            tell(preview)
            if leaving := next((sending for sending in sendings.values() if sending.needs_consent), None):
                leaving.check(request.confirm or caller().ask("Send them?"))
        go_on = Handle.use_llm_replies if request.use_replies else Handle.ask_llm
        return self._by_item({name: go_on(items[name], sending) for name, sending in sendings.items()})

    @method(requests.Replies)
    def replies(self, request: requests.Replies) -> pd.DataFrame:
        return self._table("differing" if request.differing else "replies", request)

    @method(requests.Comments)
    def comments(self, request: requests.Comments) -> pd.DataFrame:
        if number := request.approve or request.dismiss:
            tell(self._handle.decide_comment(number, bool(request.approve), request.text, request.leave_out))
        return self._output(request).table(self._handle.joined(Handle.comment_list))

    @method(requests.Appeal)
    def appeal(self, request: requests.Appeal) -> pd.DataFrame:
        handle, known = self._handle, self._handle.students()
        ids = [one_of(known, student, "The appeal") for student in request.students]
        pleas = [Plea(each, None, request.reason) for each in ids]
        if request.file is not None:
            pleas = handle.read_appeals(source_of(request.file, request))
        if request.can_lower is not None:
            tell(handle.allow_lowering(request.can_lower))
        if request.reply is not None:
            tell(handle.decide_appeal(ids[0], request.reply, request.score))
        elif request.withdraw:
            tell(*map(handle.withdraw_appeal, ids))
        elif pleas:
            tell(handle.lodge_appeals(pleas), "They are at the head of the next batch, and of the scoring screen.")
        if like := sum(map(len, handle.of_items(Handle.like_the_upheld).values())):
            tell(
                f"{LIKE_THE_UPHELD.format(like)} To have them read, use `annotate queue` with {option('like_appeals')}."
            )
        return self._output(request).table(handle.joined(Handle.appeal_list))

    # Final scores

    @method(requests.Regrade)
    def regrade(self, request: requests.Regrade) -> Outcome:
        cells = list(map(as_cell, scores.by_trait(request.score, self._handle.project.rubric)))
        return self._handle.regrade(request.essay_id, cells, request.scorer, request.reason)

    @method(requests.Blanks)
    def blanks(self, request: requests.Blanks) -> Outcome:
        return self._handle.score_blanks(request.give)

    @method(requests.Freeze)
    def freeze(self, _: requests.Freeze) -> Outcome:
        return self._handle.freeze()

    @method(requests.Reopen)
    def reopen(self, _: requests.Reopen) -> Outcome:
        return self._handle.reopen()

    @method(requests.Rescore)
    def rescore(self, request: requests.Rescore) -> Outcome:
        """Without `confirm`, it raises `Unconfirmed`, whose `rows` list them."""
        if _query(request) == Query():
            return self._handle.rescore()
        change = rescoring.Change(request.score, request.tick, request.untick)
        return self._handle.rescore_many(_query(request), change, request.leave_out)

    @method(requests.Audit)
    def audit(self, request: requests.Audit) -> Outcome:
        if request.drop_second_reads:
            return self._handle.drop_second_reads()
        return self._handle.audit(request.n, request.read_twice / 100, request.group)

    @method(requests.Results)
    def results(self, request: requests.Results) -> pd.DataFrame:
        if request.show:
            tell(SO_FAR)
            return self._output(request).table(self._handle.lessons(request.show))
        summary = self._handle.results(request.pass_mark, request.group, request.trait)
        table = self._output(request).table(summary.distribution if request.distribution else summary.sheet)
        left_out = f"Students left out, as they have a condition code or no score: {summary.left_out:,}."
        tell(results.METHOD, summary.left_out and left_out)
        return table

    @method(requests.Report)
    def report(self, request: requests.Report) -> str:
        """Returns it as HTML."""
        if request.out and Path(request.out).suffix.lower() in (".pdf", ".docx", ".xlsx", ".csv"):
            raise AnnotateError(f"{request.out}: the report is an .html file. A browser can print it as a PDF.", "out")
        output, report = self._output(request), self._handle.report(request.groups)
        output.check(request.rsmeval)
        html, sample = report.html(), self._handle.document("rsmeval.zip", request.groups) if request.rsmeval else b""
        output.document(html, request.out)
        output.document(sample, request.rsmeval)
        tell(report.students, f"Provisional. {report.conclusion}" if report.provisional else report.conclusion)
        return html.decode()

    @method(requests.Export)
    def export(self, request: requests.Export) -> pd.DataFrame:
        if request.reads or request.log:
            return self._table("reads" if request.reads else "log", request)
        if request.feedback and request.out and Path(request.out).suffix.lower() in (".html", ".htm"):
            self._hand_back_pages(request, request.out)
            table = frame(self._handle.table("feedback"))
        elif request.feedback:
            table = self._table("feedback", request)
        else:
            table = self._table("scores-with-essays" if request.with_text else "scores", request)
        self._caution()
        return table

    @method(requests.Gradebook)
    def gradebook(self, request: requests.Gradebook) -> pd.DataFrame:
        """The table's `attrs` have a `summary`, the `students` who are named in warnings, and the `csv` to upload."""
        output = self._output(request)
        if request.out:
            check_csv_name(Path(request.out))
        output.check(request.out, Kind.GRADEBOOK)
        book, members = read_gradebook(source_of(request.file, request)), request.members
        filled = self._handle.gradebook(
            book, request, None if members is None else source_of(members), _since(request.changed)
        )
        output.document(filled.content, request.out)
        self._handle.note_handed_back(filled.contents if request.out else {}, filled.given)
        tell(filled.summary)
        warn(*filled.warnings)
        self._caution()
        table = frame(filled.sheet)
        table.attrs.update(summary=filled.summary, students=filled.named, csv=filled.content.decode())
        return table

    @method(requests.FeedbackPages)
    def feedback_pages(self, request: requests.FeedbackPages) -> None:
        suffix = Path(request.out).suffix.lower()
        if suffix not in (".html", ".htm", *[".zip"] * (request.student is None)):
            wanted = "one page needs .html" if request.student else "the pages come as a .zip, or as one .html file"
            raise AnnotateError(f"{request.out}: {wanted}, so give a name that ends so.", "out")
        if request.student:
            self._output(request).document(self._handle.page_of(request.student), request.out)
            return
        self._hand_back_pages(request, request.out, request.changed)
        status, (unexplained, waiting) = self._handle.status(), self._handle.lacking_reasons()
        warn(*self._handle.feedback_warnings(), *status.export_warnings())
        to_read = f"To have them read, use `annotate queue` with {option('unexplained')}."
        tell(unexplained and f"{UNEXPLAINED.format(unexplained)} {to_read}")
        tell(waiting and f"{WAITING.format(waiting)} `annotate comments` lists them.")
        tell(status.in_students(), *status_text.alert_notes(status.progress.alerts))

    def _hand_back_pages(self, request: Any, out: str, only_changed: bool = False) -> None:
        content, pages = self._handle.feedback_pages(Path(out).suffix.lower() != ".zip", _since(only_changed))
        self._output(request).document(content, out)
        self._handle.note_handed_back(pages)

    @method(requests.Marks)
    def marks(self, request: requests.Marks) -> str:
        content = self._handle.document("marks.json")
        self._output(request).document(content, request.out)
        return content.decode()

    @method(requests.Predict)
    def predict(self, request: requests.Predict) -> pd.DataFrame:
        """A list's texts are numbered from 1. A test takes a table like its first."""
        if not isinstance(request.essays, str | pd.DataFrame) or request.text_column:
            self._handle.need_one_item()
        with caller().bar("Scoring") as progress:
            sheet = self._handle.joined(lambda item: predicted(item, request, progress))
            return self._output(request).table(sheet)

    @method(requests.SaveModel)
    def save_model(self, request: requests.SaveModel) -> None:
        saved_model.check_destination(Path(request.file))
        self._output(request).document(self._handle.saved_model(), request.file)
        tell("It holds the rubric and the model, and no student's id or essay.")

    @method(requests.Erase)
    def erase(self, request: requests.Erase) -> Outcome:
        return self._handle.erase(request.essay_id, request.open_alerts)

    @method(requests.Delete)
    def delete(self, request: requests.Delete) -> Outcome:
        return self._handle.delete(request.open_alerts)

    def _narrowed(self, request: requests.OfItems) -> Self:
        """To the item that the request names, and with its yes."""
        handle = self._handle.item(request.item) if request.item else self._handle
        return type(self)(handle.confirming(isinstance(request, Confirmable) and request.confirm))

    def _output(self, request: Request) -> Output:
        return Output(request, WorkspaceEssays(self._handle.store.folder))

    def _checked_output(self, request: GivesTable) -> Output:
        """For an operation that changes something first."""
        self._output(request).check(request.out)
        return self._output(request)

    def _table(self, name: str, request: Request) -> pd.DataFrame:
        return self._output(request).table(self._handle.table(name))

    def _by_item(self, texts: Mapping[str, str]) -> str:
        """Items of which the same is said share a paragraph."""
        if self._handle.noun != "test":
            return "".join(texts.values())
        names: dict[str, list[str]] = {}
        for item, text in texts.items():
            names.setdefault(text, []).append(item)
        return "\n\n".join(f"{', '.join(items)}:\n{text}" for text, items in names.items())

    def _settings(self, of_item: Callable[[StoredProject], tuple[dict[str, Any], list[str]]]) -> Facts:
        """`of_item` gives them by name, and as lines."""
        by_item = {item.short_name: of_item(item) for item in self._handle.projects}
        values = {}
        for key, first in next(iter(by_item.values()))[0].items():
            across = {item: own[key] for item, (own, _) in by_item.items()}
            values[key] = first if set(across.values()) == {first} else across
        return Facts(values, self._by_item({item: "\n".join(lines) for item, (_, lines) in by_item.items()}))

    def _caution(self) -> None:
        """For whoever takes scores away."""
        status = self._handle.status()
        doubts = status.doubts()
        tell(status.in_students(), *status_text.alert_notes(status.progress.alerts))
        warn(*doubts)
        tell(*(note for note in status.export_warnings() if note not in doubts))


class Project(Assessment):
    """One writing task, or one item of a test."""


class Test(Assessment):
    """Several items with the same students, and a total for each student."""

    __test__ = False  # Or pytest would take it for a class of tests, wherever it is imported.


def _query(request: requests.Finding) -> Query:
    return Query(request.search, request.show, comment=request.comment, point=request.point, like=request.like)


def _watch_list(phrases: Any) -> tuple[str, ...] | None:
    if phrases is None:
        return None
    if isinstance(phrases, str):
        return watch.parse(read_document(source_of(phrases)))
    if not pd.api.types.is_list_like(phrases) or not all(isinstance(phrase, str) for phrase in phrases):
        raise AnnotateError("Give the watch list as a list of phrases, or the path of a file.", "watch_list")
    return watch.parse("\n".join(phrases))


def _rounds(item: StoredProject) -> tuple[dict[str, Any], list[str]]:
    switches = {"marking": item.marking, "masking": item.masking}
    shown = asdict(item.settings) | {name: "on" if is_on else "off" for name, is_on in switches.items()}
    shown["holdout"] = item.settings.holdout if not item.is_planned else "not sealed"
    return asdict(item.settings) | switches, [f"{name.replace('_', ' ')}: {value}" for name, value in shown.items()]


def _endpoint(request: requests.Llm, last: Endpoint | None) -> Endpoint:
    url, model = request.url or (last and last.url), request.model or (last and last.model)
    if not (url and model):
        raise AnnotateError(f"Name the language model with {option('url')} and {option('model')}.", "url")
    return Endpoint.of(url, model, request.concurrency, request.timeout)


def _since(only_changed: bool) -> float | None:
    return time.time() if only_changed else None
