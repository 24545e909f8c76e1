"""The verdict, the rounds and the forecast."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from annotate.domain import STANDARD, Goal
from annotate.engine.metrics import qwk
from annotate.engine.planning import forecast
from annotate.engine.planning.evidence import Draw, State
from annotate.engine.planning.plan import plan
from tests.engine.planning.pools import marked, pool, rounds, trait, truly_delivered

GOAL = Goal(0.9)


def with_trait(evidence, **changes):
    return replace(evidence, traits=[replace(evidence.traits[0], **changes)])


def test_the_first_round_is_the_head_of_the_order_and_comes_with_a_range():
    planned = plan(with_trait(pool(), raw=np.full(1000, np.nan)), Goal(0.7))
    assert (planned.is_ready, planned.step, planned.weakest) == (False, "measure", None)
    assert planned.round.random == list(range(50))
    assert 50 <= planned.needs.low < planned.needs.likely < planned.needs.high < 1000


@pytest.mark.parametrize("size", [1, 2, 30, 51, 300])
@pytest.mark.parametrize("goal", [Goal(0.7), Goal(0.99), Goal(0.7, "machine"), Goal(0.99, "machine")], ids=str)
def test_every_project_finishes_and_reads_nothing_twice(size, goal):
    stages = list(rounds(pool(size), goal))
    last, planned, _ = stages[-1]
    assert (planned.is_ready, planned.step, planned.needs) == (True, "done", (0, 0, 0))
    assert sum(len(reasons) for *_, reasons in stages) == last.is_read.sum()
    assert size < 30 or truly_delivered(last) >= goal.qwk


@pytest.mark.parametrize("batch_size", [1, 7, 25])
@pytest.mark.parametrize("goal", [GOAL, Goal(0.8, "machine")], ids=str)
def test_the_strategy_picks_half_of_each_later_round(batch_size, goal):
    stages = list(rounds(pool(150, noise=0.8), goal, batch_size))[1:-2]
    assert stages
    for *_, reasons in stages:
        assert len(reasons) == max(batch_size, 2)
        assert Counter(reasons.values())["strategy"] >= len(reasons) / 2


def test_unread_scores_are_never_looked_at_and_the_plan_is_always_the_same():
    evidence = pool(read=80)
    hidden = with_trait(evidence, human=np.where(evidence.is_read, evidence.traits[0].human, -99))
    assert plan(hidden, GOAL) == plan(evidence, GOAL)


def test_with_everything_read_delivered_qwk_is_one_and_the_machines_is_plain_qwk():
    evidence = pool(200, read=200, students=np.arange(200) % 3 + 1)
    each, figures = evidence.traits[0], plan(evidence, GOAL).weakest
    assert (figures.delivered, figures.bound) == (1, 1)
    expected = qwk(np.repeat(each.human, evidence.students), np.repeat(each.machine, evidence.students))
    assert figures.machine.low < figures.machine.value == pytest.approx(expected)


@pytest.mark.parametrize("middle", [2, -0.3], ids=["even", "mostly zeros"])
def test_the_interval_and_the_bound_hold_after_the_least_sure_are_read(middle):
    covered, held, slack = [], [], []
    for seed in range(100):
        evidence = pool(seed=seed, read=80, middle=middle, noise=0.7)
        each = evidence.traits[0]
        evidence = marked(evidence, np.argsort(-np.abs(each.raw.clip(0, 4) - each.machine))[:300])
        figures = plan(evidence, Goal(0.5)).weakest
        covered.append(figures.machine.low <= qwk(each.human, each.machine) <= figures.machine.high)
        held.append(figures.bound <= truly_delivered(evidence))
        slack.append(truly_delivered(evidence) - figures.bound)
    assert np.mean(covered) >= 0.92 and np.mean(held) >= 0.92
    assert np.mean(slack) < 0.15


def test_choosing_the_essays_that_the_machine_has_right_does_not_flatter_it():
    errors = []
    for seed in range(30):
        evidence = pool(seed=seed, read=100, noise=0.8)
        right = np.flatnonzero((evidence.traits[0].human == evidence.traits[0].machine) & evidence.is_unread)
        evidence = marked(evidence, right[-300:], State.CHOSEN)
        errors.append(plan(evidence, GOAL).weakest.delivered - truly_delivered(evidence))
    assert abs(np.mean(errors)) < 0.015


@pytest.mark.parametrize("seed", range(8))
def test_a_useless_machine_scores_nothing(seed):
    evidence = pool(300, seed)
    stages = list(rounds(with_trait(evidence, human=np.roll(evidence.traits[0].human, 1)), Goal(0.7)))
    assert stages[-1][0].is_read.all()
    assert "read-all" in [planned.step for each, planned, _ in stages if each.is_read.sum() <= 150]
    assert any(planned.weakest.bound > 0.7 and not planned.is_ready for _, planned, _ in stages[1:])


def test_scores_that_never_vary_are_all_read():
    evidence = with_trait(pool(120), raw=np.full(120, 2.0), machine=np.full(120, 2), human=np.full(120, 2))
    last, planned, _ = list(rounds(evidence, Goal(0.7)))[-1]
    assert planned.is_ready and last.is_read.all()


def test_a_small_pool_is_told_at_once_to_read_all():
    assert plan(pool(70), Goal(0.7)).step == "read-all"
    assert not forecast.is_small(300, Goal(0.7))
    assert forecast.is_small(120, STANDARD) and not forecast.is_small(200, STANDARD)


@pytest.mark.parametrize(("texts", "goal"), [(119, Goal(0.7)), (119, STANDARD), (300, STANDARD)])
def test_the_first_forecast_for_a_small_pool_allows_for_reading_it_all(texts, goal):
    needs = forecast.before_reading(texts, goal, are_short_answers=False)
    assert needs.low < 60 and needs.high == texts
    assert forecast.before_reading(2000, goal, are_short_answers=False).high < 1000


def test_the_weakest_trait_decides():
    good = pool(read=150, noise=0.2)
    both = replace(good, traits=[*good.traits, trait(1000, np.random.default_rng(1), noise=1.2)])
    assert plan(good, Goal(0.8)).is_ready
    planned = plan(both, Goal(0.8))
    assert not planned.is_ready and planned.weakest == replace(planned.traits[1], share=None)
    assert truly_delivered(list(rounds(both, Goal(0.8)))[-1][0], 1) >= 0.8


def test_a_goal_on_the_machine_is_not_met_by_reading():
    evidence = pool(read=800, noise=0.8)
    assert plan(evidence, GOAL).is_ready
    planned = plan(evidence, Goal(0.9, "machine"))
    assert (planned.is_ready, planned.step, planned.needs.likely) == (False, "read-all", 200)


def test_flagged_texts_are_read_before_the_plan_is_done():
    evidence = replace(pool(noise=0.2), held=np.arange(1000) % 20 == 7)
    stages = list(rounds(evidence, Goal(0.7)))
    assert [planned.step for _, planned, _ in stages] == ["measure", "flagged", "flagged", "done"]
    assert stages[1][1].is_ready and stages[1][1].needs == (47, 47, 47)
    assert stages[-1][0].is_read[evidence.held].all()


def test_a_gap_ends_the_sample_and_is_served_first_but_a_dropped_text_is_no_gap():
    evidence = pool(read=90)
    gap = plan(marked(evidence, [20], State.UNREAD), GOAL)
    assert (gap.random_reads, gap.weakest, gap.round.random[:2]) == (20, None, [20, 90])
    assert plan(marked(evidence, [20], State.DROPPED), GOAL).random_reads == 89


def test_late_essays_get_their_share_of_random_reads_before_any_verdict():
    evidence = replace(pool(2000, read=100, noise=0.2), tickets=np.ones(1000, int))
    human = evidence.traits[0].human.copy()
    human[1000:] = np.roll(human[1000:], 1)
    stages = list(rounds(with_trait(evidence, human=human), Goal(0.7)))
    assert not stages[0][1].is_ready and min(stages[0][2]) >= 1000
    assert truly_delivered(stages[-1][0]) >= 0.7


@pytest.mark.parametrize("by_student", [True, False])
def test_the_sample_stands_for_all_the_students(by_student):
    counts, totals = np.where(np.arange(400) < 20, 30, 1), []
    for seed in range(300):
        tickets = counts if by_student else np.ones(400, int)
        order = np.argsort(np.random.default_rng(seed).exponential(size=400) / tickets)
        draw = Draw.of(replace(pool(400, read=50, students=counts[order]), tickets=tickets[order]))
        totals.append(draw.stands_for.sum() + counts[order][:50].sum())
    assert np.mean(totals) == pytest.approx(counts.sum(), rel=0.05)
    assert (np.std(totals) < 100) == by_student


def test_a_text_that_many_wrote_is_read_first():
    students = np.where(np.arange(1000) == 900, 200, 1)
    evidence = replace(pool(read=60, students=students), tickets=np.ones(1000, int))
    assert plan(evidence, Goal(0.95)).round.unsure[0] == 900


def test_predictions_for_the_head_of_a_large_pool_are_enough():
    whole = pool(20_000, read=200)
    head = plan(with_trait(whole, raw=np.where(np.arange(20_000) < 2000, whole.traits[0].raw, np.nan)), GOAL)
    assert head.weakest.delivered == pytest.approx(plan(whole, GOAL).weakest.delivered, abs=0.01)
    assert max(*head.round.shortlist, *head.round.unsure) < 2000


def test_a_round_is_never_empty_for_lack_of_predictions():
    evidence = pool(read=300, noise=0.8)
    _, _, reasons = next(
        rounds(with_trait(evidence, raw=np.where(evidence.is_read, evidence.traits[0].raw, np.nan)), GOAL)
    )
    assert len(reasons) == 25


def test_a_budget_cuts_the_round_and_says_what_it_buys():
    evidence = pool(read=100, noise=0.8)
    planned = plan(evidence, GOAL, budget=10)
    assert planned.round.size == 10 and plan(evidence, GOAL, budget=-3).round.size == 0
    assert planned.buys(0).qwk == pytest.approx(planned.weakest.delivered)
    assert planned.buys(0).qwk < planned.buys(110).qwk < planned.buys(400).qwk < planned.buys(5000).qwk == 1
    assert all(point.low <= point.qwk <= point.high and point.bound <= point.qwk for point in planned.curve)


def test_the_forecast_narrows_and_mostly_holds():
    held = []
    for seed in range(6):
        stages = list(rounds(pool(seed=seed, noise=0.8), Goal(0.85), 50))
        end = stages[-1][0].is_read.sum()
        ranges = [(each.is_read.sum() + np.array(planned.needs)) for each, planned, _ in stages[1:-1]]
        held += [low <= end <= high for low, _, high in ranges]
        assert np.ptp(ranges[-1]) <= np.ptp(ranges[0])
    assert np.mean(held) >= 0.6
