"""Retake the pictures in docs/, from the demo: python -m benchmarks.screenshots"""

import sys
import tempfile
from pathlib import Path

from tests.browser.harness import Server, chromium, essay_on, go_to, open_page

IMAGES = Path(__file__).parents[1] / "docs" / "images"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch, "demo")
        command = [sys.executable, "-m", "annotate", "demo", "--workspace", workspace, "--port"]
        with Server(workspace, command) as server, chromium() as browser:
            page = open_page(browser, server.lead_link)
            page.locator(".mark-line").first.wait_for(state="attached")
            page.wait_for_timeout(1000)
            page.screenshot(path=IMAGES / "progress.png")
            go_to(page, "Score")
            essay_on(page)
            page.screenshot(path=IMAGES / "scoring.png")
