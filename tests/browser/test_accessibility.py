import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.harness import LAPTOP, PHONE, essay_on, expect_scored
from tests.browser.tour import every_page, fill_every_page
from tests.helpers import handle_of, invite, start_sealed

# Streamlit draws the rest.
OURS = {"include": ["[data-testid=stHtml]", ".stBidiComponent"]}
FITS = "document.querySelector('[data-testid=stMain]').scrollWidth <= innerWidth"


def serious(page, context=None):
    found = Axe().run(page, context).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


@pytest.mark.parametrize(("scheme", "fill"), [("light", fill_every_page), ("dark", start_sealed)])
def test_axe_finds_nothing_serious_on_any_page_and_none_is_wider_than_a_phone(site, scheme, fill):
    fill(site.store)
    page = site.lead(color_scheme=scheme)
    for title in every_page(page):
        if title == "Score":
            essay_on(page)
            expect(page.locator("#count")).to_be_in_viewport()
            page.locator("#essay").evaluate("essay => essay.after(document.createElement('img'))")
            assert serious(page, OURS) == [("image-alt", "<img>")], "Axe does not reach the scoring screen."
            page.locator("#paper img").evaluate("image => image.remove()")
        assert serious(page, OURS) == [], title
        page.set_viewport_size(PHONE)
        page.wait_for_function(FITS)
        page.set_viewport_size(LAPTOP)


def test_axe_finds_nothing_serious_in_the_documents(store, browser):
    project, page = fill_every_page(store), browser.new_context().new_page()
    for document in (
        handle_of(store, project).report().html(),
        handle_of(store, project).feedback_pages(as_one=True)[0],
    ):
        page.set_content(document.decode())
        assert serious(page) == []


def test_every_control_of_the_scoring_screen_is_reached_by_tab(site):
    page = site.visit(invite(site.store, "Ann", start_sealed(site.store).id))
    essay_on(page)
    page.keyboard.press("2")
    expect_scored(page, 1)
    essay_on(page)
    controls = page.locator("#desk :is(button, input, summary):visible:enabled")
    unreached = set(range(controls.count()))
    for _ in range(len(unreached) + 8):
        page.keyboard.press("Tab")
        unreached -= {controls.evaluate_all("all => all.findIndex(each => each.matches(':focus'))")}
    assert controls.count() > 8 and unreached == set()
    page.locator("#skip").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("Skipped")
