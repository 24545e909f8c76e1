from playwright.sync_api import expect

from annotate.files.essays import Essay
from annotate.models import storage
from annotate.project import worker
from annotate.project.jobs import lanes
from annotate.project.outputs import feedback
from tests.browser.harness import essay_on, expect_scored, go_to, open_page
from tests.helpers import as_dicts, invite, start_project
from tests.project.checks.test_detector import detector  # noqa: F401 - a fixture


def drag_over(page, word):
    box = page.locator("#essay").evaluate(
        """(essay, word) => {
            const node = [...essay.childNodes].find((each) => each.data?.includes(word)), range = new Range();
            range.setStart(node, node.data.indexOf(word));
            range.setEnd(node, node.data.indexOf(word) + word.length);
            return range.getBoundingClientRect().toJSON();
        }""",
        word,
    )
    page.mouse.move(box["left"] + 1, box["top"] + 8)
    page.mouse.down()
    page.mouse.move(box["right"] - 1, box["top"] + 8, steps=3)
    page.mouse.up()


def test_a_scorer_marks_errors_and_only_the_lead_sees_the_detector(store, server, browser, detector, tmp_path):  # noqa: F811
    essays = [Essay(name, f"🚂 {name}: She go to the <b>scool</b> today.") for name in ("one", "two")]
    project = start_project(store, essays, holdout=0)
    lead = open_page(browser, server.lead_link)
    go_to(lead, "Errors")
    lead.get_by_text("Scorers mark errors").click()
    lead.get_by_role("tab", name="Attach a file").click()
    (file := tmp_path / "mine.detector").write_bytes(storage.dump(detector))
    lead.locator("input[type=file]").last.set_input_files(file)
    lead.get_by_role("button", name="Attach", exact=True).click()
    expect(lead.get_by_text("mine.detector is attached")).to_be_visible()
    assert worker.catch_up(store, project.id, lanes.DETECT) is None

    page = open_page(browser, server.link(invite(store, "Ann", project.id)))
    first, marks = essay_on(page), page.locator("#essay mark")
    expect(marks).to_have_count(0)
    for word in ("scool", "today", " go "):
        drag_over(page, word)
    marks.last.click()
    page.reload()
    expect(marks).to_have_text(["go", "scool"])
    assert essay_on(page) == first
    page.keyboard.press("2")
    expect_scored(page, 1)
    essay_on(page)
    page.keyboard.press("3")
    expect_scored(page, 2)

    rows = {row["marked_by"]: row for row in as_dicts(feedback.sheet(store, project))}
    assert rows["scorer"]["essay"].endswith(": She [[go]] to the <b>[[scool]]</b> today.")
    go_to(lead, "Essays")
    lead.get_by_label("Essay id").fill(rows["detector"]["essay_id"])
    lead.keyboard.press("Enter")
    expect(lead.locator(".annotate-essay mark")).to_contain_text(["the"])
    expect(lead.locator(".annotate-essay")).to_contain_text("<b>scool</b>")
