"""A language model is tried, reads the rest, has its scores confirmed, and drafts a comment."""

import pytest
from playwright.sync_api import expect

from tests.browser.harness import PHONE, choose, essay_on, expect_said, expect_scored, fill, open_tab, press
from tests.browser.test_accessibility import FITS, OURS, serious
from tests.engine.llm.mock import says
from tests.services.first_reader.test_key_points import NAME_OF, STUDENTS, fallible, first_words
from tests.services.scoring import ramp

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_from_the_offer_to_confirmed_scores_and_a_comment(site, llm):
    llm.answer, project = fallible, ramp.create(site.store.folder, STUDENTS)
    project.goal(differ=0.5)
    ramp.tick_batch(project)
    page = site.lead("progress")
    press(page, "Try a language model")
    fill(page, "Address", llm.url)
    fill(page, "Model name", "small")
    expect(page.get_by_text("Essays to send: 50.")).to_be_visible()
    press(page, "Send the essays")
    expect(page.get_by_text("of 50 essays. Its QWK with them is")).to_be_visible()
    page.get_by_text("Where they differ").click()
    expect(page.get_by_text("and the model 0.").first).to_be_visible()
    expect(page.get_by_text("which are not sent again: 50.")).to_be_visible()
    press(page, "Send the essays")
    expect(page.get_by_text("Nothing needs to be sent")).to_be_visible()

    open_tab(page, "Goal")
    page.get_by_text("A person confirms every score").click()
    expect_said(page, "suggestions on")
    page.set_viewport_size(PHONE)
    page.goto(f"{site.server.url}/score")
    confirmed = 0
    for done in range(1, 9):
        text = essay_on(page)
        if page.locator("#essay q").count():
            assert page.locator("#essay q").inner_text() in first_words(text)
            expect(page.locator("#points [aria-pressed=true]")).to_have_count(len(ramp.has(NAME_OF[text])))
            assert page.evaluate(FITS) and not serious(page, OURS)
        confirmed += "suggests this score" in page.locator("#practice").inner_text()
        page.keyboard.press("Enter")
        expect_scored(page, done)
    assert 0 < confirmed == (project.export(reads=True)["swayed_by"] == "suggestion").sum()

    llm.answer = lambda _: says('{"comment": "Say why <b>it</b> slows."}')
    page = site.lead("settings?tab=Language+model")
    choose(page, "What it does", "Draft comments for students")
    fill(page, "Only for the student of this id", NAME_OF[text])
    expect(page.get_by_text("Essays to send: 1.")).to_be_visible()
    press(page, "Send the essays")
    press(page, "See its drafts")
    expect(page.get_by_label("Comment", exact=True)).to_have_value("Say why <b>it</b> slows.")
    press(page, "Approve")
    expect(page.get_by_text("Waiting for you: 0. Approved: 1.")).to_be_visible()
