"""Means and shares, and the order of students that they rest on."""

from dataclasses import replace

import numpy as np
import pytest

from annotate.engine import sampling
from annotate.engine.planning.estimates import Results
from annotate.engine.planning.evidence import State
from annotate.errors import AnnotateError
from tests.engine.planning.pools import marked, pool

VALUES = [1, 1.5, 2, 2.5, 3]


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_with_everything_read_results_are_counts_of_students():
    evidence = marked(pool(12, read=12, students=np.arange(12) + 1), [3], State.DROPPED)
    scores = np.repeat(np.take(VALUES, evidence.traits[0].human), evidence.weights.astype(int))
    results = Results(evidence, VALUES)
    result = results.of(pass_mark=2)
    assert result.students == len(scores) == 74
    assert result.mean.low == result.mean.high == pytest.approx(scores.mean())
    assert result.passing.low == result.passing.high == pytest.approx(np.mean(scores >= 2))
    assert results.of(np.array([3])) is None and results.near(2, 5) == []


def test_a_harsh_machine_is_corrected_overall_and_in_a_group_that_it_wrongs():
    covered, errors = [], []
    for seed in range(100):
        evidence = pool(seed=seed, read=120)
        each, group = evidence.traits[0], np.arange(0, 1000, 10)
        human = each.human.copy()
        human[group] = np.minimum(human[group] + 1, 4)
        harsh = replace(each, raw=each.raw - 0.6, machine=np.rint(each.raw - 0.6).clip(0, 4).astype(int), human=human)
        results = Results(replace(evidence, traits=[harsh]), range(5))
        everyone, some = results.of(pass_mark=3), results.of(group, 3)
        errors.append(everyone.passing.value - np.mean(human >= 3))
        covered.append(
            [
                covers(everyone.mean, human.mean()),
                covers(everyone.passing, np.mean(human >= 3)),
                covers(everyone.shares[1], np.mean(human == 1)),
                covers(some.mean, human[group].mean()),
                covers(some.passing, np.mean(human[group] >= 3)),
            ]
        )
        assert sum(share.value for share in some.shares) == pytest.approx(1)
    assert np.mean(covered, axis=0).min() >= 0.9
    assert abs(np.mean(errors)) < 0.01


def test_reads_near_the_pass_mark_narrow_the_margin_more_than_others():
    evidence = pool(read=100)

    def width(ranks):
        passing = Results(marked(evidence, ranks), range(5)).of(pass_mark=3).passing
        return passing.high - passing.low

    assert width(Results(evidence, range(5)).near(3, 300)) < 0.85 * width(range(700, 1000))


def test_too_little_to_go_on_says_what_to_do():
    with pytest.raises(AnnotateError, match="Score the next batch"):
        Results(pool(read=10), VALUES)
    evidence = pool(read=50)
    evidence.traits[0].raw[-1] = np.nan
    with pytest.raises(AnnotateError, match="Wait until all are scored"):
        Results(evidence, VALUES)


def test_an_order_of_students_puts_a_common_text_early_and_is_shared_by_items():
    texts = ["I don't know"] * 200 + [f"answer {n}" for n in range(200)] + [" "]
    for seed in range(10):
        ranks = sampling.ranks(texts, seed, by_student=True)
        assert ranks[-1] is None and set(ranks[:-1]) == set(range(201))
        assert len(set(ranks[:200])) == 1 and ranks[0] < 10
    other = sampling.ranks([f"another {n}" for n in range(401)], seed, by_student=True)
    assert np.argsort(other[200:400]).tolist() == np.argsort(ranks[200:400]).tolist()
