"""RSMTool itself, on our export. It needs older libraries, so it lives in an environment of its own."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import DEMO, LABELS, write_csv

RSMEVAL = os.environ.get("ANNOTATE_RSMEVAL", "")
pytestmark = pytest.mark.skipif(not RSMEVAL, reason="ANNOTATE_RSMEVAL does not name RSMTool's rsmeval")


def rsmeval(config):
    """Returns a reader of its tables. The report that it builds needs a Jupyter kernel from its own environment."""
    path = os.pathsep.join([str(Path(RSMEVAL).parent), os.environ["PATH"]])
    # Its libraries are imported four times here, and compiling them each time would be most of the work.
    own = os.environ | {"PATH": path, "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "", "WANDB_MODE": "disabled"}
    subprocess.run([RSMEVAL, f"sample/{config}.json", config], check=True, timeout=900, env=own)
    return lambda table: pd.read_csv(f"{config}/output/trait_1_{table}.csv", index_col=0)


def with_a_short_report(config):
    """Drawing takes most of a run's time, and changes no figure."""
    path = Path(f"sample/{config}.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"general_sections": ["data_description"]}))
    return config


def reported(page):
    """Each figure as printed for the essays that the machine would score, and how many those are."""
    part = page[page.index("usual figures, for comparison") : page.index("Confusion matrix")]
    rows = re.findall(r'<th scope="row">([^<]+)</th><td>(\d+)</td><td>([-+.\d]+)(%?)', part)
    figures = {name: float(value) / (100 if percent else 1) for name, _, value, percent in rows}
    return figures, int(rows[0][1])


def test_rsmeval_finds_the_figures_of_our_report(cli):
    texts = {essay.id: essay.text for essay in DEMO[:200]} | {essay.id: essay.text * 3 for essay in DEMO[200:220]}
    write_csv("essays.csv", ["essay_id", "essay", "class"], [(*row, "AB"[len(row[1]) % 2]) for row in texts.items()])
    cli.init()
    for _ in range(2):
        cli.score_round()
    cli("freeze", "ws")
    cli("audit", "ws", "-n", 80, "--read-twice", "50%")
    cli.score_round()
    again, rng = cli("batch", "ws", "--second-reader", "Bob").rows, np.random.default_rng(0)
    cli.record([(row["essay_id"], np.clip(LABELS[row["essay_id"]] + rng.integers(2), 0, 4)) for row in again], "Bob")
    cli("report", "ws", "--out", "report.html", "--group", "class", "--rsmeval", "sample.zip")
    with zipfile.ZipFile("sample.zip") as sample:
        sample.extractall("sample")
    ours, essays = reported(Path("report.html").read_text("utf-8"))

    table = rsmeval("trait_1")
    unrounded = rsmeval(with_a_short_report("trait_1_unrounded"))("eval").loc["raw"]

    overall, people = table("eval").loc["raw_trim_round"], table("consistency").iloc[0]
    groups = table("eval_by_group_class")["DSM.raw_trim"]
    pooled_sd = np.sqrt((overall["h_sd"] ** 2 + overall["sys_sd"] ** 2) / 2)
    theirs = {
        "QWK": overall["wtkappa"],
        "Pearson r": overall["corr"],
        "QWK before rounding": unrounded["wtkappa"],
        "Pearson r before rounding": unrounded["corr"],
        "Exact agreement": overall["exact_agr"] / 100,
        "Exact or adjacent agreement": overall["adj_agr"] / 100,
        "Standardised mean difference, human SD": overall["SMD"],
        "Standardised mean difference, pooled SD": (overall["sys_mean"] - overall["h_mean"]) / pooled_sd,
        "PRMSE": table("true_score_eval").loc["raw", "PRMSE true"],
        "Human-human QWK": people["wtkappa"],
        "A": groups["A"],
        "B": groups["B"],
    }
    assert overall["N"] == essays < 80, "Both leave out the essays that a flag holds."
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=0.00051)
