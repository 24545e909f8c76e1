"""A project with something on every page, and a walk through the pages."""

from playwright.sync_api import expect

from annotate.files.essays import Essay
from annotate.services import lanes, worker
from annotate.services.training import slips
from tests.browser.harness import PLACES, go_to, open_figures, open_tab, press, settle
from tests.helpers import (
    DEMO,
    LABELS,
    batch_ids,
    desk_for,
    example_cases,
    find_project,
    handle_of,
    record,
    score_round,
    screened,
    start_sealed,
)


def fill_every_page(store):
    essays = [
        Essay(each.id, each.text, {"class": "AB"[at % 2], "vendor": str(len(each.text))})
        for at, each in enumerate(DEMO[:200])
    ]
    project = start_sealed(store, essays, holding=True, batch_size=15, holdout=40)
    handle_of(store, project).set_rules(second_share=0.3)
    handle_of(store, project).add_signals(handle_of(store, project).read_signals(["vendor"]))
    for _ in range(3):
        score_round(store, project := find_project(store))
    first, *others = batch_ids(store, project, second_reader="Bob")
    record(store, project, others, "Bob")
    record(store, project, [first], "Bob", lambda name: 0 if LABELS[name] > 1 else 4)
    handle_of(store, project).add_example(example_cases(store, project)[0].first.essay, "anchor", "Typical.")
    ann = desk_for(store, project, "Ann")
    ann.alert(ticket := ann.current().ticket, "Please read the last line.")
    ann.skip(ticket, "I know this student.")
    project = screened(store, project, [Essay("short", "No."), Essay("thrice", DEMO[220].text * 3)])
    slips.request_search(store, project.id)
    for kind in (lanes.ADVANCE, lanes.FIND_SLIPS):
        assert worker.catch_up(store, project.id, kind) is None
    return project


def every_page(page):
    """Yields the name of each place and tab once it is drawn."""
    for name in _visits(page):
        page.mouse.move(0, 400)
        settle(page)
        expect(page.locator("[data-stale=true]")).to_have_count(0)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        yield name


def _visits(page):
    for place, tabs in PLACES.items():
        go_to(page, place)
        yield place
        if place == "Progress":
            open_figures(page)
            yield "Progress, Advanced"
        for tab in tabs[1:]:
            open_tab(page, tab)
            yield f"{place}, {tab}"
    go_to(page, "Essays", "All essays")
    page.get_by_role("table", name="Essays").locator("tbody tr").first.click()
    expect(page.get_by_role("button", name="Back to the table")).to_be_visible()
    yield "One essay"
    for title in ("New project", "Simulation"):
        go_to(page, "Home")
        press(page, title)
        expect(page.get_by_role("heading", name=title)).to_be_visible()
        yield title
