"""Steps that several walk-throughs share."""

import re

from playwright.sync_api import expect

from tests.browser.harness import choose, download, go_to, press, settle
from tests.helpers import LABEL_OF_TEXT, ROOT, parse_csv, write_csv

DATA = ROOT / "data"
_LABELS = {"".join(text.split()): label for text, label in LABEL_OF_TEXT.items()}


def no_picture(_page, _name):
    pass


def label_of(essay):
    return _LABELS["".join(essay.split())]


def load_rubric(page, path):
    page.get_by_text("Load a rubric file").click()
    page.locator("input[type=file][accept*=toml]").set_input_files(path)


def next_batch(page):
    """With the students' ids."""
    go_to(page, "Score", "By file")
    if page.get_by_role("checkbox", name="Hide your students' ids").is_checked():
        page.get_by_text("Hide your students' ids from the scorer").click()
    expect(page.get_by_role("link", name="Batch (CSV)")).not_to_have_attribute("href", re.compile("blind"))
    return parse_csv(download(page, "Batch (CSV)"))


def record(page, folder, rows, scorer):
    """Under Score, By file."""
    file = write_csv(folder / "scores.csv", list(rows[0]), [list(row.values()) for row in rows])
    page.locator("input[type=file]").first.set_input_files(file)
    choose(page, "Who scored these?", scorer)
    press(page, "Record scores")
    expect(page.get_by_role("button", name="Record scores")).to_be_hidden()
    settle(page)


def asks_for_reads(page, end):
    """Whether Progress asks for more reads, once the model has learned. Otherwise it says `end`."""
    go_to(page, "Progress")
    headline, more = page.locator(".annotate-headline"), "(Start|Keep) scoring|should still read|more reads"
    expect(headline).to_contain_text(re.compile(f"{more}|{end}"), timeout=120_000)
    settle(page)
    return bool(re.search(more, headline.inner_text()))
