from tests.browser.harness import go_to
from tests.walkthroughs import team


def test_a_team_scores_a_test(site, tmp_path):
    page = site.lead("home")
    rows = team.walk(page, site.browser, tmp_path)
    assert len(rows) == 240
    for row in rows:
        parts = [int(row[name]) for name in ("Puddle", "Plants", "Ramp", "Ramp", "Multiple choice")]
        assert int(row["total"]) == sum(parts)
    go_to(page, "Home")
    page.get_by_role("link", name="Plants").click()
    page.get_by_role("link", name="All items of Science").click()
    page.get_by_text("The test is frozen, and its scores are final.").wait_for()
