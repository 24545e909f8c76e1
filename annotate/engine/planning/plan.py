"""Where a project stands, and its cheapest next round.

A round mixes up to four kinds of text. Random ones show how good the machine is. The strategy's picks teach the
model, and unless the goal is on machine QWK they are chosen among the less sure. The least sure remove the most
error, where an answer that 200 students gave counts 200 times. Flagged ones are owed a read, so they take the places
of the least sure.

The plan considers making none, a quarter or a half of the round random, and takes the mix that should reach the goal
soonest. Short answers that are far from the standard get fewer random reads. Essays that take long get more, since
only random reads find their gross errors. The last rounds have just the flagged texts and the doubtful lowest scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from annotate.arrays import Ints
from annotate.domain import Goal
from annotate.engine.learner import DEFAULT_BATCH_SIZE, SAMPLE, one_thread
from annotate.engine.metrics import Estimate
from annotate.engine.planning import decisions, forecast, standard
from annotate.engine.planning.decisions import Decisions, Wrong
from annotate.engine.planning.evidence import Draw, Evidence
from annotate.engine.planning.forecast import Course, Point, Range, Route
from annotate.engine.planning.quality import OwnShare, Quality
from annotate.engine.planning.standard import Share
from annotate.engine.selection.base import highest

# The first round is random, and this large at least. With fewer random reads than MIN_SAMPLE, nothing is estimated.
FIRST_ROUND, MIN_SAMPLE = 50, 30
# An earlier model is worth correcting, and a shift worth knowing of, after half as many.
FIRST_CHECK = 25
RANDOM_SHARES = (0.0, 0.25, 0.5)
# While the standard is far off, so small a share of random reads keeps short answers' figures up to date.
FEW_RANDOM = 0.12
# So many rounds before a pass mark is safe, half of each is random.
LAST_ROUNDS = 3
# Essays that are not ready after so many reads are a hard task.
HARD_AFTER = 125
# A round of doubtful lowest scores takes all that are less likely than this to be right, and no fewer than so many.
NEARLY_SURE, FEWEST_LOWEST = 0.89, 5
# The strategy chooses among so many times as many of the riskiest texts as it picks.
SHORTLIST = 3
# Reading everything is the better deal where even a lucky project would read this share of all that is unread.
NEARLY_ALL = 0.8
# It is also the plan where the guard fails, and the machine's QWK is shown to be under this.
USELESS = 0.3
# How much the risks of a trait count once it is shown to be good enough.
MET_WEIGHT = 0.1
# Once nothing else is left, so small a share of skipped students keeps no project from finishing.
FEW_SKIPPED = 0.05

Step = Literal["measure", "teach", "check", "read-all", "lowest", "decide", "flagged", "done", "skipped"]


@dataclass(frozen=True)
class Figures:
    """Of one trait. `bound` is the lower bound of delivered QWK, and `machine_bound` that of the machine's.

    A verdict from before workspace format 7 has no `share`.
    """

    machine: Estimate
    machine_bound: float
    delivered: float
    bound: float
    passes_guard: bool
    share: Share | None = None

    def meets(self, goal: Goal) -> bool:
        owes_reads = goal.is_for_students and self.share is not None and self.share.unsure_lowest > 0
        return self.is_good_enough(goal) and not owes_reads

    def is_good_enough(self, goal: Goal) -> bool:
        """Whether it meets the goal, but for any doubtful lowest scores."""
        if goal.is_for_students:
            is_close = self.share is not None and self.share.is_close_enough(goal) and not self.share.has_gross_errors
            return is_close and (self.passes_guard or goal.of == "standard")
        return self.passes_guard and (self.bound if goal.of == "delivered" else self.machine_bound) >= goal.qwk


@dataclass(frozen=True)
class Round:
    """Ranks to read. The named strategy adds `picks` more, from `shortlist` if there is one.

    `unsure` has spares, in order: `size` says how many texts the whole round has.
    """

    size: int = 0
    random: Sequence[int] = ()
    flagged: Sequence[int] = ()
    picks: int = 0
    shortlist: Sequence[int] | None = None
    unsure: Sequence[int] = ()


@dataclass(frozen=True)
class Plan:
    """`traits` and `curve` are empty until there are enough random reads. All reads are further reads of texts.

    `is_ready` says that the machine may score what is left to it. Flagged texts may still be owed a read then.
    At the step `lowest`, only doubtful lowest scores are in its way, and every text needs a prediction to find them.
    The same holds at `decide`, for the students who may be on the wrong side of a pass mark.
    Of several traits, the `weak` ones would each have people read most of what is left.
    """

    is_ready: bool
    step: Step
    traits: Sequence[Figures]
    random_reads: int
    needs: Range
    curve: Sequence[Point]
    round: Round
    wrong: Wrong | None = None
    weak: Sequence[int] = ()

    @property
    def weakest(self) -> Figures | None:
        """Each figure at its lowest over the traits."""
        if not self.traits:
            return None
        return Figures(
            min((each.machine for each in self.traits), key=lambda estimate: estimate.value),
            min(each.machine_bound for each in self.traits),
            min(each.delivered for each in self.traits),
            min(each.bound for each in self.traits),
            all(each.passes_guard for each in self.traits),
        )

    def meets(self, goal: Goal) -> bool:
        is_decided = not goal.decisions or (self.wrong is not None and self.wrong.is_within(goal.decisions.wrong))
        return bool(self.traits) and all(each.meets(goal) for each in self.traits) and is_decided

    @property
    def needs_all_predicted(self) -> bool:
        return self.step == "lowest" or self.wrong is not None

    def share(self, goal: Goal) -> Share | None:
        """Each figure at its worst over the traits."""
        shares = [each.share for each in self.traits if each.share]
        return Share.worst(shares, goal) if shares else None

    def bound(self, goal: Goal) -> float | None:
        """The lower bound of the QWK that this goal is on. For a goal in students, that is the standard's."""
        if goal.is_for_students:
            share = self.share(goal)
            return share.bound if share else None
        if (weakest := self.weakest) is None:
            return None
        return weakest.bound if goal.of == "delivered" else weakest.machine_bound

    def buys(self, reads: int) -> Point | None:
        """What so many further reads would deliver. None with no curve, or too few for the flagged texts."""
        if not self.curve or reads < self.curve[0].reads:
            return None
        steps, *columns = np.array(self.curve, float).T
        return Point(min(reads, self.curve[-1].reads), *(float(np.interp(reads, steps, each)) for each in columns))


