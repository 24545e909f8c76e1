"""The table of essays, and what a lead can do about one."""

import pytest
from playwright.sync_api import expect

from annotate.files.essays import Essay
from tests.browser.harness import choose, essay_on, expect_said, fill, go_to, press, settle
from tests.helpers import DEMO, LABELS, as_dicts, handle_of, score_round, screened, start_sealed


def column(page, number):
    return page.get_by_role("table", name="Essays").locator(f"tbody td:nth-child({number})")


def exported(store, project):
    return {row["essay_id"]: row["score"] for row in as_dicts(handle_of(store, project).table("scores"))}


@pytest.fixture
def trained(site):
    project = start_sealed(site.store, [*DEMO[:60], Essay("zebra", f"A <b>quagga</b>. {DEMO[60].text}")])
    score_round(site.store, project)
    return screened(site.store, project)


def test_search_sort_filter_open_and_back(site, trained):
    page = site.lead("essays")
    expect(column(page, 1)).to_have_text([each.id for each in DEMO[:25]])
    column(page, 1).last.click()
    expect(page.get_by_role("heading", name=DEMO[24].id)).to_be_in_viewport()
    page.go_back()
    expect(column(page, 1)).to_have_count(25)
    press(page, "Next")
    expect(column(page, 1).first).to_have_text(DEMO[25].id)

    choose(page, "Show", "Scored by a person")
    expect(column(page, 3)).to_have_text(["a person"] * 10)
    scores = sorted(str(LABELS[name]) for name in column(page, 1).all_text_contents())
    press(page, "Score")
    expect(column(page, 2)).to_have_text(scores)
    press(page, "Score ↑")
    expect(column(page, 2)).to_have_text(scores[::-1])

    choose(page, "Show", "All essays")
    fill(page, "Search", "no such words")
    expect(page.get_by_text("No essay matches")).to_be_visible()
    fill(page, "Search", "QUAGGA")
    expect(column(page, 1)).to_have_text(["zebra"])
    for go_back in (page.go_back, lambda: press(page, "← Back to the table")):
        column(page, 6).click()
        expect(page.locator(".annotate-essay")).to_contain_text("A <b>quagga</b>.")
        go_back()
        expect(column(page, 1)).to_have_text(["zebra"])
        expect(page.get_by_label("Search", exact=True)).to_have_value("QUAGGA")
        settle(page)


def test_a_regrade_in_a_frozen_project_changes_one_score(site, trained):
    handle_of(site.store, trained).freeze()
    before = exported(site.store, trained)
    new = "0" if before["zebra"] != "0" else "1"
    page = site.lead("essays?essay=zebra")
    page.locator("summary").get_by_text("Regrade").click()
    choose(page, "Score", new)
    press(page, "Regrade")
    expect_said(page, "A regrade needs a reason")
    fill(page, "Reason", "Appeal upheld")
    choose(page, "Or a condition code", "off topic")
    press(page, "Regrade")
    expect_said(page, "Which do you mean, the score or the condition code?")
    page.get_by_role("button", name="Clear value").last.click()
    press(page, "Regrade")
    expect_said(page, f"Regraded zebra from {before['zebra'] or 'no score'} to {new}")
    expect(page.get_by_role("row", name="Appeal upheld")).to_be_visible()
    assert exported(site.store, trained) == before | {"zebra": new}


def test_a_lone_lead_scores_what_she_skipped_and_then_all_blanks(site):
    project = start_sealed(site.store, [DEMO[0], Essay("blank 1", ""), Essay("blank 2", " ")], holdout=0)
    page = site.lead()
    press(page, "Score essays")
    essay_on(page)
    press(page, "Skip")
    expect(page.locator("#message")).to_contain_text("Skipped")
    go_to(page, "Progress")
    press(page, "Open the essay")
    choose(page, "Score", "3")
    press(page, "Save my score")
    expect_said(page, "Saved your score")
    go_to(page, "Progress")
    press(page, "See which")
    expect(column(page, 1)).to_have_text(["blank 1", "blank 2"])
    press(page, "Score the blanks")
    expect_said(page, "Gave blank essays the lowest score, 0: 2.")
    assert exported(site.store, project) == {DEMO[0].id: "3", "blank 1": "0", "blank 2": "0"}
