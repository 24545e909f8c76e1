"""A lead goes from an alert and the flags to an audited report."""

import pytest
from playwright.sync_api import expect

from annotate.files.essays import Essay
from tests.browser.harness import choose, essay_on, expect_scored, fill, go_to, open_page, settle
from tests.helpers import DEMO, batch_ids, invite, record, score_round, screened, start_project

WARNING = "Essays that may disclose harm are waiting"


@pytest.fixture
def trained(store):
    essays = [Essay(essay.id, essay.text, {"Class": "ab"[place % 2]}) for place, essay in enumerate(DEMO[:200])]
    project = start_project(store, essays, batch_size=20, holdout=40, holding=True)
    for _ in range(2):
        score_round(store, project)
    return screened(store, project)


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name).click()


def test_an_alert_stays_on_the_leads_screen_until_it_is_closed(store, trained, server, browser):
    lead = open_page(browser, server.lead_link)
    scorer = open_page(browser, server.link(invite(store, "Ann", trained.id)))
    essay = essay_on(scorer)
    scorer.keyboard.type("/*Her uncle*\n?")
    expect(scorer.locator("#message")).to_contain_text("alerted")
    scorer.keyboard.press("2")
    expect_scored(scorer, 1)

    lead.get_by_role("alert").filter(has_text=WARNING).get_by_role("link").click()
    expect(lead.get_by_text("Ann raised an alert. *Her uncle*")).to_be_visible()
    expect(lead.locator(".annotate-essay")).to_have_text(essay)
    fill(lead, "What was done, or why nothing needs to be", "Told the counsellor")
    press(lead, "Close the alert")
    expect(lead.get_by_text("None is open")).to_be_visible()
    expect(lead.get_by_text(WARNING)).to_have_count(0)
    lead.get_by_label("One phrase on each line").fill("dragon")
    press(lead, "Save, and search")
    expect(lead.get_by_text(WARNING)).to_be_visible()


def test_from_ready_to_an_audited_report(store, trained, server, browser):
    page = open_page(browser, server.lead_link)
    expect(page.get_by_text("Ready. With 95% confidence")).to_be_visible()
    go_to(page, "Queue", "Delivery")
    press(page, "Have scorers read the flagged essays")
    expect(page.get_by_text("Added flagged essays")).to_be_visible()
    fill(page, "Reads that you can afford", "5")
    press(page, "Have scorers read these 5")
    expect(page.get_by_text("Added doubtful essays to the review queue: 5")).to_be_visible()
    record(store, trained, batch_ids(store, trained, review=True))
    screened(store, trained)

    go_to(page, "Deliver", "Delivery")
    press(page, "Freeze the model")
    press(page, "Draw the audit")
    expect(page.get_by_text("0 of 40 audit essays")).to_be_visible()
    record(store, trained, audited := batch_ids(store, trained))
    page.reload()
    choose(page, "Subgroups", "Class")
    page.keyboard.press("Escape")
    expect(link := page.get_by_role("link", name="Acceptance report")).to_have_attribute(
        "href", f"/download/{trained.id}/report.html?group=Class"
    )
    with page.expect_download() as download:
        link.click()
    report = download.value.path().read_text("utf-8")
    assert "Difference by Class" in report and "40 audit essays" in report and "Provisional" not in report

    go_to(page, "Essays")
    fill(page, "Essay id", audited[0])
    page.get_by_text("Why this machine score?").click()
    expect(page.get_by_role("columnheader", name="Wording")).to_be_visible()
