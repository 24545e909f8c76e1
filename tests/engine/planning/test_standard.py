from dataclasses import replace

import numpy as np
import pytest

from annotate.domain import STANDARD, Goal
from annotate.engine.planning import standard
from annotate.engine.planning.evidence import SecondReads
from annotate.engine.planning.plan import plan
from annotate.engine.planning.quality import Audited
from annotate.errors import AnnotateError
from annotate.simulation.rehearsal import Truth
from tests.engine.planning.pools import pool, rounds


def end(evidence, goal=STANDARD):
    *_, (last, planned, _) = rounds(evidence, goal, 50)
    assert planned.step == "done"
    return last, planned.share(goal), Truth.of(last, last.traits[0].human)


def with_second_reads(evidence, gaps, **options):
    seconds = SecondReads(list(range(len(gaps))), list(gaps), **options)
    return replace(evidence, traits=[replace(evidence.traits[0], second_reads=seconds)])


def with_human(evidence, human):
    return replace(evidence, traits=[replace(evidence.traits[0], human=human)])


def test_peoples_reads_earn_a_weak_machine_nothing():
    weak = pool(read=800, noise=1.2)
    assert plan(weak, Goal(0.7)).is_ready and not plan(weak, STANDARD).is_ready


def test_ready_holds_and_the_range_of_students_covers_the_truth():
    ends = [end(pool(600, seed, noise=0.5)) for seed in range(20)]
    scored = [(share, truth) for _, share, truth in ends if truth.by_machine]
    assert len(scored) >= 15 and all(truth.agreement > 0.7 for _, truth in scored)
    assert sum(truth.far_off for _, truth in scored) < 0.015 * sum(truth.by_machine for _, truth in scored)
    held = [
        share.differing.low <= truth.differing / truth.by_machine <= share.differing.high for share, truth in scored
    ]
    assert np.mean(held) >= 0.85


def test_short_answers_face_a_higher_bar_and_people_get_the_riskiest():
    evidence = pool(noise=0.55, middle=-0.2)
    essays, short = end(evidence), end(replace(evidence, are_short_answers=True))
    assert [each[1].people.bar(STANDARD) for each in (essays, short)] == [0.72, 0.83]
    assert 0 < short[2].by_machine < essays[2].by_machine and short[2].agreement >= 0.83
    unread = Truth.of(evidence, evidence.traits[0].human)
    assert short[2].differing / short[2].by_machine < 0.6 * unread.differing / unread.by_machine


def test_a_machine_that_is_close_on_the_whole_but_often_far_off_is_not_ready():
    good = pool(read=400, noise=0.1)
    human = good.traits[0].human.copy()
    human[::20] = (human[::20] + 2) % 4
    share = plan(with_human(good, human), STANDARD).share(STANDARD)
    assert share.is_close_enough(STANDARD) and share.has_gross_errors
    assert (
        not plan(with_human(good, human), STANDARD).is_ready
        and not plan(good, STANDARD).share(STANDARD).has_gross_errors
    )


def test_the_lowest_score_goes_out_only_where_it_is_very_likely_right():
    evidence = pool(noise=0.45, middle=1.0)
    last, share, _ = end(evidence)
    trait = evidence.traits[0]
    lowest = trait.machine == 0
    assert share.unsure_lowest == 0 and (lowest & last.is_left).sum() > 50
    assert np.mean(trait.human[lowest & last.is_left] == 0) > 0.93 > np.mean(trait.human[lowest] == 0)


def test_a_few_second_reads_move_the_bar_little_and_many_decide_it():
    def bar(gaps):
        return plan(with_second_reads(pool(read=500), gaps), STANDARD).share(STANDARD).people.bar(STANDARD)

    assert bar([]) == 0.72 < bar([0] * 3) < 0.75 and bar([0] * 500) > 0.93
    assert bar([2, -2] * 100) == standard.LOWEST_BAR


def test_people_who_are_often_far_apart_allow_the_machine_as_much_but_one_slip_does_not():
    def allowed(gaps):
        return plan(with_second_reads(pool(read=500), gaps), STANDARD).share(STANDARD).people.far_off

    assert allowed([2, 0, 0, 0, 0]) == standard.FAR_OFF and allowed([2, *[0] * 9] * 40) == pytest.approx(0.08, abs=0.01)


def test_a_goal_in_students_holds_and_a_stricter_one_costs_more():
    loose, strict = (end(pool(noise=0.4), Goal(0, "differ", share))[2] for share in (0.25, 0.1))
    assert strict.differing <= 100 < loose.differing <= 250 and 0 < strict.by_machine < loose.by_machine


def test_the_curve_says_how_few_would_differ():
    planned = plan(pool(read=100), STANDARD)
    share, differing = planned.share(STANDARD), [point.differing for point in planned.curve]
    assert differing[0] == pytest.approx(share.differing.value * share.students)
    assert differing == sorted(differing, reverse=True) and differing[-1] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("gaps", "overturns"),
    [([0, 0, 1] * 40, False), ([0] * 60, False), ([1] * 119 + [0], True), ([2, *[0] * 11] * 10, True)],
)
def test_an_audit_overturns_only_what_it_shows_to_be_wrong(gaps, overturns):
    share = plan(pool(read=200, noise=0.3), STANDARD).share(STANDARD)
    audit = Audited.of(np.array(gaps), share, STANDARD)
    assert audit.overturns == overturns and audit.agreement.low < audit.agreement.value <= audit.agreement.high
    assert Audited.of(np.array(gaps[:29]), share, STANDARD) is None


@pytest.mark.parametrize(("words", "is_short"), [("word " * 40, True), ("word " * 120, False), ("火车" * 100, False)])
def test_short_answers_are_told_by_their_words(words, is_short):
    assert standard.are_short_answers([words] * 3) == is_short


@pytest.mark.parametrize(
    ("old", "asked", "message"),
    [
        (STANDARD, {"differ": 0}, "between 0 and 100"),
        (STANDARD, {"differ": float("nan")}, "between 0 and 100"),
        (STANDARD, {"differ": 10, "qwk": 0.8}, "not by both"),
        (STANDARD, {"of": "differ"}, "--differ"),
        (Goal(0, "differ", 0.1), {"qwk": 0.8}, "--of"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(old, asked, message):
    with pytest.raises(AnnotateError, match=message):
        standard.chosen_goal(old, **asked)
