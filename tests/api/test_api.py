import re

import pytest

import annotate
from tests.helpers import LABELS, ROOT, TEXTS


def test_the_documented_example_runs(cli):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)[1]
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
