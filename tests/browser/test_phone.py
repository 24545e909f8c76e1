"""Scoring and marking with a finger, on a screen 390 px wide."""

import pytest
from playwright.sync_api import expect

from annotate.domain import Rubric, Scale, Trait
from annotate.files.essays import Essay
from annotate.services.exports import feedback
from tests.browser.harness import choose, essay_on, expect_scored, fill, open_page
from tests.helpers import DEMO, LABEL_OF_TEXT, as_dicts, handle_of, invite, record, score_round, start_project

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
NAMES = ("Ideas", "Organization", "Conventions")
RUBRIC = Rubric(tuple(Trait(Scale.parse("1-6"), name, {"6": f"The best {name}."}) for name in NAMES), "The task.")


@pytest.fixture
def project(store):
    essays = [Essay(each.id, f"She go to scool today. {each.text * 4}") for each in DEMO[:5]]
    project = start_project(store, essays, rubric=RUBRIC)
    handle_of(store, project).configure(marking=True)
    return project


def tap(page, name):
    """A tap by name would scroll to a button that is off the screen."""
    button = page.get_by_role("button", name=name, exact=True)
    expect(button).to_be_in_viewport(ratio=1)
    button.tap()


def hold_finger_on(page, word):
    """Chromium makes a long press only of the touches that it emulates itself."""
    point = page.locator("#essay").evaluate(
        """(essay, word) => {
            const node = [...essay.childNodes].find((each) => each.data?.includes(word)), range = new Range();
            range.setStart(node, node.data.indexOf(word));
            range.setEnd(node, node.data.indexOf(word) + word.length);
            const box = range.getBoundingClientRect();
            return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
        }""",
        word,
    )
    screen = page.context.new_cdp_session(page)
    finger = {"x": round(point["x"]), "y": round(point["y"]), "button": "left"}
    screen.send("Emulation.setEmitTouchEventsForMouse", {"enabled": True})
    screen.send("Input.emulateTouchFromMouseEvent", finger | {"type": "mousePressed"})
    page.wait_for_function("word => document.getSelection().toString() === word", arg=word)
    screen.send("Input.emulateTouchFromMouseEvent", finger | {"type": "mouseReleased"})
    screen.send("Emulation.setEmitTouchEventsForMouse", {"enabled": False})


def expect_room_for_all(page):
    for control in page.locator("#controls :is(button, input):visible, #count").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert page.locator("#paper").bounding_box()["height"] > PHONE["viewport"]["height"] / 3


def test_scoring_and_marking_by_touch(store, project, server, browser):
    page = open_page(browser, server.link(invite(store, "Ann", project.id)), **PHONE)
    essay_on(page)
    expect_room_for_all(page)
    tap(page, "Rubric")
    expect(page.get_by_text("The best Ideas.")).to_be_in_viewport()
    tap(page, "Rubric")
    expect(page.get_by_text("The best Ideas.")).to_be_hidden()

    for word in ("scool", "today"):
        hold_finger_on(page, word)
        tap(page, "Mark")
    page.locator("#essay mark").last.tap()
    expect(page.locator("#essay mark")).to_have_text(["scool"])
    place = page.locator("#scores").bounding_box()
    for score in "642":
        assert page.locator("#scores").bounding_box() == place
        tap(page, score)
    expect_scored(page, 1)

    tap(page, "Back")
    tap(page, "Organization 4")
    tap(page, "5")
    expect_room_for_all(page)
    tap(page, "Save")
    expect(page.locator("#message")).to_have_text("Saved: 6, 5, 2.")
    essay_on(page)
    tap(page, "Alert")
    expect(page.locator("#message")).to_contain_text("alerted")
    tap(page, "Skip")
    expect(page.locator("#message")).to_contain_text("Skipped")

    read = as_dicts(handle_of(store, project).table("reads"))[-1]
    assert [read[name] for name in NAMES] == ["6", "5", "2"]
    [marked] = [row for row in as_dicts(feedback.sheet(store, project)) if row["marked_by"] == "scorer"]
    assert marked["essay"].startswith("She go to [[scool]] today.")


def test_the_result_of_a_qualification_set_is_in_sight(site):
    project = start_project(site.store)
    lead = handle_of(site.store, project)
    for name in score_round(site.store, project)[:5]:
        lead.add_example(name, "qualification", "It argues so far, and no further. " * 20)
    lead.set_rules(qualification=True)
    page = open_page(site.browser, site.server.link(invite(site.store, "Newcomer", project.id)), **PHONE)
    for number in range(1, 6):
        expect(page.locator("#practice")).to_contain_text(f"essay {number} of 5")
        tap(page, str(LABEL_OF_TEXT[essay_on(page)]))
        expect(page.locator("#practice")).to_contain_text("Right")
        if number < 5:
            essay_on(page)
            tap(page, "Next")
    assert page.locator("#practice").inner_text().startswith("You have passed")
    assert page.locator("#guide").evaluate("guide => guide.scrollTop") == 0


@pytest.mark.parametrize("tab", ["History", "Students"])
def test_no_column_of_a_table_is_out_of_sight(site, tab):
    essays = [Essay(each.id, each.text, {"class": f"Year 9, set {at % 2}"}) for at, each in enumerate(DEMO[:12])]
    project = start_project(site.store, essays)
    record(site.store, project, [each.id for each in essays])
    page = site.lead(f"results?tab={tab}", **PHONE)
    if tab == "Students":
        fill(page, "Pass mark", "2")
        choose(page, "Group by", "class")
        expect(page.get_by_role("cell", name="Year 9, set 1")).to_be_visible()
    table = page.locator(".annotate-table").first
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
