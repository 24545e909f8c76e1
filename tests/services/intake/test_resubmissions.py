"""A later download adds what is new, and the lead says whether a resubmission counts."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.files.documents import zipped
from tests.helpers import TEXTS

FIRST = {f"student{at}_{4100 + at}_{90000 + at}_essay.txt": TEXTS[at] for at in range(3)}
LATER = dict(list(FIRST.items())[1:]) | {"student0_4100_90010_v2.txt": TEXTS[5], "late_LATE_4103_90011_a.txt": TEXTS[6]}


@pytest.fixture(autouse=True)
def _scored_class(cli):
    Path("first.zip").write_bytes(zipped(FIRST))
    Path("later.zip").write_bytes(zipped(LATER))
    cli("init", "ws", "--essays", "first.zip", "--scale", "0-4")
    cli.record([("4100", 1), ("4101", 2), ("4102", 3)])


def students(cli):
    rows = cli("export", "ws", "--with-text").rows
    return {row["essay_id"]: (row["essay"], row["score"] if row["source"] == "human" else None) for row in rows}


def test_the_same_download_again_changes_nothing(cli):
    before = students(cli)
    cli("add", "ws", "first.zip")
    assert students(cli) == before


def test_nothing_is_stored_until_the_lead_has_answered(cli):
    before = students(cli)
    said = cli("add", "ws", "later.zip", fails=True).err
    assert "'4100'" in said and "--resubmitted" in said and students(cli) == before


@pytest.mark.parametrize(("answer", "then"), [("keep", (TEXTS[0], "1")), ("replace", (TEXTS[5], None))])
def test_the_answer_changes_only_that_student(cli, answer, then):
    before = students(cli)
    cli("add", "ws", "later.zip", "--resubmitted", answer)
    assert students(cli) == before | {"4100": then, "4103": (TEXTS[6], None)}
    cli.record([("4103", 4), *([("4100", 4)] if answer == "replace" else [])])
    assert all(score for _, score in students(cli).values())


def test_new_work_under_an_erased_id_stays_out_and_is_named(cli):
    cli("erase", "ws", "4100", "--yes")
    said = cli("add", "ws", "later.zip", "--resubmitted", "replace")
    assert "'4100' was erased" in said.out + said.err and TEXTS[5] not in students(cli)["4100"]


def test_an_unreadable_submissions_comment_reaches_its_student_and_outlasts_a_regrade_to_the_same_score(cli):
    Path("scan.zip").write_bytes(zipped({"scan_4104_90012_page.jpg": "no text"} | FIRST))
    cli("add", "ws", "scan.zip")
    Path("scores.csv").write_text("essay_id,score,student_comment\n4104,4,Neat hand\n")
    cli("record", "ws", "scores.csv", "--scorer", "Ann")
    cli("regrade", "ws", "4104", "4", "--scorer", "Ann", "--reason", "Appeal denied")
    cli("export", "ws", "--feedback", "--out", "pages.zip")
    with ZipFile("pages.zip") as pages:
        assert ["4104" in name for name in pages.namelist() if b"Neat hand" in pages.read(name)] == [True]
    cli("erase", "ws", "4104", "--yes")
    assert "Neat hand" not in cli("export", "ws", "--reads").out


def test_the_preview_shows_both_versions_and_the_lead_names_whose_to_take(cli):
    Path("two.zip").write_bytes(zipped(LATER | {"student1_4101_90001_essay.txt": f"{TEXTS[1]} One more thought."}))
    shown = cli("add", "ws", "two.zip", "--preview").err
    assert "student1 (4101) handed in new work. The earlier has the score 2, from a person." in shown
    assert TEXTS[0][:40] in shown and TEXTS[5][:40] in shown and "One more thought." in shown
    before = students(cli)
    assert "'4102'" in cli("add", "ws", "two.zip", "--take", "4100", "--take", "4102", fails=True).err
    cli("add", "ws", "two.zip", "--take", "4100", "--resubmitted", "replace", fails=True)
    cli("add", "ws", "two.zip", "--take", "4100")
    assert students(cli) == before | {"4100": (TEXTS[5], None), "4103": (TEXTS[6], None)}


def test_the_earlier_version_keeps_its_history_and_undo_brings_it_back(cli):
    cli("regrade", "ws", "4100", "3", "--scorer", "Ann", "--reason", "Appeal upheld")
    before, reads = students(cli), cli("export", "ws", "--reads").rows
    cli("add", "ws", "later.zip", "--resubmitted", "replace")
    versions = [(row["essay_id"], row["essay"], row["source"] == "human") for row in cli("versions", "ws").rows]
    assert versions == [("4100 (version 1)", TEXTS[0], True), ("4100", TEXTS[5], False)]
    assert cli("versions", "ws", "4100").rows[0]["score"] == "3"
    renamed = {"essay_id": "4100 (version 1)", "status": "superseded"}
    assert cli("export", "ws", "--reads").rows == [row | renamed if row["essay_id"] == "4100" else row for row in reads]
    Path("clash.csv").write_text("essay_id,essay\n4100 (version 1),Words.\n")
    assert "earlier version" in cli("add", "ws", "clash.csv", fails=True).err

    Path("third.zip").write_bytes(zipped({"student0_4100_90020_v3.txt": TEXTS[7]}))
    cli("add", "ws", "third.zip", "--take", "4100")
    assert "Upload 3 has newer versions" in cli("undo", "ws", 2, fails=True).err
    cli("undo", "ws", 3)
    cli("undo", "ws", 2)
    assert students(cli) == before and cli("export", "ws", "--reads").rows == reads and not cli("versions", "ws").rows


def test_an_alert_stays_on_the_version_that_raised_it(cli):
    Path("sad.zip").write_bytes(zipped({"sad_4104_90012_a.txt": "Some days I want to die."}))
    Path("again.zip").write_bytes(zipped({"sad_4104_90013_b.txt": TEXTS[7]}))
    cli("add", "ws", "sad.zip")
    cli("add", "ws", "again.zip", "--resubmitted", "replace")
    assert [(row["essay_id"], row["closed_by"]) for row in cli("alerts", "ws").rows] == [("4104 (version 1)", "")]
    assert [row["essay_id"] for row in cli("essays", "ws", "--show", "alerts").rows] == ["4104"]
    for command in (["erase", "ws", "4104"], ["delete-project", "ws"]):
        for options in ([], ["--yes"], ["--yes", "--open-alerts", 2]):
            assert "4104 (version 1), from the watch list: want to die" in cli(*command, *options, fails=True).err

    cli("undo", "ws", 3)
    assert "want to die" in cli("undo", "ws", 2, fails=True).err
    cli("add", "ws", "again.zip", "--resubmitted", "replace")
    cli("alerts", "ws", "--close", "4104", "--note", "Spoke to the counsellor.")
    cli("undo", "ws", 4)
    cli("undo", "ws", 2)
    [alert] = cli("alerts", "ws").rows
    assert (alert["essay_id"], alert["note"]) == ("4104 (undone upload 2)", "Spoke to the counsellor.")

    cli("add", "ws", "sad.zip")
    cli("erase", "ws", "4104", "--yes", "--open-alerts", 1)
    assert cli("alerts", "ws").rows == []
    assert "Regrade" not in cli("erase", "ws", alert["essay_id"], "--yes").err
