"""A lead goes from an alert and the flags to an audited report."""

import warnings

import pytest
from playwright.sync_api import expect

from annotate.files.essays import Essay
from tests.browser.harness import (
    PHONE,
    Server,
    choose,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    open_page,
    press,
)
from tests.helpers import (
    DEMO,
    LABEL_OF_TEXT,
    batch_ids,
    handle_of,
    invite,
    record,
    score_round,
    screened,
    start_sealed,
)
from tests.services import prepared

WARNING = "Essays that may disclose harm are waiting"


@pytest.fixture
def store(site):
    return site.store


@pytest.fixture
def trained(store):
    essays = [Essay(essay.id, essay.text, {"Class": "ab"[place % 2]}) for place, essay in enumerate(DEMO[:200])]
    project = start_sealed(store, essays, batch_size=20, holdout=40, holding=True)
    for _ in range(2):
        score_round(store, project)
    return screened(store, project)


def test_an_alert_stays_on_the_leads_screen_until_it_is_closed(store, trained, site):
    lead = site.lead()
    scorer = site.visit(invite(store, "Ann", trained.id))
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
    expect(lead.get_by_role("row", name="Her uncle")).to_contain_text("Told the counsellor")
    lead.get_by_label("One phrase on each line").fill("dragon")
    press(lead, "Save, and search every essay")
    expect(lead.get_by_text(WARNING)).to_be_visible()
    expect(lead.locator(".annotate-essay mark").first).to_have_text("dragon", ignore_case=True)


def test_from_ready_to_an_audited_report(store, trained, site):
    page = site.lead()
    expect(page.locator(".annotate-headline")).to_contain_text("The model is good enough, but a person should read")
    go_to(page, "Essays", "Flags")
    press(page, "Have scorers read the flagged essays")
    expect_said(page, "Added flagged essays")
    fill(page, "Reads that you can afford", "5")
    press(page, "Have scorers read these 5")
    expect_said(page, "Added doubtful essays to the review queue: 5")
    record(store, trained, batch_ids(store, trained, review=True))
    screened(store, trained)

    go_to(page, "Results", "Finish")
    press(page, "Draw the audit")
    expect_said(page, "Drew 40 essays for the audit")
    expect(page.get_by_text("Frozen. The goal is met")).to_be_visible()
    record(store, trained, audited := batch_ids(store, trained))
    page.reload()
    choose(page, "Subgroups", "Class")
    page.keyboard.press("Escape")
    expect(link := page.get_by_role("link", name="Acceptance report")).to_have_attribute(
        "href", f"/download/{trained.id}/report.html?group=Class"
    )
    with page.expect_download() as started:
        link.click()
    report = started.value.path().read_text("utf-8")
    assert "Difference by Class" in report and "40 audit essays" in report and "Provisional" not in report

    page.goto(f"/essays?essay={audited[0]}")
    page.get_by_text("Why this machine score?").click()
    expect(page.get_by_role("cell", name="Wording")).to_be_visible()


def test_the_lead_sees_whose_scores_a_later_model_would_change(browser, tmp_path):
    (folder := tmp_path / "ws").mkdir()
    project, _, _ = prepared.copy(prepared.Essays, folder)
    with warnings.catch_warnings(action="ignore"):
        project.export()
        project.configure(model="naive-bayes")
        project.goal(of="machine", qwk=0.05)
        while len(batch := project.batch()):
            project.record(batch.assign(score=[LABEL_OF_TEXT.get(text, 1) for text in batch["essay"]]), scorer="Ann")
    moving = project.status()["would_move"]
    with Server(folder) as server:
        page = open_page(browser, server.lead_link)
        press(page, "See whose")
        expect(page.get_by_text("Students who keep an earlier model's score")).not_to_contain_text("Results, Finish")
        expect(page.get_by_label("Essays in all", exact=True)).to_have_value("30")
        press(page, "See whose scores would change")
        expect(page.get_by_role("dialog").get_by_role("row")).to_have_count(1 + moving)
        press(page, "Go ahead")
        expect(page.get_by_role("button", name="See whose scores would change")).to_have_count(0)
    assert moving and not project.status()["would_move"]


def test_a_change_that_moves_scores_shows_whose_and_waits_for_a_yes(store, trained, site):
    project, page = handle_of(store, trained), site.lead("team?tab=Scorers", viewport=PHONE)
    before = project.table("scores").rows
    for answer in ("Leave things as they are", "Go ahead"):
        assert project.table("scores").rows == before
        press(page, "Withdraw reads")
        press(page, "Withdraw all 80")
        expect(dialog := page.get_by_role("dialog", name="Before this is done")).to_contain_text("would change: 80")
        expect(dialog.get_by_role("cell", name="no score")).to_have_count(80)
        press(page, answer)
        expect(dialog).to_have_count(0)
    expect_said(page, "Students whose score changed: 80")
    assert [row for row in project.table("scores").rows if row[2] == "machine"]
