"""What the lead sees before essays go to a language model, and what they agreed to."""

import hashlib
from dataclasses import asdict, dataclass

from annotate.errors import AnnotateError, option
from annotate.llm import destination, prompt
from annotate.llm.endpoint import Endpoint
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.reads.masking import Mask
from annotate.project.reads.roster import name_in
from annotate.project.signals import columns
from annotate.rubric import plain
from annotate.store import essays, replies, roster, signals
from annotate.store.database import Database
from annotate.store.projects import Project
from annotate.store.signals import Listed

SIGNAL = "language_model"
BYTES_PER_TOKEN, TOKENS_PER_REPLY = 4, 70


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


def agreed(db: Database, project_id: int) -> tuple[Endpoint, str] | None:
    """Where the lead last agreed to send essays, and the request."""
    fields = replies.setup(db, project_id)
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
    ranks, instructions = replies.unscored(db, project.id, request), prompt.instructions(rubric)
    size = replies.unscored_bytes(db, project.id, request) + len(ranks) * len(
        (instructions + prompt.question("")).encode()
    )
    first = [Mask.of(db, project)(text, ranks[0]) for text in essays.texts_by_rank(db, project.id, ranks[:1])]
    is_named = [bool(name_in(student.columns)) for student in roster.students(db, project.id)]
    return Sending(
        endpoint,
        request,
        texts=len(ranks),
        answered=replies.counts(db, project.id, request)[0],
        tokens=int(float(f"{size / BYTES_PER_TOKEN:.2g}")),
        instructions=instructions,
        example=prompt.question("".join(first)),
        is_masked=bool(project.masking),
        is_bare=not rubric.task and not any(trait.descriptors for trait in rubric.traits),
        remote_host=destination.remote_host(endpoint),
        students=len(is_named),
        unnamed=is_named.count(False),
        signal=next((each for each in listed if each.llm), None),
    )


def remember(edit: Edit, shown: Sending) -> None:
    endpoint = shown.endpoint
    if request_of(edit.project, endpoint) != shown.request:
        raise AnnotateError("The rubric or the masking changed meanwhile, so nothing was sent. Look at it again.")
    replies.put_setup(edit.db, edit.project.id, {"endpoint": asdict(endpoint), "request": shown.request})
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
