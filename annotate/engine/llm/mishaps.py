"""What can go wrong with one request. These names are stored."""

from annotate.engine.llm.endpoint import KEY

RATE_LIMIT, TIMEOUT, NO_CONNECTION, SERVER_ERROR = "rate limit", "timeout", "no connection", "server error"
REJECTED, REFUSAL, NOT_A_SCORE, FORBIDDEN = "rejected request", "refusal", "not a score", "forbidden"
PROMPT_CUT, REPLY_CUT = "request cut short", "reply cut short"

# How often each may happen to one essay in one run, before it is left for the next.
TRIES = {
    RATE_LIMIT: 6,
    NO_CONNECTION: 3,
    SERVER_ERROR: 3,
    TIMEOUT: 2,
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


class Mishap(Exception):
    """`said` is what the model or its server said, and `pause` how many seconds to wait before another try."""

    def __init__(self, kind: str, said: str = "", pause: float | None = None) -> None:
        self.kind, self.said, self.pause = kind, said, pause
