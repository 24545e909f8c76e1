"""How many reads a project may take, before anything is known of its essays."""

import numpy as np

from annotate.planning.evidence import Goal
from annotate.planning.forecast import LEARNING, Range
from annotate.planning.quality import BOUND_REACH

# The machine's QWK after 100 reads: on a task that suits it, on a usual one, and on a hard one.
SKILLS = (0.82, 0.68, 0.5)
# The error falls as this power of the share unread, and the relative error of n random reads is NOISE / sqrt(n).
AIMED, NOISE = 1.3, 1.4
FEWEST, RANDOM_SHARE = 50, 0.3
# However low the goal, a hard task takes so many reads to show that the machine beats the average score.
FEWEST_IF_HARD = 150
# Under the standard, a lucky, a usual and a hard task take so many reads, and this share of the texts besides.
ON_ESSAYS = ((50, 0.03), (90, 0.06), (150, 0.4))
ON_SHORT_ANSWERS = ((100, 0.4), (100, 0.75), (100, 0.95))
# Up to so many reads, a forecast for short answers reaches as far as those do.
TELLING_READS = 100
# Reading everything is the better deal where a usual task would leave the machine fewer texts than this.
WORTH_SAVING = 50


def before_reading(texts: int, goal: Goal, are_short_answers: bool) -> Range:
    """Reads in all, for so many distinct texts. A hard task that would leave the machine only a few leaves it none."""
    if texts <= FEWEST:
        return Range(texts, texts, texts)
    low, likely, high = _by_skill(texts, goal, are_short_answers)
    high = max(high, FEWEST_IF_HARD)
    return Range(low, likely, high if texts - high >= WORTH_SAVING else texts)


def _by_skill(texts: int, goal: Goal, are_short_answers: bool) -> Range:
    if goal.is_for_students:
        usual = ON_SHORT_ANSWERS if are_short_answers else ON_ESSAYS
        return Range(*(min(round(first + share * texts), texts) for first, share in usual))
    reads = np.arange(FEWEST, texts)
    unread = 1 - reads / texts if goal.of == "delivered" else np.ones(len(reads))
    learned = (1 + LEARNING / np.sqrt(reads)) / (1 + LEARNING / 10)
    sample = (FEWEST + RANDOM_SHARE * (reads - FEWEST)) * unread
    factor = learned * unread**AIMED * np.exp(BOUND_REACH * NOISE / np.sqrt(np.maximum(sample, 1)))
    enough = [reads[1 - (1 - skill) * factor >= goal.qwk] for skill in SKILLS]
    return Range(*(int(each[0]) if len(each) else texts for each in enough))


def widened(needs: Range, made: int, texts: int, goal: Goal) -> Range:
    """For short answers, whose first rounds say little of how far they have to go. `needs` counts further reads."""
    usual, doubt = before_reading(texts, goal, are_short_answers=True), min(TELLING_READS / made, 1)
    low, high = (round(needs.likely + doubt * (each - made - needs.likely)) for each in (usual.low, usual.high))
    return Range(max(min(needs.low, low), 1), needs.likely, min(max(needs.high, high), max(texts - made, needs.high)))


def is_small(texts: int, goal: Goal) -> bool:
    """Whether the pool is so small that reading it all is the better deal."""
    aim = goal if goal.is_for_students else Goal(goal.qwk)
    return texts - before_reading(texts, aim, are_short_answers=False).likely < WORTH_SAVING
