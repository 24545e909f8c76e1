"""The standard: the machine scores a student only where it is about as good as a second scorer.

Until second reads say otherwise, two scorers are assumed to agree as the raters of ASAP's public sets do on average.
A few second reads move the bar little, and many decide it. Those of a scorer who is shown to be off are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import cast, get_args

import numpy as np
from scipy.special import ndtr

from annotate.domain import STANDARD, Goal, PassMarks
from annotate.domain.assessment import Kind
from annotate.engine.features import tokens
from annotate.engine.metrics import Estimate, Leeway
from annotate.engine.planning.correction import Chances
from annotate.engine.planning.evidence import Evidence, Trait
from annotate.errors import AnnotateError, option

# Two people's QWK, until second reads say otherwise: the means of ASAP's public sets. It counts as so many of those.
USUAL_ON_ESSAYS, USUAL_ON_SHORT_ANSWERS, USUAL_PAIRS = 0.77, 0.88, 25
# The bar is so far under people's agreement, and no lower than the second.
ALLOWANCE, LOWEST_BAR = 0.05, 0.70
# The share of the machine's scores that may be far off, unless people are more often.
FAR_OFF = 0.01
# The lowest score goes out only with this chance that a person would give it too.
SURE_OF_LOWEST = 0.85
# No chance is that sure until so many reads have borne it out.
READS_OF_LOWEST = 10
# A pool holds short answers if the median of its first texts has fewer words than this.
SHORT_WORDS, FIRST_TEXTS, FIRST_CHARACTERS = 75, 200, 800
# Second reads are drawn from the essays that were read, which are the harder. They are reweighed in so many bands.
BANDS = 4
USUAL_QWK = 0.70
# Even at .95, a total that the machine helps to score loses over a tenth of the gap between classes.
USUAL_QWK_OF_TOTAL = 0.97
NONE = "none"


def are_short_answers(texts: Sequence[str]) -> bool:
    return usual_words(texts) < SHORT_WORDS


def usual_words(texts: Sequence[str]) -> float:
    """Of texts in random order. An essay's are counted only so far as to show that it is one."""
    starts = (tokens.split(text[:FIRST_CHARACTERS]) for text in texts[:FIRST_TEXTS])
    words = [sum(token[0].isalnum() for token in start) for start in starts]
    return median(words or [SHORT_WORDS])


@dataclass(frozen=True)
class People:
    """How two scorers agree, by so many `pairs` of reads and what is usual. The last two are shares of students.

    `differing` is None where nothing honest can be set beside the machine's.
    """

    qwk: float
    pairs: int = 0
    differing: float | None = None
    far_off: float = FAR_OFF

    @classmethod
    def assumed(cls, are_short_answers: bool) -> "People":
        return cls(USUAL_ON_SHORT_ANSWERS if are_short_answers else USUAL_ON_ESSAYS)

    @classmethod
    def of(cls, evidence: Evidence, trait: Trait, chances: Chances, variance: float) -> "People":
        """`variance` is that of everyone's human scores."""
        seconds, leeway = trait.second_reads, Leeway.of(trait.scale_size)
        gaps, weights = np.abs(np.array(seconds.gaps, float)), _weights(evidence, chances, seconds.ranks)

        def shrunk(values: np.ndarray, usual: float, usual_pairs: float = USUAL_PAIRS) -> float:
            return float((weights @ values + usual_pairs * usual) / (weights.sum() + usual_pairs))

        shortfall = 1 - cls.assumed(evidence.are_short_answers).qwk
        # A sum of two reads varies less than twice one read does, by a quarter of their squared gap.
        lost = 0.25 * seconds.are_added
        usual = 2 * shortfall * variance / (1 - 2 * shortfall * lost)
        squared = shrunk(gaps**2, usual)
        differing = None
        if len(gaps) >= USUAL_PAIRS and not seconds.are_added:
            differing = float(np.average(gaps > leeway.same, weights=weights))
        elif not (seconds.are_added or evidence.are_short_answers):
            # On essays the gaps are about normal. On short answers they are rarer and larger, by no known rule.
            differing = float(2 * ndtr(-(leeway.same + 0.5) / np.sqrt(max(squared - 1 / 12, squared / 2))))
        return cls(
            1 - squared / (2 * (variance + lost * squared)),
            len(gaps),
            differing,
            # One gross error among a few second reads shows nothing.
            max(FAR_OFF, shrunk(gaps > leeway.near, 0.0, 1 / FAR_OFF)),
        )

    @property
    def is_measured(self) -> bool:
        """Whether second reads count for more than the assumption."""
        return self.pairs >= USUAL_PAIRS

    def bar(self, goal: Goal) -> float:
        return goal.qwk if goal.of == "standard" and goal.qwk else max(round(self.qwk - ALLOWANCE, 3), LOWEST_BAR)


def _weights(evidence: Evidence, chances: Chances, ranks: Sequence[int]) -> np.ndarray:
    """How many students each pair stands for, scaled so that they add up to what so uneven a sample is worth."""
    if not len(ranks):
        return np.zeros(0)
    doubt = chances.variance(chances.scores)[chances.cells]
    band = np.searchsorted(np.quantile(doubt, np.arange(1, BANDS) / BANDS), doubt)
    students, read = (np.bincount(band, each, BANDS) for each in (evidence.weights, evidence.is_read))
    weights = ((students + 1) / (read + 1))[band[list(ranks)]]
    return weights * weights.sum() / (weights @ weights)


