"""Where a test's total stands, and which reads of which items would raise it most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.learner import one_thread
from annotate.engine.metrics import Estimate, qwk_interval
from annotate.engine.planning import decisions, forecast
from annotate.engine.planning.decisions import Wrong
from annotate.engine.planning.forecast import Range
from annotate.engine.planning.plan import MIN_SAMPLE, RANDOM_SHARES, Round
from annotate.engine.planning.quality import BOUND_REACH, Kappa, stretch
from annotate.engine.planning.sitting import Item, Sitting, Totals, TotalSurvey
from annotate.engine.planning.total_decisions import TotalDecisions
from annotate.engine.selection.base import highest

# The correction may lower the disagreement that is expected, but to no less than this share of it.
LEAST_DISAGREEMENT = 0.5
# Near the goal, a round has this share of the reads that are likely needed, so that few are spent past it.
APPROACH = 0.5


@dataclass(frozen=True)
class Figures:
    """QWK with the totals that reading everything would give: of the machine's alone, and of the delivered ones.

    The delivered totals keep the share `gap_kept` of a gap between students or classes. Scorers' own error takes
    `scorers_loss` off their QWK.
    """

    machine: Estimate | None
    delivered: float
    bound: float
    gap_kept: float | None = None
    scorers_loss: float = 0.0


@dataclass(frozen=True)
class Plan:
    """`figures` is None until enough students have been read in full. `rounds` has one for each item, or none."""

    is_ready: bool
    figures: Figures | None
    random_students: int
    needs: Range
    rounds: Sequence[Round] = ()
    wrong: Wrong | None = None


@one_thread
def plan(
    sitting: Sitting,
    goal: float,
    batch_size: int,
    budget: int | None = None,
    marks: Sequence[float] = (),
    wrong: float = 1,
) -> Plan:
    """A round has up to `batch_size` reads for each item, shared out unevenly. `budget` cuts it short.

    At most the share `wrong` of the students may be on the wrong side of the `marks`. Reads for that come first.
    """
    planned = _for_qwk(sitting, goal, batch_size, budget)
    if not marks or planned.figures is None:
        return planned
    found = TotalDecisions(sitting, marks)
    planned, left = replace(planned, wrong=found.wrong), _Left.of(sitting, found.worths())
    if found.wrong.is_within(wrong):
        return planned
    if not len(left):
        return replace(planned, is_ready=False)
    needs = Range(*map(max, planned.needs, found.wrong.needs(left.worth, wrong)))
    size = min(max(round(APPROACH * needs.low), batch_size), batch_size * len(sitting.items), len(left))
    size = size if budget is None else min(max(budget, 0), size)
    return replace(planned, is_ready=False, needs=needs, rounds=_rounds(sitting, left, size, decisions.RANDOM_SHARE))


def _for_qwk(sitting: Sitting, goal: float, batch_size: int, budget: int | None) -> Plan:
    sampled, largest = len(sitting.sample), batch_size * len(sitting.items)
    if not any(item.evidence.is_left.any() for item in sitting.items):
        return Plan(
            True, Figures(_machine_qwk(sitting), 1.0, 1.0, 1.0, _scorers_loss(sitting)), sampled, Range(0, 0, 0)
        )
    left = _Left.of(sitting, [item.evidence.weights * _worth(item, goal) for item in sitting.items])
    room = len(left) if budget is None else min(max(budget, 0), len(left))
    if sampled < MIN_SAMPLE:
        size = min(max(largest, 2 * len(sitting.items)), room)
        return Plan(False, None, sampled, Range(size, len(left), len(left)), _rounds(sitting, left, size, 1))
    survey = TotalSurvey.of(sitting, with_held=False)
    kappa = _delivered(survey)
    figures = Figures(_machine_qwk(sitting), kappa.value, kappa.bound, _gap_kept(survey, kappa), _scorers_loss(sitting))
    if kappa.bound >= goal or not len(left):
        return Plan(kappa.bound >= goal, figures, sampled, Range(0, 0, 0))
    reads = forecast.steps(len(left), batch_size)
    courses = [_Course(sitting, kappa, left, reads, share) for share in RANDOM_SHARES]
    course = min(courses, key=lambda each: each.cost(goal))
    needs = Range(*(int(reads[course.steps_to(goal, luck)]) for luck in (forecast.HOPEFUL, 0, forecast.WARY)))
    size = min(max(round(APPROACH * needs.likely), batch_size), largest, room)
    return Plan(False, figures, sampled, needs, _rounds(sitting, left, size, course.random_share))


def _machine_qwk(sitting: Sitting) -> Estimate | None:
    sample = sitting.sample
    human = sum((item.by_student(item.human)[sample] for item in sitting.items), sitting.given[sample])
    machine = sum((item.by_student(item.machine)[sample] for item in sitting.items), sitting.given[sample])
    return qwk_interval(human, machine)


def _scorers_loss(sitting: Sitting) -> float:
    """An answer that was read agrees with itself, but with another reading only as scorers do."""
    totals, noise = sitting.given.copy(), 0.0
    for item in sitting.items:
        totals += item.by_student(np.where(item.evidence.is_read, item.human, item.machine))
        noise += item.evidence.traits[0].second_reads.noise(item.values) * item.by_student(item.evidence.is_read).mean()
    return float(min(noise / max(totals.var(), 1e-9), 1))


def _gap_kept(survey: TotalSurvey, kappa: Kappa) -> float:
    """The slope of the delivered totals on the true ones, from QWK's own sums."""
    true_spread = kappa.by_chance - survey.students.delivered.var() * len(survey.others)
    return float(np.clip((kappa.by_chance - kappa.disagreement) / 2 / max(true_spread, 1e-9), 0, 1))


