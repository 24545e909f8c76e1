"""What can go wrong with one request. These names are stored."""

RATE_LIMIT, TIMEOUT, NO_CONNECTION, SERVER_ERROR = "rate limit", "timeout", "no connection", "server error"
REJECTED, REFUSAL, NOT_A_SCORE = "rejected request", "refusal", "not a score"

# How often each may happen to one essay in one run, before it is left for the next.
TRIES = {RATE_LIMIT: 6, TIMEOUT: 2, NO_CONNECTION: 3, SERVER_ERROR: 3, REJECTED: 1, REFUSAL: 1, NOT_A_SCORE: 2}
