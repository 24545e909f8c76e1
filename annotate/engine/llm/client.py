"""Ask a language model for one essay's scores, and try again where that may help."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import regex

from annotate.domain.rubric import Rubric
from annotate.engine.llm import mishaps, prompt
from annotate.engine.llm.connection import Abandoned, Completion, Connection
from annotate.engine.llm.endpoint import Endpoint
from annotate.engine.llm.mishaps import Mishap

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
# No context is shorter than the first, so a lower count is a server's placeholder. None is by default below the second.
SHORTEST, SHORTEST_DEFAULT = 256, 2000
FILLER = "Ignore this line. " * 60 + "\n\n"
SAME_WITHIN = 4

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_AT_LEAST_A_TOKEN = regex.compile(rf"[{_UNSPACED}]{{1,4}}|[^\s{_UNSPACED}]+")


class Answer(NamedTuple):
    """With no `points`, the `reason` is what the model or its server said in their place."""

    points: tuple[int, ...] | None
    reason: str
    mishaps: tuple[str, ...]


class Client:
    """Several threads may share one. What no other try could mend, such as a wrong key, raises AnnotateError.

    `is_owners_choice` says that whoever runs the process named the address, which then gets their key.
    """

    def __init__(self, endpoint: Endpoint, rubric: Rubric, *, is_owners_choice: bool) -> None:
        key = endpoint.key(is_owners_choice=is_owners_choice)
        self._connection = Connection(endpoint, key, is_owners_choice or endpoint.is_trusted)
        self._rubric, self._instructions, self._context = rubric, prompt.instructions(rubric), Context()
        form = {
            "type": "json_schema",
            "json_schema": {"name": "scores", "strict": True, "schema": prompt.schema(rubric)},
        }
        # Some servers take no schema, and some models no temperature. The first of these that is taken is kept to.
        self._options: list[dict[str, Any]] = [
            {"response_format": form, "temperature": 0},
            {"response_format": form},
            {"temperature": 0},
            {},
        ]
        self._stopped = threading.Event()

    def stop(self) -> None:
        """No essay is tried again."""
        self._stopped.set()

    def close(self) -> None:
        """Requests that are under way end at once, with no score."""
        self.stop()
        self._connection.close()

    def score(self, text: str) -> Answer:
        failed: list[str] = []
        said = ""
        while not self._stopped.is_set():
            try:
                return Answer(*self._try(prompt.question(text)), tuple(failed))
            except Abandoned:
                break
            except Mishap as mishap:
                failed.append(mishap.kind)
                said = self._storable(mishap.said)
                if failed.count(mishap.kind) >= mishaps.TRIES[mishap.kind]:
                    break
                pause = FIRST_PAUSE * 2 ** (len(failed) - 1) if mishap.pause is None else mishap.pause
                self._stopped.wait(min(pause, LONGEST_PAUSE))
        return Answer(None, said, tuple(failed))

    def _try(self, question: str) -> tuple[tuple[int, ...], str]:
        reply = self._request(self._instructions, question)
        if reply.refusal or reply.finish_reason == "content_filter":
            raise Mishap(mishaps.REFUSAL, reply.refusal)
        if reply.finish_reason in ("length", "model_length", "max_tokens"):
            raise Mishap(mishaps.REPLY_CUT, "The model ran out of room before it had finished its reply.")
        whole = f"{self._instructions}\n{question}"
        if self._context.was_cut(whole, reply.prompt_tokens, lambda: self._count_with_filler(question)):
            raise Mishap(mishaps.PROMPT_CUT, f"The model read only {reply.prompt_tokens:,} tokens of the request.")
        points, reason = prompt.parse(reply.content, self._rubric)
        if points is None:
            raise Mishap(mishaps.NOT_A_SCORE, reason, pause=0)
        return points, self._storable(reason)

    def _count_with_filler(self, question: str) -> int:
        try:
            return self._request(FILLER + self._instructions, question).prompt_tokens
        except Mishap as mishap:
            if mishap.kind != mishaps.REJECTED:
                raise
            return 0  # A server that rejects what is too long cuts nothing.

    def _request(self, instructions: str, question: str) -> Completion:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        *richer, plainest = self._options
        for options in richer:
            try:
                return self._send(messages, options)
            except Mishap as mishap:
                if mishap.kind != mishaps.REJECTED:
                    raise
        return self._send(messages, plainest)

    def _send(self, messages: list[dict[str, str]], options: dict[str, Any]) -> Completion:
        reply = self._connection.send(messages, options)
        self._options = [options]
        return reply

    def _storable(self, text: str) -> str:
        """What a server says may repeat the key, or hold half a character."""
        return self._connection.without_secrets(text)[: prompt.MAX_REASON].encode(errors="replace").decode()


# Whether a model read the whole of a request.
# Ollama drops the front of one that is too long, where the rubric is, and answers as if nothing had happened. Only its
# count of tokens shows that. We do not have the model's tokenizer, so a count in doubt is tested with a longer request.


def fewest_tokens(text: str) -> int:
    return len(_AT_LEAST_A_TOKEN.findall(text))


class Context:
    """What is known of how many tokens one model takes."""

    def __init__(self) -> None:
        self._room = SHORTEST_DEFAULT

    def was_cut(self, text: str, counted: int, count_with_filler: Callable[[], int]) -> bool:
        """`counted` is the server's count for the `text`. It is tested only if too low, or the highest yet."""
        fewest = fewest_tokens(text)
        if counted < SHORTEST or fewest <= counted < self._room - SAME_WITHIN:
            return False
        longer = count_with_filler()
        # A server may leave what it has cached out of its count. The filler comes first, so none of that is cached.
        if abs(longer - counted) <= SAME_WITHIN or 0 < longer < fewest:
            return True
        self._room = max(self._room, longer)
        return False
