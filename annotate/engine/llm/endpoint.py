"""Where a language model is asked, where the essays then end up, and what can go wrong."""

import http.client
import ipaddress
import json
import os
import re
import urllib.request
from dataclasses import dataclass
from urllib.parse import urlsplit

from annotate.errors import AnnotateError

KEY, USUAL_URL = "OPENAI_API_KEY", "OPENAI_BASE_URL"
OPENAI = "https://api.openai.com/v1"
CONCURRENCY, MAX_CONCURRENCY = 4, 64
TIMEOUT, MAX_TIMEOUT = 120.0, 3600
OLLAMAS_CLOUD = "ollama.com"
SECONDS, MAX_BYTES = 3, 1_000_000

_CLOUD_TAG = re.compile(r"[:-]cloud(:latest)?$", re.IGNORECASE)
RATE_LIMIT, TIMED_OUT, NO_CONNECTION, SERVER_ERROR = "rate limit", "timeout", "no connection", "server error"
REJECTED, REFUSAL, NOT_A_SCORE, FORBIDDEN = "rejected request", "refusal", "not a score", "forbidden"
PROMPT_CUT, REPLY_CUT = "request cut short", "reply cut short"

# How often each may happen to one essay in one run, before it is left for the next.
TRIES = {
    RATE_LIMIT: 6,
    NO_CONNECTION: 3,
    SERVER_ERROR: 3,
    TIMED_OUT: 2,
    NOT_A_SCORE: 2,
    **dict.fromkeys([REJECTED, REFUSAL, FORBIDDEN, PROMPT_CUT, REPLY_CUT], 1),
}

_LONGER_CONTEXT = (
    "The model had too little room for some essays. Give it a longer context at its server: for Ollama, start that "
    "with OLLAMA_CONTEXT_LENGTH=16384."
)
REMEDIES = {
    PROMPT_CUT: _LONGER_CONTEXT,
    REPLY_CUT: _LONGER_CONTEXT,
    FORBIDDEN: f"A service forbids essays that its moderation stops. If it forbids all, check the key in {KEY}.",
}


@dataclass(frozen=True)
class Endpoint:
    """`concurrency` requests are under way at once, and each may take `timeout` seconds."""

    url: str
    model: str
    concurrency: int = CONCURRENCY
    timeout: float = TIMEOUT

    @classmethod
    def of(cls, url: str, model: str, concurrency: int | None = None, timeout: float | None = None) -> "Endpoint":
        url = url.strip().rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or not url.isprintable() or " " in url:
            raise AnnotateError("The address must be a web address, such as http://127.0.0.1:11434/v1.")
        if parts.username or parts.password or parts.query or parts.fragment:
            raise AnnotateError(f"The address is stored, so it may hold no password and no query. A key goes in {KEY}.")
        if not model.strip():
            raise AnnotateError("Name the model, as its server knows it.")
        found = cls(
            url,
            model.strip(),
            CONCURRENCY if concurrency is None else concurrency,
            TIMEOUT if timeout is None else timeout,
        )
        if not 1 <= found.concurrency <= MAX_CONCURRENCY:
            raise AnnotateError(f"The number of requests at once must be from 1 to {MAX_CONCURRENCY}.")
        if not 0 < found.timeout <= MAX_TIMEOUT:
            raise AnnotateError(f"The time for a reply must be above 0 and at most {MAX_TIMEOUT:,} seconds.")
        return found

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            return self.host == "localhost" or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def is_trusted(self) -> bool:
        """The key, and any secret header, belong to whoever runs the process. A page sends them only here."""
        return self.is_local or urlsplit(self.url)[:2] == urlsplit(os.environ.get(USUAL_URL) or OPENAI)[:2]

    def key(self, *, is_owners_choice: bool) -> str | None:
        key = os.environ.get(KEY, "").strip() if is_owners_choice or self.is_trusted else ""
        if not (key.isascii() and key.isprintable()):
            raise AnnotateError(f"{KEY} has a character that no key has. Copy the key again.")
        return key or None


def remote_host(endpoint: Endpoint) -> str | None:
    """The computer that they go to, unless it is this one."""
    passed_on = OLLAMAS_CLOUD if _CLOUD_TAG.search(endpoint.model) else None
    if endpoint.is_local:
        return passed_on or _listed_host(endpoint)
    return f"{endpoint.host} and {passed_on}" if passed_on and passed_on != endpoint.host else endpoint.host


def _listed_host(endpoint: Endpoint) -> str | None:
    """A cloud model may have been copied to any name. A server that is not Ollama has no such list."""
    direct = urllib.request.OpenerDirector()  # With these alone, it uses no proxy and follows no redirect.
    direct.add_handler(urllib.request.HTTPHandler())
    direct.add_handler(urllib.request.HTTPSHandler())
    names = (endpoint.model.lower(), f"{endpoint.model.lower()}:latest")
    try:
        with direct.open(f"{endpoint.url.removesuffix('/v1')}/api/tags", timeout=SECONDS) as response:
            models = json.loads(response.read(MAX_BYTES))["models"]
        hosts = [each["remote_host"] for each in models if each["name"].lower() in names and each.get("remote_host")]
        return (urlsplit(hosts[0]).hostname or OLLAMAS_CLOUD) if hosts else None
    except (OSError, http.client.HTTPException, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        return None


class Mishap(Exception):
    """`said` is what the model or its server said, and `pause` how many seconds to wait before another try."""

    def __init__(self, kind: str, said: str = "", pause: float | None = None) -> None:
        self.kind, self.said, self.pause = kind, said, pause
