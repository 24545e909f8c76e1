"""One request and its reply, in OpenAI's chat protocol, within a limit of time and of size."""

import asyncio
import json
import threading
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import openai

from annotate.engine.llm import mishaps
from annotate.engine.llm.endpoint import KEY, USUAL_URL, Endpoint
from annotate.engine.llm.mishaps import Mishap
from annotate.errors import AnnotateError

MAX_BYTES = 5_000_000
NO_KEY = "none"
# The library adds headers from the environment (OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and others), which may be secrets.
_PROTOCOL_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
SHORTEST_SECRET = 8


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
                        raise Mishap(mishaps.SERVER_ERROR, "The reply was far too long.")
        except (TimeoutError, openai.APITimeoutError):
            raise Mishap(mishaps.TIMEOUT, pause=0) from None
        except openai.APIConnectionError:
            raise Mishap(mishaps.NO_CONNECTION) from None
        except openai.APIStatusError as error:
            raise self._meaning(error) from None
        except Mishap:
            raise
        except Exception as error:  # Once a reply has begun, the library passes on whatever its transport raises.
            raise Mishap(mishaps.SERVER_ERROR, f"The reply broke off ({type(error).__name__}).") from None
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
            return Mishap(mishaps.RATE_LIMIT, said, float(pause) if pause.replace(".", "", 1).isdecimal() else None)
        if error.code == "content_filter":
            return Mishap(mishaps.REFUSAL, said)
        if status >= 500:
            return Mishap(mishaps.SERVER_ERROR, said)
        return Mishap({403: mishaps.FORBIDDEN, 408: mishaps.TIMEOUT}.get(status, mishaps.REJECTED), said)


def _completion(body: bytes) -> Completion:
    try:
        reply = json.loads(body)
        choice, tokens = reply["choices"][0], (reply.get("usage") or {}).get("prompt_tokens")
        content = choice["message"].get("content")
        if isinstance(content, list):  # Its other parts are thoughts.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        refusal, ending = choice["message"].get("refusal"), choice.get("finish_reason")
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise Mishap(mishaps.SERVER_ERROR, "The reply was not in OpenAI's chat format.") from None
    return Completion(_text(content), _text(refusal), _text(ending), tokens if isinstance(tokens, int) else 0)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
