"""How the students did: means and shares with their margins, as if people had read every essay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.errors import AnnotateError
from annotate.learner import one_thread
from annotate.metrics.intervals import Estimate
from annotate.planning.chances import Chances
from annotate.planning.correction import Survey
from annotate.planning.draw import Draw
from annotate.planning.evidence import Evidence
from annotate.planning.plan import MIN_SAMPLE
from annotate.planning.quality import INTERVAL_REACH
from annotate.selection.base import highest


@dataclass(frozen=True)
class Result:
    """`shares` has the share of students at each point of the scale. `passing` is None with no pass mark."""

    students: int
    mean: Estimate
    passing: Estimate | None
    shares: Sequence[Estimate]


class Results:
    """Of one of the evidence's traits. `values` says what each point of its scale is worth."""

    @one_thread
    def __init__(self, evidence: Evidence, values: Sequence[float], trait: int = 0) -> None:
        self.evidence, self.values, self.trait = evidence, np.array(values, float), evidence.traits[trait]
        self.survey: Survey | None = None
        if not evidence.is_unread.any():
            return
        draw = Draw.of(evidence)
        sampled = evidence.is_predicted[draw.sample].sum()
        if sampled < MIN_SAMPLE:
            raise AnnotateError(
                f"Results need {MIN_SAMPLE} random reads, and there are {sampled}. Score the next batch first, "
                "after reopening the project if it is frozen."
            )
        if not evidence.is_predicted[evidence.is_unread].all():
            raise AnnotateError("Results need a machine score for every unread essay. Wait until all are scored.")
        # The rule of three: a kind of student that no random read has met may still be this common.
        self.unseen_share = 3 / (sampled + 3)
        with_held = bool((evidence.is_unread & evidence.held).any())
        self.survey = Survey(evidence, draw, self.trait, Chances.of(evidence, self.trait), with_held)

    def of(self, ranks: Ints | None = None, pass_mark: float | None = None) -> Result | None:
        """For a group, given as each of its students' ranks, or for everyone. None if none of them gets a score."""
        if ranks is None:
            ranks = np.repeat(np.arange(len(self.evidence.students)), self.evidence.students)
        texts, students = np.unique(ranks[self.evidence.weights[ranks] > 0], return_counts=True)
        if not len(texts):
            return None
        size, is_read = int(students.sum()), self.evidence.is_read[texts]
        known = np.bincount(self.trait.human[texts[is_read]], students[is_read], len(self.values))
        unread = self.survey.of(texts, students.astype(float)) if self.survey else None

        def average(by_point: Floats) -> Estimate:
            total = np.full(3, known @ by_point, float)
            if unread:
                values = np.broadcast_to(by_point, unread.chances.table.shape)
                value, variance = unread.total(values)
                reach = INTERVAL_REACH * np.sqrt(variance)
                least, most = unread.limits(values)
                unseen = self.unseen_share * (most - least)
                low, high = min(value - reach, most - unseen), max(value + reach, least + unseen)
                total += np.clip([value, low, high], least, most)
            return Estimate(*(total / size).tolist())

        passing = None if pass_mark is None else average((self.values >= pass_mark).astype(float))
        return Result(size, average(self.values), passing, summing_to_one([*map(average, np.eye(len(known)))]))

    def near(self, pass_mark: float, n: int) -> list[int]:
        """The unread texts whose reads would do most to settle who passes."""
        if self.survey is None:
            return []
        chances, unread = self.survey.chances, np.flatnonzero(self.evidence.can_be_read)
        passes = np.broadcast_to((self.values >= pass_mark).astype(float), chances.table.shape)
        doubt = chances.variance(passes)[chances.cells[unread]] * self.evidence.weights[unread]
        return unread[highest(doubt, n, np.random.default_rng(self.evidence.seed))].tolist()


def summing_to_one(shares: Sequence[Estimate]) -> list[Estimate]:
    """A share whose correction took it below zero was raised, so the others give way."""
    total = sum(share.value for share in shares)
    return [Estimate(share.value / total, min(share.low, share.value / total), share.high) for share in shares]
