import re

from playwright.sync_api import expect

from annotate.engine.models import storage
from annotate.files.essays import Essay
from annotate.services import lanes, worker
from annotate.services.exports import feedback
from tests.browser.harness import choose, download, essay_on, expect_said, expect_scored, go_to, open_tab, press, upload
from tests.helpers import as_dicts, handle_of, invite, parse_csv, start_project
from tests.services.review.test_detector import detector  # noqa: F401 - a fixture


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


def mark_and_score(page, words, count):
    essay_on(page)
    for word in words:
        drag_over(page, word)
    page.keyboard.press("2")
    expect_scored(page, count)


def test_a_scorer_marks_errors_and_only_the_lead_sees_the_detector(site, detector, tmp_path):  # noqa: F811
    store = site.store
    essays = [Essay(name, f"🚂 {name}: She go to the <b>scool</b> today.") for name in ("one", "two")]
    project = start_project(store, essays)
    lead = site.lead("settings?tab=Errors")
    lead.get_by_text("Scorers mark errors").click()
    expect_said(lead, "Turned the marking of errors on.")
    open_tab(lead, "Attach a file")
    (file := tmp_path / "mine.detector").write_bytes(storage.dump(detector))
    upload(lead, file)
    press(lead, "Attach")
    expect(lead.get_by_text("mine.detector is attached")).to_be_visible()
    assert worker.catch_up(store, project.id, lanes.DETECT) is None

    page = site.visit(invite(store, "Ann", project.id))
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
    mark_and_score(page, [], 2)

    rows = {row["marked_by"]: row for row in as_dicts(feedback.sheet(store, project))}
    assert rows["scorer"]["essay"].endswith(": She [[go]] to the <b>[[scool]]</b> today.")
    lead.goto(f"/essays?essay={rows['detector']['essay_id']}")
    expect(lead.locator(".annotate-essay mark")).to_contain_text(["the"])
    expect(lead.locator(".annotate-essay")).to_contain_text("<b>scool</b>")


def test_two_readers_marks_are_shown_and_downloaded_also_once_marking_is_off(site):
    project = start_project(site.store, [Essay("one", "She go to the scool today.")])
    handle = handle_of(site.store, project)
    handle.configure(marking=True)
    handle.set_rules(second_share=1)
    for name, word in {"Ann": "go", "Bob": "scool"}.items():
        mark_and_score(site.visit(invite(site.store, name, project.id)), [word], 1)
    lead = site.lead("essays?essay=one")
    marks = lead.locator(".annotate-essay mark")
    expect(marks).to_have_text(["go", "scool"])
    handle.configure(marking=False)
    choose(lead, "Errors marked by", "Bob")
    expect(marks).to_have_text(["scool"])

    go_to(lead, "Results")
    [row] = parse_csv(download(lead, "Feedback (CSV)"))
    assert row["essay"] == "She [[go]] to the [[scool]] today."
    assert re.findall("<mark.*?>(.*?)</mark>", download(lead, "Feedback to print")) == ["go", "scool"]
