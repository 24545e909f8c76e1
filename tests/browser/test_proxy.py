"""The configuration in docs/hosting.md, in a real nginx."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotate.store import backups
from tests.browser.harness import Server, essay_on, expect_scored, fill, free_port, go_to, invite, open_page, press
from tests.helpers import DEMO, ROOT, find_project, progress, write_csv

NAME = "scoring.localhost"  # Chromium takes every such name to be this computer.
AROUND = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{ client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .; {} }}"""


@pytest.fixture
def proxied(store, tmp_path):
    if not (shutil.which("nginx") and shutil.which("openssl")):
        pytest.skip("nginx or openssl is not on the PATH")
    url = f"https://{NAME}:{(port := free_port())}"
    server = Server(store.folder, [sys.executable, "-m", "annotate", "serve", store.folder, "--url", url, "--port"])
    documented = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting.md").read_text("utf-8"), re.DOTALL)[1]
    for old, new in {"443": f"127.0.0.1:{port}", "8501": server.port, "/etc/ssl": tmp_path}.items():
        documented = re.sub(rf"(?<=[ :]){old}\b", str(new), documented)
    (tmp_path / "nginx.conf").write_text(AROUND.format(documented))
    certificate = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout scoring.key -out scoring.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=tmp_path, check=True, capture_output=True)
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]) as nginx:
        try:
            with server:
                yield server.lead_link
        finally:
            nginx.kill()


def test_a_team_works_behind_https(proxied, store, browser, tmp_path):
    lead = open_page(browser, proxied, ignore_https_errors=True)
    ours = [each for each in lead.context.cookies() if each["name"].endswith(store.id)]
    assert [(cookie["secure"], cookie["httpOnly"]) for cookie in ours] == [(True, True)] * 2
    rows = [(each.id, each.text, "over nginx's usual limit " * 400) for each in DEMO]
    lead.locator("input[type=file]").set_input_files(write_csv(tmp_path / "e.csv", ["id", "essay", "note"], rows))
    fill(lead, "Scale", "0-4")
    press(lead, "Create project")
    expect(lead.get_by_text("Round 1: 0 of")).to_be_visible()

    go_to(lead, "Team")
    link = invite(lead, "Ann")
    assert link.startswith(f"https://{NAME}:")
    ann = open_page(browser, link, ignore_https_errors=True)
    essay_on(ann)
    ann.keyboard.press("3")
    expect_scored(ann, 1)

    go_to(lead, "Settings", "Backup and delete")
    with lead.expect_download() as started:
        lead.get_by_role("link", name="Backup of the workspace").click()
    restored = backups.restore(Path(started.value.path()), tmp_path / "restored")
    assert progress(restored, find_project(restored).id).outlook.made == 1
