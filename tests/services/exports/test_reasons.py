"""What a page gives as the reason for a score, what it never holds, and what the lead learns of the class."""

import html
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import annotate
from tests.helpers import DEMO, LABELS, ROOT, desk_for, handle_of, start_project
from tests.services.exams import science
from tests.services.scoring import ramp

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("no_minimum_time")]
CASES = ROOT / "tests" / "cases"


def pages(project):
    with TemporaryDirectory() as folder:
        project.feedback_pages(out := Path(folder) / "pages.zip")
        with zipfile.ZipFile(out) as files:
            return {
                name.partition(" feedback")[0]: html.unescape(files.read(name).decode()) for name in files.namelist()
            }


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return ramp.finish(ramp.create(tmp_path_factory.mktemp("ramp"), 240))


def test_a_machines_key_points_add_up_and_agree_with_the_ticks_or_are_left_out(finished):
    export, texts, right = finished.export().query("source == 'machine'"), finished.points()["text"].tolist(), []
    by_name = pages(finished)
    for name, score in zip(export["essay_id"], export["score"], strict=True):
        shown = re.findall(r"<b>(Met|Missing):</b> (.*?\.)", by_name[name])
        met = sum(verdict == "Met" for verdict, _ in shown)
        assert (met == int(score)) if shown else "not sure which key points" in by_name[name]
        assert not met or '<mark class="point">' in by_name[name]
        right += [(verdict == "Met") == (texts.index(text) + 1 in ramp.has(name)) for verdict, text in shown]
    assert len(right) > len(export) and sum(right) >= 0.9 * len(right)


def test_the_lead_sees_each_points_share_and_the_commonest_weak_answers(finished):
    for point, share in finished.results(show="points")[["point", "share_with_it"]].itertuples(index=False):
        assert share == pytest.approx(
            sum(point in ramp.has(name) for name in ramp.TEXTS.index) / len(ramp.TEXTS), abs=0.05
        )
    wrong = finished.results(show="wrong")
    assert wrong["students"].is_monotonic_decreasing and wrong["students"].min() > 1
    assert all(len(ramp.has(ramp.TEXTS.index[text == ramp.TEXTS][0])) < 2 for text in wrong["example"])


def test_each_items_difficulty_and_correlation_are_those_of_the_export(tmp_path):
    test = science.create(tmp_path, science.ANSWERS.head(30))
    science.finish(test)
    scores, found = science.export(test)[science.ITEMS].astype(float), test.results(show="items").set_index("item")
    whole = scores.dropna()
    assert found.at["Plants", "share_of_marks"] == round(scores["Plants"].mean() / 2, 2)
    assert found.at["Ramp", "correlation_with_the_rest"] == round(
        whole["Ramp"].corr(whole["Plants"] + whole["Puddle"]), 2
    )


def test_a_reused_comment_is_drafted_only_if_it_usually_fits_and_goes_out_once_approved(tmp_path):
    essays = pd.DataFrame([(each.id, each.text) for each in DEMO], columns=["essay_id", "essay"])
    project = annotate.Workspace(tmp_path).create_project(essays, scale="0-4")

    def said(name):
        return "Give more evidence.\n" * (LABELS[name] <= 1) + "By whim." * (zlib.crc32(name.encode()) % 5 < 2)

    while len(batch := project.batch()["essay_id"]):
        project.record(
            pd.DataFrame({"essay_id": batch, "score": batch.map(LABELS), "student_comment": batch.map(said)}),
            scorer="Ann",
        )
    by_machine = project.export().query("source == 'machine'")["essay_id"]

    def told():
        by_name = pages(project)
        return [name for name in by_machine if "Give more evidence." in by_name[name]]

    [draft] = project.comments().itertuples()
    assert draft.text == "Give more evidence." and not told()
    spared = draft.essay_ids.split(", ")[0]
    project.comments(approve=draft.comment, leave_out=spared)
    assert len(names := told()) == draft.students - 1 and spared not in names
    assert sum(LABELS[name] <= 1 for name in names) >= 0.8 * len(names)


