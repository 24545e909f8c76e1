from playwright.sync_api import expect

from tests.browser.harness import choose, fill, open_page
from tests.helpers import LABEL_OF_TEXT, write_csv


def test_start_says_what_is_missing_and_an_unclear_gain_saves_no_reads(server, browser, tmp_path):
    lead = open_page(browser, server.lead_link)
    lead.goto(f"{server.url}/simulation")
    scored = write_csv(tmp_path / "scored.csv", ["essay", "band"], list(LABEL_OF_TEXT.items())[:60])
    lead.locator("input[type=file]").set_input_files(scored)
    start = lead.get_by_role("button", name="Start simulation")
    start.click()
    expect(lead.get_by_role("alert").filter(has_text="Choose the score column")).to_be_visible()
    choose(lead, "Score column", "band")
    fill(lead, "Training sizes", "10, 20")
    fill(lead, "Runs", "2")
    start.click()
    expect(lead.get_by_text("With gp, no strategy won")).to_be_visible(timeout=90_000)
    expect(lead.get_by_role("link", name="Trials (CSV)")).to_be_visible()
    expect(lead.get_by_text("Reads saved")).to_have_count(0)
