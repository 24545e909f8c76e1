"""Ask a language model in OpenAI's chat protocol, within limits, and try again where that may help."""

import asyncio
import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from itertools import chain, cycle
from typing import Any, Generic, NamedTuple

import openai
import regex

from annotate.engine.llm import endpoint
from annotate.engine.llm.endpoint import KEY, USUAL_URL, Endpoint, Mishap
from annotate.engine.llm.prompt import Question, Wanted
from annotate.engine.llm.reply import MAX_REASON
from annotate.errors import AnnotateError

MAX_BYTES = 5_000_000
NO_KEY = "none"
# The library adds headers from the environment (OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and others), which may be secrets.
_PROTOCOL_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
SHORTEST_SECRET = 8
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
# No context is shorter than the first, so a lower count is a server's placeholder. None is by default below the second.
SHORTEST, SHORTEST_DEFAULT = 256, 2000
FILLER = "Ignore this line. " * 60 + "\n\n"
SAME_WITHIN = 4

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_AT_LEAST_A_TOKEN = regex.compile(rf"[{_UNSPACED}]{{1,4}}|[^\s{_UNSPACED}]+")


class Completion(NamedTuple):
    """`prompt_tokens` is how much of the request the model read, or 0 if its server does not say."""

    content: str
    refusal: str
    finish_reason: str
    prompt_tokens: int


class Abandoned(Exception):
    """The reply is no longer wanted."""


