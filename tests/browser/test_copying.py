import os
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.harness import Server
from tests.helpers import ROOT

TEXT = "http://my-computer:8501/join/a_<b>_c"
APP = f"""
import streamlit as st
from annotate.web import routes, server, widgets

def main():
    widgets.copyable({TEXT!r})
    st.text_input("Paste here")

app = st.App(main, middleware=routes.MIDDLEWARE, lifespan=server.lifespan)
"""


@pytest.fixture
def server(store, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    command = [sys.executable, "-m", "streamlit", "run", tmp_path / "app.py", "--server.port"]
    with Server(store.folder, command, cwd=ROOT, env=os.environ | {"ANNOTATE_WORKSPACE": str(store.folder)}) as running:
        yield running


@pytest.mark.parametrize("plain_http", [False, True])
def test_the_button_copies_the_text(server, browser, plain_http):
    page = browser.new_context().new_page()
    if plain_http:  # Browsers trust localhost as they do HTTPS, so the difference is made here.
        page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto(server.url)
    page.get_by_label("Paste here").fill("What was copied before")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+x")
    expect(page.locator("pre code")).to_have_text(TEXT)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    page.get_by_label("Paste here").press("ControlOrMeta+v")
    expect(page.get_by_label("Paste here")).to_have_value(TEXT)
