"""Why an essay was read. The values are part of the workspace format."""

from collections.abc import Callable
from enum import StrEnum


class Purpose(StrEnum):
    """What a read counts for follows from three things.

    - `is_blind`: it is a scorer's own judgement of a student's essay, made without seeing anyone else's.
    - `is_sampled`: the sampling drew its essay, at random or by a strategy. No flag or doubt singled it out.
    - `trains`: an essay's score comes from it, and so the model may learn from it.
    """

    FIRST = "first"
    SECOND = "second"
    QUEUE = "queue"
    REVIEW = "review"  # Of a likely slip. It can only raise a dispute.
    ADJUDICATION = "adjudication"
    VALIDITY = "validity"
    QUALIFICATION = "qualification"
    PAUSED = "paused"  # It came while its scorer was paused. It is kept, and decides nothing.

    def __init__(self, value: str) -> None:
        # These are attributes, since a ledger asks them of every read, and a property takes ten times as long.
        self.is_blind = value in ("first", "second", "queue", "review")
        self.is_sampled = value in ("first", "second")
        self.trains = value in ("first", "second", "queue", "adjudication")
        self.is_independent = self.is_blind and self.trains
        self.is_of_an_example = value in ("validity", "qualification")


def in_sql(holds: Callable[[Purpose], bool]) -> str:
    """The purposes of which this holds, as a list to follow `IN`."""
    return "(" + ", ".join(f"'{purpose}'" for purpose in Purpose if holds(purpose)) + ")"
