"""An output replaces an earlier output, and nothing that cannot be made again."""

import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import annotate
from annotate.files import Source, partials
from annotate.files.reading import read_gradebook
from annotate.files.saving import Kind, contents_of
from annotate.services.exports.formats import TABLES
from annotate.store import Store
from tests.files.documents import line, pdf, zipped
from tests.helpers import DEMO, ROOT, parse_csv, write_csv
from tests.services.exams import science
from tests.services.intake.test_erasing import on_disk

posix = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX links, pipes or permissions")
CASES = ROOT / "tests/cases"


@pytest.fixture
def scored(cli):
    cli.init()
    cli.score_round()
    return cli


def refused(cli, *command):
    before = Path(command[-1]).read_bytes()
    assert "Name another file" in cli(*command, fails=True).err, command
    assert Path(command[-1]).read_bytes() == before and not list(Path().rglob(".partial*"))


def test_nothing_that_cannot_be_made_again_is_replaced(scored):
    cli = scored
    cli("backup", "ws", "backup.db")
    cli("save-model", "ws", "essays.model")
    cli("rubric", "ws", "--out", "rubric.toml")
    cli("add", "ws", write_csv("late.csv", ["essay_id", "essay"], [("late", DEMO[101].text)]))
    shutil.copy(CASES / "canvas-zip-text-entry/submissions.zip", ".")
    shutil.copy(CASES / "moodle-worksheet-html/worksheet.csv", ".")
    shutil.copy(CASES / "excel-cells/essays.xlsx", ".")
    shutil.copy("essays.csv", "renamed.csv")
    write_csv("survey.csv", ["Pupil", "Q1"], [("Ann", "The ice melts first.")])
    Path("ann.pdf").write_bytes(pdf(line("Words")))
    precious = ["ws/annotate.db", "ws/write.lock", "backup.db", "essays.model", "rubric.toml", "ann.pdf"]
    precious += ["essays.csv", "renamed.csv", "late.csv", "survey.csv", "worksheet.csv"]
    for name in precious:
        for command in ("export", "batch"):
            refused(cli, command, "ws", "--out", name)
    refused(cli, "export", "ws", "--out", "essays.xlsx")
    refused(cli, "export", "ws", "--out", write_csv("next.csv", ["essay_id", "essay"], [(DEMO[0].id, "Other words.")]))
    cli("batch", "ws", "--out", "next.csv")
    assert "Other words." in Path("next.previous.csv").read_text()
    refused(cli, "export", "ws", "--out", "scores.csv")
    refused(cli, "report", "ws", "--out", "ws/annotate.db")
    refused(cli, "report", "ws", "--rsmeval", "submissions.zip")
    refused(cli, "export", "ws", "--feedback", "--out", "submissions.zip")
    refused(cli, "backup", "ws", "ws/annotate.db")
    assert "workspace's own" in cli("export", "ws", "--out", "ws/annotate.db-journal", fails=True).err

    project = annotate.Workspace("ws").project()
    for write in (project.report, project.feedback_pages, project.save_model):
        for name in ("ws/annotate.db", "backup.db", "submissions.zip", "essays.csv"):
            with pytest.raises(annotate.AnnotateError, match=r"another|is an \.html file|come as a \.zip"):
                write(name)
    assert len(cli("export", "ws").rows) == 101


def test_an_input_is_not_replaced_even_by_its_own_kind(scored):
    cli = scored
    cli("export", "ws", "--with-text", "--out", "export.csv")
    refused(cli, "predict", "ws", "export.csv", "--out", "./export.csv")
    refused(cli, "select", "essays.csv", "-n", 2, "--out", "essays.csv")
    Path("class").mkdir()
    for name in ("ann", "bob"):
        Path(f"class/{name}.txt").write_text(name)
    refused(cli, "predict", "ws", "class", "--out", "class/ann.txt")
    for _ in range(2):
        cli("predict", "ws", "class", "--out", "class/scores.csv")


def test_select_replaces_only_an_earlier_pick_from_the_same_essays(cli):
    shutil.copy("essays.csv", "copy.csv")
    write_csv("next.csv", ["essay_id", "essay"], [(DEMO[0].id, "Other words.")])
    write_csv("more.csv", ["essay_id", "essay"], [(each.id, each.text) for each in DEMO[50:110]])
    for name in ("copy.csv", "next.csv", "more.csv"):
        refused(cli, "select", "essays.csv", "-n", 2, "--strategy", "random", "--out", name)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_gradebook_is_not_filled_in_over_itself(cli):
    for name in ("essays.csv", "gradebook.csv"):
        shutil.copy(CASES / "canvas-gradebook-scores" / name, ".")
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    cli.score_round(lambda _: 2)
    project, book = annotate.Workspace("ws").project(), Path("gradebook.csv")
    assignment = read_gradebook(Source(str(book))).assignments[0]
    refused(cli, "export", "ws", "--assignment", assignment, "--gradebook", book, "--out", book)
    with pytest.raises(annotate.AnnotateError, match="is an input"):
        project.gradebook(book, book, assignment=assignment)
    for _ in range(2):
        project.gradebook(book, "filled.csv", assignment=assignment)


