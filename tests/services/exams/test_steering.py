"""A test's goal, and its items' own."""

from annotate.domain import GUARD_ALONE, STANDARD, Goal
from tests.services.exams.science import ANSWERS, ITEMS, create


def test_goals_that_items_were_given_beside_the_totals_stay(tmp_path):
    test, own = create(tmp_path, ANSWERS.head(20)), Goal(0.8)

    def after(**asked):
        test.goal(**asked)
        return test._handle.exam.goal, [item.project.aim for item in test._handle.items().values()]

    assert after(qwk=0.9) == (0.9, [STANDARD] * 3)
    assert after(of="total") == (0.9, [GUARD_ALONE] * 3)
    for item in ITEMS:
        test.item(item).goal(qwk=0.8, of="delivered")
    assert after(of="total", qwk=0.95) == (0.95, [own] * 3)
    assert after(of="items") == (None, [own] * 3)
    assert after(of="total") == (0.8, [GUARD_ALONE] * 3)
    test.item("Ramp").goal(qwk=0.8, of="delivered")
    assert after(of="items") == (None, [STANDARD, STANDARD, own])
    assert after(differ=10) == (None, [Goal(0, "differ", 0.1)] * 3)
