"""What users stored with any release opens whole, and its models give the same scores."""

import lzma
import re

import pytest

from annotate.errors import Unconfirmed
from annotate.services.exports import grades
from annotate.services.scoring.desk import Desk
from annotate.services.workspace import Workspace
from annotate.store import connection
from tests.formats.make import FOLDER, answers, totals
from tests.formats.replay import replay, stored
from tests.helpers import as_dicts, find_project, progress, score_round

# Before this format, a machine score went out before the goal was met, and a read essay's had seen its score.
SETTLING = 8


def opened(folder, version):
    (folder / "annotate.db").write_bytes(lzma.decompress((FOLDER / f"{version}.db.xz").read_bytes()))
    return Workspace.open(folder, "Lead")


def still_due(columns, row, keeps_scores):
    """Of a row of an earlier release's export, the cells that must be the same today."""
    cells = dict(zip(columns, row, strict=True))
    estimates = [name for name in columns if name.startswith(("machine_", "confidence"))]
    traits = [name.removeprefix("confidence_") for name in columns if name.startswith("confidence_")]
    if cells["source"] != "machine":
        return {name: cell for name, cell in cells.items() if name not in estimates}
    if not keeps_scores and cells["flags"] != "erased":
        return {name: cell for name, cell in cells.items() if name not in ("score", *traits)} | {"source": "pending"}
    return cells


def check_export(columns, found, expected, keeps_scores):
    for row, old in zip(found, expected, strict=True):
        due, now = still_due(columns, old, keeps_scores), dict(zip(columns, row, strict=True))
        assert {name: now[name] for name in due} == pytest.approx(due, abs=0.002)


@pytest.mark.parametrize("version", range(1, len(connection.SCRIPTS) + 1))
def test_a_workspace_of_each_format_opens_and_goes_on(tmp_path, version):
    expected, store = stored(version), opened(tmp_path, version).store
    found = answers(store)
    for name, tables in expected["answers"].items():
        project = find_project(store, name)
        keeps_scores = project.is_frozen or project.is_settled
        if version < SETTLING:
            check_export(
                grades.sheet(store, project, True).columns, found[name]["scores"], tables.pop("scores"), keeps_scores
            )
        for table in tables.keys() - {"curve", *["feedback"] * (version < SETTLING and not keeps_scores)}:
            assert found[name][table] == [pytest.approx(row, abs=0.002) for row in tables[table]], (name, table)
        assert found[name]["curve"] == tables["curve"]
    for name, (needed, export) in expected.get("totals", {}).items():
        assert totals(store)[name][0] == needed and (version < SETTLING or totals(store)[name][1] == export)
    assert Desk(store, expected["token"], expected["project"]).current().text == expected["held"]
    score_round(store, project := find_project(store, "gp"))
    assert len(progress(store, project.id).main.curve) == 2


@pytest.mark.parametrize("version", range(1, len(connection.SCRIPTS) + 1))
def test_picks_and_exports_are_those_of_the_releases(tmp_path, version):
    found, replayed = replay(version, tmp_path), stored("replayed")[str(version)]
    assert found.keys() == replayed.keys()
    for name, expected in replayed.items():
        # What a network learns depends on the processor.
        for step in ["export", "status", "stored picks"] if name == "bilstm" else expected:
            if step.endswith("export"):
                rows = [pytest.approx(_with_numbers(row), abs=0.002) for row in expected[step]]
                assert list(map(_with_numbers, found[name][step])) == rows, (name, step)
            else:
                assert found[name][step] == expected[step], (name, step)
    for name, expected in stored("released").get(str(version), {}).items():
        assert found[name]["stored picks"] == expected["stored picks"], name
        # Those releases' kernels had wording that few essays share, so picks and retrained processes now differ.
        assert all(len(found[name][each]) == len(expected[each]) for each in expected), name
        for export in ["export", "next export"] if name in ("naive-bayes", "logistic", "delivered") else ["export"]:
            (columns, *old), rows = expected[export], found[name][export][1:]
            keeps_scores = "scored_by" in columns
            check_export(columns, map(_with_numbers, rows), map(_with_numbers, old), keeps_scores)


@pytest.mark.parametrize("version", [4, 6])
def test_reads_that_an_earlier_freeze_left_out_count_once_the_lead_agrees(tmp_path, version):
    project = opened(tmp_path, version).project("delivered")
    before = {row["essay_id"]: row["score"] for row in as_dicts(project.table("scores"))}
    with pytest.raises(Unconfirmed) as asked:
        project.rescore()
    assert {name for name, *_ in asked.value.rows[1:]} == set(project.progress().overruled) != set()
    project.confirming(True).rescore()
    after = {row["essay_id"]: row["score"] for row in as_dicts(project.table("scores"))}
    assert after == before | {name: now for name, _, now in asked.value.rows[1:]} and not project.progress().overruled


def _with_numbers(row):
    """A confidence may differ in its last digit from one machine to another."""
    return [float(cell) if re.fullmatch(r"[01]\.\d+", cell) else cell for cell in row]
