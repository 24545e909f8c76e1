"""Addresses, old and new, and the browser's Back."""

from playwright.sync_api import expect

from annotate.web import places
from tests.browser.harness import choose, go_to, settle, tab_of
from tests.helpers import DEMO, start_sealed

# As the last release had them. They are spelled out, so that dropping one from the app fails here.
OLD = {
    "vendor": ("score", "By file"),
    "review_queue": ("essays", "Flags"),
    "alerts": ("essays", "Alerts"),
    "people": ("team", "People"),
    "scorers": ("team", "Scorers"),
    "review": ("team", "Disputes"),
    "examples": ("team", "Examples"),
    "rules": ("team", "Rules"),
    "export": ("results", "Scores"),
    "deliver": ("results", "Finish"),
    "errors": ("settings", "Errors"),
}
UNMOVED = {"": ("progress", None), "progress": ("progress", None), "settings": ("settings", "Goal")}


def expect_to_be_at(page, place, tab=None, project=None):
    page.wait_for_url(f"**/{place}*")
    settle(page)
    if tab:
        expect(tab_of(page, tab).and_(page.locator("[aria-selected=true], [aria-checked=true]"))).to_be_visible()
    if project:
        expect(page.get_by_role("combobox", name="Project")).to_have_value(project)


def test_every_old_address_opens_its_place_and_project_on_a_cold_server_too(store, sealed, server, browser):
    project = sealed
    assert places.MOVED.keys() == OLD.keys()
    start_sealed(store, DEMO[100:120], "Newer")
    page = browser.new_context(base_url=server.url).new_page()
    page.request.get(server.lead_link, max_redirects=0)
    for address, (place, tab) in (OLD | UNMOVED).items():
        page.goto(f"/{address}?project={project.id}")
        expect_to_be_at(page, place, tab, "Trail")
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
