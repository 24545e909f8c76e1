"""What the lead sees before anything goes to a language model, their yes to it, and how the run stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from annotate.domain import Project, plain
from annotate.engine.llm.endpoint import REMEDIES, Endpoint, remote_host
from annotate.errors import AnnotateError, option
from annotate.services import changes, lanes
from annotate.services.changes import Edit
from annotate.services.first_reader import errands
from annotate.services.first_reader.errands import DraftingPoints, Errand, Scoring, Setup
from annotate.services.reads import Ledger, opinions
from annotate.services.reads.roster import name_in
from annotate.services.signals import columns
from annotate.store import Database, essays, exams, jobs, replies, roster, signals
from annotate.store.signals import Listed

BYTES_PER_TOKEN, FIRST_FEW = 4, 10
REOPENS = "The goal is met already. New scores send the project back to learning, which may take more reads."
_DOING = {
    Errand.TRY: "score the essays that people have scored, as a trial",
    Errand.SCORE: "score the essays",
    Errand.AGAIN: "score again where people have corrected it",
    Errand.POINTS: "draft key points",
    Errand.COMMENTS: "draft comments",
}


@dataclass(frozen=True)
class Sending:
    """What would be sent: so many `texts`, of which the first request is `example`, and what each request `holds`.

    `remote_host` is where the essays go, if they leave this machine. `unnamed` of the `students` have no name in the
    project, so masking cannot hide it. `signal` has the scores of the language model that is in use.
    The `spent` ranks would count no more as proof. It `is_under_way` once it has scored what people have not.
    """

    setup: Setup
    texts: int
    answered: int
    tokens: int
    reply_tokens: int
    example: str
    holds: str
    is_masked: bool
    is_bare: bool
    remote_host: str | None
    students: int
    unnamed: int
    signal: Listed | None
    spent: frozenset[int]
    is_under_way: bool
    is_settled: bool

    @property
    def summary(self) -> str:
        endpoint = self.setup.endpoint
        earlier = f" Essays whose score from it stands, which are not sent again: {self.answered:,}." * bool(
            self.answered
        )
        if not self.texts:
            return f"Nothing needs to be sent to {endpoint.model} at {endpoint.url}.{earlier}"
        is_plain = not endpoint.is_local and endpoint.url.lower().startswith("http:")
        bare = "This project has no task and no descriptors, so the model can only guess what you want. Add them first."
        spent = (
            f"You have reworded the rubric since it scored {len(self.spent):,} essays that people scored too. While it "
            "is in use, those no longer count as proof, so people will read fresh ones."
        )
        lines = [
            f"Essays to send: {self.texts:,}.{earlier}",
            f"They go to {endpoint.model} at {endpoint.url}. {self._where}"
            + " The connection is not encrypted." * is_plain,
            f"That is about {self.tokens:,} tokens (pieces of words, by which services charge), "
            f"and about {self.reply_tokens:,} in the replies.",
            f"{self.holds} No id or other column is sent, and {self._names}.",
            self._replaces,
            spent * bool(self.spent),
            REOPENS * (self.is_settled and self.makes_a_signal),
            bare * self.is_bare,
        ]
        return "\n".join(filter(None, lines))

    @property
    def _where(self) -> str:
        if self.remote_host is None:
            return "That address is on this machine."
        passed_on = "The server at that address passes them on. " * self.setup.endpoint.is_local
        return f"{passed_on}They leave this machine, for {self.remote_host}."

    @property
    def _names(self) -> str:
        if not self.is_masked:
            return "names in the text are NOT hidden"
        if self.unnamed == self.students:
            return "names in the text are NOT hidden, since the project has no column of students' names"
        lacking = f", but NOT the names of the {self.unnamed:,} students for whom it has none" * bool(self.unnamed)
        return f"the roster's names and ids are hidden in the text{lacking}"

    @property
    def _replaces(self) -> str:
        if self.signal is None or self.signal.llm == self.setup.endpoint.model or not self.makes_a_signal:
            return ""
        return (
            f"Its scores will replace those that {self.signal.llm} gave {self.signal.essays:,} essays. "
            "If it scores fewer, you are asked first."
        )

    @property
    def makes_a_signal(self) -> bool:
        return self.setup.errand in (Errand.SCORE, Errand.AGAIN)

    @property
    def needs_consent(self) -> bool:
        return self.texts > 0 and self.remote_host is not None

    def check(self, confirmed: bool) -> None:
        if self.needs_consent and not confirmed:
            raise AnnotateError(
                f"Nothing was sent. Essays would leave this machine, for {self.remote_host}: see which with "
                f"{option('preview')}, and confirm with {option('confirm')}.",
                "confirm",
            )

    def __str__(self) -> str:
        shown = f"The first request:\n\n{self.example}\n\n" * bool(self.texts)
        return "".join(each for each in shown if each.isprintable() or each == "\n") + self.summary


def sending(
    db: Database, ledger: Ledger, endpoint: Endpoint, errand: Errand = Errand.SCORE, only: Sequence[str] = ()
) -> Sending:
    """Comments may be for `only` the students of some ids."""
    project, listed = ledger.project, signals.listed(db, ledger.project.id)
    setup = Setup.of(project, endpoint, errand, [essays.named(db, project.id, name).id for name in only])
    check(project, errand)
    work = errands.work_for(db, ledger, setup)
    if isinstance(work, Scoring):
        _check_signal(project, listed)
    first = [str(work.questions(db, rank)[0]) for rank in work.ranks[:FIRST_FEW]]
    is_named = [bool(name_in(student.columns)) for student in roster.students(db, project.id)]
    return Sending(
        setup,
        texts=len(work.sample if isinstance(work, DraftingPoints) else work.ranks),
        answered=len(work.answered) if isinstance(work, Scoring) else 0,
        tokens=_tokens(first, list(map(replies.sizes(db, project.id).__getitem__, work.ranks))),
        reply_tokens=_rounded(len(work.ranks) * work.reply_tokens),
        example=first[0] if first else "",
        holds=_holds(work),
        is_masked=bool(project.masking),
        is_bare=not project.rubric.task and not any(t.descriptors or t.key_points for t in project.rubric.traits),
        remote_host=remote_host(endpoint),
        students=len(is_named),
        unnamed=is_named.count(False),
        is_under_way=isinstance(work, Scoring) and not work.answered <= ledger.begun,
        is_settled=project.is_settled,
        signal=next((each for each in listed if each.llm), None),
        spent=_newly_spent(db, ledger, work) if isinstance(work, Scoring) and work.ranks else frozenset(),
    )


def check(project: Project, errand: Errand) -> None:
    """A comment changes no score, so a frozen project may have them."""
    if errand is not Errand.COMMENTS:
        changes.check(project, changes.LLM_SCORES)


def _check_signal(project: Project, listed: Sequence[Listed]) -> None:
    columns.check_model(project.settings.model)
    for signal in listed:
        if not signal.llm and plain(signal.name) in map(plain, opinions.signal_names(project)):
            raise AnnotateError(
                f"The language model's signal is named {signal.name!r}, so remove your own of that name."
            )


def _holds(work: errands.Work) -> str:
    if isinstance(work, DraftingPoints):
        return "They go in one request, with the task and no score."
    if not isinstance(work, Scoring):
        return "Each request has the instructions, and one essay with its score."
    if work.has_precedents:
        return "Each request has the instructions, one essay, and some anchors and like essays with their scores."
    return "Each request has the instructions and one essay."


def _tokens(first: Sequence[str], sizes: Sequence[int]) -> int:
    """Each request is taken to have as much beside its essay as the first few have."""
    beside = (sum(len(each.encode()) for each in first) - sum(sizes[: len(first)])) / max(len(first), 1)
    return _rounded((sum(sizes) + beside * len(sizes)) / BYTES_PER_TOKEN)


def _rounded(count: float) -> int:
    return int(float(f"{count:.2g}"))


def _newly_spent(db: Database, ledger: Ledger, work: Scoring) -> frozenset[int]:
    """The lead could see where the model differed on these, and word the rubric until it agreed.

    A trial alone asks them again ahead of the rest, which they would then tell nothing about.
    """
    project_id, last = ledger.project.id, Setup.stored(db, ledger.project.id)
    is_reworded = last is not None and last.scored_by not in ("", work.setup.wording)
    is_ahead = work.setup.errand is Errand.TRY and replies.in_use(db, project_id) == work.setup.source
    seen = ledger.begun if is_reworded else set(work.ranks) if is_ahead else set()
    return frozenset(
        seen & replies.answered(db, project_id) - replies.spent(db, project_id) if ledger.leaves_out else ()
    )


def last_address(db: Database, project: Project) -> Endpoint | None:
    """A test's items share it."""
    ids = [project.id, *(exams.item_ids(db, project.item.exam_id) if project.item else ())]
    return next((setup.endpoint for each in ids if (setup := Setup.stored(db, each) or Setup.latest(db, each))), None)


