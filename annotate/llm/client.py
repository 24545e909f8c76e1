"""Ask a language model for one essay's scores, at any address that speaks OpenAI's chat protocol."""

import threading
from contextlib import suppress
from typing import Any, NamedTuple

import openai

from annotate.errors import AnnotateError
from annotate.llm import mishaps, prompt
from annotate.llm.endpoint import KEY, USUAL_URL, Endpoint
from annotate.rubric import Rubric

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
MAX_REPLY = 50_000


class Answer(NamedTuple):
    """With no `points`, the `reason` is what the model or its server said in their place."""

    points: tuple[int, ...] | None
    reason: str
    mishaps: tuple[str, ...]


class _Mishap(Exception):
    def __init__(self, kind: str, said: str = "", pause: float | None = None) -> None:
        self.kind, self.said, self.pause = kind, said, pause


class Client:
    """Several threads may share one. What no other try could mend, such as a wrong key, raises AnnotateError."""

    def __init__(self, endpoint: Endpoint, rubric: Rubric, key: str | None) -> None:
        self._endpoint, self._rubric, self._key = endpoint, rubric, key
        # Essays go only where the lead was told: past no proxy to a local server, and never on to another address.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_local)
        self._client = openai.OpenAI(
            base_url=endpoint.url, api_key=key or "none", timeout=endpoint.timeout, max_retries=0, http_client=http
        )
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
        """No further request is made."""
        self._stopped.set()

    def close(self) -> None:
        self._client.close()

    def score(self, text: str) -> Answer:
        failed: list[str] = []
        said = ""
        while not self._stopped.is_set():
            try:
                return Answer(*self._try(text), tuple(failed))
            except _Mishap as mishap:
                failed.append(mishap.kind)
                said = self._without_key(mishap.said)
                if failed.count(mishap.kind) >= mishaps.TRIES[mishap.kind]:
                    break
                pause = FIRST_PAUSE * 2 ** (len(failed) - 1) if mishap.pause is None else mishap.pause
                self._stopped.wait(min(pause, LONGEST_PAUSE))
        return Answer(None, said, tuple(failed))

    def _try(self, text: str) -> tuple[tuple[int, ...], str]:
        try:
            choice = self._request(text).choices[0]
            content, refusal = choice.message.content or "", choice.message.refusal
        except openai.APITimeoutError:
            raise _Mishap(mishaps.TIMEOUT, pause=0) from None
        except openai.APIConnectionError:
            raise _Mishap(mishaps.NO_CONNECTION) from None
        except openai.APIStatusError as error:
            raise self._meaning(error) from None
        except (AttributeError, IndexError, TypeError, ValueError):  # The client hands back whatever was sent.
            raise _Mishap(mishaps.SERVER_ERROR, "The reply was not in OpenAI's chat format.") from None
        if refusal or choice.finish_reason == "content_filter":
            raise _Mishap(mishaps.REFUSAL, str(refusal or ""))
        points, reason = prompt.parse(str(content)[-MAX_REPLY:], self._rubric)
        if points is None:
            raise _Mishap(mishaps.NOT_A_SCORE, reason, pause=0)
        return points, self._without_key(reason)

    def _request(self, text: str) -> Any:
        messages: Any = [
            {"role": "system", "content": prompt.instructions(self._rubric)},
            {"role": "user", "content": prompt.question(text)},
        ]
        *richer, plainest = self._options
        for options in richer:
            with suppress(openai.BadRequestError, openai.UnprocessableEntityError):
                return self._send(messages, options)
        return self._send(messages, plainest)

    def _send(self, messages: Any, options: dict[str, Any]) -> Any:
        reply = self._client.chat.completions.create(model=self._endpoint.model, messages=messages, **options)
        self._options = [options]
        return reply

    def _meaning(self, error: openai.APIStatusError) -> Exception:
        status, url = error.status_code, self._endpoint.url
        said = self._without_key(str(error.body.get("message", "")) if isinstance(error.body, dict) else "")
        if status in (401, 403):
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
            return _Mishap(mishaps.RATE_LIMIT, said, float(pause) if pause.replace(".", "", 1).isdecimal() else None)
        if error.code == "content_filter":
            return _Mishap(mishaps.REFUSAL, said)
        return _Mishap(
            mishaps.TIMEOUT if status == 408 else mishaps.REJECTED if status < 500 else mishaps.SERVER_ERROR, said
        )

    def _without_key(self, text: str) -> str:
        """What a server says is stored, and it may repeat the key, or hold half a character."""
        text = text.replace(self._key, "[key]") if self._key else text
        return text[: prompt.MAX_REASON].encode(errors="replace").decode()
