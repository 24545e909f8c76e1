"""From upload to download, going only where the one button on Progress leads."""

from playwright.sync_api import expect

from tests.browser.harness import download, essay_on, expect_said, expect_scored, fill, go_to, press, upload
from tests.helpers import DEMO, LABEL_OF_TEXT, LABELS, batch_ids, find_project, parse_csv, record, screened, write_csv


def create(site, folder, essays, **settings):
    page = site.lead()
    upload(page, write_csv(folder / "Class.csv", ["id", "essay"], [(each.id, each.text) for each in essays]))
    fill(page, "Scale", "0-4")
    page.get_by_text("How essays are picked").click()
    for label, value in settings.items():
        fill(page, label, value)
    press(page, "Create project")
    expect_said(page, "Created")
    expect(page.locator(".annotate-headline")).to_be_in_viewport()
    return page, find_project(site.store)


def follow(page, label):
    expect(page.get_by_test_id("stBaseButton-primary")).to_have_text([label])
    press(page, label)


def test_a_lone_teacher_scores_a_small_class(site, tmp_path):
    page, _ = create(site, tmp_path, DEMO[:6])
    follow(page, "Score essays")
    for count in range(1, 7):
        page.keyboard.press(str(LABEL_OF_TEXT[essay_on(page)]))
        expect_scored(page, count)
    follow(page, "Download the scores")
    rows = parse_csv(download(page, "Scores (CSV)"))
    assert [(row["score"], row["source"]) for row in rows] == [(str(LABELS[each.id]), "human") for each in DEMO[:6]]


def test_a_team_scores_until_the_machine_can_do_the_rest(site, tmp_path):
    store = site.store
    page, project = create(site, tmp_path, DEMO[:200], **{"Batch size": "20", "Holdout size": "40"})
    for scorer in ("Ann", "Bob"):
        expect(page.get_by_test_id("stBaseButton-primary")).to_have_text(["Score essays"])
        record(store, project, batch_ids(store, project), scorer)
        expect(page.get_by_text("Round 2: 0 of" if scorer == "Ann" else "Round 3: 0 of")).to_be_visible()
    screened(store, project)
    follow(page, "Add them to the scoring")
    expect_said(page, "Added flagged essays")
    record(store, project, batch_ids(store, project, review=True), "Ann")
    follow(page, "Finish the project")
    press(page, "Freeze the model")
    expect(page.get_by_text("Frozen. The goal is met")).to_be_visible()
    go_to(page, "Progress")
    follow(page, "Download the scores")
    rows = parse_csv(download(page, "Scores (CSV)"))
    assert len(rows) == 200 and {row["source"] for row in rows} == {"human", "machine"}
