"""What is more than the student's words is never the machine's to score, and a template is known again later."""

import pytest

import annotate
from tests.files.documents import PICTURE, docx, paragraph, table, zipped
from tests.helpers import LABEL_OF_TEXT, ROOT

TASK = "Write a letter to the council that says which of the two plans it should pay for."
ESSAYS = list(LABEL_OF_TEXT)[:120]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def saved(path, files):
    path.write_bytes(zipped(files))
    return path


def test_the_machine_scores_no_essay_with_a_table_or_a_picture(tmp_path):
    files = {f"s{at}.txt": text for at, text in enumerate(ESSAYS)}
    files["pictured.docx"] = docx(paragraph(ESSAYS[0][::-1]), PICTURE)
    project = annotate.Workspace(tmp_path / "ws").create_project(saved(tmp_path / "class.zip", files), scale="0-4")
    while len(batch := project.batch()):
        assert "pictured" not in set(batch["essay_id"])
        project.record({name: LABEL_OF_TEXT[ESSAYS[int(name[1:])]] for name in batch["essay_id"]}, scorer="Ann")
    late = {"tabled.docx": docx(paragraph(list(LABEL_OF_TEXT)[130]), table([["Plan", "Cost"], ["Trail", "2"]]))}
    project.add(saved(tmp_path / "late.zip", late))
    scores = project.export(with_text=True).set_index("essay_id")
    assert "machine" in set(scores["source"])
    assert scores.loc[["pictured", "tabled"], "source"].tolist() == ["pending", "pending"]
    assert "table" in scores.at["tabled", "flags"] and "| Trail | 2 |" in scores.at["tabled", "essay"]
    assert project.unreadable()[["essay_id", "cause", "waits"]].values.tolist() == [
        ["pictured", "it has a picture", "yes"]
    ]
    project.record({"pictured": 3}, scorer="Lead")
    assert project.export().set_index("essay_id").at["pictured", "source"] == "human"


def test_a_lead_can_say_later_that_pictures_do_not_count(tmp_path):
    download = saved(tmp_path / "class.zip", {"a.txt": ESSAYS[0], "b.docx": docx(paragraph(ESSAYS[1]), PICTURE)})
    project = annotate.Workspace(tmp_path / "ws").create_project(download, scale="0-4")
    project.add(download)
    assert project.unreadable()["essay_id"].tolist() == ["b"]
    project.add(download, words_only=True, resubmitted="replace")
    assert project.unreadable().empty


def test_one_late_essay_loses_the_classs_template(tmp_path):
    files = {f"s{at}.txt": f"{TASK}\n{text}" for at, text in enumerate(ESSAYS[:6])}
    late = {"s5.txt": files.pop("s5.txt")}
    project = annotate.Workspace(tmp_path / "ws").create_project(saved(tmp_path / "class.zip", files), scale="0-4")
    project.add(saved(tmp_path / "late.zip", late))
    assert project.export(with_text=True)["essay"].tolist() == ESSAYS[:6]


def test_a_later_download_gives_the_assignment_that_was_chosen(tmp_path):
    def download(name, students):
        files = {
            f"Files/{who}/{work}/Version 1/a.txt": f"{ESSAYS[at]} {work}."
            for at, who in students
            for work in ("Trail", "Ice")
        }
        return saved(tmp_path / name, files)

    first = download("class.zip", enumerate(["Ann Lee", "Bob Ray", "Cy Kim"]))
    project = annotate.Workspace(tmp_path / "ws").create_project(first, scale="0-4", question="Trail")
    project.add(download("late.zip", [(3, "Di Roy")]))
    assert project.export(with_text=True).set_index("essay_id").at["Di Roy", "essay"] == f"{ESSAYS[3]} Trail."


def test_a_later_version_is_the_same_students(tmp_path):
    first = {"Ann Lee v1.txt": ESSAYS[0], "Bob Ray v1.txt": ESSAYS[1]}
    project = annotate.Workspace(tmp_path / "ws").create_project(saved(tmp_path / "class.zip", first), scale="0-4")
    project.add(saved(tmp_path / "late.zip", first | {"Ann Lee v2.txt": ESSAYS[2]}), resubmitted="replace")
    assert sorted(project.export(with_text=True)["essay"]) == sorted(ESSAYS[1:3])


def test_erasing_takes_what_was_left_out_and_the_words_beside_a_picture(tmp_path):
    files = {"a.html": "<p>To Timbuktu<s>Zanzibar</s><img src=map.png></p>", "b.txt": ESSAYS[1]}
    project = annotate.Workspace(tmp_path / "ws").create_project(saved(tmp_path / "class.zip", files), scale="0-4")
    assert project._handle.essay("a").left_out == {"struck-out text": "Zanzibar"}
    project.erase("a")
    stored = b"".join(file.read_bytes() for file in (tmp_path / "ws").rglob("*") if file.is_file())
    assert b"Zanzibar" not in stored and b"Timbuktu" not in stored


def test_the_watch_list_is_searched_for_in_what_was_struck_out(tmp_path):
    files = {"a.html": f"<p>{ESSAYS[0]} <s>I want to kill myself.</s></p>", "b.txt": ESSAYS[1]}
    project = annotate.Workspace(tmp_path / "ws").create_project(saved(tmp_path / "class.zip", files), scale="0-4")
    assert set(project.alerts()["essay_id"]) == {"a"}


def test_a_late_folder_is_one_student_with_the_assignments_that_are_known(tmp_path):
    def download(name, students, works=("Trail", "Ice")):
        return saved(
            tmp_path / name, {f"{who}/{work}/essay.txt": f"{who} on {work}." for who in students for work in works}
        )

    workspace, first = annotate.Workspace(tmp_path / "ws"), download("class.zip", ["Ann Lee", "Bob Ray", "Cy Kim"])
    test = workspace.create_test(first, name="Both", scale="0-4")
    test.add(download("late.zip", ["Di Roy"]))
    assert test.export()["student_id"].tolist() == ["Ann Lee", "Bob Ray", "Cy Kim", "Di Roy"]
    project = workspace.create_project(first, name="One", scale="0-4", question="Trail")
    with pytest.raises(annotate.AnnotateError, match=r"It has only 1\. 'Ice'"):
        project.add(download("wrong.zip", ["Ed Fox"], ["Ice"]))


def test_one_late_students_rows_give_the_answer_to_the_projects_question(tmp_path):
    lines = (ROOT / "tests/cases/brightspace-quiz/shuffled.csv").read_text("utf-8").splitlines(keepends=True)
    (first := tmp_path / "first.csv").write_text("".join([lines[0], *lines[3:]]), "utf-8")
    (late := tmp_path / "late.csv").write_text("".join(lines[:3]), "utf-8")
    project = annotate.Workspace(tmp_path / "ws").create_project(first, scale="0-3", question="trail")
    project.add(late)
    assert project.export(with_text=True)["essay"].iloc[-1].startswith("The town should build the trail")
