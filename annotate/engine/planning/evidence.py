"""All that the plan knows. Every array has one place for each distinct text, in the order of ranks."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from annotate.arrays import Bools, Floats, Ints

LATE_STREAM = 1
# Fewer second reads show nothing of the scorers' error.
FEWEST_PAIRS = 5


class State(IntEnum):
    """Whether a text has a person's score, and why. Which reads are random follows from their ranks."""

    UNREAD = 0
    # At random, or picked for what the machine says of it: by a strategy, as unsure, or as near a pass mark.
    PLANNED = 1
    # Somebody asked for this text, perhaps knowing something of its score.
    CHOSEN = 2
    # It had its score before any text was drawn.
    EARLIER = 3
    # It gets no score from anyone: it has a condition code, or was erased.
    DROPPED = 4
    # It gets the machine's score, and no round will offer it, as when it was set aside.
    SKIPPED = 5
    # Like texts or a suggestion swayed its reader, or the rubric was reworded to suit it. So it is in no sample.
    SWAYED = 6


@dataclass(frozen=True)
class SecondReads:
    """The ranks that two sound scorers read, and the `gaps` between their scores, in steps of the reported scale.

    Where two reads `are_added` to make a score, a step of the scale that they read is two of those.
    `every` has the two scores of every pair, whether or not its scorers are sound.
    """

    ranks: Sequence[int] = ()
    gaps: Sequence[int] = ()
    are_added: bool = False
    every: Sequence[tuple[int, int]] = ()

    def noise(self, values: Floats) -> float:
        """The variance that scorers' own error adds to a student who was read. `values` has one for each point."""
        if len(self.every) < FEWEST_PAIRS:
            return 0.0
        return float(np.mean(np.diff(values[np.array(self.every)]) ** 2)) / (4 if self.are_added else 2)


@dataclass(frozen=True)
class Trait:
    """`raw` and `machine` are a model's expected score and machine score, as points of the scale.

    For a text that was read, they come from a model that has not seen its score. `raw` is NaN where nothing is
    predicted yet. `human` is looked at only where the text was read.
    Where the model has learned key points, `by_key_points` has a row for each text: the mean and the variance of the
    score that those would earn.
    """

    scale_size: int
    raw: Floats
    machine: Ints
    human: Ints
    second_reads: SecondReads = SecondReads()
    by_key_points: Floats | None = None


@dataclass(frozen=True)
class Cuts:
    """The score on which students pass, and the points of its scale at which a higher band `starts`."""

    trait: Trait
    starts: Sequence[int]

    def band(self, points: Ints) -> Ints:
        return np.searchsorted(self.starts, points, side="right")


@dataclass(frozen=True)
class Evidence:
    """`held` marks the texts that a flag keeps from the machine, whether or not they have been read.

    `tickets` covers the ranks that were drawn together, and says how many chances each had of an early one: its
    students at that time, or 1 if texts were drawn evenly. Any further ranks are late essays.
    A forecast takes the machine to get better with more reads, if it `still_learns`.
    """

    students: Ints
    tickets: Ints
    states: Ints
    held: Bools
    traits: Sequence[Trait]
    seed: int
    are_short_answers: bool = False
    still_learns: bool = True
    cuts: Cuts | None = None

    @cached_property
    def is_read(self) -> Bools:
        return np.isin(self.states, [State.PLANNED, State.CHOSEN, State.EARLIER, State.SWAYED])

    @cached_property
    def is_unread(self) -> Bools:
        return np.isin(self.states, [State.UNREAD, State.SKIPPED])

    @cached_property
    def can_be_read(self) -> Bools:
        return np.equal(self.states, State.UNREAD)

    @cached_property
    def is_left(self) -> Bools:
        """The texts that the machine would score, if reading stopped now."""
        return self.is_unread & ~self.held

    @cached_property
    def weights(self) -> Floats:
        """The students whose scores count."""
        return np.where(self.states == State.DROPPED, 0.0, self.students)

    @cached_property
    def is_predicted(self) -> Bools:
        return np.logical_and.reduce([np.isfinite(trait.raw) for trait in self.traits])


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
