"""A project, which is an assessment by itself or one item of a test, with its goal, settings and rules."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from annotate.domain import resolution
from annotate.domain.rubric import Rubric

Kind = Literal["standard", "differ", "delivered", "machine"]


@dataclass(frozen=True)
class PassMarks:
    """Each of the `marks` is the lowest score of a band. At most the share `wrong` may be put in another band."""

    marks: tuple[str, ...] = ()
    wrong: float = 0.03

    def __bool__(self) -> bool:
        return bool(self.marks)

    def __str__(self) -> str:
        return f"the pass mark {self.marks[0]}" if len(self.marks) == 1 else f"a cut score ({', '.join(self.marks)})"


NO_MARKS = PassMarks()


@dataclass(frozen=True)
class Goal:
    """What every trait must be shown to reach.

    Under the `standard`, that is a second scorer's agreement on the students whom the machine scores, or the lead's
    own bar if `qwk` is not 0. Under `differ`, at most that share of all students get another score than a person would
    give. The other two are a `qwk`: of the scores delivered, or of the machine's own for everyone.

    With several traits it may be `on_total` instead, or leave out the positions of those that are scored `by_hand`.
    """

    qwk: float
    of: Kind = "delivered"
    differ: float = 0.0
    decisions: PassMarks = NO_MARKS
    on_total: bool = False
    by_hand: tuple[int, ...] = ()

    @property
    def is_for_students(self) -> bool:
        """Whether it protects each student's score, where the others suit figures about groups."""
        return self.of in ("standard", "differ")

    def is_told_by(self, judged: "Goal") -> bool:
        """Whether the figures that were worked out for that goal can say if this one is met."""
        has_marks = self.decisions.marks in ((), judged.decisions.marks)
        return has_marks and (self.on_total, self.by_hand) == (judged.on_total, judged.by_hand)


STANDARD = Goal(0.0, "standard")
# An item whose test has a goal on the total has none of its own. The guard still holds for it.
GUARD_ALONE = Goal(0.0)


@dataclass(frozen=True)
class Settings:
    """What the lead may change between rounds."""

    strategy: str
    model: str
    batch_size: int
    holdout: int


@dataclass(frozen=True)
class Policy:
    """How a team works together. With the defaults, one person working alone meets none of it."""

    second_share: float = 0.0
    seconds_first: bool = False
    resolution: str = resolution.FIRST
    adjudicate_over: int = 1  # Steps of the scale.
    validity_share: float = 0.05
    qualification: bool = False

    @property
    def reads_twice(self) -> bool:
        return self.resolution != resolution.FIRST


@dataclass(frozen=True)
class Headings:
    """The columns that a project's files have. `id` is None where its essays are numbered.

    The rest is how its first file was read, as `Source` has it. `template` is None where none is to be taken out.
    """

    id: str | None
    text: str
    scores: tuple[str, ...] = ()
    one_per: str | None = None
    attempts: str | None = None
    question: str | None = None
    words_only: bool = False
    template: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Item:
    """A project's place in a test. With a `goal` or `pass_marks` on the total, the test `is_ready` or not for all."""

    exam_id: int
    exam: str
    name: str
    weight: Decimal
    goal: float | None
    budget: int | None
    is_ready: bool
    pass_marks: PassMarks = NO_MARKS


@dataclass(frozen=True)
class Project:
    """Essays whose rank is below `barred` are the holdout and its reserve. The pool follows, to `pool_end`.

    A planned project bars none: its random reads both measure and train. Any other is *sealed*.
    Later ranks are of essays that came late. Those below `screened` have been checked for flags.
    Its `goal_moved` if an upgrade put it under the standard, and the lead has set no goal since.

    It `is_settled` once its newest model needs no further round, and `is_out` once someone has had those scores.
    Reads up to the id `frozen_over` came during a freeze before workspace format 8, and changed no score.
    Its `edition` goes up whenever key points come to earn other scores. It `was_grouped` once a file had groups.
    One that `suggests` is scored all by hand, mostly by confirming what a language model found.
    It `has_own_share` once the lead has chosen how many second reads there are.
    """

    id: int
    name: str
    fingerprint: str
    rubric: Rubric
    trait_ids: tuple[int, ...]
    settings: Settings
    policy: Policy
    seed: int
    barred: int
    marking: bool
    masking: bool
    pool_end: int
    screened: int
    holds_flagged: bool
    goal: float
    budget: int | None
    frozen_model: int | None
    freezes: int
    is_settled: bool
    is_out: bool
    frozen_over: int
    headings: Headings | None
    is_planned: bool
    goal_of: Kind
    goal_differ: float
    goal_moved: bool
    all_by_hand: bool
    edition: int
    last_key_point: int
    was_grouped: bool
    suggests: bool
    appeals_can_lower: bool
    pass_marks: PassMarks
    goal_on_total: bool
    traits_by_hand: tuple[int, ...]
    has_own_share: bool
    item: Item | None = None
    task_column: str | None = None
    started_from: str | None = None

    @property
    def follows_total(self) -> bool:
        return self.item is not None and (self.item.goal is not None or bool(self.item.pass_marks))

    @property
    def short_name(self) -> str:
        """An item's name within its test."""
        return self.item.name if self.item else self.name

    @property
    def title(self) -> str:
        return f"{self.item.exam}: {self.item.name}" if self.item else self.name

    @property
    def pool(self) -> range:
        return range(self.barred, self.pool_end)

    @property
    def aim(self) -> Goal:
        return Goal(self.goal, self.goal_of, self.goal_differ, self.pass_marks, self.goal_on_total, self.traits_by_hand)

    @property
    def is_numbered(self) -> bool:
        """Its essays came with no ids."""
        return self.headings is not None and self.headings.id is None

    @property
    def is_frozen(self) -> bool:
        return self.frozen_model is not None

    @property
    def stops_at_goal(self) -> bool:
        """Its rounds end once the goal is met. A sealed project's go on."""
        return self.is_planned

    @property
    def is_learning(self) -> bool:
        return not self.is_frozen and not (self.is_settled and self.stops_at_goal)

    @cached_property
    def reported(self) -> Rubric:
        """The rubric on the scales of the export, which differ where two reads are added."""
        return resolution.reported(self.rubric, self.policy.resolution)
