import http.client
import time
from contextlib import closing
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

from annotate.services.scoring import access
from annotate.web import server
from tests.browser.harness import Server


def cookies_from(server, link):
    with closing(http.client.HTTPConnection("localhost", server.port)) as connection:
        connection.request("GET", urlsplit(link).path)
        headers = connection.getresponse().headers.get_all("set-cookie") or []
    return [cookie.value for header in headers for cookie in SimpleCookie(header).values()]


def test_a_link_in_a_log_dies_with_the_server_and_its_browser_stays_signed_in(store):
    with Server(store.folder) as server:
        logged, cookies = server.lead_link, cookies_from(server, server.lead_link)
        log = server.log.read_text()
    with store.reading() as db:
        (token,) = [each for each in cookies if access.signed_in(db, each)]
        assert token not in log and access.signed_in(db, logged.rpartition("/")[2]) is None


def test_it_ends_sooner_on_a_server_that_runs_on(monkeypatch):
    printed = server.stand_in_for("lasting")
    assert server.token_behind(printed) == "lasting"
    later = time.time() + 60 * server.MINUTES + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert server.token_behind(printed) == printed
