"""Who read which essay, what they made of it, and the score that a student gets."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from annotate.domain.key_points import Ticks
from annotate.domain.marks import Span

# For a trait that an adjudication leaves to the rule, or that a read of other traits leaves to the machine.
UNSETTLED = -1
HUMAN, MACHINE = "human", "machine"


class Entry(NamedTuple):
    """An essay without its text. Identical texts share a rank, and a blank or an unreadable one has none."""

    id: int
    name: str
    blind_name: str
    rank: int | None
    erased: bool
    unreadable: bool

    @property
    def is_blank(self) -> bool:
        return self.rank is None and not self.unreadable


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    role: str
    removed: bool

    @property
    def is_lead(self) -> bool:
        return self.role == "lead"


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
    APPEAL = "appeal"  # Made without sight of the score. It counts for one student, by the rules of their appeal.
    TRAIT = "trait"  # Of only the traits that are scored by hand. The machine gives the others.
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


class Read(NamedTuple):
    """It has a point for each trait, or else a `code`. `origin` is its own id, or that of the read that it corrects.

    It may have been made `in_group`, with like answers on the screen, or beside points that were `suggested`.
    One that was `adjusted_by` a lead is their correction for its scorer's severity.
    """

    id: int
    essay_id: int
    essay: str
    rank: int
    person_id: int
    person: str
    purpose: Purpose
    status: str
    code: str | None
    comment: str
    round: int | None
    seconds: float | None
    created_at: float
    upload_id: int | None
    student_comment: str
    in_group: bool
    adjusted_by: str
    suggested: tuple[int, ...]
    points: tuple[int, ...]
    ticks: Ticks | None
    errors: tuple[Span, ...] | None
    origin: int

    @property
    def is_swayed(self) -> bool:
        """Then it is in no random sample, and checks no scorer."""
        return self.in_group or bool(self.suggested)


@dataclass(frozen=True)
class Judgement:
    """A read that is about to be stored. But for `points`, its fields are columns of `reads`."""

    essay_id: int
    person_id: int
    round_id: int | None
    points: tuple[int, ...]
    code: str | None = None
    comment: str = ""
    seconds: float | None = None
    errors: tuple[Span, ...] | None = None
    upload_id: int | None = None
    student_comment: str = ""
    ticks: Ticks | None = None
    in_group: bool = False
    suggested: tuple[int, ...] = ()
    adjusted_by: str = ""


class Ruling(NamedTuple):
    """`points` are on the scales that `resolution` reports."""

    essay_id: int
    essay: str
    kind: str
    scorer: str
    resolution: str
    code: str | None
    reason: str
    student_comment: str
    created_at: float
    points: tuple[int, ...]


class Score(NamedTuple):
    """What a student gets. `points` are on the reported scales. The answer `has` the key points of these ids.

    The machine may have been trusted only `on_total`, or not with the traits at the positions in `by_hand`.
    """

    source: str
    points: tuple[int, ...] = ()
    code: str | None = None
    scored_by: str = ""
    has: frozenset[int] = frozenset()
    on_total: bool = False
    by_hand: tuple[int, ...] = ()

    @property
    def tells_traits(self) -> bool:
        return bool(self.points) and not self.on_total
