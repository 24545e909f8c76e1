from tests.browser.harness import choose, go_to
from tests.helpers import LABELS
from tests.walkthroughs import a_class, team


def test_a_class_goes_from_canvas_to_the_gradebook(site, tmp_path):
    reads, (_points_possible, *rows) = a_class.walk(site.lead(), site.browser, tmp_path)
    grades = [float(row["Trail essay (771)"]) for row in rows]
    assert reads < len(grades) == 120 and set(grades) == {0, 5, 10, 15, 20}
    labels = list(LABELS.values())[:120]
    assert sum(grade == 5 * label for grade, label in zip(grades, labels, strict=True)) > reads


def test_a_team_scores_a_test(site, tmp_path):
    page = site.lead()
    rows = team.walk(page, site.browser, tmp_path)
    assert len(rows) == 240
    for row in rows:
        parts = [int(row[name]) for name in ("Puddle", "Plants", "Ramp", "Ramp", "Multiple choice")]
        assert int(row["total"]) == sum(parts)
    go_to(page, "Home")
    page.get_by_role("link", name="Plants").click()
    choose(page, "Project", "Science (all items)")
    page.get_by_text("The test is frozen, and its scores are final.").wait_for()
