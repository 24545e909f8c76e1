"""A command that fails on one of its options has changed nothing by the others."""

from pathlib import Path

import pytest

import annotate
from tests.helpers import DEMO, write_csv


def test_a_later_option_that_fails_leaves_no_change(cli):
    write_csv("essays.csv", ["essay_id", "essay", "other"], [(e.id, e.text, n % 4) for n, e in enumerate(DEMO[:60])])
    cli.init()
    cli.score_round()
    project = annotate.Workspace("ws").project()
    example, other = [each.case.first.essay for each in project._handle.example_candidates()][:2]
    cli("examples", "ws", "--add", example, "--rationale", "It is typical.")
    Path("list.txt").write_text("a new phrase")
    before = cli("export", "ws", "--log").out

    cli("alerts", "ws", "--watch-list", "list.txt", "--close", "junk", "--note", "Seen.", fails=True)
    with pytest.raises(annotate.AnnotateError):
        project.alerts(watch_list=["a new phrase"], close="junk", note="Seen.")
    with pytest.raises(annotate.AnnotateError):
        project.examples(add=other, rationale="It is typical.", remove="junk")
    assert cli("export", "ws", "--log").out == before

    for name, *options in (
        ("alerts", "--watch-list", "list.txt", "--out", "essays.csv"),
        ("flags", "--no-hold", "--out", "nowhere/out.csv"),
        ("examples", "--remove", example, "--out", "out.json"),
        ("signals", "--add", "other", "--out", "ws"),
    ):
        assert options[-1] in cli(name, "ws", *options, fails=True).err
    assert cli("export", "ws", "--log").out == before

    cli("report", "ws", "--out", "report.html", "--rsmeval", "nowhere/sample.zip", fails=True)
    with pytest.raises(annotate.AnnotateError):
        project.report("report.html", rsmeval="essays.csv")
    assert not Path("report.html").exists()