def test_a_comment_on_a_passage_marks_it_and_is_reused_without_it(store):
    project = start_project(store, DEMO[:3])
    desk = desk_for(store, project, "Ann")
    view = desk.current()
    name, words = next(each.id for each in DEMO if each.text == view.text), " ".join(view.text.split()[2:6])
    desk.submit(view.ticket, ["2"], student_comment=f"“{words}”: Say why.")
    assert f'<mark class="passage">{words}</mark><sup>A</sup>' in html.unescape(
        handle_of(store, project).page_of(name).decode()
    )
    assert [each.text for each in desk.earlier_comments().comments] == ["Say why."]


@pytest.mark.parametrize("system", ["Moodle", "Canvas"])
def test_each_member_gets_their_groups_grade(tmp_path, system):
    folder = CASES / ("moodle-groups" if system == "Moodle" else "canvas-group-anonymous")
    project = annotate.Workspace(tmp_path).create_project(
        folder / ("download.zip" if system == "Moodle" else "group.zip"), scale="0-3"
    )
    if system == "Moodle":
        project.record({"1": 3, "2": 0, "3": 3}, scorer="Ann")
        assert (
            project.gradebook(folder / "worksheet.csv")["Grade"].tolist()
            == ["10.00"] * 2 + ["0.00"] * 2 + ["10.00"] * 2
        )
    else:
        project.record({"4100": 3, "4102": 1, "4104": 2}, scorer="Ann")
        members = pd.DataFrame(
            {"canvas_user_id": range(4100, 4105), "canvas_group_id": [7, 7, 8, 8, 9], "group_name": list("AABBC")}
        )
        grades = project.gradebook(folder / "gradebook.csv", members=members).iloc[1:, -1]
        assert grades.tolist() == ["3.00", "3.00", "1.00", "1.00", "2.00"]


STUDENTS = range(5)
STEPS = st.tuples(
    st.sampled_from(["read", "read", "regrade", "appeal", "decide", "resubmit"]), st.sampled_from(STUDENTS)
)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(STUDENTS), min_size=5, max_size=5), st.lists(STEPS, min_size=3, max_size=9))
def test_no_page_holds_another_students_words_a_scorers_name_or_a_note_for_the_lead(copies, steps):
    """Some students hand in the same text. A scorer's comment quotes the answer that they read."""
    texts = {f"id{at}x": f"It slows by word{copies[at]}q friction." for at in STUDENTS}
    essays = pd.DataFrame(
        {"essay_id": list(texts), "name": [f"Pupil{at}z" for at in STUDENTS], "essay": texts.values()}
    )
    with TemporaryDirectory() as folder:
        project = annotate.Workspace(folder).create_project(essays, rubric=science.RUBRICS["Ramp"], text_column="essay")
        for turn, (step, at) in enumerate(steps):
            name, scorer = f"id{at}x", f"Scorer{turn % 2}"
            row = {"essay_id": name, "points": "1 2", "comment": "Secret.", "student_comment": f"“{texts[name]}”: Why?"}
            with suppress(annotate.AnnotateError):
                if step == "read":
                    project.record(pd.DataFrame([row]), scorer=scorer, confirm=True)
                elif step == "regrade":
                    project.regrade(name, 1, scorer=scorer, reason="Secret.")
                elif step == "appeal":
                    project.appeal(name, reason=f"Secret of Pupil{at}z.")
                elif step == "decide":
                    project.appeal(name, reply=f"Dear Pupil{at}z.", score=3)
                else:
                    texts[name] = f"Now it is fresh{at}q."
                    project.add(pd.DataFrame({"essay_id": [name], "essay": [texts[name]]}), resubmitted="replace")
        by_name = pages(project)
        for at, page in ((at, by_name[f"id{at}x"]) for at in STUDENTS):
            own = {f"word{copies[at]}q", f"fresh{at}q", f"Pupil{at}z", f"id{at}x"}
            assert set(re.findall(r"word\dq|fresh\dq|Pupil\dz|id\dx|Scorer\d|Secret", page)) <= own
