"""A planned project in the browser: the trade, the goal, and how the students did."""

import pytest
from playwright.sync_api import expect

from annotate.files.essays import Essay
from tests.browser.harness import choose, download, expect_said, fill, go_to, open_figures, press
from tests.helpers import DEMO, batch_ids, handle_of, parse_csv, score_round, screened, start_project


@pytest.fixture
def planned(site):
    essays = [Essay(essay.id, essay.text, {"Class": "ab"[place % 2]}) for place, essay in enumerate(DEMO[:200])]
    project = start_project(site.store, essays, batch_size=20)
    handle_of(site.store, project).set_goal(0.97, of="delivered")
    score_round(site.store, project)
    return screened(site.store, project)


def test_the_lead_sees_the_trade_and_can_score_the_rest_by_hand(site, planned):
    page = site.lead()
    open_figures(page)
    expect(page.get_by_text("People have read 25% of the essays")).to_contain_text("Machine QWK is")
    expect(page.get_by_text("The goal is met when")).to_be_visible()
    go_to(page, "Settings", "Goal")
    fill(page, "Budget of reads", "65")
    press(page, "Save goal")
    expect_said(page, "65")
    go_to(page, "Progress")
    too_small = page.get_by_text("The budget of 65 reads is likely too small. It buys")
    expect(too_small.locator("visible=true")).to_be_visible()
    press(page, "Score the rest by hand")
    expect_said(page, "Scoring still stops at the budget of 65 reads")
    press(page, "Go back to the goal")
    expect(page.get_by_role("button", name="Score the rest by hand")).to_be_visible()


def test_every_page_of_results_says_first_who_would_differ_and_the_goal_can_be_set_that_way(site, planned):
    page = site.lead()
    for place in (("Progress",), ("Results", "Scores"), ("Results", "Gradebook"), ("Settings", "Goal")):
        go_to(page, *place)
        expect(page.get_by_text("You would give another score to about")).to_be_in_viewport()
    choose(page, "Goal", "Few students get another score")
    fill(page, "Students who may differ, %", "150")
    press(page, "Save goal")
    expect_said(page, "between 0 and 100")
    fill(page, "Students who may differ, %", "5")
    press(page, "Save goal")
    expect_said(page, "at most 5% of the students")
    choose(page, "Goal", "As good as a second scorer")
    press(page, "Save goal")
    expect_said(page, "Set the goal to the standard.")
    go_to(page, "Progress")
    open_figures(page)
    expect(page.get_by_text("The bar is 0.83")).to_contain_text("is assumed")


def test_results_by_group_and_reads_near_the_pass_mark(site, planned):
    page = site.lead()
    go_to(page, "Results", "Students")
    fill(page, "Pass mark", "7")
    expect(page.get_by_text("The pass mark 7 is outside the scale 0-4")).to_be_visible()
    fill(page, "Pass mark", "3")
    choose(page, "Group by", "Class")
    expect(page.get_by_role("row").filter(has_text="%")).to_have_count(3)
    rows = parse_csv(download(page, "This table (CSV)"))
    assert [(row["group"], row["students"]) for row in rows] == [("all", "200"), ("a", "100"), ("b", "100")]
    expect(page.get_by_role("row", name="all")).to_contain_text(f"{float(rows[0]['mean']):.2f}")
    fill(page, "Reads to spend", "4")
    press(page, "Add them to the scoring")
    expect_said(page, "review queue: 4")
    assert len(batch_ids(site.store, planned, review=True)) == 4