def test_any_export_replaces_any_earlier_one(scored):
    cli = scored
    commands = [["export"], ["export", "--with-text"], ["batch"], ["batch", "--blind"], ["flags"], ["batch"]]
    commands += [["export", "--reads"], ["export", "--log"], ["essays"], ["uploads"], ["predict", "essays.csv"]]
    for out in ("ws/out.csv", "out.xlsx"):
        Path(out).touch()
        for name, *options in [*commands, ["export"]]:
            cli(name, "ws", *options, "--out", out)
    assert parse_csv(Path("ws/out.csv").read_text("utf-8-sig")) == cli("export", "ws").rows
    for _ in range(2):
        cli("export", "ws", "--feedback", "--out", "out.zip")
        cli("report", "ws", "--out", "report.html", "--rsmeval", "out.zip")
        cli("rubric", "ws", "--out", "rubric.toml")
        cli("save-model", "ws", "essays.model")
        cli("select", "essays.csv", "-n", 2, "--out", "picked.csv")
    assert not list(Path().rglob("*previous*"))


@pytest.mark.parametrize("name", TABLES)
def test_every_table_is_known_as_ours(cli, name):
    cli.init()
    columns = annotate.Workspace("ws").project()._handle.table(name).columns
    table = Path(write_csv("out.csv", columns, [["a b c" if each == "essay" else "" for each in columns]]))
    assert contents_of(table).kind in (Kind.EXPORT, Kind.BATCH)


def test_every_filled_in_batch_is_kept(cli):
    cli.init()
    typed = []
    for score in (1, 2):
        typed.append(Path(write_csv("batch.csv", ["essay_id", "essay", "score"], [("a", "b", score)])).read_text())
        refused(cli, "export", "ws", "--out", "batch.csv")
        cli("batch", "ws", "--out", "batch.csv")
    assert [Path(f"batch.previous{ending}.csv").read_text() for ending in ("", "-2")] == typed


@posix
def test_a_link_is_followed_and_a_pipe_is_written_to(cli):
    cli.init()
    expected = cli("export", "ws").out
    Path("link.csv").symlink_to("real.csv")
    for _ in range(2):
        cli("export", "ws", "--out", "link.csv")
    assert Path("link.csv").is_symlink() and Path("real.csv").read_text() == expected
    Path("database.csv").symlink_to("ws/annotate.db")
    refused(cli, "export", "ws", "--out", "database.csv")

    os.mkfifo(pipe := Path("pipe"))
    for command, start in ((["export", "ws", "--out"], expected.encode()), (["backup", "ws"], b"SQLite")):
        with ThreadPoolExecutor() as threads:
            received = threads.submit(pipe.read_bytes)
            cli(*command, pipe)
        assert received.result().startswith(start) and pipe.is_fifo()

    Path("log").write_text("Earlier\n")
    with Path("log").open("a") as log:
        command = [sys.executable, "-m", "annotate", "export", "ws", "--out", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert Path("log").read_text() == f"Earlier\n{expected}"


@posix
def test_only_the_owner_can_read_what_is_written(cli, request):
    usual = os.umask(0o022)
    request.addfinalizer(lambda: os.umask(usual))

    def open_to_others(*paths):
        return [path for path in paths if stat.S_IMODE(Path(path).stat().st_mode) & 0o077]

    Path("ws").mkdir()
    Path("ws/notes.txt").touch()
    Path("class.zip").write_bytes(zipped({"ann.pdf": pdf(line("Ice melts.")), "bob.txt": "It floats."}))
    cli("init", "ws", "--essays", "class.zip", "--scale", "0-4")
    assert open_to_others(*Path("ws").iterdir()) == [Path("ws/notes.txt")]
    Path("old.csv").touch()
    cli("export", "ws", "--out", "old.csv")
    cli("batch", "ws", "--out", "batch.xlsx")
    cli("original", "ws", "ann")
    cli("backup", "ws", "backup.db")
    assert open_to_others("old.csv", "batch.xlsx", "ann.pdf", "backup.db") == []

    Path("ws/cache").mkdir(exist_ok=True)
    for path in Path("ws").iterdir():
        path.chmod(0o755)
    cli("status", "ws")
    assert open_to_others(*Path("ws").iterdir()) == [Path("ws/notes.txt")]


def test_a_sweep_leaves_a_file_that_is_being_written(tmp_path):
    with partials.becoming(tmp_path / "a.csv") as partial:
        partial.write_text("Whole")
        partials.sweep(tmp_path)
    assert (tmp_path / "a.csv").read_text() == "Whole"


def test_a_whole_test_keeps_its_answers_file_and_no_erased_students_file_name(cli):
    answers = science.ANSWERS.head(30).melt("student_id", science.ITEMS, "item", "essay")
    answers.rename(columns={"student_id": "essay_id"}).to_csv("answers.csv", index=False)
    cli("init", "ws", "--essays", "answers.csv", "--test", "Science", "--item-column", "item", "--scale", "0-3")
    for command in ("batch", "batch", "export", "export", "batch"):
        cli(command, "ws", "--out", "out.csv")
    assert not list(Path().glob("*previous*"))
    refused(cli, "batch", "ws", "--out", "answers.csv")

    cli(
        "add",
        "ws",
        write_csv("Quimby.csv", ["essay_id", "item", "essay"], [("q", item, "Ice.") for item in science.ITEMS]),
    )
    cli("erase", "ws", "q", "--yes")
    assert on_disk(Store("ws"), "Quimby") == []
