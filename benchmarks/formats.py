"""Does a document's format change its score, and how long does a class take? python -m benchmarks.formats

LibreOffice saves ASAP essays as .docx, PDF, .odt and HTML. It needs `soffice` with Writer, and Chromium.
"""

import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

import annotate
from benchmarks import corpora
from tests.browser.harness import Server, chromium, fill, go_to, open_page, press, upload

FORMATS = ("docx", "pdf", "odt", "html")
PROMPTS, COMPARED, CLASS, TRAINING = (1, 6), 200, 300, 150
# LibreOffice stops in silence after some 250 files on one command line.
AT_ONCE = 100


def saved(essays: pd.DataFrame, folder: Path) -> None:
    """A folder for each format, and one of plain text."""
    (plain := folder / "txt").mkdir(parents=True)
    for essay in essays.itertuples():
        (plain / f"{essay.essay_id}.txt").write_text(str(essay.essay), "utf-8")
    files = sorted(plain.iterdir())
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--infilter=Text (encoded):UTF8"]
    for kind in FORMATS:
        for start in range(0, len(files), AT_ONCE):
            target = ["--convert-to", kind, "--outdir", folder / kind, *files[start : start + AT_ONCE]]
            subprocess.run([*office, "--headless", *target], check=True, capture_output=True)


def same_scores(prompt: int, folder: Path) -> None:
    table = corpora.asap(prompt)
    pool, points = table[CLASS:], table["domain1_score"].astype(int)
    project = annotate.Workspace(folder / "scoring").create_project(
        pool[["essay_id", "essay"]],
        scale=f"{points.min()}-{points.max()}",
        scores=dict(pool[["essay_id", "domain1_score"]].to_numpy()[:TRAINING]),
    )
    compared = table["essay_id"][:COMPARED]
    plain, *others = (
        project.predict(folder / kind).set_index("essay_id")["machine_score"].reindex(compared)
        for kind in ("txt", *FORMATS)
    )
    shares = ", ".join(f"{kind} {(found == plain).mean():.1%}" for kind, found in zip(FORMATS, others, strict=True))
    print(f"Prompt {prompt}, the same machine score as the plain text: {shares}", flush=True)


def first_essay(folder: Path, times: int) -> None:
    """A Canvas download with each format in turn. With `times` over 1, so many students hand in each essay."""
    with zipfile.ZipFile(download := folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for at, plain in enumerate(sorted((folder / "txt").iterdir()) * times):
            kind = FORMATS[at % len(FORMATS)]
            archive.write(folder / kind / f"{plain.stem}.{kind}", f"student{at}_{1000 + at}_{90000 + at}_essay.{kind}")
    annotate.Workspace(workspace := folder / f"class-{times}")
    with Server(workspace) as server, chromium() as browser:
        page = open_page(browser, server.lead_link)
        start = time.perf_counter()
        upload(page, download)
        page.get_by_label("Scale", exact=True).wait_for(timeout=600_000)
        fill(page, "Scale", "0-12")
        expect(page.get_by_text(f"Essays: {CLASS * times:,}.")).to_be_visible(timeout=300_000)
        press(page, "Create project")
        go_to(page, "Score")
        expect(page.locator("#essay")).not_to_be_empty()
        seconds = time.perf_counter() - start
        print(f"{CLASS * times:,} mixed submissions, from upload to the first essay: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    for number in PROMPTS:
        with tempfile.TemporaryDirectory() as scratch:
            saved(corpora.asap(number)[:CLASS], Path(scratch))
            same_scores(number, Path(scratch))
            for times in (1, 10):
                first_essay(Path(scratch), times)
