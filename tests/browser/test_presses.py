"""A press acts once, and what came of it is shown, however the page is hurried."""

import pytest
from playwright.sync_api import expect

from annotate.services.scoring import access
from tests.browser.harness import expect_said, fill, press, settle
from tests.helpers import invite, progress, score_round, screened, start_project
from tests.services.exams import science

OFTEN = "const every = setInterval; window.setInterval = (call, ms, ...rest) => every(call, ms / 20, ...rest)"


@pytest.mark.parametrize("delay", [60, 300])
def test_a_double_click_makes_one_link_and_shows_it(site, delay):
    start_project(site.store)
    page = site.lead("team")
    fill(page, "Name", f"Twice {delay}")
    settle(page)
    page.get_by_role("button", name="Create link").dblclick(delay=delay)
    settle(page)
    expect_said(page, "Made a link")
    expect(page.locator("pre code")).to_contain_text("/join/")


def test_a_second_press_while_the_first_waits_for_the_database_queues_nothing_more(site):
    project = start_project(site.store)
    score_round(site.store, project)
    screened(site.store, project)
    page = site.lead("essays?tab=Flags")
    fill(page, "Reads that you can afford", "20")
    button = page.get_by_role("button", name="Have scorers read these 20")
    expect(button).to_be_visible()
    settle(page)
    with site.store.writing():
        for _ in range(2):
            button.click()
            page.wait_for_timeout(600)
    expect_said(page, "20")
    assert progress(site.store, project.id).queued == 20


def test_a_refresh_never_empties_the_page_that_a_button_opens(site):
    science.create(site.store.folder, science.ANSWERS[:30])
    page = site.lead()
    page.add_init_script(OFTEN)
    for _ in range(5):
        page.goto("/progress")
        page.get_by_role("button", name="Score answers").wait_for()
        page.wait_for_timeout(1200)
        page.get_by_role("button", name="Score answers").click()
        expect(page.locator("#essay")).not_to_be_empty()
        page.wait_for_timeout(1500)
        expect(page.locator("#essay")).to_be_visible()


def test_inviting_a_known_scorer_adds_them_and_keeps_their_link(site):
    first, second = start_project(site.store, name="First"), start_project(site.store, name="Second")
    token = invite(site.store, "Known", first.id)
    page = site.lead(f"team?project={second.id}")
    fill(page, "Name", "known")
    press(page, "Add them to this project")
    expect_said(page, "Put Known on the project")
    with site.store.reading() as db:
        assert [each.name for each in access.visible_projects(db, access.signed_in(db, token))] == ["First", "Second"]
