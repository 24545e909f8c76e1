"""What the reads of one essay amount to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from annotate.domain import resolution
from annotate.domain.assessment import Policy
from annotate.domain.key_points import Ticks
from annotate.domain.read import UNSETTLED, Purpose, Read


@dataclass(frozen=True)
class Outcome:
    """A point of the reported scale for each trait, or a condition code."""

    points: tuple[int, ...] = ()
    code: str | None = None


def outcome_of(policy: Policy, word: Read) -> Outcome:
    """Of an adjudication that leaves no trait to the rule."""
    return Outcome(tuple(resolution.resolve(policy.resolution, [point]) for point in word.points), word.code)


@dataclass(frozen=True)
class Case:
    """`independent` has each person's blind read, in order. If the first is withdrawn, the second takes its place."""

    policy: Policy
    independent: list[Read]
    reviews: list[Read]
    adjudication: Read | None

    @classmethod
    def of(cls, policy: Policy, standing: Iterable[Read]) -> "Case | None":
        """None for an essay with no independent read. A read from the review queue gives way to a sample's first."""
        sampled, queued, reviews, adjudication = {}, {}, [], None
        for read in standing:
            if read.purpose.is_sampled:
                sampled[read.person_id] = read
            elif read.purpose == Purpose.QUEUE:
                queued[read.person_id] = read
            elif read.purpose == Purpose.REVIEW:
                reviews.append(read)
            elif read.purpose == Purpose.ADJUDICATION and (adjudication is None or read.id > adjudication.id):
                adjudication = read
        by_person = (
            sampled
            if not queued or any(read.purpose == Purpose.FIRST for read in sampled.values())
            else queued | sampled
        )
        return cls(policy, list(by_person.values()), reviews, adjudication) if by_person else None

    @cached_property
    def first(self) -> Read:
        return self.independent[0]

    @property
    def counted(self) -> list[Read]:
        """The reads that the rule resolves."""
        return self.independent[: 1 + self.policy.reads_twice]

    @property
    def has_all_reads(self) -> bool:
        return len(self.independent) > self.policy.reads_twice

    @cached_property
    def by_rule(self) -> Outcome:
        """Before any adjudication. While a second read is awaited, the first counts as both."""
        if not self.policy.reads_twice:
            return Outcome(self.first.points, self.first.code)
        if code := next((read.code for read in self.counted if read.code), None):
            return Outcome(code=code)
        by_trait = zip(*(read.points for read in self.counted), strict=True)
        return Outcome(tuple(resolution.resolve(self.policy.resolution, points) for points in by_trait))

    @cached_property
    def outcome(self) -> Outcome:
        """The best that is known so far, which is what the model trains on."""
        if self.adjudication is None:
            return self.by_rule
        if UNSETTLED not in self.adjudication.points:
            return outcome_of(self.policy, self.adjudication)
        if self.by_rule.code:
            return self.by_rule
        return Outcome(
            tuple(
                self.by_rule.points[trait]
                if point == UNSETTLED
                else resolution.resolve(self.policy.resolution, [point])
                for trait, point in enumerate(self.adjudication.points)
            )
        )

    @property
    def ticks(self) -> Ticks | None:
        """Of the higher of the reads that count. They do not outlast an adjudication that changes the score."""
        if self.adjudication and (self.adjudication.ticks or self.outcome != self.by_rule):
            return self.adjudication.ticks
        return max(self.counted, key=lambda read: sum(read.points)).ticks

    @cached_property
    def is_final(self) -> bool:
        """Whether a student may be given the outcome. No rule can resolve a code with a score."""
        if self.adjudication and UNSETTLED not in self.adjudication.points:
            return True
        if not self.policy.reads_twice:
            return True
        return self.has_all_reads and len({read.code is None for read in self.counted}) == 1

    @property
    def compared(self) -> list[Read]:
        return [*self.independent, *self.reviews]

    @cached_property
    def far_apart(self) -> list[int]:
        """The traits on which two reads differ by more than the lead allows."""
        by_trait = zip(*(read.points for read in self.compared if not read.code), strict=True)
        return [
            trait for trait, points in enumerate(by_trait) if max(points) - min(points) > self.policy.adjudicate_over
        ]

    @cached_property
    def is_disputed(self) -> bool:
        if len(self.independent) + len(self.reviews) == 1:
            return False
        codes_differ = len({read.code for read in self.compared}) > 1
        if self.adjudication is None:
            return codes_differ or bool(self.far_apart)
        unsettled = {trait for trait, point in enumerate(self.adjudication.points) if point == UNSETTLED}
        return bool(unsettled) and (codes_differ or not unsettled.isdisjoint(self.far_apart))


def cases_from(policy: Policy, standing: Iterable[Read]) -> dict[int, Case]:
    """By essay, in input order."""
    grouped: dict[int, list[Read]] = defaultdict(list)
    for read in standing:
        grouped[read.essay_id].append(read)
    return {each: case for each in sorted(grouped) if (case := Case.of(policy, grouped[each]))}
