"""The pages of a whole test, which are those of a project, once for all its items."""

import re

import pytest
from playwright.sync_api import expect

from annotate.services.workspace import Workspace
from tests.browser.harness import (
    PHONE,
    choose,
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
from tests.browser.tour import every_page
from tests.helpers import DEMO, ROOT, parse_csv, score_round, screened, start_project, write_csv
from tests.services.exams import science

JARGON = re.compile(r"QWK|holdout|\bgp\b|strateg", re.IGNORECASE)
ADVANCED = re.compile("Advanced|Signals|Language model|Errors|Simulation|History")
# All the text that can be seen with no scrolling.
FIRST_SCREEN = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), seen = [];
    while (walker.nextNode()) {
        const { parentElement: element, data } = walker.currentNode;
        if (element.checkVisibility() && element.getBoundingClientRect().top < innerHeight) seen.push(data);
    }
    return seen.join(" ");
}"""


@pytest.fixture
def quiz(site):
    """People have read all the answers of its 12 students."""
    test = science.create(site.store.folder, science.ANSWERS[:12])
    science.finish(test)
    return test


def totals(page):
    go_to(page, "Results", "Scores")
    return {row["student_id"]: row["total"] for row in parse_csv(download(page, "Scores (CSV)"))}


def known_total(student, ramp=1):
    points = science.LABELS.loc[student]
    elsewhere = int(science.ANSWERS.set_index("student_id").at[student, science.CHOICE])
    return int(points["Puddle"] + points["Plants"] + ramp * points["Ramp"] + elsewhere)


@pytest.mark.parametrize("kind", ["project", "test"])
def test_every_page_opens_and_the_everyday_ones_begin_in_a_teachers_words(site, kind):
    if kind == "test":
        science.score_batch(science.create(site.store.folder, science.ANSWERS[:90]))
    else:
        score_round(site.store, project := start_project(site.store, DEMO[:200], holdout=None))
        screened(site.store, project)
    page = site.lead()
    for title in every_page(page):
        expect(page.locator(".annotate-notice.error")).to_have_count(0)
        words = page.evaluate(FIRST_SCREEN)
        assert ADVANCED.search(title) or not JARGON.search(words), title
        assert "`" not in words, title


def test_weights_and_late_students_are_changed_once_for_all_items(site, quiz, tmp_path):
    page = site.lead()
    assert totals(page)["s002"] == str(known_total("s002"))
    go_to(page, "Settings", "Total")
    fill(page, "Ramp", "3")
    press(page, "Save weights")
    expect(page.get_by_role("dialog").get_by_role("row", name="s002")).to_contain_text(str(known_total("s002", 3)))
    press(page, "Go ahead")
    expect_said(page, "Ramp 3")

    science.ANSWERS[12:14].to_csv(tmp_path / "late.csv", index=False)
    go_to(page, "Essays", "Add essays")
    upload(page, tmp_path / "late.csv")
    press(page, "Add the students")
    expect_said(page, "which you can undo below")
    with_late = totals(page)
    assert len(with_late) == 14 and with_late["s002"] == str(known_total("s002", 3))
    go_to(page, "Essays", "Add essays")
    number = Workspace(site.store, "Lead").exam().uploads()[-1].id
    choose(page, "Upload to undo", f"{number}: late.csv")
    press(page, f"Undo upload {number}")
    expect_said(page, "taken out: 2")
    assert len(totals(page)) == 12


def test_a_regrade_from_the_table_reaches_the_gradebook_and_the_history(site, quiz, tmp_path):
    page = site.lead("essays")
    fill(page, "Search", "s002")
    rows = page.get_by_role("table", name="Essays").locator("tbody tr")
    expect(rows).to_have_count(3)
    rows.filter(has_text="Plants").nth(0).click()
    expect(page.locator(".annotate-essay")).to_have_text(science.ANSWERS.at[1, "Plants"])
    press(page, "Next")
    expect(page.locator(".annotate-essay")).to_have_text(science.ANSWERS.at[1, "Ramp"])
    was = int(science.LABELS.at["s002", "Ramp"])
    page.get_by_text("Regrade", exact=True).first.click()
    choose(page, "Score", str(new := (was + 1) % 4))
    fill(page, "Reason", "Appeal upheld")
    press(page, "Regrade")
    expect_said(page, "s002")

    lines = [("    Points Possible", "", "", "", "", "20.00")]
    lines += [(f"Pupil, No {at}", 5000 + at, f"s00{at}", f"pupil{at}", "7A", "") for at in (1, 2)]
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Science (7)"]
    go_to(page, "Results", "Gradebook")
    upload(page, write_csv(tmp_path / "gradebook.csv", header, lines))
    expect(page.get_by_text("Give the highest total with “Highest total”.")).to_be_visible()
    fill(page, "Highest total", "40")
    _points_possible, *grades = parse_csv(download(page, "Gradebook with the grades"))
    expected = [known_total("s001") / 2, (known_total("s002") - was + new) / 2]
    assert [float(row["Science (7)"]) for row in grades] == expected
    open_tab(page, "History")
    expect(page.get_by_role("row", name="s002")).to_contain_text("Ramp")


def test_a_team_is_run_once_for_all_items(site, quiz):
    page, test = site.lead("team?tab=Rules"), Workspace(site.store, "Lead").exam()
    fill(page, "Steps that two reads may differ by", "0")
    press(page, "Save rules")
    expect_said(page, "Each item: Set adjudicate over: 0")
    other = int(science.LABELS.at["s003", "Plants"] + 1) % 3
    quiz.item("Plants").record(
        science.ANSWERS[2:3][["student_id"]].assign(score=other), scorer="Second reader", confirm=True
    )
    open_tab(page, "Disputes")
    expect(page.get_by_role("combobox", name="Essays to settle")).to_have_value("s003 (Plants)")
    choose(page, "Score", str(other))
    press(page, "Settle")
    expect(page.get_by_text("Nothing waits to be settled")).to_be_visible()
    open_tab(page, "Scorers")
    choose(page, "Scorer", "Ann")
    press(page, "Pause")
    expect_said(page, "Each item: Paused Ann.")

    go_to(page, "Essays", "Alerts")
    page.get_by_label("One phrase on each line").fill("lonely in the dark")
    press(page, "Save, and search every essay")
    expect(page.get_by_role("combobox", name="Essay", exact=True)).to_have_value("s001 (Plants)")
    assert [item.watch_list() for item in test.items().values()] == [("lonely in the dark",)] * 3


def test_a_lead_scores_item_after_item_on_a_phone_and_stays_with_the_whole_test(site):
    science.create(site.store.folder, science.ANSWERS[:1])
    page = site.lead("score", viewport=PHONE)
    for item in science.ITEMS:
        expect(page.get_by_role("combobox", name="Item", exact=True)).to_have_value(f"Item: {item}")
        assert essay_on(page) == science.ANSWERS.at[0, item]
        expect(page.locator("#skip")).to_be_in_viewport(ratio=1)
        page.keyboard.press("1")
        expect_scored(page, 1)
        if item != science.ITEMS[-1]:
            expect(page.get_by_role("button", name="Go on")).to_be_visible()
            page.wait_for_timeout(800)
            page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Project")).to_have_value("Science (all items)")
    expect(page.get_by_role("button", name="Download the scores")).to_be_visible()


def test_a_new_test_takes_scales_weights_scores_from_elsewhere_and_a_goal_on_its_total(site):
    page = site.lead("new_test")
    upload(page, ROOT / "data" / "answers.csv")
    choose(page, "Items that were scored elsewhere", "Multiple choice")
    page.keyboard.press("Escape")
    fill(page, "Test name", "Science")
    fill(page, "Scale", "0-3")
    page.get_by_text("Items with another scale or weight").click()
    fill(page, "Scale of Plants", "0-2")
    fill(page, "Weight of Ramp", "2")
    expect(page.get_by_role("row", name="Ramp 0-3 2")).to_be_visible()
    expect(page.get_by_role("row", name="Plants 0-2 1")).to_be_visible()
    expect(page.get_by_text("Students with a missing answer or score: 2")).to_be_visible()
    press(page, "Create test")
    expect_said(page, "Created 'Science'")
    go_to(page, "Settings", "Goal")
    choose(page, "Goal", "QWK of the test's total")
    fill(page, "QWK to show", "0.95")
    press(page, "Save goal")
    expect_said(page, "0.95 on the test's total")
