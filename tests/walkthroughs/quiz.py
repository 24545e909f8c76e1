"""docs/walk-quiz.md: a quiz is scored by key points, from Canvas to an appeal."""

import re
from urllib.parse import urljoin

import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import (
    download,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    open_tab,
    press,
    settle,
    upload,
)
from tests.helpers import parse_csv
from tests.walkthroughs.steps import DATA, asks_for_reads, load_rubric, next_batch, no_picture, record

QUIZ = DATA / "quiz"
TICKS = pd.read_csv(QUIZ / "ticks.csv", dtype=str).set_index("id")
REPORT = pd.read_csv(QUIZ / "report.csv", dtype=str).set_index("id")
RAMP_POINTS = "Use the same car on every floor.\nLet the car go in the same way each time.\nRepeat each run."
APPEAL = "Robin Maple, In the morning, I said that the sun drinks it up."
REPLY = "I see that you meant the sun's heat, so the point is yours."


def create(page):
    go_to(page, "Home")
    press(page, "New test")
    expect(page.get_by_role("heading", name="New test")).to_be_visible()
    upload(page, QUIZ / "report.csv")
    fill(page, "Test name", "Science quiz")
    fill(page, "Scale", "0-3")
    expect(page.get_by_text("Students: 120. Items: 2.")).to_be_visible()
    press(page, "Create test")
    expect_said(page, "Created 'Science quiz'")


def give_key_points(page):
    go_to(page, "Settings", "Rubric")
    load_rubric(page, DATA / "items" / "Puddle.toml")
    expect(page.get_by_label("Task that the students were given")).to_have_value(re.compile("^In the morning"))
    press(page, "Save rubric")
    expect_said(page, "rubric")
    open_tab(page, "Key points")
    expect(page.get_by_role("cell", name="The water is now in the air.")).to_be_visible()
    page.get_by_role("combobox", name="Item").click()
    page.get_by_role("option", name="which floor").click()
    expect(page.get_by_text("A key point is something")).to_be_visible()
    settle(page)
    fill(page, "New key points, one on each line", RAMP_POINTS)
    press(page, "Add them")
    expect(page.get_by_role("cell", name="Repeat each run.")).to_be_visible()


def ticks_for(student, item):
    return TICKS.at[student, "Puddle" if "puddle" in item else "Ramp"]


def tick(page, numbers):
    for number in numbers.replace("0", "").split():
        page.keyboard.press("abc"[int(number) - 1])


def score_on_screen(page, picture):
    go_to(page, "Score")
    for reads in (1, 2):
        student, heading = REPORT.eq(essay_on(page)).stack().idxmax()
        tick(page, ticks_for(student, heading))
        picture(page, "quiz-ticks")
        page.keyboard.press("Enter")
        expect_scored(page, reads)


def score_by_file(page, folder):
    while asks_for_reads(page, "2 answers are blank"):
        rows = [row | {"points": ticks_for(row["essay_id"], row["item"])} for row in next_batch(page)]
        record(page, folder, rows, "Lead")


def fill_in_the_gradebook(page, link):
    go_to(page, "Results", "Gradebook")
    upload(page, QUIZ / "gradebook.csv")
    _points_possible, *rows = parse_csv(download(page, link))
    return {row["Student"]: float(row["Science quiz (802)"]) for row in rows}


def page_of(page, student):
    fill(page, "Preview the page of", student)
    address = page.get_by_role("link", name="Open the page of").get_attribute("href")
    own = page.context.new_page()
    own.goto(urljoin(page.url, address))
    return own


def hear_the_appeal(page):
    go_to(page, "Results", "Appeals")
    fill(page, "One on each line: the student's id or name, the item, and their reason", APPEAL)
    press(page, "Take these appeals")
    press(page, "Read them now")
    expect(page.locator("#essay")).to_contain_text("the vapor mixes into the air. Also the sun drins it up")
    essay_on(page)
    tick(page, "1 2 3")
    page.keyboard.press("Enter")
    expect(page.locator("#essay")).not_to_contain_text("drins it up")
    go_to(page, "Results", "Appeals")
    expect(page.get_by_text("The machine gave 2. On appeal, Lead gave 3.")).to_be_visible()
    fill(page, "Your reply, which the student reads", REPLY)
    press(page, "Decide")
    expect(page.get_by_role("button", name="Decide", exact=True)).to_be_hidden()
    settle(page)


def walk(page, folder, picture=no_picture):
    """In an empty workspace. Returns the grades, those that the appeal changed, and that student's page."""
    create(page)
    give_key_points(page)
    score_on_screen(page, picture)
    score_by_file(page, folder)
    press(page, "Say what they count for")
    press(page, "Count them as the lowest score")
    expect_said(page, "counts as its item's lowest score")
    go_to(page, "Results", "What to teach")
    expect(page.get_by_role("cell", name="Repeat each run.")).to_be_visible()
    grades = fill_in_the_gradebook(page, "Gradebook with the grades")
    hear_the_appeal(page)
    changed = fill_in_the_gradebook(page, "Only the grades that changed")
    own = page_of(page, "Robin Maple")
    picture(own, "quiz-page")
    return grades, changed, own.locator("body").inner_text()
