import numpy as np
import pytest

from annotate.engine.metrics import qwk
from annotate.engine.planning.estimates import TotalResults
from annotate.engine.planning.evidence import Evidence, State, Trait
from annotate.engine.planning.sitting import Item, Sitting
from annotate.engine.planning.total_plan import plan

STUDENTS, RANDOM = 800, 100


def made_up(seed, items=8, bias=0.0):
    """The items share an ability, which the machine sees only in part. It is `bias` too kind to the last quarter."""
    rng = np.random.default_rng(seed)
    ability, made, true, delivered = rng.normal(size=STUDENTS), [], 0, 0
    is_favoured = rng.random(STUDENTS) < 0.25
    for _ in range(items):
        merit = 0.8 * ability + 0.6 * rng.normal(size=STUDENTS)
        human = np.rint(2 + merit).clip(0, 4).astype(int)
        raw = 2 + 0.5 * (merit + rng.normal(size=STUDENTS)) + bias * is_favoured
        machine = np.rint(2 + 1.4 * (raw - 2)).clip(0, 4).astype(int)
        is_read = (np.arange(STUDENTS) < RANDOM) | (np.abs(raw - 2) < 0.15)
        ones, states = np.ones(STUDENTS, int), np.where(is_read, State.PLANNED, State.UNREAD)
        evidence = Evidence(ones, ones, states, np.zeros(STUDENTS, bool), [Trait(5, raw, machine, human)], seed)
        made.append(Item(evidence, np.arange(5.0), np.arange(STUDENTS)))
        true, delivered = true + human, delivered + np.where(is_read, human, machine)
    return Sitting(made, np.zeros(STUDENTS), seed), true, delivered, is_favoured


def test_the_delivered_qwk_allows_for_errors_that_the_items_share():
    gaps, is_safe = [], []
    for seed in range(30):
        sitting, true, delivered, _ = made_up(seed)
        found = plan(sitting, 0.99, 25).figures
        gaps.append(found.delivered - qwk(true, delivered))
        is_safe.append(found.bound <= qwk(true, delivered))
    independent = sum(((item.machine - item.human) ** 2)[item.evidence.is_unread].sum() for item in sitting.items)
    assert ((true - delivered) ** 2).sum() > 1.15 * independent
    assert abs(np.mean(gaps)) < 0.006 and np.mean(is_safe) >= 0.9


def test_a_group_that_the_machine_favours_is_corrected_by_its_own_random_students():
    held, counted = [], []
    for seed in range(30):
        sitting, true, delivered, group = made_up(seed, bias=0.5)
        found, share = TotalResults(sitting, [0], 18).of(group).passing, (true[group] >= 18).mean()
        held.append(found.low <= share <= found.high)
        counted.append((delivered[group] >= 18).mean() - share)
    assert np.mean(held) >= 0.85 and np.mean(counted) > 0.15


@pytest.mark.parametrize("budget", [None, 7, 0])
def test_a_round_has_only_unread_texts_and_stays_within_the_budget(budget):
    sitting = made_up(0)[0]
    rounds = plan(sitting, 0.99, 25, budget).rounds
    assert sum(own.size for own in rounds) == (8 * 25 if budget is None else budget)
    for item, own in zip(sitting.items, rounds, strict=True):
        ranks = [*own.random, *own.unsure]
        assert len(set(ranks)) == own.size and item.evidence.can_be_read[ranks].all()
