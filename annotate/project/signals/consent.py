"""What the lead sees before essays go to a language model, and what they agreed to."""

import hashlib
from dataclasses import asdict, dataclass

from annotate.errors import AnnotateError
from annotate.llm import prompt
from annotate.llm.endpoint import Endpoint
from annotate.project import changes
from annotate.project.changes import Edit
from annotate.project.reads.masking import Mask
from annotate.project.signals import columns
from annotate.rubric import plain
from annotate.store import essays, replies, signals
from annotate.store.database import Database
from annotate.store.projects import Project

SIGNAL = "language_model"
BYTES_PER_TOKEN, TOKENS_PER_REPLY = 4, 70


@dataclass(frozen=True)
class Sending:
    """What would be sent. `request` stands for all that a reply depends on, beside the essay."""

    endpoint: Endpoint
    request: str
    texts: int
    answered: int
    tokens: int
    instructions: str
    example: str
    is_masked: bool
    is_bare: bool

    @property
    def summary(self) -> str:
        endpoint = self.endpoint
        earlier = f" Essays that it has scored already, which are not sent again: {self.answered:,}." * bool(
            self.answered
        )
        if not self.texts:
            return f"Nothing needs to be sent to {endpoint.model} at {endpoint.url}.{earlier}"
        where = (
            "That address is on this machine."
            if endpoint.is_local
            else f"They leave this machine, for {endpoint.host}."
        )
        plain_text = " The connection is not encrypted." * (
            not endpoint.is_local and endpoint.url.lower().startswith("http:")
        )
        names = (
            "the roster's names and ids are hidden in the text"
            if self.is_masked
            else "names in the text are NOT hidden"
        )
        bare = (
            "\nThis project has no task and no descriptors, so the model can only guess what you want. Add them first."
        )
        return (
            f"Essays to send: {self.texts:,}.{earlier}\n"
            f"They go to {endpoint.model} at {endpoint.url}. {where}{plain_text}\n"
            f"That is about {self.tokens:,} tokens (pieces of words, by which services charge), "
            f"and about {self.texts * TOKENS_PER_REPLY:,} in the replies.\n"
            f"Each request has the instructions and one essay. No id, score or other column is sent, and {names}."
            f"{bare * self.is_bare}"
        )

    @property
    def needs_consent(self) -> bool:
        return self.texts > 0 and not self.endpoint.is_local

    def check(self, confirmed: bool) -> None:
        if self.needs_consent and not confirmed:
            raise AnnotateError(
                f"Nothing was sent. Essays would leave this machine, for {self.endpoint.host}: see which with "
                "--preview, and confirm with --yes."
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
    for signal in signals.listed(db, project.id):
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
    )


def agree(edit: Edit, shown: Sending, in_background: bool) -> None:
    endpoint = shown.endpoint
    if request_of(edit.project, endpoint) != shown.request:
        raise AnnotateError("The rubric or the masking changed meanwhile, so nothing was sent. Look at it again.")
    replies.put_setup(edit.db, edit.project.id, {"endpoint": asdict(endpoint), "request": shown.request})
    changes.check(edit.project, changes.START_LLM)
    edit.make(
        changes.START_LLM if in_background else changes.STOP_LLM,
        f"Began to have {endpoint.model} at {endpoint.url} score the essays: {shown.texts:,} to send.",
    )


def stop(edit: Edit) -> None:
    edit.make(changes.STOP_LLM, "Stopped sending essays to the language model.")
    edit.tell("Its replies so far are kept, and another start goes on from there.")
