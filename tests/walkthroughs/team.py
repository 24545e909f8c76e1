"""docs/walk-team.md: a team scores essays that decide a pass."""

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
from tests.helpers import parse_csv
from tests.walkthroughs.steps import DATA, asks_for_reads, label_of, load_rubric, next_batch, no_picture, record


def create(page):
    upload(page, DATA / "essays.csv")
    fill(page, "Project name", "Writing exam")
    load_rubric(page, DATA / "rubric.toml")
    expect(page.get_by_text("Essays: 260")).to_be_visible()
    press(page, "Create project")
    expect_said(page, "Created")
    go_to(page, "Settings", "Goal")
    fill(page, "Pass mark", "3")
    press(page, "Save goal")
    expect_said(page, "pass mark")


def scored(rows):
    return [row | {"score": label_of(row["essay"])} for row in rows]


def score_one_on_screen(page, link):
    own = open_page(page.context.browser, link, viewport=page.viewport_size)
    own.keyboard.press(str(label_of(essay_on(own))))
    expect_scored(own, 1)
    own.goto("about:blank")


def second_reads(page):
    go_to(page, "Score", "By file")
    return scored(parse_csv(download(page, "Second reads (CSV)")))


def disagree_and_settle(page, folder, picture):
    rows = second_reads(page)
    right = rows[0]["score"]
    rows[0]["score"] = right - 2 if right >= 2 else right + 2
    record(page, folder, rows, "Bruno")
    go_to(page, "Team", "Disputes")
    expect(page.get_by_text("Essays to settle: 1")).to_be_visible()
    choose(page, "Score", str(right))
    picture(page, "team-dispute")
    press(page, "Settle")
    expect(page.get_by_text("Nothing waits to be settled")).to_be_visible()


def walk(page, folder, picture=no_picture):
    """From New project, in an empty workspace. Returns the scores, and the report."""
    create(page)
    go_to(page, "Team", "People")
    link = invite(page, "Asha")
    settle(page)
    invite(page, "Bruno")
    score_one_on_screen(page, link)
    record(page, folder, scored(next_batch(page)), "Asha")
    disagree_and_settle(page, folder, picture)
    while asks_for_reads(page, "meet your goal"):
        record(page, folder, scored(next_batch(page)), "Asha")
    record(page, folder, second_reads(page), "Bruno")
    assert not asks_for_reads(page, "meet your goal")
    expect(page.get_by_text("on the other side of the pass mark 3")).to_be_visible()
    picture(page, "team-ready")
    go_to(page, "Team", "Scorers")
    expect(page.get_by_role("heading", name="Each scorer")).to_be_visible()
    go_to(page, "Results", "Finish")
    press(page, "Draw the audit")
    expect_said(page, "audit")
    record(page, folder, scored(next_batch(page)), "Asha")
    record(page, folder, second_reads(page), "Bruno")
    go_to(page, "Results", "Finish")
    report = download(page, "Acceptance report (HTML)")
    open_tab(page, "Students")
    expect(page.get_by_text("Be surer of who passes")).to_be_visible()
    open_tab(page, "Scores")
    return parse_csv(download(page, "Scores (CSV)")), report
