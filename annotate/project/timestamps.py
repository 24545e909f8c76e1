"""Times as tables show them."""

from datetime import UTC, datetime


def as_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
