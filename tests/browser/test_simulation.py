from playwright.sync_api import expect

from tests.browser.harness import choose, download, expect_said, fill, press
from tests.helpers import LABEL_OF_TEXT, parse_csv, write_csv


def test_start_says_what_is_missing_and_an_unclear_gain_saves_no_reads(site, tmp_path):
    lead = site.lead("simulation")
    expect(lead.get_by_text("Results appear here")).to_be_visible()
    scored = write_csv(tmp_path / "scored.csv", ["essay", "band"], list(LABEL_OF_TEXT.items())[:60])
    lead.locator("input[type=file]").set_input_files(scored)
    start = lead.get_by_role("button", name="Start simulation")
    start.click()
    expect_said(lead, "Choose the score column")
    choose(lead, "Score column", "band")
    fill(lead, "Training sizes", "500")
    press(lead, "Start simulation")
    expect_said(lead, "more than the 42 essays")
    fill(lead, "Training sizes", "10, 20")
    fill(lead, "Runs", "0")
    press(lead, "Start simulation")
    expect_said(lead, "must be from 1 to")
    fill(lead, "Runs", "2")
    start.click()
    expect(lead.get_by_text("With gp, no strategy won")).to_be_visible(timeout=90_000)
    expect(lead.locator(".mark-area path")).to_have_count(3)
    assert len(parse_csv(download(lead, "Trials (CSV)"))) == 2 * 2 * 2
    expect(lead.get_by_text("Reads saved")).to_have_count(0)
    press(lead, "Delete")
    expect(lead.get_by_text("Results appear here")).to_be_visible()