@dataclass(frozen=True)
class Share:
    """The `students` whom the machine would score, of `everyone`, on one trait.

    `agreement` is 1 - their mean squared difference from a person / twice the `variance` of everyone's human scores,
    and `bound` is its lower bound. `differing` and `far_off` are shares of these students. `unsure_lowest` counts
    the texts that would get the lowest score, though a person may well give more.
    """

    students: int
    everyone: int
    agreement: float
    bound: float
    variance: float
    differing: Estimate
    far_off: float
    unsure_lowest: int
    people: People
    scale_size: int

    @classmethod
    def worst(cls, traits: Sequence["Share"], goal: Goal) -> "Share":
        """Each figure from the trait on which it is worst."""
        nearest = min(traits, key=lambda each: each.bound - each.people.bar(goal))
        most = max(traits, key=lambda each: each.differing.value)
        return replace(
            nearest,
            differing=most.differing,
            scale_size=most.scale_size,
            far_off=max(each.far_off for each in traits),
            unsure_lowest=max(each.unsure_lowest for each in traits),
            people=replace(nearest.people, differing=most.people.differing),
        )

    def is_close_enough(self, goal: Goal) -> bool:
        if goal.of == "differ":
            return self.differing.high * self.students <= goal.differ * self.everyone
        return self.bound >= self.people.bar(goal)

    @property
    def has_gross_errors(self) -> bool:
        return self.far_off > self.people.far_off


def chosen_goal(old: Goal, qwk: float | None = None, of: str | None = None, differ: float | None = None) -> Goal:
    """None is no change, so a QWK alone keeps the kind of goal. `differ` is a percentage."""
    new = _chosen_kind(old, qwk, of, differ)
    return replace(old, qwk=new.qwk, of=new.of, differ=new.differ)


def _chosen_kind(old: Goal, qwk: float | None, of: str | None, differ: float | None) -> Goal:
    check_qwk(qwk)
    if of not in (None, *get_args(Kind)):
        raise AnnotateError(
            f"The goal is the standard, or is on the QWK of the delivered scores or of the machine, and not of {of!r}."
        )
    if differ is not None:
        if qwk is not None or of not in (None, "differ"):
            raise AnnotateError("Set the goal either by the students who may differ, or by a QWK, and not by both.")
        if not 0 < differ < 100:
            raise AnnotateError("The students who may differ are a percentage between 0 and 100, such as 10.")
        return Goal(0.0, "differ", differ / 100)
    kind = cast(Kind, of or old.of)
    if kind == "differ":
        if qwk is not None or old.of != "differ":
            raise AnnotateError(
                f"That kind of goal is a percentage of students, set with {option('differ')}. For a goal by QWK, say "
                f"with {option('of')} which: standard, delivered or machine."
            )
        return old
    if qwk is not None:
        return Goal(qwk, kind)
    if kind == "standard":
        return STANDARD if of else old
    if kind == old.of:
        return old
    return Goal(USUAL_QWK if old.is_for_students else old.qwk or USUAL_QWK, kind)


def check_qwk(qwk: float | None) -> None:
    if qwk is not None and not 0 < qwk < 1:
        raise AnnotateError("The goal is a QWK between 0 and 1, such as 0.70.")


def chosen_marks(old: PassMarks, marks: Sequence[str] | None, wrong: float | None) -> PassMarks:
    """None is no change, and no marks, or the word none, takes them away. `wrong` is a percentage."""
    given = old.marks if marks is None else tuple(dict.fromkeys(filter(None, map(str.strip, marks))))
    if not given or [each.casefold() for each in given] == [NONE]:
        if wrong is not None and marks is None:
            raise AnnotateError(f"Give the lowest score that passes too, with {option('pass_mark')}.", "pass_mark")
        return PassMarks()
    if wrong is not None and not 0 < wrong < 50:
        raise AnnotateError("Wrong decisions are a percentage between 0 and 50, such as 3.", "wrong_decisions")
    return PassMarks(given, old.wrong if wrong is None else wrong / 100)


def name_of_marks(marks: PassMarks) -> str:
    return f"at most {100 * marks.wrong:g}% of the students on the wrong side of {marks}"


def name_of(goal: Goal) -> str:
    name = _name_of_kind(goal) + " on the total" * goal.on_total
    return f"{name}, with {name_of_marks(goal.decisions)}" if goal.decisions else name


def _name_of_kind(goal: Goal) -> str:
    if goal.of == "differ":
        return f"another score for at most {100 * goal.differ:g}% of the students"
    if goal.of == "standard":
        return f"the standard with your own bar of {as_goal(goal.qwk)}" if goal.qwk else "the standard"
    return f"{goal.of} QWK {as_goal(goal.qwk)}"


def as_goal(qwk: float) -> str:
    """With a third decimal only where it has one."""
    return f"{qwk:.3f}".removesuffix("0")
