"""One model of a team's reads. The teams are made up."""

import numpy as np
import pytest

from annotate.engine.scorers import Reads, Team, adjusted, drift


def sound(person, place, score, rng):
    return score


def habits(seed, count, people=8, fault=sound, twice=1.0, machine=np.nan):
    """The share `twice` of the essays has a second read. `machine` is the size of its error."""
    rng = np.random.default_rng(seed)
    first, quality = rng.integers(people, size=count), rng.normal(2.5, 0.85, count)
    sides = first, (first + rng.integers(1, people, count)) % people
    scores = [fault(side, np.arange(count), quality + rng.normal(0, 0.35, count), rng) for side in sides]
    kept = np.column_stack([np.ones(count, bool), rng.random(count) < twice])
    essay, expected = np.arange(count), quality + machine * rng.normal(size=count)
    columns = ([essay] * 2, sides, np.rint(scores).clip(0, 4).astype(int), [expected] * 2)
    return Team(Reads(*(np.column_stack(each)[kept] for each in columns))).habits()


def named(found):
    return {who: each.finding for who, each in found.items() if each.finding}


def test_the_harsh_and_the_random_scorer_are_named_and_nobody_else():
    def fault(person, _, score, rng):
        return np.where(person == 1, rng.permutation(score), score - 0.5 * (person == 0))

    found = [named(habits(seed, 240, fault=fault)) for seed in range(20)]
    assert sum({who: each.fault for who, each in run.items()} == {0: "harsh", 1: "erratic"} for run in found) >= 17
    assert sum(bool(named(habits(seed, 1000))) for seed in range(40)) <= 1


def test_the_machine_shows_what_a_few_second_reads_cannot():
    def fault(person, _, score, rng):
        return score - 0.5 * (person == 0)

    with_it, without = ([habits(seed, 300, 5, fault, 0.1, error) for seed in range(10)] for error in (0.4, np.nan))
    assert sum(list(named(each)) == [0] for each in with_it) >= 9 > 4 >= sum(bool(named(each)) for each in without)
    assert np.mean([each[0].severity.value for each in with_it]) == pytest.approx(-0.5, abs=0.08)


def test_noise_is_each_scorers_own():
    found = habits(0, 2000, 5, lambda person, _, score, rng: score + (person == 2) * rng.normal(0, 0.7, len(score)))
    assert found[2].noise > 0.7 and max(found[who].noise for who in (0, 1, 3, 4)) < 0.55


def test_drift_after_a_long_sound_start():
    found = habits(0, 1400, fault=lambda person, place, score, _: score + 0.8 * (person == 3) * (place > 1250))
    assert {who: (each.fault, each.lately) for who, each in named(found).items()} == {3: ("lenient", True)}
    assert drift(np.repeat([0.0, 1.0], [60, 30])).low > 0 > drift(np.tile([0.0, 1.0], 45)).low


def test_of_two_scorers_who_differ_neither_is_blamed_alone():
    found = named(habits(0, 80, 2, lambda person, _, score, rng: score - 0.7 * person))
    assert {who: (each.fault, each.only_partner) for who, each in found.items()} == {0: ("lenient", 1), 1: ("harsh", 0)}


def test_an_adjustment_moves_the_likeliest_and_stays_on_the_scale():
    given, expected = np.array([1, 1, 4, 2]), np.array([1.1, 1.9, 9, 2.5])
    assert adjusted(given, expected, -0.5, 5).tolist() == [1, 2, 4, 3]
    assert adjusted(given, expected, 1.25, 5).tolist() == [0, 0, 3, 0]
    assert adjusted(given, expected, -9, 5).tolist() == [4] * 4
