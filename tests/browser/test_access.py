import os
import socket
import sys
from itertools import product

import pytest
from playwright.sync_api import expect

from annotate.services.exports import formats
from annotate.services.workspace import Workspace
from annotate.web import desk, places, routes
from tests.browser.harness import PLACES, Server, open_page, settle
from tests.browser.tour import fill_every_page
from tests.helpers import DEMO, ROOT, desk_for, handle_of, invite, start_sealed

WALKED_ROUTES = {"join", "sign-out", "desk", "download", "gradebook", "original", "backup", "simulations"}
PAGE_FILES = sorted({page.stem for page in (ROOT / "pages").glob("*.py")} - {"score", "signed_out"})


def test_a_deep_link_to_a_cold_server_reaches_no_leads_page(store, sealed, browser):
    project = sealed
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port"]
    with Server(store.folder, command, env=os.environ | {"ANNOTATE_WORKSPACE": str(store.folder)}) as server:
        page = open_page(browser, f"{server.url}/team")
        expect(page.get_by_text("Open your personal link")).to_be_visible()
        page.goto(server.link(invite(store, "Ann", project.id)))
        page.goto(f"{server.url}/team")
        expect(page.locator("#essay")).not_to_be_empty()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", server.port))


def check_pages(page, server, visitor):
    """Those who are turned away alike try fewer pages, and the lead's tour is a test of its own."""
    for name in ["", "score", "test", *PAGE_FILES] if visitor in ("nobody", "scorer") else ["team"]:
        page.goto(f"{server.url}/{name}")
        if visitor in ("nobody", "removed"):
            expect(page.get_by_text("Open your personal link")).to_be_visible()
            expect(page.locator("#essay")).to_have_count(0)
        elif visitor == "lead":
            expect(page.get_by_role("link", name="Progress")).to_be_visible()
            settle(page)
            expect(page.get_by_test_id("stException")).to_have_count(0)
        else:
            expect(page.locator("#essay")).not_to_be_empty()
            expect(page.get_by_role("heading", level=1)).to_have_text("Trail" if visitor == "scorer" else "Other")
        expect(page.get_by_role("link", name="Progress")).to_have_count(int(visitor == "lead"))


def check_downloads(client, project, visitor):
    names = [*formats.DOCUMENTS, *map(".".join, product(formats.TABLES, routes.FORMATS))]
    for url in ["/backup", *(f"/download/{project.id}/{name}" for name in names)]:
        assert client.get(url).status == (200 if visitor == "lead" else 403), (visitor, url)
    for url in (
        "/simulations/1/report.html",
        "/gradebook/unknown",
        "/download/test/1/nothing.csv",
        f"/original/{project.id}/1",
    ):
        assert client.get(url).status == (404 if visitor == "lead" else 403), (visitor, url)
    for method, url in product(["PUT", "POST"], ["/_stcore/upload_file/session/file", "/wherever/uploads/move"]):
        assert ("Only a lead" in client.fetch(url, method=method).text()) == (visitor != "lead")


def check_desk(client, project, visitor, anothers_ticket):
    may_score = visitor in ("scorer", "lead")
    for action in (*desk.ACTIONS, *desk.GROUP_ACTIONS):
        answer = client.post(f"/desk/{project.id}/{action}", data={"ticket": anothers_ticket, "scores": ["1"]})
        needs_no_ticket = action in ("current", "back", "forward", "comments", "group")
        assert (answer.status == 403) != (may_score and needs_no_ticket), (visitor, action)
    if may_score:
        view = client.post(f"/desk/{project.id}/current", data={}).json()
        fields = "state scored_by_me message ticket text scores code comment errors practice student_comment"
        assert " ".join(view) == f"{fields} prompt elsewhere read draft not_saved done ticks key_points evidence"
        assert client.post(f"/desk/{project.id}/skip", form={"ticket": view["ticket"]}).status == 400


def test_every_page_route_and_action_as_every_kind_of_visitor(store, browser):
    assert {route.path.split("/")[1] for route in routes.ROUTES} == WALKED_ROUTES
    assert {*PAGE_FILES, "score"} == {
        *map(str.lower, PLACES),
        places.NEW_PROJECT,
        places.SIMULATION,
        places.NEW_TEST,
    }
    project, other = fill_every_page(store), start_sealed(store, DEMO[100:140], "Other")
    anothers_ticket = desk_for(store, project, "Another").current().ticket
    tokens = {
        "nobody": "wrong",
        "outsider": invite(store, "Outsider", other.id),
        "removed": invite(store, "Removed", project.id),
        "scorer": invite(store, "Scorer", project.id),
        "lead": invite(store, "Second lead", lead=True),
    }
    stored = b"".join(path.read_bytes() for path in store.folder.glob("annotate.db*"))
    assert not any(tokens[visitor].encode() in stored for visitor in tokens.keys() - {"nobody"})
    with Server(store.folder) as server:
        for visitor, token in tokens.items():
            with browser.new_context(base_url=server.url) as context:
                assert context.request.get(f"/join/{token}").ok == (visitor != "nobody")
                if visitor == "removed":
                    Workspace(store, "Lead").remove("Removed")
                check_pages(context.new_page(), server, visitor)
                check_downloads(context.request, project, visitor)
                check_desk(context.request, project, visitor, anothers_ticket)
                context.request.get("/sign-out")
                assert context.request.get("/backup").status == 403


def test_a_page_that_is_still_open_does_nothing_once_the_link_is_revoked(site):
    store, server = site.store, site.server
    project = fill_every_page(store)
    buttons = {
        "results?tab=Finish": "Freeze the model",
        "team?tab=Scorers": "Pause",
        "essays?tab=Flags": "Have scorers read the flagged",
    }
    for name, button in buttons.items():
        page = site.visit(invite(store, "Eve", lead=True))
        page.goto(f"{server.url}/{name}")
        expect(page.get_by_role("button", name=button)).to_be_enabled()
        invite(store, "Eve", lead=True, replace=True)
        before = handle_of(store, project).table("log").rows
        page.get_by_role("button", name=button).click()
        expect(page.get_by_text("Open your personal link").first).to_be_visible()
        assert handle_of(store, project).table("log").rows == before