@one_thread
def plan(
    evidence: Evidence,
    goal: Goal,
    batch_size: int = DEFAULT_BATCH_SIZE,
    budget: int | None = None,
    first_round: int = FIRST_ROUND,
) -> Plan:
    """`budget` is how many more texts may be read. It cuts the round short, and changes nothing else."""
    planned = _for_scores(evidence, goal, batch_size, budget, first_round)
    if evidence.cuts is None or not planned.traits:
        return planned
    return _with_decisions(planned, Decisions(evidence, evidence.cuts), goal, batch_size, budget)


def _with_decisions(planned: Plan, found: Decisions, goal: Goal, batch_size: int, budget: int | None) -> Plan:
    """Reads near the mark are owed in any case, and serve the rest of the goal too. So they come first."""
    evidence, planned = found.evidence, replace(planned, wrong=found.wrong)
    riskiest, waiting = found.riskiest, Draw.of(evidence).waiting
    is_unseen = not evidence.is_predicted[waiting].all()
    if not len(riskiest) or (found.wrong.is_within(goal.decisions.wrong) and not is_unseen):
        return planned
    flagged = waiting[evidence.held[waiting]]
    own = [each + len(flagged) for each in found.needs(goal.decisions.wrong)]
    size = min(max(batch_size, 2) * max(len(evidence.students) // SAMPLE, 1), len(waiting))
    size = size if budget is None else min(max(budget, 0), size)
    # What is left at the end is far from the mark and unlike the picks, so only random reads find its gross errors.
    is_late = goal.is_for_students and not evidence.are_short_answers and own[1] <= LAST_ROUNDS * size
    random = waiting[: round(size * (RANDOM_SHARES[-1] if is_late else decisions.RANDOM_SHARE))]
    flagged = flagged[~np.isin(flagged, random)][: (size - len(random)) // 2]
    batch = Round(size, random.tolist(), flagged.tolist(), unsure=riskiest[:size].tolist())
    needs = Range(*map(max, planned.needs, own))
    step: Step = "read-all" if needs.low >= NEARLY_ALL * len(waiting) else "decide"
    return replace(planned, is_ready=False, step=step, needs=needs, round=batch)


def _for_scores(evidence: Evidence, goal: Goal, batch_size: int, budget: int | None, first_round: int) -> Plan:
    draw = Draw.of(evidence)
    flagged = draw.waiting[evidence.held[draw.waiting]]
    left, owed = len(draw.waiting) - len(flagged), len(flagged)
    sampled = int(evidence.is_predicted[draw.sample].sum())
    room = len(draw.waiting) if budget is None else min(max(budget, 0), len(draw.waiting))
    # A round of one could not be half the strategy's and hold a random read too.
    size = min(max(batch_size, 2), room)
    is_measured = sampled >= MIN_SAMPLE or (sampled > 1 and not left)
    measured = evidence.traits if is_measured else ()
    shares = [OwnShare(Quality(evidence, draw, trait, goal.is_for_students)) for trait in measured]
    skipped = evidence.weights[evidence.is_left & ~evidence.can_be_read].sum() / max(evidence.weights.sum(), 1)
    has_left = left > 0 or skipped > FEW_SKIPPED
    traits = [_figures(each, has_left) for each in shares]
    # A doubtful lowest score may be among the texts that no model has come to yet.
    is_unseen = goal.is_for_students and not evidence.is_predicted[draw.waiting].all()
    # Texts that are owed a read wait for no model, so a large pool has them in larger rounds.
    batches = max(len(evidence.students) // SAMPLE, 1) if goal.is_for_students else 1
    owed_at_once = min(batches * batch_size, room)
    if not has_left or (traits and all(each.meets(goal) for each in traits) and not is_unseen):
        last = flagged[:owed_at_once].tolist()
        curve = _route(shares, _riskiest(shares, traits, goal), batch_size, 0.25, goal).curve(owed) if left else []
        step: Step = "flagged" if owed else "done"
        return Plan(True, step, traits, sampled, Range(owed, owed, owed), curve, Round(len(last), flagged=last))
    if not left:
        last = flagged[: min(batch_size, room)].tolist()
        return Plan(False, "skipped", traits, sampled, Range(owed, owed, owed), (), Round(len(last), flagged=last))
    if not shares:
        wanted = FIRST_ROUND - sampled if sampled else first_round
        return _first_look(evidence, goal, draw, sampled, min(max(batch_size, wanted), room))

    order, aims = _riskiest(shares, traits, goal), goal.of != "machine"
    routes = [_route(shares, order, batch_size, random_share, goal) for random_share in RANDOM_SHARES]
    if all(each.is_good_enough(goal) for each in traits):
        lowest = _doubtful_lowest(shares, order)
        batch, needed = _owed_round(lowest, flagged, owed_at_once), len(lowest) + owed
        needs = Range(needed, needed, min(needed + batch_size, left + owed))
        return Plan(False, "lowest", traits, sampled, needs, routes[0].curve(owed), batch)
    route = min(routes, key=lambda each: each.cost(goal))
    is_useless = any(not each.passes_guard and each.machine.high < USELESS for each in traits)
    needs = _needs(evidence, goal, route.needs(goal, owed), left + owed, is_useless)
    if needs.likely == left + owed:
        # No route is seen to work, and only random reads can show otherwise.
        route = routes[-1]
    random_share = _random_share(evidence, goal, route, needs.likely - owed - batch_size)
    batch = _round(draw, flagged, order[evidence.is_predicted[order]], size, random_share, aims)
    if is_useless or needs.low >= NEARLY_ALL * (left + owed):
        step = "read-all"
    else:
        step = "measure" if route is routes[-1] else "check" if aims else "teach"
    alone = (Route(route.random_share, [course]).needs(goal, 0).likely for course in route.courses)
    weak = [place for place, reads in enumerate(alone) if len(traits) > 1 and reads > max(left / 2, 2 * batch_size)]
    return Plan(False, step, traits, sampled, needs, route.curve(owed), batch, weak=weak)


def _first_look(evidence: Evidence, goal: Goal, draw: Draw, sampled: int, size: int) -> Plan:
    """Random reads, while there are too few to estimate anything."""
    made, unread, first = int(evidence.is_read.sum()), len(draw.waiting), draw.waiting[:size].tolist()
    in_all = forecast.before_reading(made + unread, goal, evidence.are_short_answers)
    needs = Range(*(int(np.clip(each - made, max(len(first), 1), unread)) for each in in_all))
    step: Step = "read-all" if forecast.is_small(made + unread, goal) else "measure"
    return Plan(False, step, (), sampled, needs, (), Round(len(first), random=first))


def _needs(evidence: Evidence, goal: Goal, by_route: Range, unread: int, is_useless: bool) -> Range:
    if is_useless:
        return Range(by_route.low, unread, unread)
    if goal.is_for_students and evidence.are_short_answers:
        made = int(evidence.is_read.sum())
        return forecast.widened(by_route, made, made + unread, goal)
    return by_route


def _figures(share: OwnShare, has_left: bool) -> Figures:
    machine, delivered = share.quality.machine, share.quality.delivered
    passes_guard = share.quality.passes_guard or not has_left
    return Figures(machine.interval, machine.bound, delivered.value, delivered.bound, passes_guard, share.figures)


def _riskiest(shares: Sequence[OwnShare], traits: Sequence[Figures], goal: Goal) -> Ints:
    """The texts left to the machine, by how far reading each is expected to bring the project toward its goal."""
    evidence = shares[0].quality.evidence
    risks = np.zeros(len(evidence.students))
    for share, figures in zip(shares, traits, strict=True):
        worth = share.worth(goal) if goal.is_for_students else share.quality.worth(goal.qwk)
        risks += worth * (MET_WEIGHT if figures.meets(goal) else 1)
    # Ties in the order of ranks would put the picks among the coming random reads.
    order = highest(risks, len(risks), np.random.default_rng(evidence.seed))
    return order[(evidence.is_left & evidence.can_be_read)[order]]


def _route(shares: Sequence[OwnShare], order: Ints, batch_size: int, random_share: float, goal: Goal) -> Route:
    reads = forecast.steps(len(order), batch_size)
    return Route(random_share, [Course(share, order, reads, random_share, goal) for share in shares])


def _random_share(evidence: Evidence, goal: Goal, route: Route, later_reads: int) -> float:
    if not goal.is_for_students:
        return route.random_share
    most, is_far = RANDOM_SHARES[-1], later_reads * RANDOM_SHARES[-1] > forecast.MOST_RANDOM
    if evidence.are_short_answers:
        return FEW_RANDOM if is_far else route.random_share
    # Essays' gross errors come where no model expects them. Only fresh random reads undo a first sample that had none.
    return most if is_far or evidence.is_read.sum() >= HARD_AFTER else route.random_share


def _doubtful_lowest(shares: Sequence[OwnShare], order: Ints) -> Ints:
    """With those that are nearly as doubtful, or each new model would ask for one or two more."""
    owed, near = (
        order[np.logical_or.reduce([each.unsure_lowest(chance) for each in shares])[order]]
        for chance in (standard.SURE_OF_LOWEST, NEARLY_SURE)
    )
    if not len(owed) or len(near) >= FEWEST_LOWEST:
        return near if len(owed) else owed
    others = order[~np.isin(order, near)]
    distance = np.min([abs(each.chance_of_lowest[others] - standard.SURE_OF_LOWEST) for each in shares], axis=0)
    return np.append(near, others[np.argsort(distance, kind="stable")])[:FEWEST_LOWEST]


def _owed_round(lowest: Ints, flagged: Ints, size: int) -> Round:
    """The flagged come first, since they teach the model about weak work."""
    first, then = flagged[:size].tolist(), lowest[: max(size - len(flagged), 0)].tolist()
    return Round(len(first) + len(then), flagged=first, unsure=then)


def _round(draw: Draw, flagged: Ints, riskiest: Ints, size: int, random_share: float, aims: bool) -> Round:
    """Flagged texts are owed a read in any case, so they take the places that the least sure would have."""
    others = size // 2
    random = draw.waiting[: int(size * random_share)]
    flagged = flagged[~np.isin(flagged, random)][: others - len(random)]
    riskiest = riskiest[~np.isin(riskiest, random)]
    batch = Round(size, random.tolist(), flagged.tolist(), size - len(random) - len(flagged))
    if not aims or not len(riskiest):
        return batch
    picks = size - others
    shortlist = riskiest[: SHORTLIST * picks].tolist()
    return replace(batch, picks=picks, shortlist=shortlist, unsure=riskiest[:size].tolist())
