"""Install into new environments, and score a round of the demo in each: python -m benchmarks.installation

One gets a wheel built here, and one the last commit, from a git URL. The wheel's also does the four walk-throughs, at
laptop and phone size. With a folder after the command, their pictures are kept there.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from itertools import product
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.browser.harness import LAPTOP, PHONE, Server, chromium, essay_on, expect_scored, go_to, open_page
from tests.helpers import LABEL_OF_TEXT, ROOT
from tests.walkthroughs import a_class, quiz, study, team

SIZES = {"laptop": LAPTOP, "phone": PHONE}


def build_wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(Path(folder).glob("*.whl"))


def score_a_round_of_the_demo(browser, command, folder, **options):
    with Server(Path(folder, "demo"), [*command, "demo", "--port"], cwd=folder, **options) as server:
        lead = open_page(browser, server.lead_link)
        go_to(lead, "Progress")
        expect(lead.get_by_text("Round 4: 0 of 10")).to_be_visible()
        scorer = open_page(browser, server.log.read_text().split("private window): ")[1].split()[0])
        for count in range(1, 17):  # The round's ten, and any second reads.
            scorer.keyboard.press(str(LABEL_OF_TEXT[essay_on(scorer)]))
            expect_scored(scorer, count)
        expect(lead.get_by_text("Round 5: ")).to_be_visible()


def walk_through(browser, scripts, folder, pictures):
    for size, module in product(SIZES, (a_class, quiz, team)):
        name = f"{size}-{module.__name__.rpartition('.')[2]}"

        def picture(page, title, size=size):
            page.wait_for_timeout(500)
            page.screenshot(path=pictures / f"{size}-{title}.png")

        with Server(folder / name, [scripts / "annotate", "serve", name, "--port"], cwd=folder) as server:
            module.walk(open_page(browser, server.lead_link, viewport=SIZES[size]), folder, picture)
        print(f"{name}: done.", flush=True)
    shutil.copytree(ROOT / "data", folder / "data")
    subprocess.run([scripts / "python", "-c", study.code()], cwd=folder, check=True)


def seconds_for_help(command):
    began = time.perf_counter()
    subprocess.run([command, "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)  # Or the installed commands would run the checkout.
    for kind in ("wheel", "git"):
        with tempfile.TemporaryDirectory() as scratch, chromium() as chrome:
            venv.create(Path(scratch, "env"), with_pip=True)
            scripts = Path(scratch, "env", "Scripts" if sys.platform == "win32" else "bin")
            package = build_wheel(scratch) if kind == "wheel" else f"git+{ROOT.as_uri()}"
            subprocess.run([scripts / "pip", "install", "-q", "-c", ROOT / "constraints.txt", package], check=True)
            score_a_round_of_the_demo(chrome, [scripts / "annotate"], scratch)
            if kind == "wheel":
                walk_through(chrome, scripts, Path(scratch), Path(sys.argv[1] if sys.argv[1:] else scratch))
            waits = [seconds_for_help(scripts / "annotate") for _ in range(11)]
            print(f"From {kind}: a round was scored. --help takes {np.median(waits):.2f} s (median of 11).")
