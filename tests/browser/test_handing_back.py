"""A quiz from its export to an appeal, and a comment on a passage."""

import io
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from annotate.store import projects
from tests.browser.harness import (
    GUARD_SECONDS,
    PHONE,
    download,
    essay_on,
    expect_said,
    expect_scored,
    fill,
    go_to,
    open_tab,
    press,
    upload,
)
from tests.helpers import DEMO, handle_of, invite, start_project
from tests.services.exams.science import ANSWERS, LABELS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLASS, ITEMS = ANSWERS[(ANSWERS[["Puddle", "Ramp"]] != "").all(axis=1)].head(4), ["Puddle", "Ramp"]
NAMES = ["Nora Vale", "Omar Reed", "Pia Lund", "Quin Ash"]


def projects_in(store):
    with store.reading() as db:
        return projects.ready(db)


def test_a_quiz_goes_out_and_after_an_appeal_only_that_student_does_again(site, tmp_path):
    ids = [str(4100 + at) for at in range(4)]
    report = CLASS[ITEMS].set_axis(["5501: Why does a puddle dry up?", "5502: Make the ramp test fair."], axis=1)
    report.insert(0, "name", NAMES)
    report.insert(1, "id", ids)
    report.to_csv(tmp_path / "Quiz.csv", index=False)
    rows = "".join(f'"{name}",{own},7A,\n' for name, own in zip(NAMES, ids, strict=True))
    (tmp_path / "grades.csv").write_text(f"Student,ID,Section,Quiz (9)\nPoints Possible,,,6.00\n{rows}")
    given = {
        CLASS.at[row, item]: int(LABELS.at[CLASS.at[row, "student_id"], item]) for row in CLASS.index for item in ITEMS
    }
    page = site.lead("new_test")
    upload(page, tmp_path / "Quiz.csv")
    fill(page, "Scale", "0-3")
    press(page, "Create test")
    expect_said(page, "Created 'Quiz'")
    go_to(page, "Score")
    for done in range(8):
        if done == 4:
            expect(page.locator("#onward")).to_be_visible()
            page.locator("#onward").click(delay=GUARD_SECONDS * 1000)
            expect_scored(page, 0)
        page.keyboard.press(str(min(given[essay_on(page)], 2)))
        expect_scored(page, done % 4 + 1)

    def handed_back(grades, pages):
        table = pd.read_csv(io.StringIO(download(page, grades)), skiprows=[1])
        with page.expect_download() as started:
            page.get_by_role("link", name=pages).click()
        return dict(zip(table["Student"], table["Quiz (9)"], strict=True)), zipfile.ZipFile(started.value.path())

    totals = {
        name: sum(min(given[text], 2) for text in row) for name, row in zip(NAMES, CLASS[ITEMS].to_numpy(), strict=True)
    }
    go_to(page, "Results", "Gradebook")
    upload(page, tmp_path / "grades.csv")
    grades, pages = handed_back("Gradebook with the grades (CSV)", "Feedback pages (zip)")
    assert grades == totals and len(pages.namelist()) == 4
    open_tab(page, "What to teach")
    expect(page.get_by_role("columnheader", name="Of the marks")).to_be_visible()

    open_tab(page, "Appeals")
    page.get_by_label("One on each line").fill("Reed, Omar: Make the ramp, I made it fair")
    page.get_by_label("One on each line").blur()
    expect(page.get_by_role("cell", name="I made it fair", exact=True)).to_be_visible()
    press(page, "Take these appeals")
    expect_said(page, "New appeals: 1")
    go_to(page, "Home")
    expect(page.get_by_text("Open appeals: 1.")).to_be_visible()
    second = site.visit(invite(site.store, "Second", projects_in(site.store)[1].id))
    assert essay_on(second) == CLASS["Ramp"].iloc[1]
    second.keyboard.press("3")
    expect_scored(second, 1)
    press(page, "Open the appeals")
    fill(page, "Your reply, which the student reads", "You did.")
    press(page, "Decide")
    expect_said(page, "to 3")

    raised = totals["Omar Reed"] + 3 - min(given[CLASS["Ramp"].iloc[1]], 2)
    open_tab(page, "Gradebook")
    for _ in range(2):  # A second click gives the same files.
        grades, pages = handed_back("Only the grades that changed (CSV)", "Only the pages that changed (zip)")
        assert grades == {"Omar Reed": raised} and pages.namelist() == ["4101 feedback.html"]
    fill(page, "Preview the page of", "omar reed")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the page of 4101").click()
    preview = opened.value
    preview.set_viewport_size(PHONE)
    expect(preview.locator("main")).to_contain_text(f"Grade in the gradebook: {raised} out of 6")
    expect(preview.get_by_text("You did.")).to_be_visible()
    assert preview.evaluate("document.body.scrollWidth <= innerWidth")


def test_a_scorer_attaches_a_comment_to_a_passage_and_reuses_it_on_another(site):
    project = start_project(site.store, DEMO[:3])
    page, quoted = site.lead("score"), {}
    for done, keys in enumerate([[";", *"Say why.", "Enter"], ["=", "1"]], 1):
        text = essay_on(page)
        box = page.locator("#essay").bounding_box()
        page.mouse.move(box["x"] + 2, box["y"] + 12)
        page.mouse.down()
        page.mouse.move(box["x"] + 120, box["y"] + 12, steps=3)
        page.mouse.up()
        for key in keys:
            page.keyboard.press(key)
        comment = page.locator("#student-comment").input_value()
        assert comment.endswith("”: Say why.") and text.count(comment[1:].partition("”")[0]) == 1
        quoted[next(each.id for each in DEMO if each.text == text)] = comment
        page.keyboard.press("2")
        expect_scored(page, done)
    assert all(b'<mark class="passage">' in handle_of(site.store, project).page_of(name) for name in quoted)
