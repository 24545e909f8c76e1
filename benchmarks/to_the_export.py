"""A default project on real work, from upload to export in the browser: python -m benchmarks.to_the_export "ASAP 5"

The known scores are typed on the scoring screen. Name a folder too, and pictures of the lead's pages are put there.
They show the corpus, so keep them to yourself.
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from annotate.store import Store
from benchmarks import corpora
from tests.browser import harness
from tests.browser.harness import PHONE, Server, chromium, fill, go_to, press
from tests.helpers import parse_csv


def score_until_done(page, known, picture):
    go_to(page, "Score")
    done, reads = page.get_by_text("Nothing is left to score"), 0
    while True:
        expect(page.locator("#essay:not(:empty):visible").or_(done)).to_be_visible(timeout=300_000)
        if done.is_visible():
            return reads
        page.keyboard.press(str(known["".join(harness.essay_on(page).split())]))
        reads += 1
        harness.expect_scored(page, reads)
        if reads == 60:
            picture("under-way", "Progress")
            go_to(page, "Score")


def run(name, browser, scratch, pictures):
    table, scale = corpora.scored_tables()[name]
    table = table.assign(essay_id="student-" + table["essay_id"])
    table[["essay_id", "essay"]].to_csv(file := scratch / "essays.csv", index=False)
    known = {"".join(text.split()): score for text, score in zip(table["essay"], table["score"], strict=True)}
    with Server(Store(scratch / "ws", create=True).folder) as server:
        page = harness.open_page(browser, server.lead_link, viewport={"width": 1280, "height": 1500})

        def picture(title, *place):
            go_to(page, *place)
            page.wait_for_timeout(3000)
            if pictures:
                page.screenshot(path=pictures / f"{name}-{title}.png")

        harness.upload(page, file)
        fill(page, "Scale", scale)
        press(page, "Create project")
        harness.expect_said(page, "Created")
        reads = score_until_done(page, known, picture)
        picture("ready", "Progress")
        print(page.get_by_text("You would give another score").text_content())
        picture("goal", "Settings", "Goal")
        picture("gradebook", "Results", "Gradebook")
        picture("scores", "Results", "Scores")
        rows = parse_csv(harness.download(page, "Scores (CSV)"))
        page.set_viewport_size(PHONE)
        if pictures:
            page.screenshot(path=pictures / f"{name}-phone.png")
    gaps = [
        abs(int(row["score"]) - own)
        for row, own in zip(rows, table["score"], strict=True)
        if row["source"] == "machine"
    ]
    print(f"{name}: {reads} reads of {len(rows)}. Pending: {sum(row['source'] == 'pending' for row in rows)}.")
    print(
        f"The machine scored {len(gaps)}: {sum(map(bool, gaps))} differ, {sum(gap > 1 for gap in gaps)} by two steps."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as chrome:
        run(sys.argv[1], chrome, Path(folder), Path(sys.argv[2]) if sys.argv[2:] else None)
