"""Outside scores as a signal. In these projects the scores follow from nothing in the text, so only a signal helps."""

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate import AnnotateError
from tests.helpers import DEMO, LABELS, write_csv

ESSAYS = pd.DataFrame({"essay_id": [each.id for each in DEMO[:150]], "essay": [each.text for each in DEMO[:150]]})
TRUTH = pd.Series(np.random.default_rng(0).integers(5, size=150), ESSAYS["essay_id"])
VENDOR = 20 * TRUTH.to_numpy() + np.random.default_rng(1).normal(0, 4, 150).round(1)

pytestmark = pytest.mark.filterwarnings(
    "ignore:The signal 'vendor' looks|Students with no score", "ignore:Every number in"
)


def start(folder, table, scores=TRUTH, **options):
    project = annotate.Workspace(folder / "ws").create_project(table, scale="0-4", batch_size=60, **options)
    project.record(scores[project.batch()["essay_id"]].to_dict(), scorer="Ann")
    return project


def by_machine(project):
    return project.export().query("source != 'human'").set_index("essay_id")["machine_score"].astype(int)


def exact(project):
    return (by_machine(project) == TRUTH[by_machine(project).index]).mean()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_signal_on_another_scale_helps_and_is_never_a_read(tmp_path, sign):
    project = start(tmp_path, ESSAYS.assign(Vendor=sign * VENDOR), signals="vendor")
    [row] = project.signals().to_dict("records")
    assert row["correlation"] * sign > 0.95 and pd.isna(row["own_qwk"]) and row["gain_low"] > 0.3
    assert exact(project) > 0.75
    assert project.export(reads=True)["scorer"].tolist() == ["Ann"] * 60
    assert "Outside signals" in project.explain(by_machine(project).index[0])


def test_numbers_come_later_by_id_with_gaps_and_can_be_undone_or_removed(tmp_path):
    project = start(tmp_path, ESSAYS)
    before = by_machine(project)
    late = pd.DataFrame({"essay_id": ESSAYS["essay_id"], "vendor": VENDOR.astype(object)})[::-1]
    late.iloc[:10, 1] = "n/a"
    assert "gaps: 10" in str(project.signals(add="vendor", file=late, preview=True)) and project.signals().empty
    assert project.signals(add="vendor", file=late)[["essays", "gaps"]].to_numpy().tolist() == [[140, 10]]
    assert exact(project) > 0.7
    project.undo(project.uploads()["upload"].max())
    assert project.signals().empty and by_machine(project).equals(before)
    project.signals(add="vendor", file=late)
    assert project.signals(remove="VENDOR").empty and by_machine(project).equals(before)


def test_late_essays_and_predict_take_their_own_numbers_and_say_when_they_have_none(tmp_path):
    project = start(tmp_path, ESSAYS.assign(vendor=VENDOR), signals=["vendor"])
    new = pd.DataFrame({"essay_id": ["x", "y"], "essay": [DEMO[200].text, DEMO[201].text], "vendor": [0, 80]})
    assert project.predict(new)["machine_score"].astype(int).tolist() == [0, 4]
    with pytest.warns(UserWarning, match="no number for the signal 'vendor': 2"):
        project.predict(new.drop(columns="vendor"))
    assert "no number for the signal" in str(project.add(new.drop(columns="vendor"), preview=True))
    project.add(new)
    project.flags(hold=False)
    assert by_machine(project)[["x", "y"]].tolist() == [0, 4]


def test_an_essay_that_the_signal_alone_puts_far_up_goes_to_a_person(tmp_path):
    labels = pd.Series(LABELS)[ESSAYS["essay_id"]]
    project = start(tmp_path, ESSAYS.assign(vendor=labels.to_numpy()), labels, signals="vendor")
    weakest = by_machine(project).idxmin()
    project.signals(add="vendor", file=pd.DataFrame({"essay_id": [weakest], "vendor": [4]}))
    row = project.export().set_index("essay_id").loc[weakest]
    assert row["source"] == "pending" and "inflated" in row["flags"]


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("PriorGPA", lambda: ESSAYS["essay"].str.len(), "its heading suggests so"),
        ("x", lambda: np.arange(150) % 2, "describes the student"),
        ("x", lambda: [-999, *ESSAYS["essay"].str.len()[1:] / 1000], "-999 lies far from all other numbers"),
    ],
)
def test_a_doubtful_column_gets_a_warning(cli, name, cells, words):
    ESSAYS.assign(**{name: cells()}).to_csv("essays.csv", index=False)
    assert words in cli.init("--signal", name, "--preview").err


def test_a_real_score_gets_no_warning(cli):
    ESSAYS.assign(engine=ESSAYS["essay_id"].map(LABELS), words=1).to_csv("essays.csv", index=False)
    assert "Warning" not in cli.init("--signal", "engine").err
    assert [row["signal"] for row in cli("signals", "ws").rows] == ["engine"]


def test_what_cannot_be_a_signal_is_refused_with_its_cause(cli):
    ESSAYS.assign(vendor=VENDOR, school="North", score=TRUTH.to_numpy()).to_csv("essays.csv", index=False)

    def refusal(*options):
        return cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4", *options, fails=True).err

    assert "'vendor', 'school'" in refusal("--signal", "vendr")
    assert "'North', which is no number" in refusal("--signal", "school")
    assert "takes no signals" in refusal("--signal", "vendor", "--model", "logistic")
    assert "never counts as a person's score" in refusal("--signal", "score", "--score-column", "score")
    cli.init("--signal", "score")
    again = cli("record", "ws", "essays.csv", "--scorer", "Ann", "--score-column", "score", fails=True)
    assert "never counts as a person's score" in again.err
    write_csv("twice.csv", ["essay_id", "x"], [[DEMO[0].id, 1], [DEMO[0].id, 2]])
    assert "two different numbers" in cli("signals", "ws", "--add", "x", "--file", "twice.csv", fails=True).err
    assert "kept but not used" in cli("configure", "ws", "--model", "logistic").err


def test_a_frozen_project_takes_no_signal(tmp_path):
    project = start(tmp_path, ESSAYS.assign(vendor=VENDOR))
    project.freeze()
    with pytest.raises(AnnotateError, match="frozen"):
        project.signals(add="vendor")


def test_later_numbers_on_another_scale_are_doubted_unless_they_replace_all(tmp_path):
    project = start(tmp_path, ESSAYS.assign(vendor=VENDOR), signals="vendor")
    for factor, rows, is_doubted in ((1, 40, False), (10, 40, True), (0.05, 40, True), (10, 150, False)):
        later = ESSAYS[["essay_id"]].assign(vendor=factor * VENDOR)[:rows]
        assert ("The new numbers" in str(project.signals(add="vendor", file=later, preview=True))) == is_doubted
    new = pd.DataFrame({"essay_id": ["x"], "essay": [DEMO[200].text], "vendor": [-999]})
    with pytest.warns(UserWarning, match="run from -999 to -999"):
        project.predict(new)
    assert "run from -999 to -999" in str(project.add(new, preview=True))
