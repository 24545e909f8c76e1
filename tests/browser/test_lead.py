import pandas as pd
from playwright.sync_api import expect

from annotate.files.essay_file import EssayFile
from annotate.files.essays import Essay
from annotate.store import alerts, essays
from tests.browser.harness import (
    choose,
    download,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    invite,
    open_figures,
    open_page,
    press,
)
from tests.helpers import DEMO, handle_of, parse_csv, progress, start_sealed


def curve_points(page):
    return page.locator('.mark-symbol path[aria-label*="Model, with 95% interval"]')


def test_two_scorers_take_asap_prompt_6_through_two_rounds(corpora, site, tmp_path):
    prompt = pd.read_csv(corpora / "asap" / "prompt6.tsv", sep="\t", dtype=str, keep_default_na=False)
    known = dict(zip(prompt["essay"], prompt["domain1_score"], strict=True))
    prompt[["essay_id", "essay_set", "essay"]].to_csv(tmp_path / "prompt6.tsv", sep="\t", index=False)

    lead = site.lead()
    lead.locator("input[type=file]").set_input_files(tmp_path / "prompt6.tsv")
    fill(lead, "Scale", "0-4")
    fill(lead, "Task that the students were given", "Describe the obstacles.")
    lead.get_by_text("How essays are picked").click()
    fill(lead, "Batch size", "12")
    fill(lead, "Holdout size", "24")
    press(lead, "Create project")
    expect(lead.get_by_text("Round 1: 0 of 24 essays scored.")).to_be_visible()
    go_to(lead, "Team")
    scorers = [open_page(site.browser, invite(lead, name)) for name in ("Asa", "Pia")]
    go_to(lead, "Team", "Rules")
    expect(lead.get_by_label("Second reads, %")).to_have_value("10")
    fill(lead, "Second reads, %", "0")
    press(lead, "Save rules")
    expect_said(lead, "second reads: 0%")
    go_to(lead, "Progress")
    open_figures(lead)

    for count in range(1, 25):
        for page in scorers:
            page.keyboard.press(known[essay_on(page)])
            expect_scored(page, count)
        if count % 12 == 0:
            expect(curve_points(lead)).to_have_count(count // 12)
    expect(scorers[0].locator("#task")).to_have_text("Describe the obstacles.")

    go_to(lead, "Results")
    rows = parse_csv(download(lead, "Scores (CSV)"))
    assert [row["essay_id"] for row in rows] == prompt["essay_id"].tolist()
    assert len(rows) == 1800 and {row["machine_score"] for row in rows} <= set("01234")
    human = [
        row["score"] == score
        for row, score in zip(rows, prompt["domain1_score"], strict=True)
        if row["source"] == "human"
    ]
    assert human == [True] * 48


def test_erasing_an_essay_and_deleting_the_project(site):
    project = start_sealed(site.store)
    with site.store.writing() as db:
        alerts.add_found(db, project.id, essays.named(db, project.id, DEMO[0].id).id, "want to die")
    again = EssayFile("again.csv", [Essay(DEMO[0].id, DEMO[99].text)])
    handle_of(site.store, project).add_essays(again, resubmitted="replace")
    lead = site.lead(f"essays?essay={DEMO[0].id}")
    expect(lead.locator(".annotate-essay")).to_have_text(DEMO[99].text)
    expect(lead.get_by_role("link", name=f"{DEMO[0].id} (version 1)")).to_be_visible()
    lead.get_by_text("Erase this essay").click()
    press(lead, "Erase it for good")
    expect_said(lead, "from the watch list: want to die")
    lead.get_by_text("I have read these alerts").click()
    press(lead, "Erase it for good")
    expect(lead.get_by_text("This essay was erased.")).to_be_visible()
    expect(lead.locator(".annotate-essay")).to_be_empty()

    watching = lead.context.new_page()
    watching.goto("/")
    expect(watching.get_by_text("Round 1: 0 of")).to_be_visible()
    go_to(lead, "Settings", "Backup and delete")
    for typed, answer in {"Train": "nothing was deleted", "trail": "Deleted the project 'Trail'"}.items():
        fill(lead, "Type the project's name to confirm", typed)
        lead.get_by_role("button", name="Delete the project for good").click()
        expect_said(lead, answer)
    expect(lead.get_by_text("There is no project yet")).to_be_visible()
    expect(watching.get_by_text("That project no longer exists.")).to_be_visible()


def test_an_early_close_a_removal_and_a_name_that_stays_text(site):
    name = "![x](/leak) <b>Trail</b>"
    project = start_sealed(site.store, name=name)
    lead, requests = site.lead(), []
    lead.on("request", lambda request: requests.append(request.url))
    lead.get_by_text("The forecast, and this round").click()
    press(lead, "Close round 1 early")
    expect(lead.get_by_text("Round 2: 0 of")).to_be_visible()
    go_to(lead, "Home")
    expect(lead.get_by_role("heading", name=name)).to_be_visible()

    go_to(lead, "Team")
    scorer = open_page(site.browser, invite(lead, "<i>Rob</i>"))
    expect(scorer.get_by_role("heading", name=name)).to_be_visible()
    essay_on(scorer)
    scorer.keyboard.press("1")
    expect_scored(scorer, 1)
    choose(lead, "Person", "<i>Rob</i>")
    lead.get_by_role("button", name="Remove").click()
    press(lead, "Remove from the workspace")
    expect(lead.get_by_role("row", name="<i>Rob</i>")).to_contain_text("Removed")
    essay_on(scorer)
    scorer.keyboard.press("1")
    expect(scorer.locator("#message")).to_contain_text("not signed in")

    fill(lead, "Name", "<i>rob</i>")
    press(lead, "Create link")
    expect_said(lead, "If this is the same person, say so with the box under the name")
    lead.get_by_text("This is the same person who was removed").click()
    press(lead, "Create link")
    expect(lead.get_by_text("Send this link to")).to_be_in_viewport()
    lead.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(lead, "Copy")
    expect(lead.get_by_text("Copied.")).to_be_visible()
    scorer.goto(lead.evaluate("navigator.clipboard.readText()"))
    expect_scored(scorer, 1)
    assert progress(site.store, project.id).outlook.made == 1
    assert not any("leak" in url for url in requests)
