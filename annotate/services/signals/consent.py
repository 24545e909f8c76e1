"""What the lead sees of a language model: before essays go to it, and what it made of them."""

import hashlib
from collections import Counter
from dataclasses import asdict, dataclass

from annotate.domain import Entry, Project, plain
from annotate.engine.llm import prompt
from annotate.engine.llm.endpoint import REMEDIES, Endpoint, remote_host
from annotate.errors import AnnotateError, option
from annotate.files import Cell, Sheet
from annotate.services import changes, lanes, rounds
from annotate.services.changes import Edit
from annotate.services.reads import Ledger
from annotate.services.reads.masking import Mask
from annotate.services.reads.roster import name_in
from annotate.services.signals import columns
from annotate.store import Database, essays, jobs, roster, signals
from annotate.store.signals import Listed

SIGNAL = "language_model"
BYTES_PER_TOKEN, TOKENS_PER_REPLY = 4, 70
HIDDEN = "hidden until a person has scored it"


@dataclass(frozen=True)
class Sending:
    """What would be sent. `request` stands for all that a reply depends on, beside the essay.

    `remote_host` is where the essays go, if they leave this machine. `unnamed` of the `students` have no name in the
    project, so masking cannot hide it. `signal` has the scores of the language model that is in use.
    """

    endpoint: Endpoint
    request: str
    texts: int
    answered: int
    tokens: int
    instructions: str
    example: str
    is_masked: bool
    is_bare: bool
    remote_host: str | None
    students: int
    unnamed: int
    signal: Listed | None

    @property
    def summary(self) -> str:
        endpoint = self.endpoint
        earlier = f" Essays that it has scored already, which are not sent again: {self.answered:,}." * bool(
            self.answered
        )
        if not self.texts:
            return f"Nothing needs to be sent to {endpoint.model} at {endpoint.url}.{earlier}"
        plain_text = " The connection is not encrypted." * (
            not endpoint.is_local and endpoint.url.lower().startswith("http:")
        )
        bare = (
            "\nThis project has no task and no descriptors, so the model can only guess what you want. Add them first."
        )
        return (
            f"Essays to send: {self.texts:,}.{earlier}\n"
            f"They go to {endpoint.model} at {endpoint.url}. {self._where}{plain_text}\n"
            f"That is about {self.tokens:,} tokens (pieces of words, by which services charge), "
            f"and about {self.texts * TOKENS_PER_REPLY:,} in the replies.\n"
            f"Each request has the instructions and one essay. No id, score or other column is sent, and {self._names}."
            f"{self._replaces}{bare * self.is_bare}"
        )

    @property
    def _where(self) -> str:
        if self.remote_host is None:
            return "That address is on this machine."
        passed_on = "The server at that address passes them on. " * self.endpoint.is_local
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
        if self.signal is None or self.signal.llm == self.endpoint.model:
            return ""
        return (
            f"\nIts scores will replace those that {self.signal.llm} gave {self.signal.essays:,} essays. "
            "If it scores fewer, you are asked first."
        )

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
        shown = f"The instructions:\n\n{self.instructions}\n\nThe first essay:\n\n{self.example}\n\n" * bool(self.texts)
        return "".join(each for each in shown if each.isprintable() or each == "\n") + self.summary


def request_of(project: Project, endpoint: Endpoint) -> str:
    basis = (endpoint.url, endpoint.model, prompt.instructions(project.rubric), bool(project.masking))
    return hashlib.sha256(repr(basis).encode()).hexdigest()[:32]


def signal_names(project: Project) -> list[str]:
    traits = project.rubric.traits
    return [f"{SIGNAL}_{trait.name}" for trait in traits] if len(traits) > 1 else [SIGNAL]


def agreed_to(db: Database, project_id: int) -> tuple[Endpoint, str] | None:
    """Where the lead last agreed to send essays, and the request."""
    fields = signals.llm_setup(db, project_id)
    return (Endpoint(**fields["endpoint"]), fields["request"]) if fields else None


