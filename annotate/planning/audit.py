"""What a fresh sample of the machine's scores says, by the same criteria that let them go out."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Ints
from annotate.metrics.agreement import Leeway
from annotate.metrics.intervals import Estimate, share_interval
from annotate.planning.evidence import Goal
from annotate.planning.quality import INTERVAL_REACH, stretch
from annotate.planning.standard import Share

FEWEST = 30


@dataclass(frozen=True)
class Audited:
    """Of one trait, on so many `essays`. Its figures are a `Share`'s, and it `overturns` if one surely fails."""

    essays: int
    agreement: Estimate
    differing: Estimate
    far_off: Estimate
    overturns: bool

    @classmethod
    def of(cls, gaps: Ints, share: Share, goal: Goal) -> "Audited | None":
        """`gaps` are in steps of the scale, between the machine's score and a person's."""
        leeway = Leeway.of(share.scale_size)
        differing, far_off = (share_interval(np.abs(gaps) > steps) for steps in leeway)
        if len(gaps) < FEWEST or differing is None or far_off is None:
            return None
        squares = gaps.astype(float) ** 2
        # As if one more had differed by a step, so that a run of agreement does not look like certainty.
        wary = np.append(squares, 1)
        reach = stretch(INTERVAL_REACH * wary.std() / wary.mean() / np.sqrt(len(gaps)))
        ends = 1 - np.array([squares.mean(), wary.mean() * reach, squares.mean() / reach]) / (2 * share.variance)
        agreement = Estimate(*ends.tolist())
        if goal.of == "differ":
            falls_short = differing.low * share.students > goal.differ * share.everyone
        else:
            falls_short = agreement.high < share.people.bar(goal)
        overturns = goal.is_for_students and (falls_short or far_off.low > share.people.far_off)
        return cls(len(gaps), agreement, differing, far_off, overturns)
