"""ASAP prompt 6 as a live project with default settings: its quality, and how long scorers wait.

python -m benchmarks.live_loop
"""

import tempfile
from pathlib import Path

import numpy as np

import annotate
from annotate.engine.metrics import qwk
from annotate.store import Store
from benchmarks import corpora
from tests.browser.harness import Server, chromium, essay_on, expect_scored, open_page
from tests.helpers import invite

# From the key press to the first frame after the next essay is in the page.
STOPWATCH = """essay => {
    window.waits = [];
    document.addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
    new MutationObserver(() => essay.textContent && requestAnimationFrame(
        () => setTimeout(() => window.waits.push(performance.now() - window.pressed))
    )).observe(essay, { childList: true });
}"""


def quality(folder: Path, essays: Path, known: dict[str, str]) -> None:
    figures = []
    for seed in range(5):
        project = annotate.Workspace(folder / f"seed-{seed}").create_project(
            essays, scale="0-4", seed=seed, holdout=100
        )
        while project.status()["training_scores"] < 100:
            project.record({each: known[each] for each in project.batch()["essay_id"]}, scorer="Replay")
        rows = project.export().query("source != 'human'")
        figures.append(qwk(rows["essay_id"].map(known).astype(int), rows["machine_score"].astype(int)))
    print(f"QWK on the unread essays at 100 training scores: {np.mean(figures):.3f}", np.round(figures, 3))


def waits(folder: Path, essays: Path, by_text: dict[str, str]) -> None:
    project = annotate.Workspace(folder).create_project(essays, scale="0-4")
    project.goal(qwk=0.99, of="delivered")  # Out of reach, so that rounds go on.
    token = invite(Store(folder), "Ann", 1)
    last_of_round, count = [], 0
    with Server(folder) as server, chromium() as browser:
        open_page(browser, server.lead_link)  # A lead is watching.
        page = open_page(browser, server.link(token))
        essay_on(page)
        page.locator("#essay").evaluate(STOPWATCH)
        for _ in range(4):
            for _ in range(len(project.batch())):
                page.keyboard.press(by_text[essay_on(page)])
                expect_scored(page, count := count + 1)
            last_of_round.append(count - 1)
            essay_on(page)
        times = np.array(page.evaluate("window.waits"))
    presses = np.delete(times, last_of_round)
    median, p95 = np.percentile(presses, [50, 95])
    print(f"Key press to next essay, {len(presses)} presses: median {median:.0f} ms, p95 {p95:.0f} ms")
    print("Last read of a round to the next batch on screen, s:", np.round(times[last_of_round] / 1000, 2))


if __name__ == "__main__":
    prompt = corpora.asap(6)
    with tempfile.TemporaryDirectory() as scratch:
        prompt[["essay_id", "essay"]].to_csv(file := Path(scratch, "prompt6.csv"), index=False)
        quality(Path(scratch), file, dict(prompt[["essay_id", "domain1_score"]].to_numpy()))
        waits(Path(scratch, "live"), file, dict(prompt[["essay", "domain1_score"]].to_numpy()))
