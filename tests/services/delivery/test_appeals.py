"""Appeals, and handing back only what they change."""

import shutil
import zipfile

import pandas as pd
import pytest

import annotate
from annotate.files import Source
from annotate.services.scoring.desk import Desk
from annotate.services.workspace import Workspace
from annotate.store import Store
from tests.services.exams import science
from tests.services.scoring import ramp

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("no_minimum_time")]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    ramp.finish(ramp.create(folder / "ws", 240)).export()
    return folder / "ws"


@pytest.fixture
def project(finished, tmp_path):
    return annotate.Workspace(shutil.copytree(finished, tmp_path / "ws")).project()


def scored(project, source, score):
    export = project.export()
    return export["essay_id"][(export["source"] == source) & (export["score"] == str(score))].tolist()


def page(project, name, tmp_path):
    project.feedback_pages(tmp_path / "page.html", student=name)
    return (tmp_path / "page.html").read_text()


def test_an_appeal_is_read_blind_and_moves_one_student_even_when_frozen(project, tmp_path):
    project.freeze()
    name, before = scored(project, "machine", 1)[0], ramp.scores(project)
    assert project.appeal(name, reason="I named the car.")["score_was"].item().startswith("hidden")
    lead, desk = Workspace(Store(tmp_path / "ws"), "Lead").project(), ramp.desk_of(Desk, tmp_path / "ws")
    assert lead.status().next_step().sentence.startswith("Open appeals: 1.") and lead.essay(name).score is None
    with pytest.raises(annotate.AnnotateError, match="Nobody has read"):
        project.appeal(name, reply="Yes.")
    view = desk.current()
    assert (view.text, view.scores, view.message) == (ramp.TEXTS[name], (), "")
    assert desk.submit(view.ticket, ["2"], "A note for the lead.").state == "done"
    assert ramp.scores(project) == before | {name: 2} and "not decided yet" in page(project, name, tmp_path)
    assert project.appeal(name, reply="You did <name> it.")["state"].item() == "changed"
    shown = page(project, name, tmp_path)
    assert "was 1, and is now 2" in shown and "You did &lt;name&gt; it." in shown and "A person scored" in shown
    assert "Bob" not in shown and "A note" not in shown and lead.status().next_step().state != "Appeals"


@pytest.mark.parametrize("can_lower", [False, True])
def test_it_lowers_a_score_only_if_the_lead_said_so_beforehand(project, can_lower):
    name = scored(project, "machine", 2)[0]
    project.appeal(name, can_lower=can_lower)
    project.appeal(can_lower=not can_lower)
    assert project.batch()["essay_id"].tolist() == [name]
    upload = project.record({name: 0}, scorer="Bob").upload
    assert ramp.scores(project)[name] == (0 if can_lower else 2)
    project.undo(upload, confirm=True)
    assert ramp.scores(project)[name] == 2 and project.appeal()["state"].item() == "to read"
    if can_lower:
        assert project.appeal(name, reply="Sorry.", score=1)["score_now"].item() == "1"
    else:
        with pytest.raises(annotate.AnnotateError, match="cannot lower"):
            project.appeal(name, reply="Sorry.", score=1)


def test_between_two_people_the_lead_decides_and_the_first_does_not_read_again(project, tmp_path):
    name = scored(project, "human", 1)[0]
    project.appeal(name)
    assert ramp.desk_of(Desk, tmp_path / "ws", "Ann").current().state == "done"
    project.record({name: 3}, scorer="Bob")
    assert ramp.scores(project)[name] == 1
    project.appeal(name, reply="Upheld.")
    assert ramp.scores(project)[name] == 3


def test_a_list_that_is_given_again_reopens_nothing_and_erasing_takes_the_reason(project, tmp_path):
    name = scored(project, "machine", 1)[0]
    form = pd.DataFrame({"Timestamp": ["2026-01-05 10:00"], "Who": [name.upper()], "Why?": ["My zebra is right."]})
    project.appeal(file=form)
    project.appeal(name, reply="It stands.", score=1)
    assert project.appeal(file=form)["state"].item() == "stands"
    assert project.appeal(name, reason="A new reason.")["state"].item() == "to read"
    project.erase(name)
    assert not any(b"zebra" in file.read_bytes() for file in (tmp_path / "ws").rglob("*") if file.is_file())


def test_like_answers_are_offered_only_where_appeals_show_a_kind(project):
    names = scored(project, "machine", 1)
    project.appeal(names[:12])
    project.record(dict.fromkeys(names[:12], 1), scorer="Bob")
    with pytest.raises(annotate.AnnotateError, match="no kind"):
        project.queue(like_appeals=True)
    kind = [name for name in names[:12] if ramp.has(name) == ramp.has(names[0])]
    project.record(dict.fromkeys(kind, 2), scorer="Bob", confirm=True)
    project.queue(like_appeals=True)
    offered = project.batch(review=True)["essay_id"]
    assert 0 < len(offered) < len(names) - 12 and all(ramp.has(name) == ramp.has(names[0]) for name in offered)


ANSWERS = science.ANSWERS.head(4).assign(name=["Nora Vale", "Omar Reed", "Pia Lund", "Pia Lund"])


