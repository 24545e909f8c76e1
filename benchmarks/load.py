"""A real server on loopback, with 100,000 essays: python -m benchmarks.load [scorers] [long] [importing] [pages]

`pages` times every place and tab at 10,000 reads, with nobody scoring. `small-pages` is a quick check of the script.

Scorers submit 3 s after each essay appears. A fifth of the essays are read twice, which keeps them busy while the
worker retrains. A lead watches Progress in Chromium. All of these share the machine with the server.

The essays come with ids and no names, which makes masking cheaper.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import expect

from annotate.services import lanes, worker
from annotate.store import Store, jobs
from benchmarks import corpora, crowd, scale
from tests.browser.harness import PLACES, Server, chromium, fill, go_to, open_page, place_link, press, settle, tab_of
from tests.helpers import batch_ids, find_project, handle_of, record

ESSAYS, SCORES, PROJECT = 100_000, 600, 1
READS, SCORERS, SECOND_SHARE = 10_000, 40, 0.2


def cached(name, make) -> Path:
    """A workspace with every essay scored and screened. It is made once."""
    if not (folder := corpora.CACHE / name).exists():
        shutil.rmtree(partial := folder.with_suffix(".partial"), ignore_errors=True)
        make(partial)
        scale.measured(*scale.ANNOTATE, "export", partial)
        scale.measured(*scale.ANNOTATE, "backup", partial, backup := partial / "backup.db")
        scale.measured(*scale.ANNOTATE, "restore", backup, folder)
        shutil.rmtree(partial)
    return folder


def prepared() -> Path:
    return cached("load", lambda folder: scale.with_scores(folder, ESSAYS, SCORES))


def with_reads(folder, essays, reads):
    """Many scorers record two large rounds by file, and some second reads. A tenth of those are far from the first."""
    seconds = int(reads * SECOND_SHARE)
    scale.start(folder, essays, "--strategy", "random", "--batch-size", (reads - seconds) // 2)
    store, rng, first_reader = Store(folder), np.random.default_rng(0), {}
    project = handle_of(store, PROJECT)
    project.set_goal(0.99, of="delivered")  # Out of reach, so that rounds go on.

    def second_opinion(name):
        return int(np.clip(int(name[-1]) + rng.choice([-2, -1, 0, 1, 2], p=[0.05, 0.1, 0.7, 0.1, 0.05]), 0, 4))

    for is_last in (False, True):
        ids = batch_ids(store, project)
        if is_last:
            project.configure(batch_size=25)
        for scorer in range(min(SCORERS, len(ids))):
            record(store, project, own := ids[scorer::SCORERS], f"Scorer {scorer}", lambda name: int(name[-1]))
            first_reader |= dict.fromkeys(own, scorer)
        assert worker.work_alone(store, PROJECT) is None
    twice = rng.permutation(list(first_reader))[: reads - len(first_reader)].tolist()
    for scorer in range(SCORERS):
        if own := [name for name in twice if first_reader[name] == scorer]:
            record(store, project, own, f"Scorer {(scorer + 1) % SCORERS}", second_opinion)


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


def is_working(store, kinds=(lanes.ADVANCE, lanes.SCORE_ALL)):
    with store.reading() as db:
        return any(jobs.unfinished(db, PROJECT, kind) for kind in kinds)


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
        go_to(page, "Home")
        press(page, "New project")
        expect(page.get_by_role("heading", name="New project")).to_be_visible()
        page.locator("input[type=file]").first.set_input_files(scale.pool_file(ESSAYS))
        expect(page.get_by_label("Project name")).to_be_visible(timeout=300_000)
        fill(page, "Project name", "Another")
        fill(page, "Scale", "0-4")
        press(page, "Create project")
        expect(page.get_by_text("Start scoring")).to_be_visible(timeout=300_000)

    for way in (by_command, by_browser):
        with serving(1000) as (store, server, page):
            began = time.monotonic()
            with crowd.scoring(store, PROJECT, [server.port], 30) as scorers:
                way(store, page)
            print(f"Importing {way.__name__.replace('_', ' ')}: {summary(store, scorers, time.monotonic() - began)}")


# From a click or Enter until Streamlit has run the page to its end, and the browser has drawn a frame. A page that
# reruns itself can rest in between, so the watch is read only after 150 ms of rest.
STOPWATCH = """(event) => {
    const app = document.querySelector("[data-testid=stApp]");
    window.opened = new Promise((resolve) => document.addEventListener(event, ({ timeStamp }) => {
        let timer;
        new MutationObserver(() => {
            clearTimeout(timer);
            if (app.dataset.testScriptState !== "notRunning") return;
            requestAnimationFrame(() => (timer = setTimeout(resolve, 150, performance.now() - timeStamp)));
        }).observe(app, { attributeFilter: ["data-test-script-state"] });
    }, { once: true, capture: true }));
}"""


def time_pages(_, page, passes=3):
    times = defaultdict(list)

    def timed(name, act, event="pointerdown"):
        settle(page)
        page.evaluate(STOPWATCH, event)
        act()
        times[name].append(page.evaluate("window.opened"))
        expect(page.get_by_test_id("stException")).to_have_count(0)

    def search(name, words):
        (box := page.get_by_label("Search", exact=True)).fill(words)
        timed(name, lambda: box.press("Enter"), "keydown")

    def show(option):
        page.get_by_role("combobox", name="Show").click()
        timed(f"Essays, filter: {option}", page.get_by_role("option", name=option, exact=True).click)

    def use_the_table():
        table = page.get_by_role("table", name="Essays")
        search("Essays, search for a common word", "the")
        search("Essays, search for a phrase", "top of the building")
        search("Essays, search cleared", "")
        for heading in ("Essay", "Confidence", "Score", "Score", "Score"):  # The third press restores the first order.
            timed(f"Essays, sort by {heading}", table.locator("th").get_by_role("button", name=heading).click)
        for option in ("Scored by a person", "With any flag", "All essays"):
            show(option)
        timed("Essays, open one", table.locator("tbody tr").first.click)

    for _ in range(passes):
        for place, tabs in PLACES.items():
            timed(place, place_link(page, place).click)
            if place == "Essays":
                use_the_table()
            for tab in tabs[1:]:
                timed(f"{place}, {tab}", tab_of(page, tab).click)
    for name, own in times.items():
        print(f"  {name}: first {own[0]:.0f} ms, median {np.median(own):.0f} ms")


def pages(essays, reads):
    folder = cached(f"pages-{essays}-{reads}", lambda partial: with_reads(partial, essays, reads))
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(shutil.copytree(folder, Path(scratch, "workspace")))
        project = handle_of(store, PROJECT)
        project.search_for_slips()  # Else Disputes would set a worker going while pages are timed.
        now = project.progress()
        print(f"{now.counts.essays:,} essays, {now.outlook.made:,} reads, {len(project.team().scorers)} scorers:")
        with Server(store.folder) as server, chromium() as browser:
            while is_working(store, (lanes.ADVANCE, lanes.SCORE_ALL, lanes.SCREEN, lanes.FIND_SLIPS)):
                time.sleep(1)
            page = open_page(browser, server.lead_link)
            expect(page.locator(".annotate-headline")).to_be_visible()
            time_pages(server, page)


if __name__ == "__main__":
    parts = {
        "scorers": lambda: run(30, 900),
        "long": lambda: run(100, 10_000, time_pages),
        "importing": importing,
        "pages": lambda: pages(ESSAYS, READS),
    }
    checks = {"small-pages": lambda: pages(1000, 200)}
    for part in sys.argv[1:] or parts:
        (parts | checks)[part]()
