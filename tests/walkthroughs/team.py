"""docs/walk-team.md: a team scores a test of several items."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import (
    choose,
    download,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    invite,
    open_page,
    open_tab,
    press,
    settle,
    upload,
)
from tests.helpers import ROOT, parse_csv, write_csv

DATA = ROOT / "data"
LABELS = pd.read_csv(DATA / "answer_labels.csv", dtype=str).set_index("student_id")


def create(page, picture):
    go_to(page, "Home")
    press(page, "New test")
    expect(page.get_by_role("heading", name="New test")).to_be_visible()
    upload(page, DATA / "answers.csv")
    choose(page, "Items that were scored elsewhere", "Multiple choice")
    page.keyboard.press("Escape")
    fill(page, "Test name", "Science")
    fill(page, "Scale", "0-3")
    page.get_by_text("Items with another scale or weight").click()
    fill(page, "Scale of Plants", "0-2")
    fill(page, "Weight of Ramp", "2")
    expect(page.get_by_role("row", name="Ramp 0-3 2")).to_be_visible()
    expect(page.get_by_text("Students with a missing answer or score: 2")).to_be_visible()
    page.get_by_role("button", name="Create test").scroll_into_view_if_needed()
    picture(page, "test-new")
    press(page, "Create test")
    expect_said(page, "Created 'Science'")
    give_a_rubric(page, "Puddle")
    open_tab(page, "Goal")
    choose(page, "Goal", "QWK of the test's total")
    fill(page, "QWK to show", "0.95")
    press(page, "Save goal")
    expect_said(page, "0.95 on the test's total")


def give_a_rubric(page, item):
    go_to(page, "Settings", "Rubric")
    choose(page, "Item", f"Item: {item}")
    page.get_by_text("Load a rubric file").click()
    page.locator("input[type=file][accept*=toml]").set_input_files(DATA / "items" / f"{item}.toml")
    expect(page.get_by_label("Task that the students were given")).to_have_value(re.compile("puddle"))
    press(page, "Save rubric")
    expect_said(page, "rubric")


def score_by_file(page, folder, scorer, leave=0):
    """The last of the batch are left for the screen."""
    go_to(page, "Score", "By file")
    page.get_by_text("Hide your students' ids from the scorer").click()
    expect(page.get_by_role("link", name="Batch (CSV)")).not_to_have_attribute("href", re.compile("blind"))
    settle(page)
    batch = parse_csv(download(page, "Batch (CSV)"))
    rows = [(row["essay_id"], row["item"], LABELS.at[row["essay_id"], row["item"]]) for row in batch]
    kept = [row for at, row in enumerate(rows) if sum(row[1] == later[1] for later in rows[at:]) > leave]
    page.locator("input[type=file]").first.set_input_files(
        write_csv(folder / "scores.csv", ["essay_id", "item", "score"], kept)
    )
    (box := page.get_by_role("combobox", name="Who scored these?")).fill(scorer)
    box.press("Enter")
    press(page, "Record scores")
    expect_said(page, "Ramp: New scores")


def score_on_screen(page, picture):
    """One answer is left in each item."""
    answers = pd.read_csv(DATA / "answers.csv", dtype=str).set_index("student_id")
    box, item = page.get_by_role("combobox", name="Project"), None
    for items_left in (2, 1, 0):
        expect(box).not_to_have_value(f"Science: {item}")
        item = box.input_value().removeprefix("Science: ")
        expect_scored(page, 0)
        text = essay_on(page)
        page.keyboard.press(LABELS.at[answers.index[answers[item] == text][0], item])
        expect_scored(page, 1)
        if items_left:
            expect(page.get_by_role("button", name="Go on")).to_be_visible()
            picture(page, "test-next-item")
            page.wait_for_timeout(800)
            page.keyboard.press("Enter")


def walk(page, browser, folder, picture=lambda *_: None):
    """In an empty workspace. Returns the scores."""
    create(page, picture)
    go_to(page, "Team")
    link = invite(page, "Cam")
    score_by_file(page, folder, "Ben", leave=1)
    go_to(page, "Team", "Rules")
    fill(page, "Second reads, %", "0")
    press(page, "Save rules")
    expect_said(page, "second reads: 0%")
    score_on_screen(open_page(browser, link), picture)
    go_to(page, "Progress")
    expect(page.locator(".annotate-headline")).to_contain_text("2 answers are blank")
    picture(page, "test-progress")
    press(page, "Say what they count for")
    press(page, "Count them as the lowest score")
    expect_said(page, "counts as its item's lowest score")
    go_to(page, "Results", "Finish")
    press(page, "Draw the audit")
    expect_said(page, "The audit has 48 students")
    score_by_file(page, folder, "Ben")
    go_to(page, "Results", "Finish")
    report = download(page, "Acceptance report (HTML)")
    assert "The scores meet the goal" in report and "Provisional" not in report
    open_tab(page, "Students")
    fill(page, "Pass mark", "12")
    choose(page, "Group by", "class")
    expect(page.get_by_role("row", name="7C 80")).to_contain_text("%")
    picture(page, "test-results")
    open_tab(page, "Scores")
    expect(page.get_by_role("link", name="Saved model")).to_be_visible()
    return parse_csv(download(page, "Scores (CSV)"))