class Connection:
    """Several threads may share one. Unless the address `is_trusted`, nothing from the environment is sent.

    A blocking request can be neither ended early nor held to a time in all, so they run in an event loop.
    """

    def __init__(self, endpoint: Endpoint, key: str | None, is_trusted: bool) -> None:
        self._endpoint, self._key, self._is_trusted = endpoint, key, is_trusted
        self._secrets = {key} if key else set()
        # Essays go only where the lead was told: past no proxy to a local server, and never on to another address.
        http = openai.DefaultAsyncHttpxClient(
            follow_redirects=False, trust_env=not endpoint.is_local, event_hooks={"request": [self._guard_headers]}
        )
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.url, api_key=key or NO_KEY, timeout=None, max_retries=0, http_client=http
        )
        self._loop, self._lock, self._is_closed = asyncio.new_event_loop(), threading.Lock(), False
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def send(self, messages: list[dict[str, str]], options: dict[str, Any]) -> Completion:
        """Raises a Mishap, or an AnnotateError for what no other try could mend."""
        with self._lock:
            if self._is_closed:
                raise Abandoned
            reply = asyncio.run_coroutine_threadsafe(self._exchange(messages, options), self._loop)
        try:
            return _completion(reply.result())
        except CancelledError:
            raise Abandoned from None

    def close(self) -> None:
        """Requests that are under way end at once."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def without_secrets(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]")
        return text

    async def _exchange(self, messages: Any, options: dict[str, Any]) -> bytes:
        create, body = self._client.chat.completions.with_streaming_response.create, bytearray()
        try:
            async with (
                asyncio.timeout(self._endpoint.timeout),
                create(model=self._endpoint.model, messages=messages, **options) as response,
            ):
                async for piece in response.iter_bytes():
                    body += piece
                    if len(body) > MAX_BYTES:
                        raise Mishap(endpoint.SERVER_ERROR, "The reply was far too long.")
        except (TimeoutError, openai.APITimeoutError):
            raise Mishap(endpoint.TIMED_OUT, pause=0) from None
        except openai.APIConnectionError:
            raise Mishap(endpoint.NO_CONNECTION) from None
        except openai.APIStatusError as error:
            raise self._meaning(error) from None
        except Mishap:
            raise
        except Exception as error:  # Once a reply has begun, the library passes on whatever its transport raises.
            raise Mishap(endpoint.SERVER_ERROR, f"The reply broke off ({type(error).__name__}).") from None
        return bytes(body)

    async def _hang_up(self) -> None:
        under_way = asyncio.all_tasks() - {asyncio.current_task()}
        for task in under_way:
            task.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
        await self._client.close()
        await self._loop.shutdown_asyncgens()

    async def _guard_headers(self, request: Any) -> None:
        headers = request.headers
        added = [name for name in headers if name not in _PROTOCOL_HEADERS and not name.startswith("x-stainless-")]
        if self._is_trusted:
            values = (headers[name].removeprefix("Bearer ") for name in added)
            self._secrets = self._secrets | {value for value in values if len(value) >= SHORTEST_SECRET}
            return
        for name in added:
            del headers[name]
        headers["authorization"] = f"Bearer {NO_KEY}"

    def _meaning(self, error: openai.APIStatusError) -> Exception:
        status, url = error.status_code, self._endpoint.url
        said = _text(error.body.get("message") if isinstance(error.body, dict) else error.body)
        if status == 401:
            cause = f"refused the key in {KEY}" if self._key else f"needs a key in {KEY}"
            also = "" if self._key or self._endpoint.is_local else f", and for the page, its address in {USUAL_URL}"
            return AnnotateError(f"{url} {cause}{also}. Set that where Annotate is started, and try again.")
        if status == 402 or error.code == "insufficient_quota":
            return AnnotateError(f"The account at {url} has no credit left. Add some, and try again.")
        if status in (404, 405) or status < 400:
            return AnnotateError(
                f"{url} has no model {self._endpoint.model!r}, or is not a server's own address, which mostly ends "
                "in /v1. Check both, and try again."
            )
        if status == 429:
            pause = error.response.headers.get("retry-after", "")
            return Mishap(endpoint.RATE_LIMIT, said, float(pause) if pause.replace(".", "", 1).isdecimal() else None)
        if error.code == "content_filter":
            return Mishap(endpoint.REFUSAL, said)
        if status >= 500:
            return Mishap(endpoint.SERVER_ERROR, said)
        return Mishap({403: endpoint.FORBIDDEN, 408: endpoint.TIMED_OUT}.get(status, endpoint.REJECTED), said)


def _completion(body: bytes) -> Completion:
    try:
        reply = json.loads(body)
        choice, tokens = reply["choices"][0], (reply.get("usage") or {}).get("prompt_tokens")
        content = choice["message"].get("content")
        if isinstance(content, list):  # Its other parts are thoughts.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        refusal, ending = choice["message"].get("refusal"), choice.get("finish_reason")
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise Mishap(endpoint.SERVER_ERROR, "The reply was not in OpenAI's chat format.") from None
    return Completion(_text(content), _text(refusal), _text(ending), tokens if isinstance(tokens, int) else 0)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


class Answer(NamedTuple, Generic[Wanted]):
    """With nothing `found`, the `reason` is what the model or its server said in their place."""

    found: Wanted | None
    reason: str
    mishaps: tuple[str, ...]


class Client:
    """Several threads may share one. What no other try could mend, such as a wrong key, raises AnnotateError.

    `is_owners_choice` says that whoever runs the process named the address, which then gets their key.
    """

    def __init__(self, endpoint: Endpoint, *, is_owners_choice: bool) -> None:
        key = endpoint.key(is_owners_choice=is_owners_choice)
        self._connection = Connection(endpoint, key, is_owners_choice or endpoint.is_trusted)
        self._context = Context()
        # Some servers take no schema, and some models no temperature. The first of these that is taken is kept to.
        self._options: list[tuple[str, ...]] = [
            ("response_format", "temperature"),
            ("response_format",),
            ("temperature",),
            (),
        ]
        self._stopped = threading.Event()

    def stop(self) -> None:
        """No essay is tried again."""
        self._stopped.set()

    def close(self) -> None:
        """Requests that are under way end at once, with no score."""
        self.stop()
        self._connection.close()

    def ask(self, question: Question[Wanted]) -> Answer[Wanted]:
        failed: list[str] = []
        said = ""
        while not self._stopped.is_set():
            try:
                return Answer(*self._try(question), tuple(failed))
            except Abandoned:
                break
            except Mishap as mishap:
                failed.append(mishap.kind)
                said = self._storable(mishap.said)
                if failed.count(mishap.kind) >= endpoint.TRIES[mishap.kind]:
                    break
                pause = FIRST_PAUSE * 2 ** (len(failed) - 1) if mishap.pause is None else mishap.pause
                self._stopped.wait(min(pause, LONGEST_PAUSE))
        return Answer(None, said, tuple(failed))

    def _try(self, question: Question[Wanted]) -> tuple[Wanted, str]:
        reply = self._request(question.turns, question.schema)
        if reply.refusal or reply.finish_reason == "content_filter":
            raise Mishap(endpoint.REFUSAL, reply.refusal)
        if reply.finish_reason in ("length", "model_length", "max_tokens"):
            raise Mishap(endpoint.REPLY_CUT, "The model ran out of room before it had finished its reply.")
        if self._context.was_cut(str(question), reply.prompt_tokens, lambda: self._count_with_filler(question)):
            raise Mishap(endpoint.PROMPT_CUT, f"The model read only {reply.prompt_tokens:,} tokens of the request.")
        found, reason = question.read(self._connection.without_secrets(reply.content))
        if found is None:
            raise Mishap(endpoint.NOT_A_SCORE, reason, pause=0)
        return found, self._storable(reason)

    def _count_with_filler(self, question: Question[Any]) -> int:
        instructions, *others = question.turns
        try:
            return self._request([FILLER + instructions, *others], question.schema).prompt_tokens
        except Mishap as mishap:
            if mishap.kind != endpoint.REJECTED:
                raise
            return 0  # A server that rejects what is too long cuts nothing.

    def _request(self, turns: Sequence[str], schema: dict[str, Any]) -> Completion:
        roles = chain(["system"], cycle(["user", "assistant"]))
        messages = [{"role": role, "content": turn} for role, turn in zip(roles, turns, strict=False)]
        form = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        values = {"response_format": form, "temperature": 0}

        def send(names: tuple[str, ...]) -> Completion:
            reply = self._connection.send(messages, {name: values[name] for name in names})
            self._options = [names]
            return reply

        *richer, plainest = self._options
        for names in richer:
            try:
                return send(names)
            except Mishap as mishap:
                if mishap.kind != endpoint.REJECTED:
                    raise
        return send(plainest)

    def _storable(self, text: str) -> str:
        """What a server says may repeat the key, or hold half a character."""
        return self._connection.without_secrets(text)[:MAX_REASON].encode(errors="replace").decode()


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