def remember(edit: Edit, shown: Sending, is_scoring: bool = False) -> None:
    setup, db, project = shown.setup, edit.db, edit.project
    if not setup.still_fits(project):
        raise AnnotateError("The rubric or the masking changed meanwhile, so nothing was sent. Look at it again.")
    check(project, setup.errand)
    last = Setup.stored(db, project.id)
    replace(setup, scored_by=setup.wording if is_scoring else last.scored_by if last else "").store(db, project.id)


def agree(edit: Edit, shown: Sending, in_background: bool) -> None:
    endpoint = shown.setup.endpoint
    remember(edit, shown, shown.texts > 0 and shown.setup.errand not in (Errand.POINTS, Errand.COMMENTS))
    if shown.spent:
        replies.spend(edit.db, edit.project.id, shown.spent)
        edit.make(changes.FLAGS)
    edit.make(
        changes.START_LLM if in_background else changes.STOP_LLM,
        f"Began to have {endpoint.model} at {endpoint.url} {_DOING[shown.setup.errand]}: {shown.texts:,} to send.",
    )


def stop(edit: Edit) -> None:
    edit.make(changes.STOP_LLM, "Stopped sending essays to the language model.")
    edit.tell("Its replies so far are kept, and another start goes on from there.")


@dataclass(frozen=True)
class Tally:
    """Of the latest run and those that it went on from. `unscored` essays were sent, and got no score."""

    setup: Setup
    errand: Errand
    scored: int
    unscored: int
    mishaps: Counter[str]
    share_done: float | None
    error: str | None

    def __str__(self) -> str:
        failed = "; ".join(f"{kind}: {count:,}" for kind, count in self.mishaps.most_common())
        again = f" Sent with no score to show for it: {self.unscored:,}. Another start tries those again."
        remedies = dict.fromkeys(f" {REMEDIES[kind]}" for kind in self.mishaps if kind in REMEDIES and self.unscored)
        return (
            f"Different essays scored by {self.setup.endpoint.model}: {self.scored:,}.{again * bool(self.unscored)}"
            + f" Tries that failed, by kind: {failed}." * bool(failed)
            + "".join(remedies)
        )


def tally(db: Database, project: Project) -> Tally | None:
    if (latest := Setup.latest(db, project.id)) is None:
        return None
    setup = Setup.stored(db, project.id) or latest
    share, error = jobs.share_done(db, project.id, lanes.ASK_LLM), jobs.last_error(db, project.id, lanes.ASK_LLM)
    return Tally(setup, latest.errand, *replies.counts(db, project.id, setup.request), share, error)
