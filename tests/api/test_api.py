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
    assert left["status"]["advice"] == "ready" and left["status"]["reads"] < len(left["essays"])
    assert 0.9 <= left["status"]["delivered_qwk_low"] < left["delivered"]["qwk"]
    assert left["machine_alone"]["qwk"] < left["delivered"]["qwk"]
    assert " won" in (tmp_path / "out" / "study" / "report.html").read_text("utf-8")
