from playwright.sync_api import expect

from annotate.services import lanes
from annotate.store import jobs, simulations
from tests.browser.harness import choose, download, expect_said, fill, press
from tests.helpers import LABEL_OF_TEXT, parse_csv, write_csv


def test_a_whole_project_is_replayed(site, tmp_path):
    lead = site.lead("simulation")
    scored = write_csv(tmp_path / "scored.csv", ["essay", "band"], list(LABEL_OF_TEXT.items()))
    lead.locator("input[type=file]").set_input_files(scored)
    choose(lead, "Score column", "band")
    lead.get_by_text("How many reads a whole project takes").click()
    fill(lead, "Your own bar", "80")
    press(lead, "Start simulation")
    expect_said(lead, "between 0 and 1")
    fill(lead, "Your own bar", "0.9")
    fill(lead, "Runs", "2")
    press(lead, "Start simulation")
    expect(lead.get_by_text("the standard, with a bar of 0.90, took a median of")).to_be_visible(timeout=90_000)
    expect(lead.locator(".mark-line.role-mark path")).to_have_count(2 * 3)
    assert [row["goal"] for row in parse_csv(download(lead, "Runs (CSV)"))] == ["0.9", "0.9"]
    press(lead, "Delete")
    expect(lead.get_by_text("Results appear here")).to_be_visible()


def test_a_job_that_was_put_off_says_why(site):
    with site.store.writing() as db:
        held = simulations.add(db, "held", "{}")
        lanes.request(db, held, lanes.SIMULATE)
        jobs.put_off(db, jobs.latest(db, held, lanes.SIMULATE), "The disk is full.")
        jobs.postpone(db, held, lanes.SIMULATE, 600)
    lead = site.lead("simulation")
    expect(lead.get_by_text("The disk is full.")).to_be_visible()
    press(lead, "Stop and delete")
    expect(lead.get_by_text("Results appear here")).to_be_visible()