def _delivered(survey: TotalSurvey) -> Kappa:
    students, twins, true = survey.students, survey.twins, survey.true[:, None]
    centre = students.delivered.mean()

    def disagreement(totals: Totals) -> Floats:
        return (totals.expected - totals.delivered) ** 2 + totals.variance

    def spread(totals: Totals) -> Floats:
        return (totals.expected - centre) ** 2 + totals.variance

    noise = 2 * students.variance * disagreement(students)
    missed, missed_spread = (true - twins.delivered) ** 2 - disagreement(twins), (true - centre) ** 2 - spread(twins)
    apart = survey.total(disagreement(students), noise, missed).value
    apart = max(apart, LEAST_DISAGREEMENT * float(disagreement(students).sum()), 1e-9)
    by_chance = survey.total(spread(students), noise, missed_spread).value + ((students.delivered - centre) ** 2).sum()
    by_chance = max(float(by_chance), apart)
    variance = survey.total(disagreement(students), noise, missed - apart / by_chance * missed_spread).variance
    return Kappa(apart, by_chance, float(np.sqrt(variance) / apart), missed)


@dataclass(frozen=True)
class _Left:
    """Every text that a round could take from the machine, the most worthwhile first, with its expected error."""

    items: Ints
    ranks: Ints
    errors: Floats
    worth: Floats

    @classmethod
    def of(cls, sitting: Sitting, worths: Sequence[Floats]) -> "_Left":
        columns = []
        for place, item in enumerate(sitting.items):
            ranks = np.flatnonzero(item.evidence.is_left & item.evidence.can_be_read)
            students = item.evidence.weights[ranks]
            columns.append(
                [np.full(len(ranks), place), ranks, students * item.squared_error[ranks], worths[place][ranks]]
            )
        items, ranks, errors, worth = map(np.concatenate, zip(*columns, strict=True))
        # Ties in the order of ranks would put the picks among the coming random reads.
        order = highest(worth, len(worth), np.random.default_rng(sitting.seed))
        return cls(items[order], ranks[order], errors[order], worth[order])

    def __len__(self) -> int:
        return len(self.ranks)


def _worth(item: Item, goal: float) -> Floats:
    """A read takes an error away. Where the machine gave about the mean, it also spreads the totals, raising QWK."""
    mean = np.average(item.expected, weights=item.evidence.weights + 1e-9)
    widening = item.variance + (item.expected - mean) ** 2 - (item.machine - mean) ** 2
    return item.squared_error + (1 - goal) * widening


class _Course:
    """The total's future, where `random_share` of the further `reads` go to whole students."""

    def __init__(self, sitting: Sitting, kappa: Kappa, left: _Left, reads: Ints, random_share: float) -> None:
        self.kappa, self.random_share, items = kappa, random_share, len(sitting.items)
        made = sum(item.evidence.is_read.sum() for item in sitting.items)
        kept = np.maximum(1 - reads * (1 - (1 - random_share) * forecast.AIM) / len(left), 1e-9)
        first = np.clip(len(left) - (len(left) - reads) / kept, 0, len(left)).round().astype(int)
        from_each_on = np.append(np.cumsum(left.errors[::-1])[::-1], 0)
        remains = kept * from_each_on[first] / max(from_each_on[0], 1e-9)
        # What the items' errors share needs two unread answers of one student, so it falls twice as fast.
        shared = np.clip(1 - from_each_on[0] / kappa.disagreement, 0, 1)
        skill = 1 + forecast.LEARNING / np.sqrt((made + reads) / items)
        self._remains = remains * (1 - shared + shared * remains) * skill / skill[0]
        unread_each = (len(left) - reads / 2) / len(sitting.given)
        self._errors = kappa.error / np.sqrt(1 + reads * random_share / unread_each / len(sitting.sample))
        news = np.sqrt(reads / (made + reads))
        self._stray = np.hypot(forecast.STRAY * kappa.error * news, forecast.DRIFT * np.sqrt(np.log1p(reads / made)))

    def shown(self, luck: float) -> Floats:
        return 1 - (1 - self.kappa.value) * self._remains * stretch(luck * self._stray + BOUND_REACH * self._errors)

    def steps_to(self, goal: float, luck: float) -> int:
        works = self.shown(luck) >= goal
        works[0], works[-1] = False, True
        return int(works.argmax())

    def cost(self, goal: float) -> tuple[int, float]:
        step = self.steps_to(goal, 0)
        return step, -float(self.shown(0)[step])


def _rounds(sitting: Sitting, left: _Left, size: int, random_share: float) -> list[Round]:
    random = _whole_students(sitting, int(size * random_share))
    is_free = np.ones(len(left), bool)
    for place, own in enumerate(random):
        is_free &= ~((left.items == place) & np.isin(left.ranks, own))
    items, ranks = left.items[is_free], left.ranks[is_free]
    count, rounds = size - sum(map(len, random)), []
    for place, own in enumerate(random):
        unsure = ranks[:count][items[:count] == place].tolist()
        rounds.append(Round(len(own) + len(unsure), own, unsure=unsure))
    return rounds


def _whole_students(sitting: Sitting, reads: int) -> list[list[int]]:
    """For each item, the unread texts of the next students in the order: of as many as these reads pay for."""
    found: list[dict[int, None]] = [{} for _ in sitting.items]
    for student in range(sitting.first_unread, len(sitting.given)):
        texts = [(own, item, int(item.ranks[student])) for own, item in zip(found, sitting.items, strict=True)]
        new = [(own, rank) for own, item, rank in texts if rank >= 0 and item.evidence.can_be_read[rank]]
        reads -= sum(rank not in own for own, rank in new)
        if reads < 0:
            break
        for own, rank in new:
            own[rank] = None
    return [list(own) for own in found]
