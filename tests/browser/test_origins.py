"""Streamlit looks up this machine's addresses before it refuses an origin. It must never come to that."""

import http.client
import sys
from contextlib import closing

from tests.browser.harness import Server

# The look-ups are replaced before the server starts, so none is made even if the guard fails.
WITHOUT_LOOKUPS = """
from unittest import mock
from annotate.cli import main

def note():
    print("An address was looked up.", flush=True)

with mock.patch.multiple("streamlit.net_util", get_external_ip=note, get_internal_ip=note):
    main()
"""
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def opens_websocket(server, origin):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", "/_stcore/stream", headers=HANDSHAKE | {"Origin": origin})
        return connection.getresponse().status == 101


def test_an_unlisted_origin_is_refused_with_no_look_up(store):
    listed = "https://scoring.invalid"
    command = [sys.executable, "-c", WITHOUT_LOOKUPS, "serve", store.folder, "--url", listed, "--port"]
    with Server(store.folder, command) as server:
        for origin in (f"http://127.0.0.1:{server.port}", server.url, listed):
            assert opens_websocket(server, origin), origin
        for origin in ("https://other.invalid", f"{listed}.other.invalid", "null", "", "//localhost", "http://["):
            assert not opens_websocket(server, origin), origin
    assert "looked up" not in server.log.read_text()
    assert "Traceback" not in server.log.read_text()
