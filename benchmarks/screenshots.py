"""Retake the pictures in docs/, from the demo and the walk-throughs: python -m benchmarks.screenshots

With a folder after it, take every screen instead, of an empty project, a full one and a test: at laptop and phone
size, light and dark.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from annotate.store import Store
from tests.browser.harness import LAPTOP, PHONE, Server, chromium, go_to, open_page
from tests.browser.tour import every_page, fill_every_page
from tests.helpers import ROOT, start_project
from tests.services.exams import science
from tests.walkthroughs import a_class, quiz, study, team

IMAGES = ROOT / "docs" / "images"
SIZES = {"laptop": LAPTOP, "phone": PHONE}


def picture(page, name):
    page.wait_for_timeout(1000)
    page.screenshot(path=IMAGES / f"{name}.png")


def for_the_docs(browser, scratch):
    command = [sys.executable, "-m", "annotate", "demo", "--workspace", scratch / "demo", "--port"]
    with Server(scratch / "demo", command) as server:
        page = open_page(browser, server.lead_link)
        go_to(page, "Progress")
        expect(page.locator(".annotate-headline")).not_to_contain_text("the machine is scoring", timeout=300_000)
        page.locator(".mark-line").first.wait_for(state="attached")
        picture(page, "progress")
    for walk_through in (a_class, quiz, team):
        with Server(Store(scratch / walk_through.__name__, create=True).folder) as server:
            walk_through.walk(open_page(browser, server.lead_link), scratch, picture)
    study.walk(scratch)
    shutil.copy(scratch / "out" / "study" / "curves-1.png", IMAGES / "study-curves.png")


def scored_test(store):
    science.finish(science.create(store.folder))


def every_screen(browser, scratch, out):
    out.mkdir(parents=True, exist_ok=True)
    for state, fill in {"empty": start_project, "full": fill_every_page, "test": scored_test}.items():
        fill(store := Store(scratch / state, create=True))
        with Server(store.folder) as server:
            for scheme in ("light", "dark"):
                page = open_page(browser, server.lead_link, color_scheme=scheme)
                for title in every_page(page):
                    for size in reversed(SIZES):
                        page.set_viewport_size(SIZES[size])
                        page.wait_for_timeout(500)
                        page.screenshot(
                            path=out / f"{state}-{size}-{scheme}-{title.replace(',', '').replace(' ', '-')}.png"
                        )
                page.context.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as chrome:
        if sys.argv[1:]:
            every_screen(chrome, Path(folder), Path(sys.argv[1]))
        else:
            for_the_docs(chrome, Path(folder))
