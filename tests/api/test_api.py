import re

import pytest

import annotate
from tests.helpers import LABELS, ROOT, TEXTS, write_csv
from tests.walkthroughs import study


def test_the_documented_example_runs(cli):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)[1]
    write_csv("essays.csv", ["essay_id", "essay"], zip(LABELS, TEXTS[:200], strict=False))
    labels = dict(zip(TEXTS, LABELS.values(), strict=True))
    exec(example, {"ask_a_person": labels.get})
    project = annotate.Workspace("scoring").project()
    sources = project.export()["source"].value_counts().to_dict()
    assert project.status()["advice"] == "ready" and sources.keys() == {"human", "machine"}
    assert sources["human"] == project.status()["reads"] >= 50
    predicted = project.predict({"new": TEXTS[200], "empty": ""})
    assert predicted["flags"].tolist() == ["", "blank"]
    with pytest.raises(annotate.AnnotateError, match="not on the scale"):
        project.record({"synthetic-001": 9}, scorer="Ann")


def test_the_walk_through_runs_and_its_claims_hold(tmp_path):
    left = study.walk(tmp_path)
    at_the_end = left["curves"].query("size == 100 and strategy != 'random'")
    assert len(at_the_end) == 6 and (at_the_end["gain_low"] < 0).all()
    assert "The model gp won" in (tmp_path / "out" / "study" / "report.html").read_text("utf-8")
    assert left["status"]["sealed"] and len(left["status"]["curve"]) == 3
    assert left["status"]["holdout_qwk_low"] < left["unread"]["qwk"]
