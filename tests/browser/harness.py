"""A real server on loopback, and a real Chromium. The benchmarks use these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

GUARD_SECONDS = 0.75
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
# Each place in the menu, with its tabs. Those after Advanced lie within it.
PLACES = {
    "Home": [],
    "Progress": [],
    "Score": ["On screen", "By file"],
    "Essays": ["All essays", "Flags", "Alerts", "Add essays"],
    "Team": ["People", "Scorers", "Disputes", "Examples", "Rules"],
    "Results": ["Scores", "Students", "What to teach", "Finish", "Comments", "Gradebook", "Appeals", "History"],
    "Settings": [
        "Goal",
        "Rubric",
        "Key points",
        "Language model",
        "Backup and delete",
        "Advanced",
        "Signals",
        "Errors",
    ],
}

expect.set_options(timeout=30_000)


def find_chromium():
    """The headless shell comes first, because it takes the least work to start and to draw a page."""
    first = os.environ.get("ANNOTATE_CHROMIUM", "chromium-headless-shell")
    names = (first, "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        yield browser
        browser.close()


def open_page(browser, link, **options):
    page = browser.new_context(**{"viewport": LAPTOP} | options).new_page()
    page.goto(link)
    return page


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, workspace, command=None, log="server", **options):
        self.port = free_port()
        self.url = f"http://localhost:{self.port}"
        self.command = [*(command or [sys.executable, "-m", "annotate", "serve", workspace, "--port"]), self.port]
        self.log = Path(f"{workspace}-{log}.log")
        self.options = options

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(list(map(str, self.command)), stdout=log, stderr=log, **self.options)
        for _ in range(1200):
            assert self.process.poll() is None, self.log.read_text()
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{self.port}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.05)
        else:
            self.kill()
            raise TimeoutError(f"The server did not start in a minute. {self.log.read_text()}")
        self.lead_link = self.log.read_text().split("Lead's link: ")[1].split()[0]
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def link(self, token):
        return f"{self.url}/join/{token}"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Site:
    """A server that many tests share, as starting one takes seconds."""

    def __init__(self, store, server, browser):
        self.store, self.server, self.browser = store, server, browser

    def lead(self, address="", **options):
        """A lead's page, in a browser of its own."""
        context = self.browser.new_context(base_url=self.server.url, **{"viewport": LAPTOP} | options)
        context.request.get(self.server.lead_link)
        return another_tab(context, address)

    def visit(self, token):
        return open_page(self.browser, self.server.link(token))


def another_tab(context, address):
    page = context.new_page()
    page.goto(f"/{address}")
    expect(page.locator(".annotate-who")).to_be_visible()
    settle(page)
    return page


def essay_on(page):
    """The essay on the scoring screen, once it can be scored."""
    expect(page.locator("#essay")).not_to_be_empty()
    page.wait_for_timeout(GUARD_SECONDS * 1000)
    return page.locator("#essay").text_content()


def expect_scored(page, count):
    expect(page.locator("#count")).to_have_text(f"You have scored {count}")


def settle(page):
    """Wait until Streamlit has drawn the whole page."""
    page.wait_for_timeout(200)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    (box := page.get_by_role("combobox", name=label).locator("visible=true")).scroll_into_view_if_needed()
    settle(page)
    box.click()
    page.get_by_role("option", name=option, exact=True).click()


def place_link(page, place):
    return page.get_by_role("link", name=place, exact=True)


def tab_of(page, name):
    return page.get_by_role("tab", name=name, exact=True).or_(page.get_by_role("radio", name=name, exact=True))


def go_to(page, place, tab=None):
    has_menu = page.viewport_size["width"] <= PHONE["width"]
    if has_menu:
        page.get_by_test_id("stExpandSidebarButton").click()
    place_link(page, place).click()
    page.wait_for_url(f"**/{place.lower()}*")
    settle(page)
    if has_menu and page.get_by_test_id("stSidebar").get_attribute("data-collapsed") == "false":
        page.mouse.click(PHONE["width"] - 2, PHONE["height"] / 2)  # Beside the menu.
    if tab:
        open_tab(page, tab)


def open_tab(page, name):
    tab_of(page, name).click()
    settle(page)


def open_figures(page):
    """On Progress."""
    page.get_by_text("Advanced: how good the model is").click()
    settle(page)


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name, exact=True).click()


def expect_said(page, words):
    """What came of the last press is on the screen, with no scrolling."""
    outcome = page.locator(".annotate-outcome p")
    expect(outcome).to_contain_text(words)
    expect(outcome).to_be_in_viewport(ratio=1)
    settle(page)


def upload(page, path):
    settle(page)
    page.locator("input[type=file]").last.set_input_files(path)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path().read_text("utf-8")


def fill(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(text)
    box.blur()


def invite(page, name):
    fill(page, "Name", name)
    press(page, "Create link")
    expect(page.get_by_text(f"Send this link to {name}")).to_be_visible()
    expect(page.locator("pre code")).to_contain_text("/join/")
    return page.locator("pre code").inner_text()
