"""Students' pages: python -m benchmarks.pages CORPORA [points | speed]

`points` scores the first 500 answers to ASAP-SAS items 1 and 5 with people's scores and model-labelled ticks, and sets
the key points on the machine-scored pages against those ticks. `speed` makes the pages of a made-up test.
"""

import html
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import pandas as pd

import annotate
from annotate.domain import Rubric
from annotate.files.rubrics import rubric_toml
from benchmarks.key_points import item, numbers_in

# The standard leaves the machine next to nothing of item 1, so a looser goal shows more pages.
GOALS = {"the standard": {}, "delivered QWK .85": {"of": "delivered", "qwk": 0.85}}
SEEDS, STUDENTS, ITEMS = 3, 3000, 5


def rubric_file(folder, trait):
    (file := Path(folder) / "rubric.toml").write_text(rubric_toml(Rubric((trait,), "The question.")))
    return file


def reads_of(table, ids):
    return table.loc[ids, ["Score1", "model_points"]].set_axis(["score", "points"], axis=1).reset_index(drop=True)


def points(corpora):
    for number in (1, 5):
        table, trait = item(corpora, number)
        table = table.head(500).set_axis([f"s{at}" for at in range(500)]).rename_axis("essay_id")
        numbers = {point.text: point.id for point in trait.key_points}
        for name, goal in GOALS.items():
            counts = Counter()
            for seed in range(1000, 1000 + SEEDS):
                with tempfile.TemporaryDirectory() as folder:
                    essays, workspace = table["EssayText"].reset_index(), annotate.Workspace(Path(folder) / "ws")
                    project = workspace.create_project(essays, rubric=rubric_file(folder, trait), seed=seed)
                    project.goal(**goal)
                    while len(ids := project.batch()["essay_id"]):
                        project.record(reads_of(table, ids).assign(essay_id=ids), scorer="Ann", confirm=True)
                    project.feedback_pages(out := Path(folder) / "pages.zip")
                    files = zipfile.ZipFile(out)
                    for own in project.export().query("source == 'machine'")["essay_id"]:
                        page = html.unescape(files.read(f"{own} feedback.html").decode())
                        shown = re.findall(r"<b>(Met|Missing):</b> (.*?)(?: \(\+1\)|</li>)", page)
                        counts.update(pages=1, with_points=bool(shown))
                        for verdict, text in shown:
                            has = numbers[text] in numbers_in(table.at[own, "model_points"])
                            counts.update({verdict: 1, f"{verdict} rightly": has == (verdict == "Met")})
            print(f"Item {number}, {name}:", dict(counts), flush=True)


def speed(corpora):
    """Every item has item 1's key points. People read the first round, and the machine scores the rest."""
    table, trait = item(corpora, 1)
    table, ids = table.head(500), [f"s{at}" for at in range(STUDENTS)]
    drawn = {f"Q{at}": table.sample(STUDENTS, replace=True, random_state=at).set_axis(ids) for at in range(ITEMS)}
    answers = pd.DataFrame({name: own["EssayText"] + " " + own.index for name, own in drawn.items()})
    with tempfile.TemporaryDirectory() as folder:
        workspace = annotate.Workspace(Path(folder) / "ws")
        options = {"rubric": rubric_file(folder, trait), "text_columns": list(drawn)}
        test = workspace.create_test(answers.rename_axis("student_id").reset_index(), name="T", **options)
        test.goal(of="items", qwk=0.3)
        test.flags(hold=False)
        while len(batch := test.batch()):
            for name, own in batch.groupby("item")["essay_id"]:
                test.item(name).record(
                    reads_of(drawn[name], own).assign(essay_id=own.to_numpy()), scorer="Ann", confirm=True
                )
        print(f"Answers that the machine scored: {test.export()['machine_scored'].sum():,}")
        began, command = (
            time.perf_counter(),
            [sys.executable, "-m", "annotate", "export", f"{folder}/ws", "--test", "T"],
        )
        subprocess.run([*command, "--feedback", "--out", f"{folder}/pages.zip"], check=True, capture_output=True)
        seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        print(
            f"{len(zipfile.ZipFile(f'{folder}/pages.zip').namelist()):,} pages: {seconds:.1f} s, {peak / 1000:.0f} MB"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[2:] or ("points", "speed"):
        {"points": points, "speed": speed}[part](sys.argv[1])
