"""A real server on loopback, with 100,000 essays: python -m benchmarks.load [scorers] [long] [importing] [pages]

Scorers submit 3 s after each essay appears. A fifth of the essays are read twice, which keeps them busy while the
worker retrains. A lead watches Progress in Chromium. All of these share the machine with the server.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import expect

from annotate.project.jobs import lanes
from annotate.store import jobs
from annotate.store.database import Store
from benchmarks import corpora, crowd, scale
from tests.browser.harness import LEAD_PAGES, Server, chromium, fill, go_to, open_page
from tests.helpers import find_project, handle_of

ESSAYS, SCORES, PROJECT = 100_000, 600, 1


def prepared() -> Path:
    if not (folder := corpora.CACHE / "load").exists():
        shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
        scale.with_scores(partial, ESSAYS, SCORES)
        scale.measured(*scale.ANNOTATE, "export", partial)
        scale.measured(*scale.ANNOTATE, "backup", partial, backup := partial / "backup.db")
        scale.measured(*scale.ANNOTATE, "restore", backup, folder)
        shutil.rmtree(partial)
    return folder


@contextmanager
def serving(batch_size):
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(shutil.copytree(prepared(), Path(scratch, "workspace")))
        handle_of(store, PROJECT).configure(batch_size=batch_size)
        handle_of(store, PROJECT).set_rules(second_share=0.2)
        handle_of(store, find_project(store)).close_round()
        with Server(store.folder) as server, chromium() as browser:
            page = open_page(browser, server.lead_link)
            expect(page.get_by_text(f"0 of {batch_size} essays scored")).to_be_visible(timeout=300_000)
            yield store, server, page


def is_working(store):
    with store.reading() as db:
        return any(jobs.unfinished(db, PROJECT, kind) for kind in (lanes.ADVANCE, lanes.SCORE_ALL))


def summary(store, scorers, seconds):
    waits = 1000 * np.concatenate([scorer.waits for scorer in scorers])
    median, p95, worst = np.percentile(waits, [50, 95, 100])
    return (
        f"{len(scorers)} scorers, {len(waits):,} submissions in {seconds:.0f} s: median {median:.0f} ms, "
        f"p95 {p95:.0f} ms, worst {worst:.0f} ms; {crowd.faults(store, PROJECT, scorers)}"
    )


def run(count, submissions, then=lambda *_: None):
    with serving(10 * count) as (store, server, page):
        began, busy, memory = time.monotonic(), [], {}
        with crowd.scoring(store, PROJECT, [server.port], count) as scorers:
            while (done := len(crowd.acknowledged(scorers))) < submissions:
                page.wait_for_timeout(1000)
                busy.append(is_working(store))
                memory[done * 5 // submissions] = psutil.Process(server.process.pid).memory_info().rss // 10**6
        print(summary(store, scorers, time.monotonic() - began))
        print(f"  Workers busy {np.mean(busy):.0%} of the time. Server's MB after each fifth: {[*memory.values()][:5]}")
        then(server, page)


def importing():
    def by_command(store, _):
        command = [*scale.ANNOTATE, "init", store.folder, "--essays", scale.pool_file(ESSAYS), "--scale", "0-4"]
        subprocess.run([*map(str, command), "--project", "Another"], check=True, capture_output=True)

    def by_browser(_, page):
        go_to(page, "New project")
        page.locator("input[type=file]").first.set_input_files(scale.pool_file(ESSAYS))
        expect(page.get_by_label("Project name")).to_be_visible(timeout=300_000)
        fill(page, "Project name", "Another")
        fill(page, "Scale", "0-4")
        page.get_by_role("button", name="Create project").click()
        expect(page.get_by_text("There is no model yet")).to_be_visible(timeout=300_000)

    for way in (by_command, by_browser):
        with serving(1000) as (store, server, page):
            began = time.monotonic()
            with crowd.scoring(store, PROJECT, [server.port], 30) as scorers:
                way(store, page)
            print(f"Importing {way.__name__.replace('_', ' ')}: {summary(store, scorers, time.monotonic() - began)}")


# From the click until Streamlit has run the page, and the browser has drawn a frame.
STOPWATCH = """() => {
    const app = document.querySelector("[data-testid=stApp]");
    window.opened = new Promise((resolve) => document.addEventListener("click", ({ timeStamp }) => {
        new MutationObserver(() => app.dataset.testScriptState === "notRunning" && requestAnimationFrame(
            () => resolve(performance.now() - timeStamp)
        )).observe(app, { attributeFilter: ["data-test-script-state"] });
    }, { once: true, capture: true }));
}"""


def time_pages(_, page):
    times = {title: [] for title in LEAD_PAGES}
    for title in [*reversed(LEAD_PAGES)] * 3:
        if menu := LEAD_PAGES[title]:
            page.get_by_role("button", name=menu, exact=True).click()
        page.wait_for_timeout(500)
        page.evaluate(STOPWATCH)
        page.get_by_role("menuitem" if menu else "link", name=title, exact=True).click()
        times[title].append(page.evaluate("window.opened"))
    for title, own in times.items():
        print(f"  {title}: first {own[0]:.0f} ms, median {np.median(own):.0f} ms")


def pages():
    with serving(25) as (store, server, page):
        while is_working(store):
            time.sleep(1)
        time_pages(server, page)


if __name__ == "__main__":
    parts = {
        "scorers": lambda: run(30, 900),
        "long": lambda: run(100, 10_000, time_pages),
        "importing": importing,
        "pages": pages,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
