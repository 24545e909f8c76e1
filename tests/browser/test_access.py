import os
import socket
import sys
from itertools import product

import pytest
from playwright.sync_api import expect

from annotate.project import team
from annotate.web import routes
from tests.browser.harness import Server, open_page
from tests.helpers import DEMO, ROOT, start_project

LEAD_PAGES = sorted({page.stem for page in (ROOT / "pages").glob("*.py")} - {"score", "signed_out"})


def test_a_deep_link_to_a_cold_server_reaches_no_leads_page(store, project, browser):
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.port"]
    with Server(store.folder, command, env=os.environ | {"ANNOTATE_WORKSPACE": str(store.folder)}) as server:
        page = open_page(browser, f"{server.url}/people")
        expect(page.get_by_text("Open your personal link")).to_be_visible()
        page.goto(server.link(team.invite(store, "Ann", project_ids=[project.id])))
        for name in LEAD_PAGES:
            page.goto(f"{server.url}/{name}")
            expect(page.locator("#essay")).not_to_be_empty()
            expect(page.get_by_role("link", name="Progress")).to_have_count(0)
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", server.port))


def test_every_route_as_every_kind_of_visitor(store, project, server, browser):
    other = start_project(store, DEMO[100:140], "Other")
    tokens = {
        "nobody": "wrong",
        "outsider": team.invite(store, "Outsider", project_ids=[other.id]),
        "removed": team.invite(store, "Removed", project_ids=[project.id]),
        "scorer": team.invite(store, "Scorer", project_ids=[project.id]),
        "lead": team.invite(store, "Second lead", lead=True),
    }
    for visitor, token in tokens.items():
        client = browser.new_context(base_url=server.url).request
        assert client.get(f"/join/{token}").ok == (visitor != "nobody")
        if visitor == "removed":
            team.remove(store, "Removed")
        for name in [*routes.DOCUMENTS, *map(".".join, product(routes.DOWNLOADS, routes.FORMATS))]:
            status = client.get(f"/download/{project.id}/{name}").status
            assert status == (200 if visitor == "lead" else 403), (visitor, name)
        if visitor in ("scorer", "lead"):
            view = client.post(f"/desk/{project.id}/current", data={}).json()
            assert set(view) == {
                "state",
                "scored_by_me",
                "message",
                "ticket",
                "text",
                "scores",
                "code",
                "comment",
                "errors",
                "practice",
            }
            assert client.post(f"/desk/{project.id}/skip", form={"ticket": view["ticket"]}).status == 400
        else:
            for action in routes.DESK_ACTIONS:
                assert client.post(f"/desk/{project.id}/{action}", data={"ticket": 1, "scores": ["1"]}).status == 403
        assert client.get("/simulations/1/report.html").status == (404 if visitor == "lead" else 403)
        upload = client.put("/_stcore/upload_file/session/file")
        assert ("Only a lead" in upload.text()) == (visitor != "lead")