@pytest.mark.parametrize(
    "given",
    [
        "s001, Ramp, I said so, twice\n\nReed, Omar: all of it",
        "nora vale\tramp\tI said so, twice\nS002;all of it",
        b'Student,Item,Reason\ns001,Ramp,"I said so, twice"\ns002,,all of it\n',
        b'Appeals, week 2\n\nWhy;Full name;Question\nI said so, twice;"Vale, Nora";RAMP\n;;\nall of it;Omar Reed;\n',
    ],
)
def test_appeals_are_read_however_they_are_written(tmp_path, given):
    science.create(tmp_path, ANSWERS)
    test = Workspace(Store(tmp_path), "Lead").exams()[0]
    found = test.read_appeals(given if isinstance(given, str) else Source("appeals.csv", given))
    assert found == [("s001", "Ramp", "I said so, twice"), ("s002", None, "all of it")]


@pytest.mark.parametrize(("line", "words"), [("Pia Lund, why", "could be s003 or s004"), ("Nobody, why", "no student")])
def test_a_student_who_is_in_doubt_is_never_guessed(tmp_path, line, words):
    science.create(tmp_path, ANSWERS)
    with pytest.raises(annotate.AnnotateError, match=f"Line 2: .*{words}"):
        Workspace(Store(tmp_path), "Lead").exams()[0].read_appeals(f"s001\n{line}")


def test_only_what_changed_goes_out_again(project, tmp_path):
    names = project.export()["essay_id"]
    rows = "".join(f"Participant {at},Pupil {at},{name},Submitted,,3.00,Yes,-,-\n" for at, name in enumerate(names))
    header = "Identifier,Full name,ID number,Status,Grade,Maximum Grade,Grade can be changed,Submitted,Graded\n"
    (book := tmp_path / "book.csv").write_text(header + rows)
    for out in (None, tmp_path / "filled.csv"):  # A look uses nothing up.
        assert len(project.gradebook(book, out=out, changed=True)) == len(names)
    project.feedback_pages(tmp_path / "all.html")
    assert (tmp_path / "all.html").read_text().count("<article>") == len(names)
    with pytest.raises(annotate.AnnotateError, match="No grade has changed"):
        project.gradebook(book, changed=True)
    name = scored(project, "machine", 1)[0]
    project.appeal(name)
    project.appeal(name, reply="Upheld.", score=2)
    assert project.gradebook(book, changed=True)[["ID number", "Grade"]].to_numpy().tolist() == [[name, "2.00"]]
    project.feedback_pages(tmp_path / "new.zip", changed=True)
    assert zipfile.ZipFile(tmp_path / "new.zip").namelist() == [f"{name} feedback.html"]
    project.regrade(name, "off topic", scorer="Lee", reason="It is about something else.")
    with pytest.raises(annotate.AnnotateError, match=r"no longer stands.*\(1\)"):
        project.gradebook(book, changed=True)


def record(project, name, scorer="Bob", **cells):
    project.record(pd.DataFrame([{"essay_id": name, **cells}]), scorer=scorer, confirm=True)


@pytest.mark.parametrize("ending", [{"reply": "Yes.", "score": 2}, {"withdraw": True}])
def test_a_read_that_comes_after_its_appeal_is_over_moves_nobody(project, ending):
    name = scored(project, "machine", 1)[0]
    project.appeal(name)
    project.appeal(name, **ending)
    before = ramp.scores(project)
    record(project, name, score=0)
    assert ramp.scores(project) == before


def test_an_appeal_cannot_lower_a_score_that_rose_meanwhile_and_the_page_blames_it_for_nothing_else(project, tmp_path):
    name = scored(project, "machine", 1)[0]
    project.appeal(name)
    project.regrade(name, 3, scorer="Lee", reason="A second look.")
    record(project, name, score=1)
    project.appeal(name, reply="See above.")
    assert ramp.scores(project)[name] == 3
    project.regrade(name, 0, scorer="Lee", reason="Copied.")
    assert "from 1 to 3. Your score has changed since" in page(project, name, tmp_path)
    assert project.appeal(name, reason="Again.")["state"].item() == "to read"


def test_an_appeals_ticks_follow_a_change_of_worth_and_outlast_the_file(project):
    name = scored(project, "machine", 1)[0]
    project.appeal(name)
    record(project, name, points="3")
    project.appeal(name, reply="It has the third.")
    project.points(point=3, worth=2, confirm=True)
    assert ramp.scores(project)[name] == 2
    project.undo(project.uploads()["upload"].max(), confirm=True)
    assert ramp.scores(project)[name] == 2


def test_an_audits_read_serves_an_appeal_and_keeps_to_its_rule(project):
    project.audit(30)
    name = next(each for each in project.batch()["essay_id"] if each in scored(project, "machine", 2))
    project.appeal(name)
    record(project, name, score=0)
    assert project.appeal()["state"].item() == "to decide" and ramp.scores(project)[name] == 2


def test_files_of_appeals_that_could_be_misread(project, tmp_path):
    (file := tmp_path / "appeals.csv").write_text("s005,I did name the car\ns003,And I the ramp\n")
    assert project.appeal(file=file)["reason"].tolist() == ["I did name the car", "And I the ramp"]
    file.write_text("Who did you work with,Your id,Reason\ns010,s011,We wrote the same\n")
    assert project.appeal(file=file)["essay_id"].tolist()[-1] == "s011"
    file.write_text("One,Two,Reason\ns010,s012,We wrote the same\n")
    with pytest.raises(annotate.AnnotateError, match="name different students"):
        project.appeal(file=file)
    project.export(out=tmp_path / "scores.csv")
    with pytest.raises(annotate.AnnotateError, match="most of them"):
        project.appeal(file=tmp_path / "scores.csv")