def sending(db: Database, project: Project, endpoint: Endpoint) -> Sending:
    changes.check(project, changes.START_LLM)
    columns.check_model(project.settings.model)
    listed = signals.listed(db, project.id)
    for signal in listed:
        if not signal.llm and plain(signal.name) in map(plain, signal_names(project)):
            raise AnnotateError(
                f"The language model's signal is named {signal.name!r}, so remove your own of that name."
            )
    request, rubric = request_of(project, endpoint), project.rubric
    ranks, instructions = signals.unscored(db, project.id, request), prompt.instructions(rubric)
    size = signals.unscored_bytes(db, project.id, request) + len(ranks) * len(
        (instructions + prompt.question("")).encode()
    )
    first = [Mask.of(db, project)(text, ranks[0]) for text in essays.texts_by_rank(db, project.id, ranks[:1])]
    is_named = [bool(name_in(student.columns)) for student in roster.students(db, project.id)]
    return Sending(
        endpoint,
        request,
        texts=len(ranks),
        answered=signals.reply_counts(db, project.id, request)[0],
        tokens=int(float(f"{size / BYTES_PER_TOKEN:.2g}")),
        instructions=instructions,
        example=prompt.question("".join(first)),
        is_masked=bool(project.masking),
        is_bare=not rubric.task and not any(trait.descriptors or trait.key_points for trait in rubric.traits),
        remote_host=remote_host(endpoint),
        students=len(is_named),
        unnamed=is_named.count(False),
        signal=next((each for each in listed if each.llm), None),
    )


def remember(edit: Edit, shown: Sending) -> None:
    endpoint = shown.endpoint
    if request_of(edit.project, endpoint) != shown.request:
        raise AnnotateError("The rubric or the masking changed meanwhile, so nothing was sent. Look at it again.")
    signals.put_llm_setup(edit.db, edit.project.id, {"endpoint": asdict(endpoint), "request": shown.request})
    changes.check(edit.project, changes.START_LLM)


def agree(edit: Edit, shown: Sending, in_background: bool) -> None:
    endpoint = shown.endpoint
    remember(edit, shown)
    edit.make(
        changes.START_LLM if in_background else changes.STOP_LLM,
        f"Began to have {endpoint.model} at {endpoint.url} score the essays: {shown.texts:,} to send.",
    )


def stop(edit: Edit) -> None:
    edit.make(changes.STOP_LLM, "Stopped sending essays to the language model.")
    edit.tell("Its replies so far are kept, and another start goes on from there.")


@dataclass(frozen=True)
class Tally:
    """Of the latest run and those that it went on from. `unscored` essays were sent, and got no score."""

    endpoint: Endpoint
    scored: int
    unscored: int
    mishaps: Counter[str]
    share_done: float | None
    error: str | None

    def __str__(self) -> str:
        failed = "; ".join(f"{kind}: {count:,}" for kind, count in self.mishaps.most_common())
        again = f" Sent with no score to show for it: {self.unscored:,}. Another start tries those again." * bool(
            self.unscored
        )
        remedies = dict.fromkeys(f" {REMEDIES[kind]}" for kind in self.mishaps if kind in REMEDIES and self.unscored)
        return (
            f"Different essays scored by {self.endpoint.model}: {self.scored:,}.{again}"
            + f" Tries that failed, by kind: {failed}." * bool(failed)
            + "".join(remedies)
        )


def tally(db: Database, project: Project) -> Tally | None:
    if (agreed := agreed_to(db, project.id)) is None:
        return None
    share, error = jobs.share_done(db, project.id, lanes.ASK_LLM), jobs.last_error(db, project.id, lanes.ASK_LLM)
    return Tally(agreed[0], *signals.reply_counts(db, project.id, agreed[1]), share, error)


def opinion_of(db: Database, project: Project, entry: Entry) -> str:
    agreed = agreed_to(db, project.id)
    if agreed is None or entry.rank is None or entry.erased:
        return ""
    return "".join(
        f"The language model {agreed[0].model} gives {project.rubric.describe(reply.points)}. {reply.reason}"
        for reply in signals.replies(db, project.id, agreed[1], entry.rank).values()
        if reply.points
    )


def replies_sheet(db: Database, ledger: Ledger) -> Sheet:
    """Its columns are named as the signals are, so that nobody takes them for a person's scores."""
    project, agreed, names = ledger.project, agreed_to(db, ledger.project.id), signal_names(ledger.project)
    found, awaited = signals.replies(db, project.id, agreed[1]) if agreed else {}, rounds.awaited(db, ledger)
    rows: list[list[Cell]] = []
    for entry in essays.with_ranks(db, project.id, found):
        if entry.rank is not None and not entry.erased:
            points, reason, mishaps = found[entry.rank]
            is_hidden = entry.rank in awaited
            labels = project.rubric.labels(points) if points and not is_hidden else [None] * len(names)
            rows.append([entry.name, *labels, HIDDEN if is_hidden else reason, "; ".join(mishaps)])
    return Sheet(["essay_id", *names, "reason", "failed_tries"], rows, names)
