from playwright.sync_api import expect

from annotate.files.essays import Essay
from tests.browser.harness import open_page
from tests.helpers import DEMO, handle_of, invite, start_project


def people_page(context, server):
    page = context.new_page()
    page.goto(f"{server.url}/team")
    page.get_by_label("Name", exact=True).fill("Eve")
    return page


def expect_to_invite_nobody(page, store, project):
    """A page that has just reconnected may notice by itself, and take the button away."""
    page.get_by_role("button", name="Create link").evaluate_all("found => found.forEach(button => button.click())")
    expect(page.get_by_text("Open your personal link").first).to_be_visible()
    assert "Eve" not in [member.person.name for member in handle_of(store, project).roster()]


def expect_signed_in_as(page, name):
    expect(page.locator(".annotate-who")).to_contain_text(name)


def test_signing_out_ends_every_tab_of_that_browser_and_no_other(store, project, server, browser):
    token = invite(store, "Lea", lead=True)
    here, elsewhere = browser.new_context(), browser.new_context()
    for context in (here, elsewhere):
        context.request.get(server.link(token))
    other_tab, other_browser = people_page(here, server), people_page(elsewhere, server)
    tab = here.new_page()
    tab.goto(server.link(invite(store, "Lea", lead=True)))
    tab.get_by_role("link", name="Sign out").click()
    expect(tab.get_by_text("Open your personal link")).to_be_visible()
    expect_to_invite_nobody(other_tab, store, project)

    other_browser.get_by_role("button", name="Create link").click()
    expect(other_browser.get_by_text("Send this link to Eve")).to_be_visible()
    tab.goto(server.link(token))
    expect_signed_in_as(tab, "Lea")


def test_another_persons_link_asks_before_it_switches(store, project, server, browser):
    link = server.link(invite(store, "<b>Ann</b>", project.id))
    page = open_page(browser, server.lead_link)
    other_tab = people_page(page.context, server)
    page.goto(link)
    expect(page.get_by_role("heading")).to_have_text("You are signed in as Lead")
    page.get_by_role("link", name="Stay signed in as Lead").click()
    expect_signed_in_as(page, "Lead")
    page.goto(link)
    page.get_by_role("button", name="Switch to <b>Ann</b>").click()
    expect_signed_in_as(page, "<b>Ann</b>")
    expect_to_invite_nobody(other_tab, store, project)

    with browser.new_context() as stranger:
        assert "set-cookie" not in stranger.request.post(link, max_redirects=0).headers


def test_a_refused_link_or_download_says_why_and_leads_back(site):
    store, server = site.store, site.server
    project = start_project(store, [*DEMO[:20], Essay("<i>long</i>", "word " * 8000)])
    page = site.lead(f"results?project={project.id}")
    came_from = page.url
    page.get_by_text("Include the essays' text").click()
    page.locator("a[href$='scores-with-essays.xlsx']").click()
    expect(page.locator("p")).to_contain_text("Use CSV")
    page.get_by_role("link", name="Back to Annotate").click()
    expect(page).to_have_url(came_from)

    assert page.goto(server.link("wrong")).status == 403
    expect(page.locator("p")).to_contain_text("This link does not work any more")
    page.get_by_role("link", name="Back to Annotate").click()
    expect_signed_in_as(page, "Lead")
    refusal = page.request.post(f"{server.url}/desk/{project.id}/skip", data={"ticket": 999})
    assert refusal.text() == "That essay was not served to you."
