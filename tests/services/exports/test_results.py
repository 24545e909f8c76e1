import numpy as np
import pandas as pd
import pytest

import annotate
from tests.helpers import DEMO, LABELS, write_csv

CLASSES = ("7a", " 7A", "7B", "")
ROWS = [(each.id, each.text, CLASSES[at % 4]) for at, each in enumerate(DEMO[:240])]
ESSAYS = pd.DataFrame(ROWS, columns=["essay_id", "essay", "Class"])
TRUTH = ESSAYS["essay_id"].map(LABELS)


def scored(tmp_path, essays=ESSAYS, label=LABELS.get, rounds=1, **options):
    project = annotate.Workspace(tmp_path / "ws").create_project(essays, **{"scale": "0-4"} | options)
    for _ in range(rounds):
        project.record({name: label(name) for name in project.batch()["essay_id"]}, scorer="Ann")
    return project


@pytest.mark.parametrize("holdout", [[], ["--holdout", 50]])
def test_the_command_gives_margins_that_hold_the_truth(cli, holdout):
    write_csv("essays.csv", ESSAYS.columns, ROWS)
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4", *holdout)
    assert "30 random reads" in cli("results", "ws", fails=True).err
    for _ in range(2):
        cli.score_round()
    found = cli("results", "ws", "--pass-mark", 3, "--group", "class")
    assert found.out.startswith("group,students,mean,mean_low,mean_high,pass_share,pass_low,pass_high\nall,240,")
    assert [(row["group"].casefold(), row["students"]) for row in found.rows[1:]] == [
        ("(empty)", "60"),
        ("7a", "120"),
        ("7b", "60"),
    ]
    everyone = {key: float(value) for key, value in found.rows[0].items() if key != "group"}
    assert everyone["mean_low"] < TRUTH.mean() < everyone["mean_high"] < everyone["mean_low"] + 0.5
    assert everyone["pass_low"] < (TRUTH >= 3).mean() < everyone["pass_high"] < everyone["pass_low"] + 0.25
    assert cli("results", "ws").rows[0]["pass_share"] == ""
    assert sum(float(row["share"]) for row in cli("results", "ws", "--distribution").rows) == pytest.approx(
        1, abs=0.001
    )
    for options, cause in {("--pass-mark", 9): "outside the scale", ("--group", "school"): "they have 'Class'"}.items():
        assert cause in cli("results", "ws", *options, fails=True).err


def test_with_every_essay_read_they_are_the_exports_own_figures(tmp_path):
    essays = pd.concat(
        [ESSAYS[:40], pd.DataFrame([("blank", "", "7B"), ("twin", ROWS[1][1], "7B")], columns=ESSAYS.columns)]
    )
    project = scored(tmp_path, essays, lambda name: "off topic" if name == ROWS[0][0] else LABELS[name])
    assert project.results()["students"][0] == 40
    project.blanks()
    project.regrade("twin", 4, scorer="Ann", reason="Appeal")
    scores = project.export()["score"].dropna().astype(int)
    found = project.results(pass_mark=2).iloc[0]
    assert found["students"] == len(scores) == 41
    assert found[["mean", "mean_low", "mean_high"]].tolist() == pytest.approx([scores.mean()] * 3, abs=1e-4)
    assert found[["pass_share", "pass_low", "pass_high"]].tolist() == pytest.approx(
        [(scores >= 2).mean()] * 3, abs=1e-4
    )


def test_labels_that_are_not_numbers_count_from_one(tmp_path):
    levels = ["A1", "A2", "B1", "B2", "C1"]
    found = (
        scored(tmp_path, label=lambda name: levels[LABELS[name]], scale=",".join(levels))
        .results(pass_mark="b2")
        .iloc[0]
    )
    assert found["mean_low"] < TRUTH.mean() + 1 < found["mean_high"]
    assert found["pass_low"] < (TRUTH >= 3).mean() < found["pass_high"]


@pytest.mark.parametrize(("total", "combine"), [("sum", np.add), ("lowest", np.minimum)])
def test_several_traits_give_the_total_or_the_one_named(tmp_path, total, combine):
    traits = "".join(f'[[traits]]\nname="{name}"\nscale="0-4"\n' for name in ("Ideas", "Style"))
    (rubric := tmp_path / "r.toml").write_text(f'total="{total}"\n{traits}')
    project = scored(tmp_path, label=lambda name: [LABELS[name], LABELS[name] // 2], scale=None, rubric=rubric)
    for trait, truth in {None: combine(TRUTH, TRUTH // 2), "ideas": TRUTH}.items():
        found = project.results(pass_mark=2, trait=trait).iloc[0]
        assert (
            found["mean"] == pytest.approx(truth.mean(), abs=0.2)
            and found["mean_low"] < found["mean"] < found["mean_high"]
        )
        assert found["pass_share"] == pytest.approx((truth >= 2).mean(), abs=0.1)
