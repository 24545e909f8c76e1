from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import choose, essay_on, expect_scored, fill, go_to, invite, open_page
from tests.helpers import DEMO, LABEL_OF_TEXT, find_project, parse_csv, progress, start_project, write_csv


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return parse_csv(Path(started.value.path()).read_text("utf-8"))


def curve_points(page):
    return page.locator('.mark-symbol path[aria-label*="Model, with 95% interval"]')


def test_two_scorers_take_asap_prompt_6_through_two_rounds(corpora, store, server, browser, tmp_path):
    prompt = pd.read_csv(corpora / "asap" / "prompt6.tsv", sep="\t", dtype=str, keep_default_na=False)
    known = dict(zip(prompt["essay"], prompt["domain1_score"], strict=True))
    prompt[["essay_id", "essay_set", "essay"]].to_csv(tmp_path / "prompt6.tsv", sep="\t", index=False)

    lead = open_page(browser, server.lead_link)
    lead.locator("input[type=file]").set_input_files(tmp_path / "prompt6.tsv")
    fill(lead, "Scale", "0-4")
    fill(lead, "Task that the students were given", "Describe the obstacles.")
    fill(lead, "Batch size", "12")
    fill(lead, "Holdout size", "24")
    lead.wait_for_timeout(1000)
    lead.get_by_role("button", name="Create project").click()
    expect(lead.get_by_text("Round 1: 0 of 24 essays scored.")).to_be_visible()
    go_to(lead, "People", "Team")
    scorers = [open_page(browser, invite(lead, name)) for name in ("Ann", "Bob")]
    go_to(lead, "Progress")

    for count in range(1, 25):
        for page in scorers:
            page.keyboard.press(known[essay_on(page)])
            expect_scored(page, count)
        if count % 12 == 0:
            expect(curve_points(lead)).to_have_count(count // 12)
    expect(scorers[0].locator("#task")).to_have_text("Describe the obstacles.")

    go_to(lead, "Export")
    rows = download(lead, "Scores (CSV)")
    assert [row["essay_id"] for row in rows] == prompt["essay_id"].tolist()
    assert len(rows) == 1800 and {row["score"] for row in rows if not row["flags"]} <= set("01234")
    human = [
        row["score"] == score
        for row, score in zip(rows, prompt["domain1_score"], strict=True)
        if row["source"] == "human"
    ]
    assert human == [True] * 48


def test_a_vendor_round_new_settings_an_early_close_and_a_removal(store, server, browser, tmp_path):
    start_project(store, DEMO[100:140], "Older")
    name = "![x](/leak) <b>Trail</b>"
    project = start_project(store, name=name)
    lead = open_page(browser, server.lead_link)
    requests = []
    lead.on("request", lambda request: requests.append(request.url))

    go_to(lead, "Settings")
    fill(lead, "Batch size", "7")
    lead.get_by_role("button", name="Save settings").click()
    expect(lead.get_by_text("Saved.")).to_be_visible()
    assert find_project(store, name).settings.batch_size == 7

    go_to(lead, "Score by file")
    rows = [(row["essay_id"], LABEL_OF_TEXT[row["essay"]]) for row in download(lead, "Batch (CSV)")]
    lead.locator("input[type=file]").set_input_files(write_csv(tmp_path / "back.csv", ["essay_id", "score"], rows))
    fill(lead, "Who scored these?", "Vendor")
    lead.get_by_role("button", name="Record scores").click()
    expect(lead.get_by_text("New scores: 10.")).to_be_visible()
    expect(lead.get_by_text("Round 2: 0 of 12")).to_be_visible()

    go_to(lead, "Progress")
    lead.get_by_role("button", name="Close round early").click()
    lead.get_by_role("button", name="Close round 2").click()
    expect(lead.get_by_text("Round 3: 0 of 12")).to_be_visible()
    assert progress(store, project.id).training_scores == 5

    go_to(lead, "People", "Team")
    scorer = open_page(browser, invite(lead, "<i>Ann</i>"))
    expect(scorer.get_by_role("heading", name=name)).to_be_visible()
    essay_on(scorer)
    choose(lead, "Person", "<i>Ann</i>")
    lead.get_by_role("button", name="Remove", exact=True).click()
    lead.get_by_role("button", name="Remove from the workspace").click()
    expect(lead.get_by_text("<i>Ann</i>")).to_have_count(0)
    scorer.keyboard.press("1")
    expect(scorer.locator("#message")).to_contain_text("not signed in")
    assert not any("leak" in url for url in requests)


def test_a_simulation_from_upload_to_its_result(server, browser, tmp_path):
    lead = open_page(browser, server.lead_link)
    go_to(lead, "Simulation")
    expect(lead.get_by_text("Results appear here")).to_be_visible()
    scored = write_csv(tmp_path / "scored.csv", ["essay", "score"], list(LABEL_OF_TEXT.items())[:100])
    lead.locator("input[type=file]").set_input_files(scored)
    fill(lead, "Training sizes", "500")
    lead.get_by_role("button", name="Start simulation").click()
    expect(lead.get_by_text("more than the 70 essays")).to_be_visible()
    fill(lead, "Training sizes", "10, 30")
    lead.get_by_role("button", name="Start simulation").click()
    expect(lead.get_by_text("With gp, ")).to_be_visible(timeout=90_000)
    expect(lead.locator(".mark-area path")).to_have_count(3)
    assert len(download(lead, "Trials (CSV)")) == 10 * 2 * 2
    lead.get_by_role("button", name="Delete").click()
    expect(lead.get_by_text("Results appear here")).to_be_visible()


def test_erasing_an_essay_and_deleting_the_project(store, project, server, browser):
    lead = open_page(browser, server.lead_link)
    go_to(lead, "Essays")
    expect(lead.locator(".annotate-essay")).to_have_text(DEMO[0].text)
    lead.get_by_text("Erase this essay").click()
    lead.get_by_role("button", name="Erase it for good").click()
    expect(lead.get_by_text("This essay was erased.")).to_be_visible()
    expect(lead.locator(".annotate-essay")).to_be_empty()

    watching = lead.context.new_page()
    watching.goto(server.url)
    expect(watching.get_by_text("Round 1: 0 of")).to_be_visible()
    go_to(lead, "Settings")
    lead.get_by_text("Delete this project").click()
    for typed, answer in {"Train": "nothing was deleted", "trail": "Deleted the project 'Trail'"}.items():
        fill(lead, "Type the project's name to confirm", typed)
        lead.get_by_role("button", name="Delete the project for good").click()
        expect(lead.get_by_text(answer)).to_be_visible()
    expect(lead.get_by_role("heading", name="New project")).to_be_visible()
    expect(watching.get_by_text("That project no longer exists.")).to_be_visible()
