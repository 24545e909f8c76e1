"""Addresses, and the browser's Back."""

from playwright.sync_api import expect

from tests.browser.harness import choose, go_to, settle, tab_of
from tests.helpers import DEMO, start_sealed
from tests.services.exams import science


def expect_to_be_at(page, place, tab=None, project=None):
    page.wait_for_url(f"**/{place}*")
    settle(page)
    if tab:
        expect(tab_of(page, tab).and_(page.locator("[aria-selected=true], [aria-checked=true]"))).to_be_visible()
    if project:
        expect(page.get_by_role("combobox", name="Project")).to_have_value(project)


def test_an_address_opens_its_place_and_its_project_or_test_on_a_cold_server_too(store, project, server, browser):
    science.create(store.folder, science.ANSWERS[:30])
    page = browser.new_context(base_url=server.url).new_page()
    page.request.get(server.lead_link, max_redirects=0)
    assert project.id == 1  # As the test's is.
    for address, where in {
        "test?test=1": ("progress", None, "Science (all items)"),
        "?project=1": ("progress", None, "Trail"),
        "settings?test=1&tab=Total": ("settings", "Total", "Science (all items)"),
        "settings?project=3&tab=Signals": ("settings", "Signals", "Science: Plants"),
    }.items():
        page.goto(f"/{address}")
        expect_to_be_at(page, *where)
    page.goto("/test?test=2")
    expect(page.get_by_text("There is no such test.")).to_be_visible()
    for address, heading in {"": "Your projects", "new_project": "New project", "simulation": "Simulation"}.items():
        page.goto(f"/{address}")
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)


def test_back_undoes_a_project_switch_a_tab_and_a_place(site):
    older = start_sealed(site.store, DEMO[100:120], "Older")
    start_sealed(site.store, DEMO[:20], "Newer")
    page = site.lead(f"progress?project={older.id}")
    go_to(page, "Team", "Rules")
    choose(page, "Project", "Newer")
    expect_to_be_at(page, "team", "Rules", "Newer")
    go_to(page, "Results")
    page.reload()
    expect_to_be_at(page, "results", "Scores", "Newer")
    steps = [
        ("team", "Rules", "Newer"),
        ("team", "Rules", "Older"),
        ("team", "People", "Older"),
        ("progress", None, "Older"),
    ]
    for step in steps:
        page.go_back()
        expect_to_be_at(page, *step)
