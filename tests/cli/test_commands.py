import json
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from distributed import LocalCluster

import annotate
from annotate import parallel
from annotate.files import Source
from annotate.files.reading import read_table
from annotate.services.exports.demo_label import FINISHED, NAME
from annotate.store import essays
from tests.command_line import every_command
from tests.helpers import DEMO, LABELS, ROOT, write_csv


def test_a_sealed_project_from_start_to_export(cli):
    cli.init("--holdout", 20, "--batch-size", 10)
    assert {row["source"] for row in cli("export", "ws").rows} == {"pending"}
    assert "no model yet" in cli("predict", "ws", "essays.csv", fails=True).err
    scored = cli.score_round() + cli.score_round()
    status = cli.status()
    assert [status[key] for key in ("essays", "round", "training_scores", "holdout_scores")] == [100, 3, 20, 20]
    assert status["holdout_qwk_low"] < status["holdout_qwk"] <= status["holdout_qwk_high"]
    assert status["human_qwk"] is status["holdout_human_qwk"] is None
    assert f"QWK {status['holdout_qwk']:.2f}" in cli("status", "ws").out
    rows = cli("export", "ws").rows
    assert [row["essay_id"] for row in rows] == [essay.id for essay in DEMO[:100]]
    for row in rows:
        expected = ("human", str(LABELS[row["essay_id"]])) if row["essay_id"] in scored else ("pending", "")
        assert (row["source"], row["score"]) == expected
    for new, old in zip(cli("predict", "ws", "essays.csv").rows, rows, strict=True):
        assert old["source"] == "human" or new["machine_score"] == old["machine_score"]
    cli.record([(each, max(LABELS[each] - 1, 0)) for each in scored], "Bob")
    status = cli.status()
    assert status["human_qwk"] != status["holdout_human_qwk"] is not None


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_ids_labels_and_other_columns_survive_and_two_exports_are_identical(cli, suffix):
    ids = ["007", "NA", "1e5", "=A1", "é"]
    write_csv(
        "essays.csv",
        ["id", "essay", "score", "school"],
        [(id_, DEMO[n].text, "old", "@x") for n, id_ in enumerate(ids)],
    )
    cli("init", "ws", "--essays", "essays.csv", "--scale", "A1,A2,B1")
    assert list(cli("batch", "ws").rows[0]) == ["essay_id", "essay"]
    cli.score_round(lambda _: " b1")
    for name in ("one", "two"):
        cli("export", "ws", "--out", f"{name}.{suffix}")
    assert Path(f"one.{suffix}").read_bytes() == Path(f"two.{suffix}").read_bytes()
    table = read_table(Source(f"one.{suffix}"))
    assert table.columns[-2:] == ["input_score", "school"]
    assert [(*row.cells[:2], *row.cells[-2:]) for row in table.rows()] == [(id_, "B1", "old", "@x") for id_ in ids]


def test_the_same_file_twice_doubles_nothing(cli):
    cli.init()
    assert "already in the project" in cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4", fails=True).err
    ids = cli.score_round()
    before = cli("export", "ws", "--reads").out, cli.status()
    assert f"already recorded: {len(ids)}" in cli.record([(each, LABELS[each]) for each in ids]).err
    assert (cli("export", "ws", "--reads").out, cli.status()) == before


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [
        ((DEMO[3].id, 7), "scores.csv, row 5: the score '7' is not on the scale 0-4"),
        (("nobody", 1), "scores.csv, row 5: no essay has the id 'nobody'"),
        ((DEMO[0].id, 1), f"scores.csv, row 5: the id '{DEMO[0].id}' is also in row 2"),
    ],
)
def test_one_bad_row_refuses_the_whole_file(cli, last_row, cause):
    cli.init()
    good = [(DEMO[0].id, "3"), (DEMO[1].id, " 3 "), (DEMO[2].id, "3.0")]
    assert cause in cli.record([*good, last_row], fails=True).err
    assert cli("export", "ws", "--reads").rows == []
    cli.record(good)
    assert [row["score"] for row in cli("export", "ws", "--reads").rows] == ["3"] * 3


def test_an_export_and_another_projects_batch_are_not_taken_for_scores(cli):
    cli.init()
    cli.score_round()
    cli("export", "ws", "--out", "export.csv")
    assert "New scores: 0; already recorded: 50" in cli("record", "ws", "export.csv", "--scorer", "Ann").err
    assert "This is an export" in cli("record", "ws", "export.csv", "--scorer", "Bob", fails=True).err
    write_csv("other.csv", ["essay_id", "essay", "score"], [(DEMO[0].id, DEMO[1].text, 2)])
    assert "row 2: this project's essay" in cli("record", "ws", "other.csv", "--scorer", "Ann", fails=True).err


def test_a_holdout_essay_that_nobody_scores_is_named_and_can_be_skipped(cli):
    cli.init("--holdout", 20, "--batch-size", 10)
    project = annotate.Workspace("ws").project()._handle
    with project.store.reading() as db:
        hard = next(entry.name for entry in essays.entries(db, project.id) if entry.rank == 2)
    cli.score_round(lambda each: "" if each == hard else LABELS[each])
    cli("close-round", "ws")
    assert f"7 holdout scores cannot count until {hard} is scored" in cli("status", "ws").out
    cli.score_round(lambda each: "Skip" if each == hard else LABELS[each])
    assert [cli.status()[key] for key in ("round", "holdout_measured", "holdout_set_aside")] == [3, 18, 1]


