"""docs/walk-class.md: a class goes from Canvas to the gradebook."""

from playwright.sync_api import expect

from tests.browser.harness import download, essay_on, expect_said, expect_scored, fill, go_to, press, settle, upload
from tests.helpers import parse_csv
from tests.walkthroughs.steps import DATA, label_of, load_rubric, no_picture


def create(page, picture):
    upload(page, DATA / "class" / "submissions.zip")
    fill(page, "Project name", "Trail essay")
    load_rubric(page, DATA / "rubric.toml")
    expect(page.get_by_text("Essays: 120")).to_be_visible()
    page.get_by_role("button", name="Create project").scroll_into_view_if_needed()
    picture(page, "class-new")
    press(page, "Create project")
    expect_said(page, "Created")


def score_until_done(page, picture):
    """Returns the number of reads."""
    go_to(page, "Score")
    done, reads = page.get_by_text("Nothing is left to score"), 0
    while True:
        expect(page.locator("#essay:not(:empty):visible").or_(done)).to_be_visible(timeout=120_000)
        if done.is_visible():
            return reads
        text = essay_on(page)
        if not reads:
            picture(page, "scoring")
        page.keyboard.press(str(label_of(text)))
        reads += 1
        expect_scored(page, reads)


def walk(page, _folder, picture=no_picture):
    """From New project, in an empty workspace. Returns the number of reads, and the gradebook's rows."""
    create(page, picture)
    reads = score_until_done(page, picture)
    go_to(page, "Progress")
    expect(page.locator(".annotate-headline")).to_contain_text("meet your goal", timeout=120_000)
    settle(page)
    picture(page, "class-ready")
    go_to(page, "Results", "Gradebook")
    upload(page, DATA / "class" / "gradebook.csv")
    expect(page.get_by_role("link", name="Gradebook with the grades")).to_be_visible()
    picture(page, "class-gradebook")
    expect(page.get_by_role("link", name="Feedback pages")).to_be_visible()
    return reads, parse_csv(download(page, "Gradebook with the grades"))
