"""A project, with a method for each command that works on one."""

from dataclasses import asdict
from os import fspath
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.api.boundary import HERE, File, Table, Value, Values, frame, public, source_of
from annotate.api.predicting import predicted
from annotate.api.scores import as_file, by_trait, is_like_a_file
from annotate.errors import AnnotateError
from annotate.files.frames import as_cell
from annotate.files.gradebook import check_csv_name, read_gradebook
from annotate.files.recognising import Kind
from annotate.files.rubrics import worded
from annotate.files.saving import Inputs, check_early, replace_file
from annotate.files.source import Source
from annotate.llm.endpoint import Endpoint
from annotate.models import storage
from annotate.parallel import Workers
from annotate.project.delivering.regrading import LOWEST
from annotate.project.handle import Handle
from annotate.project.intake.resubmissions import choice_of
from annotate.project.modelling import saved, slips
from annotate.project.outputs.gradebook import Choices
from annotate.project.overview import status_json, status_text, team_tables
from annotate.project.overview.essay_table import Query
from annotate.project.receipts import Receipt
from annotate.screening import watch


class Project:
    """One writing task. Get it from a `Workspace`. Tables have the columns of the commands of the same names.

    A method that only changes something returns a sentence that says what it did.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    # Scoring

    @public
    def batch(self, *, blind: bool = False, second_reader: str | None = None, review: bool = False) -> pd.DataFrame:
        """The open round's essays that still need a score. Empty when nothing is left to read."""
        return frame(self._handle.batch(blind, second_reader, review))

    @public
    def record(
        self,
        scores: Any,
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
        """Store scores by essay id, or from a table. If that completes the round, retrain and open the next.

        With several traits, each essay has a dict or list of scores, or a row of a table.
        """
        project = self._handle.project
        rubric, own_ids = project.rubric, project.headings.id if project.headings else None
        names_columns = isinstance(scores, pd.DataFrame) and bool(id_column or score_columns)
        is_table = names_columns or is_like_a_file(scores, rubric, own_ids)
        if is_table:
            file = self._handle.read_scores(source_of(scores, encoding, sheet), id_column, score_columns, adjudicate)
        else:
            file = as_file(scores, rubric, adjudicate)
        receipt = self._handle.record(file, str(scorer), preview=preview, confirmed=confirm)
        for doubt in receipt.doubts if is_table and not (preview or confirm) else ():
            HERE.warn(doubt.text)
        return receipt

    @public
    def add(
        self,
        essays: Table,
        *,
        id_column: str | None = None,
        text_column: str | None = None,
        resubmitted: str | None = None,
        take: Values = (),
        preview: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
        one_per: str | None = None,
        attempts: str | None = None,
        question: Value | None = None,
    ) -> Receipt:
        """Add essays that came late. For one that is `resubmitted`, "replace" or "keep" the earlier.

        Or name in `take` the students whose new work counts. The others keep their earlier work.
        """
        source = source_of(essays, encoding, sheet, one_per, attempts, question)
        file = self._handle.read_essays(source, id_column, text_column)
        return self._handle.add_essays(file, preview=preview, resubmitted=choice_of(resubmitted, take))

    @public
    def versions(self, essay_id: Value | None = None) -> pd.DataFrame:
        """Every version that a student handed in, with its score and text. By default, of all who resubmitted."""
        return frame(self._handle.versions(None if essay_id is None else str(essay_id)))

    @public
    def unreadable(self) -> pd.DataFrame:
        return frame(self._handle.table("unreadable"))

    @public
    def original(self, essay_id: Value) -> dict[str, bytes]:
        """A student's files as they were handed in, by name."""
        return self._handle.originals(str(essay_id))

    @public
    def uploads(self) -> pd.DataFrame:
        return frame(self._handle.table("uploads"))

    @public
    def undo(self, upload: int, *, confirm: bool = False) -> str:
        return self._handle.confirming(confirm).undo(upload)

    @public
    def close_round(self) -> str:
        return self._handle.close_round()

    # Where it stands, and its settings

    @public
    def status(self) -> dict[str, Any]:
        """What `annotate status --json` prints."""
        return status_json.as_json(self._handle.progress())

    @public
    def configure(
        self,
        *,
        strategy: str | None = None,
        model: str | None = None,
        batch_size: int | None = None,
        holdout: int | None = None,
        rubric: File | None = None,
        task: File | None = None,
        source: File | None = None,
        marking: bool | None = None,
        masking: bool | None = None,
        confirm: bool = False,
    ) -> dict[str, Any]:
        """Returns the settings as they then are."""
        wording = worded(self._handle.project.rubric, rubric, task, source)
        self._handle.confirming(confirm).configure(
            strategy=strategy,
            model=model,
            batch_size=batch_size,
            holdout=holdout,
            marking=marking,
            masking=masking,
            rubric=wording,
        )
        project = self._handle.project
        return asdict(project.settings) | {"marking": project.marking, "masking": project.masking}

    @public
    def rubric(self) -> str:
        """As TOML."""
        return self._handle.document("rubric.toml").decode()

    @public
    def goal(
        self,
        *,
        qwk: float | None = None,
        of: str | None = None,
        differ: float | None = None,
        all_by_hand: bool | None = None,
        budget: int | None = None,
        enlarge_holdout: int = 0,
    ) -> dict[str, Any]:
        """Set the goal and the budget, and return the status as it then is.

        `of` is "standard", "delivered" or "machine", and a `qwk` alone keeps the kind that the project has. In their
        place, `differ` is the percentage of all students who may get another score than a person would give.
        """
        self._handle.set_goal(qwk, budget, enlarge_holdout, of, all_by_hand, differ)
        return self.status()

    # The team

    @public
    def rules(
        self,
        *,
        second_reads: float | None = None,
        resolution: str | None = None,
        adjudicate_over: int | None = None,
        seconds_first: bool | None = None,
        validity: float | None = None,
        qualification: bool | None = None,
        confirm: bool = False,
    ) -> dict[str, Any]:
        """Shares are from 0 to 1. Returns the rules as they then are."""
        self._handle.confirming(confirm).set_rules(
            second_share=second_reads,
            resolution=resolution,
            adjudicate_over=adjudicate_over,
            seconds_first=seconds_first,
            validity_share=validity,
            qualification=qualification,
        )
        return asdict(self._handle.project.policy)

    @public
    def team(
        self,
        *,
        pause: str | None = None,
        resume: str | None = None,
        withdraw: str | None = None,
        restore: str | None = None,
        waive: str | None = None,
        take_off: str | None = None,
        confirm: bool = False,
    ) -> dict[str, Any]:
        """What `annotate team --json` prints, after acting on at most one scorer."""
        self._handle.confirming(confirm).oversee(
            pause=pause, resume=resume, withdraw=withdraw, restore=restore, waive=waive, take_off=take_off
        )
        return team_tables.as_json(self._handle.team())

    @public
    def disputes(self) -> pd.DataFrame:
        return frame(self._handle.table("disputes"))

    @public
    def slips(self, *, reread: bool = False) -> pd.DataFrame:
        suspects = self._handle.second_looks().suspects or []
        if reread:
            self._handle.reread(suspects)
        return frame(slips.sheet(suspects))

    @public
    def examples(
        self,
        *,
        add: Value | None = None,
        use: str = "anchor",
        rationale: str = "",
        score: Values = (),
        remove: Value | None = None,
    ) -> pd.DataFrame:
        if add and remove:
            raise AnnotateError("Give either --add or --remove.")
        if add:
            for each in () if score else self._handle.example_candidates():
                if each.caution and each.case.first.essay == str(add):
                    HERE.warn(each.caution)
            self._handle.add_example(str(add), use, rationale, score)
        if remove:
            self._handle.remove_example(str(remove))
        return frame(self._handle.table("examples"))

    # Essays that need a person

    @public
    def essays(
        self, *, search: str = "", show: str = "all", sort: str = "input", descending: bool = False
    ) -> pd.DataFrame:
        return frame(self._handle.essays(Query(search, show, sort, descending)).sheet)

    @public
    def flags(self, *, release: Values = (), hold: bool | None = None) -> pd.DataFrame:
        if release:
            self._handle.release(release)
        if hold is not None:
            self._handle.hold_flagged(hold)
        return frame(self._handle.table("flags"))

    @public
    def queue(
        self,
        *,
        flagged: bool = False,
        doubtful: int | None = None,
        pass_mark: Value | None = None,
        preview: bool = False,
        clear: bool = False,
    ) -> str:
        mark = None if pass_mark is None else str(pass_mark)
        return " ".join(self._handle.fill_queue(flagged, doubtful, mark, preview, clear))

    @public
    def alerts(self, *, close: Value | None = None, note: str = "", watch_list: Values | None = None) -> pd.DataFrame:
        """`watch_list` is a list of phrases."""
        new_list = None if watch_list is None else watch.parse("\n".join(watch_list))
        if close:
            self._handle.close_alert(str(close), note)
        if new_list is not None:
            self._handle.set_watch_list("\n".join(new_list))
        return frame(self._handle.table("alerts"))

    @public
    def phrases(self) -> list[str]:
        """The watch list."""
        return list(self._handle.watch_list())

    @public
    def explain(self, essay_id: Value) -> pd.DataFrame:
        """Its `attrs["neighbours"]` has the nearest hand-scored essays, as scores by id."""
        why = self._handle.explain(str(essay_id))
        table = pd.DataFrame(why.table[1:], columns=why.table[0])
        table.attrs["neighbours"] = {each.essay: each.score for each in why.neighbours}
        return table

    @public
    def detector(self, *, attach: File | None = None, detach: bool = False) -> str | None:
        """Describes the detector that is then attached, if any."""
        if attach and detach:
            raise AnnotateError("Give either --attach or --detach.")
        if detach:
            self._handle.detach_detector()
        if attach:
            self._handle.attach_detector(Path(attach).name, storage.read_detector(Source(fspath(attach))))
        attached = self._handle.detector().attached
        return f"{attached.name}: {attached.summary}" if attached else None

    # Signals

    @public
    def signals(
        self,
        *,
        add: Values = (),
        file: Table | None = None,
        id_column: str | None = None,
        remove: str | None = None,
        preview: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> pd.DataFrame | Receipt:
        """What each outside signal is worth. `add` names columns of `file`, or of the essays' own table.

        A preview returns what was understood of them.
        """
        if remove and (add or file is not None or preview):
            raise AnnotateError("Give --remove by itself.")
        if remove:
            self._handle.remove_signal(remove)
        if add or file is not None:
            numbers = self._handle.read_signals(
                add, None if file is None else source_of(file, encoding, sheet), id_column
            )
            receipt = self._handle.add_signals(numbers, preview=preview)
            if preview:
                return receipt
            for doubt in receipt.doubts:
                HERE.warn(doubt.text)
        return frame(self._handle.signals().sheet)

    @public
    def llm(
        self,
        url: str,
        model: str,
        *,
        concurrency: int | None = None,
        timeout: float | None = None,
        preview: bool = False,
        confirm: bool = False,
        use_replies: bool = False,
    ) -> str:
        """Have a language model score by the rubric, as a signal. Essays leave this machine only with `confirm`.

        A preview returns what would be sent, where, and about how many tokens. With `use_replies` nothing is
        sent, and the scores that it has given so far become the signal, even in place of a fuller one.
        """
        shown = self._handle.llm_preview(Endpoint.of(url, model, concurrency, timeout))
        if preview:
            return str(shown)
        if use_replies:
            return self._handle.use_llm_replies(shown)
        shown.check(confirm)
        return self._handle.ask_llm(shown)

    @public
    def replies(self) -> pd.DataFrame:
        return frame(self._handle.table("replies"))

    # Final scores

    @public
    def regrade(self, essay_id: Value, score: Any, *, scorer: str, reason: str) -> str:
        """With several traits, `score` is a list or dict."""
        cells = list(map(as_cell, by_trait(score, self._handle.project.rubric)))
        return self._handle.regrade(str(essay_id), cells, scorer, reason)

    @public
    def blanks(self, give: Value = LOWEST, *, confirm: bool = False) -> str:
        """Give every blank essay the lowest score, or a condition code."""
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
        return self._handle.audit(n, read_twice, drop_second_reads)

    @public
    def results(
        self,
        *,
        pass_mark: Value | None = None,
        group: str | None = None,
        trait: str | None = None,
        distribution: bool = False,
    ) -> pd.DataFrame:
        found = self._handle.results(None if pass_mark is None else str(pass_mark), group, trait)
        return frame(found.distribution if distribution else found.sheet)

    @public
    def report(self, out: File | None = None, *, groups: Values = (), rsmeval: File | None = None) -> str:
        """Returns the report as HTML, and writes it to `out` if that is given."""
        html = self._handle.document("report.html", groups)
        files = [(Path(out), html)] if out else []
        if rsmeval:
            check_early(Path(rsmeval), Kind.EXPORT)
            files.append((Path(rsmeval), self._handle.document("rsmeval.zip", groups)))
        for path, content in files:
            replace_file(path, [content])
        return html.decode()

    @public
    def export(
        self,
        *,
        with_text: bool = False,
        reads: bool = False,
        log: bool = False,
        feedback: bool = False,
        gradebook: Table | None = None,
    ) -> pd.DataFrame:
        """Every essay's score, or in their place one of the other tables."""
        others = [name for name, wanted in {"reads": reads, "log": log, "feedback": feedback}.items() if wanted]
        if len(others) + (gradebook is not None) > 1:
            raise AnnotateError("Ask for only one of reads, log, feedback and gradebook.")
        if gradebook is not None:
            return self.gradebook(gradebook)
        table = self._handle.table(others[0] if others else "scores-with-essays" if with_text else "scores")
        for warning in () if others else status_text.about_machine_scores(self._handle.progress()):
            HERE.warn(warning)
        return frame(table)

    @public
    def gradebook(
        self,
        file: Table,
        out: File | None = None,
        *,
        assignment: Value | None = None,
        trait: str | None = None,
        out_of: Value | None = None,
        grades: dict[Value, Value] | None = None,
        complete_from: Value | None = None,
        with_comments: bool = False,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Canvas's gradebook or Moodle's worksheet, filled in. `out` gets the CSV to upload.

        Its `attrs["summary"]` says what was done, and `attrs["students"]` lists those who are named in warnings.
        """
        inputs = Inputs([Path(file)] if isinstance(file, str) else [])
        if out:
            check_csv_name(Path(out))
            check_early(Path(out), Kind.GRADEBOOK, inputs)
        by_score = {str(score): str(grade) for score, grade in (grades or {}).items()}
        choices = Choices(as_cell(assignment), trait, as_cell(out_of), by_score, with_comments, as_cell(complete_from))
        filled = self._handle.gradebook(read_gradebook(source_of(file, encoding)), choices)
        if out:
            replace_file(Path(out), [filled.content], inputs)
        for warning in (*filled.warnings, *status_text.about_machine_scores(self._handle.progress())):
            HERE.warn(warning)
        table = frame(filled.sheet)
        table.attrs.update(summary=filled.summary, students=filled.named)
        return table

    @public
    def feedback_pages(self, out: File) -> None:
        """Write a zip with a page for each student."""
        replace_file(Path(out), [self._handle.document("feedback.zip")])
        for warning in (*self._handle.feedback_warnings(), *status_text.export_warnings(self._handle.progress())):
            HERE.warn(warning)

    @public
    def marks(self) -> str:
        """Scorers' error marks as JSON Lines, to train a detector on."""
        return self._handle.document("marks.json").decode()

    @public
    def predict(
        self,
        essays: Any,
        *,
        id_column: str | None = None,
        text_column: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        one_per: str | None = None,
        attempts: str | None = None,
        question: Value | None = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """Score new essays: a table, texts by id, or a list of texts, which are numbered from 1."""
        how = encoding, sheet, one_per, attempts, question
        return predicted(self._handle, essays, id_column, text_column, how, Workers(jobs, scheduler))

    @public
    def save_model(self, file: File) -> None:
        """Write the latest model as one file, with no student's id or essay in it."""
        saved.check_destination(Path(file))
        replace_file(Path(file), [self._handle.saved_model()])

    @public
    def erase(self, essay_id: Value, *, open_alerts: int = 0) -> str:
        """Erase an essay's text for good, in every version. Its id and its score stay.

        It is refused while an alert is open, unless `open_alerts` gives the number of those that may go too.
        """
        return self._handle.erase(str(essay_id), open_alerts)

    @public
    def delete(self, *, open_alerts: int = 0) -> str:
        """Delete the project for good.

        It is refused while an alert is open, unless `open_alerts` gives the number of those that may go too.
        """
        return self._handle.delete(open_alerts)