def test_a_new_batch_does_not_wipe_scores_typed_into_the_old_one(cli):
    cli.init()
    typed = Path(write_csv("batch.csv", ["essay_id", "essay", "score"], [("a", "b", 3)])).read_text()
    for _ in range(2):
        cli("batch", "ws", "--out", "batch.csv")
    assert Path("batch.previous.csv").read_text() == typed


def test_inviting_a_scorer_never_gives_out_a_leads_link(cli):
    cli.init()
    cli("invite", "ws", "Sam", "--lead")
    assert "Sam is a lead" in cli("invite", "ws", "sam", fails=True).err


def test_blind_ids_hide_the_leads_and_record_takes_them(cli):
    cli.init()
    plain, blind = cli("batch", "ws").rows, cli("batch", "ws", "--blind").rows
    assert [row["essay"] for row in plain] == [row["essay"] for row in blind]
    assert not {row["essay_id"] for row in blind} & set(LABELS)
    cli.record([(blind[0]["essay_id"], 2)])
    assert cli("batch", "ws").rows == plain[1:]


def test_another_scorers_reads_are_second_reads(cli):
    cli.init()
    ids = cli.score_round()
    before = cli("export", "ws").out
    assert "second reads" in cli.record([(each, max(LABELS[each] - 1, 0)) for each in ids], "Bob").err
    status = cli.status()
    assert 0 < status["human_qwk"] < 1 and status["human_qwk"] == status["holdout_human_qwk"]
    assert cli("export", "ws").out == before


@pytest.mark.parametrize(
    "options", [("--holdout", 100), ("--model", "gpt"), ("--batch-size", 0), ("--seed", -1), ("--text-column", "x")]
)
def test_a_refused_init_creates_nothing(cli, options):
    result = cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4", *options, fails=True)
    assert len(result.err.splitlines()) == 1
    assert not Path("ws").exists()


def test_several_projects_need_a_name(cli):
    cli.init()
    cli("init", "ws", "--essays", "essays.csv", "--rubric", ROOT / "data" / "rubric.toml", "--project", "Second")
    assert "--project from 'essays', 'Second'" in cli("batch", "ws", fails=True).err
    assert cli("invite", "ws", "Ann", "--project", "second").out.startswith("http://localhost:8501/join/")
    cli("remove", "ws", "Ann")
    assert "nobody named" in cli("remove", "ws", "Ann", fails=True).err


def test_configure_and_close_round(cli):
    cli.init()
    cli("goal", "ws", "--all-by-hand")
    cli.score_round()
    assert "batch size: 4" in cli("configure", "ws", "--batch-size", 4, "--strategy", "random").out
    assert "Round 3: 0 of 4" in cli("close-round", "ws").err


@pytest.mark.parametrize("on_cluster", [False, True])
def test_predict_streams_the_same_scores_through_many_processes(cli, monkeypatch, on_cluster):
    cli.init()
    cli.score_round()
    alone = cli("predict", "ws", "essays.csv").out
    monkeypatch.setattr(parallel, "MOST_ESSAYS", 9)
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) if on_cluster else nullcontext() as cluster
    ):
        options = ["--scheduler", cluster.scheduler_address] if cluster else ["--jobs", 2]
        cli("predict", "ws", "essays.csv", "--out", "many.csv", *options)
    assert Path("many.csv").read_text() == alone


def test_select(cli):
    picks = cli("select", "essays.csv", "-n", 7, "--strategy", "mmd-jaccard").rows
    assert len({(row["essay_id"], row["essay"]) for row in picks} & {(each.id, each.text) for each in DEMO}) == 7
    assert "needs scores" in cli("select", "essays.csv", "-n", 7, "--strategy", "committee", fails=True).err
    assert "Cannot pick 101" in cli("select", "essays.csv", "-n", 101, fails=True).err


def test_the_demo_has_a_curve_and_a_waiting_round_and_is_built_once(cli):
    cli("demo", "--workspace", "ws", "--no-serve")
    status = json.loads(cli("status", "ws", "--project", NAME, "--json").out)
    assert (len(status["curve"]), status["round_unread"], status["disputed"]) == (3, 10, 1)
    finished = json.loads(cli("status", "ws", "--project", FINISHED, "--json").out)
    assert finished["frozen"] and finished["round_unread"] == finished["rereads_waiting"] == finished["pending"] == 0
    cli("demo", "--workspace", "ws", "--no-serve")
    assert json.loads(cli("status", "ws", "--project", NAME, "--json").out) == status


@pytest.mark.parametrize(
    ("module", "heavy"),
    [("annotate.cli", "numpy"), ("annotate.api.workspace", "altair"), ("app", "torch"), ("app", "sklearn")],
)
def test_what_starts_often_imports_nothing_heavy(module, heavy):
    code = f"import sys, {module}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "False"


def test_every_command_and_option_is_documented():
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    for name, command in every_command().items():
        assert f"annotate {name}" in manual
        options = [option for parameter in command.params for option in parameter.opts if option.startswith("-")]
        assert [option for option in options if not re.search(rf"{option}(?![\w-])", manual)] == []
