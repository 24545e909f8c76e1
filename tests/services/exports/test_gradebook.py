import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from annotate import Project
from annotate.domain import Rubric, Scale, Trait
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.essays import Essay
from annotate.files.reading import read_gradebook
from annotate.requests.assessment import Grading
from annotate.services.exports import gradebook
from annotate.services.exports.grading import Graded, completion, conversion
from annotate.services.workspace import Workspace
from annotate.store import Store
from tests.helpers import DEMO, handle_of, record, start_project, write_csv
from tests.services.exams import science

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12),Trail essay (771),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Okoro, Mira",4100,007,okoro,=9A,4.00,{},80
"Müller, Zoë",4101,S1,zm,"two\r
lines",,{},
"Harlan, Suki",4102,S2,harlan,9A,,{},80
"Vale, Tobin",4103,S3,vale,9A,,,80
"Off, Tom",4104,S4,off,9A,,2.00,80
"Away, Ann",4105,S5,away,9A,,EX,80
"Student, Test",9999,,,9A,,,
"""
EMPTY = CANVAS.format("", "", "1.00")
FILLED = """Student,ID,SIS User ID,SIS Login ID,Section,Trail essay (771)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Okoro, Mira",4100,007,okoro,=9A,7.50
"Müller, Zoë",4101,S1,zm,"two\r
lines",0.00
"Harlan, Suki",4102,S2,harlan,9A,10.00
"""
GERMAN = "ID,Vollständiger Name,Gruppe,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Feedback als Kommentar\n"
SCORES = {"4100": 3, "4101": 0, "4102": 4, "4104": "off topic", "4105": 2, "4106": 1}


@pytest.fixture(scope="module")
def lead(tmp_path_factory):
    """4103 is blank, and 4106 has left the course."""
    store = Store(tmp_path_factory.mktemp("gradebook"), create=True)
    names = ["okoromira", "mllerzo", "harlansuki", "valetobin", "offtom", "awayann", "goneguy"]
    essays = [
        Essay(str(4100 + n), "" if n == 3 else DEMO[n].text, {"name": name, "Email": f"{name}@example.edu"})
        for n, name in enumerate(names)
    ]
    project = start_project(store, essays, name="Year 9")
    record(store, project, SCORES, label=SCORES.get)
    handle = handle_of(store, project)
    comment = Source("c.csv", b"essay_id,score,student_comment\n4100,3,=Use <b> less")
    handle.record(handle.read_scores(comment), "Vendor")
    return handle


def fill(lead, content, **choices):
    data = content if isinstance(content, bytes) else content.encode()
    return lead.gradebook(read_gradebook(Source("grades.csv", data)), Grading(**choices))


def worksheet(limit, grades=("", ""), comments=("", "")):
    names = {4100: "Mira Okoro", 4102: "Suki Harlan"}
    return GERMAN + "".join(
        f'Teilnehmer/in{number},{name},9,Abgegeben,{grade},{limit},Ja,"2. März 2026, 09:10",-,{comment}\n'
        for (number, name), grade, comment in zip(names.items(), grades, comments, strict=True)
    )


@pytest.mark.parametrize("assignment", ["Trail essay (771)", "trail ESSAY", "771"])
def test_canvas_gets_back_only_the_grades_that_were_filled_in(lead, assignment):
    filled = fill(lead, "\ufeff" + EMPTY, assignment=assignment)
    assert filled.content.decode() == "\ufeff" + FILLED
    assert filled.named == {
        gradebook.REPLACED: ["Harlan, Suki (4102), from 1.00 to 10.00"],
        gradebook.NO_SCORE: ["Vale, Tobin (4103)"],
        gradebook.CODED: ["Off, Tom (4104)"],
        gradebook.EXCUSED: ["Away, Ann (4105)"],
        gradebook.NOT_HERE: ["Student, Test (9999)"],
        gradebook.NOT_THERE: ["goneguy (4106)"],
    }
    assert fill(lead, filled.content, assignment=assignment).content == filled.content


def test_a_gradebook_that_a_german_spreadsheet_saved_keeps_its_habits(lead):
    def resaved(text):
        rows = csv.reader(io.StringIO(text, newline=""))
        csv.writer(file := io.StringIO(), delimiter=";").writerows([cell.replace(".", ",") for cell in r] for r in rows)
        return f"Klasse 9\r\n\r\n{file.getvalue()}"

    assert fill(lead, resaved(EMPTY).encode("utf-16"), assignment="771").content.decode() == resaved(FILLED)


@pytest.mark.parametrize(
    ("limit", "grades", "choices"),
    [
        ('"20,00"', ('"15,00"', '"20,00"'), {}),
        ("100", ("85.00", "100.00"), {"grades": {"0": "0", "1": "55", "2": "70", "3.0": "85", "4": "100"}}),
        ('"mangelhaft\nausreichend\nbefriedigend\ngut\nsehr gut"', ("gut", "sehr gut"), {}),
        ('"0\n1\n2\n3\n4\n5"', ("3", "4"), {}),
        ('"nein\nja"', ("nein", "ja"), {"grades": dict.fromkeys("0123", "nein") | {"4": "JA"}}),
    ],
)
def test_moodle_is_filled_in_any_language_by_points_or_by_a_scale(lead, limit, grades, choices):
    assert fill(lead, worksheet(limit), **choices).content.decode() == worksheet(limit, grades)


def test_comments_go_into_moodles_worksheet_as_text_and_replace_none(lead):
    grades = ("3.00", "4.00")
    filled = fill(lead, worksheet("4.00"), with_comments=True)
    assert filled.content.decode() == worksheet("4.00", grades, ("<p>=Use &lt;b&gt; less</p>", ""))
    filled = fill(lead, worksheet("4.00", comments=("Mine", "")), with_comments=True)
    assert filled.content.decode() == worksheet("4.00", grades, ("Mine", "")) and gradebook.COMMENTED in filled.named


@pytest.mark.parametrize(
    ("maximum", "grades"), [("10.00", ["0.00", "0.00", "10.00"]), ("0.00", ["incomplete", "incomplete", "complete"])]
)
def test_a_score_below_the_one_that_completes_an_assignment_gets_nothing(lead, maximum, grades):
    file = CANVAS.format("incomplete", "", "").replace("10.00", maximum)
    filled = fill(lead, file, assignment="771", complete_from="4")
    assert [row[-1] for row in filled.sheet.rows[2:]] == grades


def test_grades_that_are_all_or_nothing_are_pointed_out(lead):
    file = CANVAS.format("10.00", "0.00", "10.00").replace("2.00", "")
    assert "may be only complete or incomplete" in fill(lead, file, assignment="771").warnings[-1]
    assert not fill(lead, file, assignment="771", complete_from="2").may_be_complete
    assert not fill(lead, EMPTY, assignment="771").may_be_complete


def test_a_total_that_nobody_has_can_complete_an_assignment():
    graded = Graded.of(
        Rubric((Trait(Scale.parse("0-4"), "Ideas"), Trait(Scale.parse("0-4"), "Style")), total="sum"), ""
    )
    found = completion(graded.scores([(2, 2), (3, 3)]), graded.is_on_a_scale, "1", ".", "5")
    assert found.grades == {"0": "0.00", "4": "0.00", "6": "1.00", "8": "1.00"}


def test_one_item_is_never_the_grade_for_a_whole_test(store):
    science.create(store.folder, science.ANSWERS[:5])
    item = handle_of(store, Workspace(store, "Lead").exams()[0].project_ids[0])
    file = f"Student,ID,Section,Science (1)\nPoints Possible,,,9\nAda,{science.ANSWERS['student_id'][0]},A,\n"
    with pytest.raises(AnnotateError, match="Puddle is one item of the test Science"):
        fill(item, file)


def test_a_moodle_number_under_another_name_gets_no_grade(lead):
    """A group's number can be a participant's too."""
    filled = fill(lead, worksheet("4.00").replace("Mira Okoro", "Ben Ng"))
    assert [row[4] for row in filled.sheet.rows] == ["", "4.00"]
    assert filled.named[gradebook.SOMEONE_ELSE] == ["Ben Ng (4100)"]


def test_after_a_regrade_moodle_loses_our_old_comment_and_anothers_is_pointed_out(store):
    lead = handle_of(store, start_project(store, [Essay("4100", DEMO[0].text), Essay("4102", DEMO[1].text)]))
    given = {name: {"score": 1, "student_comment": "Too <short>.\nSay more."} for name in ("4100", "4102")}
    Project(lead).record(given, scorer="Ann")
    uploaded = fill(lead, worksheet("4.00", comments=("", "Mine")), with_comments=True).content
    for name in given:
        lead.regrade(name, ["4"], "Lead", "Appeal")
    again = fill(lead, uploaded, with_comments=True)
    assert again.content.decode() == worksheet("4.00", ("4.00", "4.00"), ("", "Mine"))
    assert again.named[gradebook.OLD_COMMENT] == ["Suki Harlan (4102)"]
    assert len(fill(lead, uploaded).named[gradebook.OLD_COMMENT]) == 2


def test_students_from_a_table_are_found_by_address_and_another_name_is_pointed_out(lead):
    file = "Student,ID,SIS Login ID,Section,Essay\nAda Novak,1,OKOROMIRA@example.edu,A,\n"
    filled = fill(lead, file, out_of="8")
    assert filled.content.decode().endswith(",A,6.00\n") and "matched by 'SIS Login ID'" in filled.summary
    assert filled.named[gradebook.RENAMED] == ["Ada Novak (1)"]


@pytest.mark.parametrize(
    ("file", "choices", "words"),
    [
        (EMPTY, {}, r"any of 'Quiz \(12\)', 'Trail essay \(771\)'; choose one with --assignment"),
        (EMPTY, {"assignment": "Current Score"}, "there is no assignment"),
        (EMPTY.replace("10.00", "0.00"), {"assignment": "771"}, "--out-of"),
        (EMPTY, {"assignment": "771", "out_of": "20"}, "leave out --out-of"),
        (EMPTY, {"assignment": "771", "with_comments": True}, "no column for comments"),
        (EMPTY.replace(",41", ",51"), {}, "none of its students"),
        (CANVAS.format("complete", "", ""), {"assignment": "771"}, "that completes it with --complete-from"),
        (EMPTY, {"assignment": "771", "complete_from": "7"}, "There is no score '7'"),
        (worksheet("4"), {"complete_from": "2"}, "is for Canvas"),
        (worksheet('"nein\nja"'), {}, "Give each score its grade with --grade"),
        (worksheet("4"), {"grades": {"4": "4"}}, "These have none: 0, 1, 2, 3"),
        (worksheet("4"), {"grades": dict.fromkeys("01234", "5")}, "not a number from 0 to 4"),
        ("essay_id,score\n4100,3\n", {}, "not a gradebook"),
        (GERMAN, {}, "with its students in it"),
    ],
)
def test_what_is_in_doubt_is_asked(lead, file, choices, words):
    with pytest.raises(AnnotateError, match=words):
        fill(lead, file, **choices)


def test_totals_traits_and_scales_that_start_elsewhere():
    def grade(rubric, points, trait=None):
        graded = Graded.of(rubric, trait)
        converted = conversion(graded.scores([points]), graded.is_on_a_scale, "1,000.00", ".", {})
        return converted.grades[graded.score(points)]

    traits = (Trait(Scale.parse("1-6"), "Ideas"), Trait(Scale.parse("0-2"), "Style"))
    assert grade(Rubric(traits, total="sum"), (2, 2)) == "625.00"
    assert grade(Rubric(traits), (0, 2), "ideas") == "166.67"
    assert grade(Rubric.holistic("-1,0,1"), (1,)) == "500.00"
    with pytest.raises(AnnotateError, match="--trait"):
        grade(Rubric(traits), (0, 2))
    with pytest.raises(AnnotateError, match="--grade"):
        grade(Rubric.holistic("A1,A2,B1"), (1,))


def test_the_command_and_python_give_the_same_file(lead, cli):
    Path("grades.csv").write_bytes(EMPTY.encode())
    command = ("export", lead.store.folder, "--gradebook", "grades.csv", "--assignment", "771")
    result = cli(*command)
    assert result.out == FILLED and "goneguy (4106)" in result.err and "3 → 7.50" in result.err
    assert "end the name in .csv" in cli(*command, "--out", "grades.xlsx", fails=True).err
    with pytest.warns(UserWarning) as warned:
        Project(lead).gradebook("grades.csv", "filled.csv", assignment=771)
        frame = pd.read_csv("grades.csv").drop(columns="Quiz (12)")
        table = Project(lead).gradebook(frame)
    assert Path("filled.csv").read_bytes() == FILLED.encode() and "Student, Test" in str(list(map(str, warned)))
    assert table["Trail essay (771)"].tolist()[2:] == ["7.50", "0.00", "10.00"]


def test_essays_that_we_numbered_match_no_gradebook_by_chance(cli):
    write_csv("essays.csv", ["essay"], [[each.text] for each in DEMO[:6]])
    cli.init()
    Path("grades.csv").write_text("Student,ID,Section,Essay (1)\nPoints Possible,,,4\nAda,1,A,\n")
    assert "came with no ids" in cli("export", "ws", "--gradebook", "grades.csv", fails=True).err
