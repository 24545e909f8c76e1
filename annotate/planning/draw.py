"""The random reads: which texts they are, and how many students each stands for."""

from dataclasses import dataclass

import numpy as np

from annotate.arrays import Bools, Floats, Ints
from annotate.planning.evidence import Evidence, State

LATE_STREAM = 1


@dataclass(frozen=True)
class Draw:
    """`sample` is the unbroken run of read texts at the head of the random order, and `waiting` the unread after it.

    `stands_for` has, for each text of the sample, the students outside the sample that it represents.
    """

    sample: Ints
    stands_for: Floats
    waiting: Ints
    is_random: Bools

    @classmethod
    def of(cls, evidence: Evidence, with_picks: bool = False) -> "Draw":
        """Drawing by tickets is a race of exponential clocks, so by the time t a text is in with chance 1 - e^-kt.

        A late text gets a clock of its own, which puts it at a fair place among the others.

        The plan's picks knew nothing but what the machine expects, so they err as random texts with that prediction
        do. `with_picks`, they join the sample, though they then tell of nothing but the machine's errors.
        """
        late = len(evidence.students) - len(evidence.tickets)
        still_in = np.cumsum(evidence.tickets[::-1])[::-1]
        late_times = np.random.default_rng([evidence.seed, LATE_STREAM]).exponential(size=late)
        times = np.append(np.cumsum(1 / still_in), late_times)
        order = np.argsort(times, kind="stable")
        waiting = order[evidence.can_be_read[order]]
        now = times[waiting[0]] if len(waiting) else np.inf
        is_drawn = (times < now) & np.isin(evidence.states, [State.PLANNED, State.CHOSEN])
        sample = np.flatnonzero(is_drawn | (with_picks & (evidence.states == State.PLANNED)))
        tickets = np.append(evidence.tickets, np.ones(late))[sample]
        chance = -np.expm1(-tickets * now)
        return cls(sample, evidence.students[sample] * (1 / chance - 1), waiting, is_drawn)
