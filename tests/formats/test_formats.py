"""What users stored with any release opens whole, and its models give the same scores."""

import json
import lzma
import re

import pytest

from annotate.project.scoring.desk import Desk
from annotate.store import migrations
from annotate.store.database import Store
from tests.formats.make import FOLDER, answers, totals
from tests.formats.replay import replay
from tests.helpers import find_project, progress, score_round


@pytest.mark.parametrize("version", range(1, len(migrations.SCRIPTS) + 1))
def test_a_workspace_of_each_format_opens_and_goes_on(tmp_path, version):
    (tmp_path / "annotate.db").write_bytes(lzma.decompress((FOLDER / f"{version}.db.xz").read_bytes()))
    expected = json.loads(lzma.decompress((FOLDER / f"{version}.json.xz").read_bytes()))
    store = Store(tmp_path)
    found = answers(store)
    for name, tables in expected["answers"].items():
        for table in tables.keys() - {"curve"}:
            assert found[name][table] == [pytest.approx(row, abs=0.002) for row in tables[table]], (name, table)
        assert found[name]["curve"] == tables["curve"]
    assert totals(store) == expected.get("totals", {})
    assert Desk(store, expected["token"], expected["project"]).current().text == expected["held"]
    score_round(store, project := find_project(store, "gp"))
    assert len(progress(store, project.id).main.curve) == 2


@pytest.mark.parametrize("version", range(1, 5))
def test_picks_and_exports_are_those_of_the_release(tmp_path, version):
    released = json.loads(lzma.decompress((FOLDER / "released.json.xz").read_bytes()))[str(version)]
    found = replay(version, tmp_path)
    for name, expected in released.items():
        assert found[name]["stored picks"] == expected["stored picks"], name
        # Those releases' kernels had wording that few essays share, so picks and retrained processes now differ.
        assert all(len(found[name][each]) == len(expected[each]) for each in expected), name
        for export in ["export", "next export"] if name in ("naive-bayes", "logistic", "delivered") else ["export"]:
            wanted = [pytest.approx(_with_numbers(row), abs=0.002) for row in expected[export]]
            assert list(map(_with_numbers, found[name][export])) == wanted, name


def _with_numbers(row):
    """A confidence may differ in its last digit from one machine to another."""
    return [float(cell) if re.fullmatch(r"[01]\.\d+", cell) else cell for cell in row]
