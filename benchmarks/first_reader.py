"""A language model as first reader, through the live product: python -m benchmarks.first_reader CORPORA [STUDY...]

A mock on the loopback address serves the model-labelled key points of the first 500 answers to ASAP-SAS items 1 and 5.
People's scores are the first rater's. Each project is kept as it ends, so this resumes. `report` only prints.

- recorded, noise, none, copycat: a project to the standard, with that mock or with no language model. The copycat gives
  the likest precedent's score, and shows whether the precedents give the random reads an unfair help.
- essays-noise, essays-none: the same on 600 essays of ASAP prompt 5, where far fewer are read.
- stamping, careful: 100 suggestions are confirmed unread, or as the rater would have scored them blind.

The key points were labelled beforehand, with another prompt than Annotate's. On item 5 four answers in five score 0,
and a few hundred reads cannot rule out rare large errors, however well the machine does.
"""

import json
import re
import sys
import tempfile
import warnings
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

import annotate
from annotate.domain import Rubric, Scale, Trait
from annotate.engine.metrics import qwk
from annotate.files.rubrics import rubric_toml
from benchmarks import corpora as known
from benchmarks.key_points import item, numbers_in
from tests.engine.llm.mock import essay_in, gives, mock_server, rules

KEPT = known.CACHE / "first_reader.jsonl"
BAR, TOLERANCE, CONFIRMED = 0.83, 0.02, 100
# Each study's items, and its projects on each.
STUDIES = {
    "recorded": ((1, 5), 16),
    "stamping": ((1, 5), 16),
    "careful": ((1, 5), 16),
    "noise": ((1, 5), 4),
    "none": ((1, 5), 4),
    "copycat": ((5,), 4),
    "essays-noise": ((5,), 8),
    "essays-none": ((5,), 8),
}


def pool(corpora, study, number):
    if study.startswith("essays"):
        table = known.asap(str(number)).head(600)
        table = table.assign(EssayText=table["essay"], Score1=table["rater1_domain1"].astype(int), model_points="0")
        return table, Trait(Scale.parse("0-4"))
    table, trait = item(corpora, number)
    return table.head(500), trait


def mock(study, table, trait, seed):
    has = dict(zip(table["EssayText"].str.strip(), map(numbers_in, table["model_points"]), strict=True))

    def answer(request):
        text = essay_in(request)
        rng, found = np.random.default_rng([seed, zlib.crc32(text.encode())]), has.get(text.strip(), ())
        if not trait.key_points:
            return gives(rng.integers(len(trait.scale)))
        if study == "noise":
            found = np.flatnonzero(rng.random(len(trait.key_points)) < 0.2) + 1
        if study == "copycat":
            likest = int(re.search(r"Its score: (\d)", request["messages"][1]["content"])[1])
            found = range(1, trait.by_total.index(likest) + 1)
        # The recorded labels have no quotations, so any of the answer's words stand in.
        return rules(dict.fromkeys(found, " ".join(text.split()[:8])), len(trait.key_points))

    return answer


def run(corpora, study, number, seed):
    table, trait = pool(corpora, study, number)
    table = table.assign(essay_id=[f"s{at}" for at in range(len(table))], essay=table["EssayText"])
    truth, row = table.set_index("essay_id")["Score1"], {}
    with tempfile.TemporaryDirectory() as folder, mock_server() as llm:
        (rubric := Path(folder) / "rubric.toml").write_text(rubric_toml(Rubric((trait,))))
        workspace, llm.answer = annotate.Workspace(Path(folder) / "ws"), mock(study, table, trait, seed)
        project = workspace.create_project(table[["essay_id", "essay"]], rubric=rubric, seed=seed)
        project.record(truth[project.batch()["essay_id"]], scorer="Ann")
        if not study.endswith("none"):
            tried = project.llm(llm.url, "mock", trial=True)
            row["forecast"] = [50 + int(each) for each in re.search(r"is (\d+) to (\d+) more with it", tried).groups()]
            project.llm()
        if study in ("stamping", "careful"):
            return confirm(project, truth, study == "stamping")
        while len(batch := project.batch()):
            project.record(truth[batch["essay_id"]], scorer="Ann")
        export = project.export().set_index("essay_id")
    gaps = (export["score"].astype(float) - truth)[export["source"] == "machine"]
    agreement = 1 - (gaps**2).mean() / (2 * truth.var(ddof=0)) if len(gaps) else None
    return row | {"reads": int((export["source"] == "human").sum()), "agreement": agreement}


def confirm(project, truth, is_unread):
    """Whether the scorer was ever named. They read the blind ones with care either way."""
    project.goal(suggestions=True)
    confirmed = 0
    while confirmed < CONFIRMED:
        batch = project.batch().set_index("essay_id")
        shown = batch["suggestion"].fillna("").str.extract(r"suggests (\d)")[0].dropna().astype(int)
        shown = shown.head(CONFIRMED - confirmed)
        blind = batch.index[batch["suggestion"].fillna("") == ""]
        project.record(pd.concat([truth[blind], shown if is_unread else truth[shown.index]]), scorer="Bob")
        confirmed += len(shown)
        if any(scorer["warnings"] for scorer in project.team()["scorers"]):
            return {"named": True, "after": confirmed}
    return {"named": False}


def report(corpora):
    rows = pd.DataFrame(map(json.loads, KEPT.read_text().splitlines()))
    for (study, number), own in rows.groupby(["study", "item"], sort=False):
        if study in ("stamping", "careful"):
            print(f"{study}, item {number}: named in {own['named'].sum()} of {len(own)}")
            continue
        ready = own["agreement"].dropna()
        said = f"{study}, item {number}: {len(own)} projects, median reads {own['reads'].median():.0f}"
        said += f", mean {own['reads'].mean():.0f}. The machine scored someone in {len(ready)}"
        if not study.startswith("essays"):
            said += f", {(ready < BAR - TOLERANCE).sum()} of them more than {TOLERANCE} under the bar"
        if not study.endswith("none"):
            held = [low <= reads <= high for (low, high), reads in zip(own["forecast"], own["reads"], strict=True)]
            said += f". The trial's range held the reads in {np.mean(held):.0%}"
        print(said)
    for number in (1, 5):
        table, trait = pool(corpora, "recorded", number)
        given = np.array([trait.earned(numbers_in(cell)) for cell in table["model_points"]])
        is_far = (table["Score1"] - given).abs() > 1
        by_score = {score: f"{own.sum()} of {len(own)}" for score, own in is_far.groupby(given)}
        print(
            f"Item {number} as recorded: QWK {qwk(table['Score1'], given):.2f}; two steps off, by its score: {by_score}"
        )


def main(corpora, studies):
    done = {tuple(json.loads(line).values())[:3] for line in KEPT.read_text().splitlines()} if KEPT.exists() else set()
    for seed in range(1000, 1000 + max(count for _, count in STUDIES.values())):
        for study in (each for each in studies if each != "report" and seed < 1000 + STUDIES[each][1]):
            for number in (each for each in STUDIES[study][0] if (study, each, seed) not in done):
                row = {"study": study, "item": number, "seed": seed} | run(corpora, study, number, seed)
                with KEPT.open("a") as file:
                    print(json.dumps(row), file=file)
    report(corpora)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    KEPT.parent.mkdir(parents=True, exist_ok=True)
    main(sys.argv[1], sys.argv[2:] or list(STUDIES))
