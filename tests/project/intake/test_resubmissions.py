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


@pytest.mark.parametrize("is_closed", [False, True])
def test_an_alert_outlives_the_essay_that_raised_it(cli, is_closed):
    Path("sad.zip").write_bytes(zipped({"sad_4104_90012_a.txt": "Some days I want to die."}))
    Path("again.zip").write_bytes(zipped({"sad_4104_90013_b.txt": TEXTS[7]}))
    cli("add", "ws", "sad.zip")
    if is_closed:
        cli("alerts", "ws", "--close", "4104", "--note", "Spoke to the counsellor.")
    cli("add", "ws", "again.zip", "--resubmitted", "replace")
    [alert] = cli("alerts", "ws").rows
    assert alert["essay_id"] == "4104" and alert["note"] == "Spoke to the counsellor." * is_closed
    assert ("Some days I want to die." in alert["reason"]) != is_closed
