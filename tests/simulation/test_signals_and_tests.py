from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate import AnnotateError
from tests.helpers import POINTS, TEXTS
from tests.services.exams.science import ANSWERS, ITEMS, NOISY

RANDOM = np.random.default_rng(0).integers(5, size=120)
TABLE = pd.DataFrame({"essay": TEXTS[:120], "score": RANDOM, "vendor": 10 * RANDOM, "noise": RANDOM[::-1]})


@pytest.mark.parametrize(("column", "said"), [("vendor", "The model gp with signals won"), ("noise", "No model won")])
def test_one_sentence_says_whether_a_signal_won(cli, column, said):
    TABLE.to_csv("scored.csv", index=False)
    options = ["--signal", column, "--sizes", 30, "--runs", 4, "--strategies", "random", "--jobs", 1]
    assert said in cli("simulate", "scored.csv", "--out", "out", *options).err
    assert said in Path("out/report.html").read_text("utf-8")


def test_a_whole_project_takes_signals_too(tmp_path):
    runs = annotate.simulate(TABLE, tmp_path, plan=True, signals="vendor", runs=4)["runs"]
    assert runs.groupby("model")["outcome"].agg(set).to_dict() == {"gp": {"all by hand"}, "gp with signals": {"ready"}}
    assert "The winner is gp with signals" in (tmp_path / "report.html").read_text("utf-8")


def test_a_saved_model_is_a_signal(tmp_path):
    last, this = (pd.DataFrame({"essay": TEXTS[at::2], "score": POINTS[at::2]}) for at in (0, 1))
    annotate.Workspace(tmp_path).create_project(last, scale="0-4", scores=last).save_model(file := tmp_path / "a.model")
    trials = annotate.simulate(this, tmp_path / "out", start_from=file, sizes=4, runs=3, strategies="random")["trials"]
    means = trials.groupby("model")["qwk"].mean()
    assert means["gp with signals"] > means["gp"] + 0.02
    with pytest.raises(AnnotateError, match="None of these models takes signals"):
        annotate.simulate(this, tmp_path / "out", start_from=file, model="logistic")


def test_a_goal_on_a_tests_total(tmp_path):
    long = ANSWERS.melt("student_id", ITEMS, "item", "essay").assign(score=NOISY[ITEMS].to_numpy().T.ravel())
    options = {"plan": True, "of": "total", "qwk": 0.95, "dataset_column": "item", "runs": 1}
    [end] = annotate.simulate(long, tmp_path, id_column="student_id", **options)["runs"].itertuples()
    assert (end.outcome, end.essays) == ("ready", 3 * 238) and end.machine_qwk < 0.95 <= end.bound < end.delivered_qwk
    with pytest.raises(AnnotateError, match="id_column="):
        annotate.simulate(long, tmp_path, **options)
