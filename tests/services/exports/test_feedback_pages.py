import io
import zipfile
from pathlib import Path

import pytest

from annotate import Project
from annotate.domain import Rubric, Scale, Trait
from annotate.files import Source
from annotate.files.essays import Essay
from annotate.services.exports.feedback_pages import file_names, is_ignored_by_canvas
from annotate.store.roster import Student
from tests.files.documents import SCAN, pdf, zipped
from tests.helpers import DEMO, as_dicts, desk_for, handle_of, reach_the_goal, screened, start_project

pytestmark = pytest.mark.usefixtures("no_minimum_time")

TEXT = "She go <b>home</b>."
TWINS = [Essay("s4100", TEXT, {"name": "Mira Okoro"}), Essay("s4101", TEXT, {"name": "Tobin Vale"})]
RUBRIC = Rubric(
    (Trait(Scale.parse("1-3"), "Ideas", {"2": "Some ideas", "3": "Rich ideas"}), Trait(Scale.parse("1-3"), "Style")),
    total="sum",
)


def pages(lead):
    with zipfile.ZipFile(io.BytesIO(lead.feedback_pages()[0])) as archive:
        return {name.partition(" feedback")[0]: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def twins(store):
    project = start_project(store, TWINS, rubric=RUBRIC)
    return handle_of(store, project), desk_for(store, project, "Annika")


def test_a_page_has_the_students_own_feedback_and_nothing_of_anyone_else(twins):
    lead, desk = twins
    desk.submit(desk.current().ticket, ["2", "3"], "Copied?", [(4, 6)], student_comment="Check <i>verbs</i>.")
    mira, tobin = pages(lead).values()
    for page in (mira, tobin):
        wanted = ["Ideas: 2 out of 3", "Some ideas", "Total: 5 out of 6", "A person scored", "Check &lt;i&gt;verbs"]
        assert all(each in page for each in [*wanted, 'She <mark class="error">go</mark> &lt;b&gt;home'])
        assert not any(each in page for each in ("Copied?", "Annika")) and "To reach 3:</b> Rich ideas" in page
    assert "Mira Okoro" in mira and "Tobin" not in mira and "Mira" not in tobin and "4100" not in tobin
    lead.erase("s4100")
    assert not any(each in pages(lead)["s4100"] for each in ("home", "verbs", "Mira"))


def test_a_comment_for_one_of_two_identical_texts_stays_with_its_student(twins):
    lead, desk = twins
    desk.submit(desk.current().ticket, ["2", "3"], student_comment="Well done, Mira.")
    file = Source("s.csv", b"essay_id,Ideas,Style,comment,Feedback\ns4101,2,3,Late,Sorry about your dog.")
    assert "Students will see the comments in 'Feedback'" in lead.record(lead.read_scores(file), "Bob").columns
    mira, tobin = pages(lead).values()
    assert "Well done" in mira and "dog" not in mira
    assert "dog" in tobin and "Well done" not in tobin and "Late" not in tobin
    lead.oversee("withdraw", "Bob")
    assert "dog" not in pages(lead)["s4101"]


def test_a_mean_of_two_reads_has_both_descriptors_and_both_comments(twins):
    lead, _ = twins
    lead.set_rules(resolution="mean")
    for scorer, ideas in (("Ann", 2), ("Bob", 3)):
        given = {"Ideas": ideas, "Style": 1, "student_comment": f"Remark {ideas}"}
        assert "no score yet" in pages(lead)["s4100"]
        Project(lead).record({"s4100": given}, scorer=scorer)
    wanted = ("Ideas: 2.5 out of 3", "2:</b> Some ideas", "3:</b> Rich ideas", "Remark 2", "Remark 3")
    assert all(each in pages(lead)["s4100"] for each in wanted)


def test_a_comment_goes_with_the_score_that_it_was_written_for(twins):
    lead, desk = twins
    desk.submit(desk.current().ticket, ["1", "1"], student_comment="Far too thin.")
    lead.regrade("s4100", ["3", "3"], "Lead", "Appeal upheld")
    lead.regrade("s4101", ["1", "1"], "Lead", "Appeal denied")
    assert ["Far too thin" in page for page in pages(lead).values()] == [False, True]


def test_a_settled_dispute_keeps_only_the_comment_of_the_reader_who_was_right(twins):
    lead, _ = twins
    for scorer, ideas in (("Ann", 1), ("Bob", 3)):
        Project(lead).record(
            {"s4100": {"Ideas": ideas, "Style": 1, "student_comment": f"Remark {ideas}"}}, scorer=scorer
        )
    for ideas, other in ((3, 1), (1, 3)):
        lead.settle("s4100", [ideas - 1, 0], None, "")
        assert f"Remark {ideas}" in pages(lead)["s4100"] and f"Remark {other}" not in pages(lead)["s4100"]


def test_pages_for_canvas_have_the_grade_the_right_noun_and_the_latest_attachment(cli):
    def hand_in(command, attachment, *options):
        files = {f"garcíalópezjosé_4100_{attachment}_a.txt": "The water dries up.", "ngben_4101_900_b.pdf": pdf(SCAN)}
        Path("class.zip").write_bytes(zipped(files))
        cli(command, "ws", *options[:1], "class.zip", *options[1:])

    def exported():
        cli("export", "ws", "--feedback", "--out", out := f"{len(list(Path().glob('*.zip')))}.zip")
        with zipfile.ZipFile(out) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    hand_in("init", 901, "--essays", "--scale", "0-6")
    Path("scores.csv").write_text("essay_id,score,student_comment\n4100,3,\n4101,1,Hard to follow.\n")
    cli("record", "ws", "scores.csv", "--scorer", "Ann")
    for attachment in (950, 901):
        hand_in("add", attachment)
    Path("grades.csv").write_text("Student,ID,Section,Quiz (1)\nPoints Possible,,,20\nJosé,4100,A,\nBen,4101,A,\n")
    cli("export", "ws", "--gradebook", "grades.csv")
    found = exported()
    jose, ben = found["garcíalópezjosé_4100_950_a.html"], found["ngben_4101_900_b.html"]
    assert all(each in jose for each in ("3 out of 6", "in the gradebook: 10 out of 20", "Your answer"))
    assert "garcía" not in jose and "this essay" not in jose
    assert "3.33 out of 20" in ben and "Hard to follow" in ben
    cli("regrade", "ws", "4101", "5", "--scorer", "Ann", "--reason", "Appeal")
    ben = exported()["ngben_4101_900_b.html"]
    assert "5 out of 6" in ben and "out of 20" not in ben and "Hard to follow" not in ben


def test_each_page_says_who_scored_it(store, cli):
    project = start_project(store, DEMO[:80])
    by_hand = reach_the_goal(store, project)
    lead = handle_of(store, screened(store, project))
    found = pages(lead)
    assert {name for name, page in found.items() if "A person scored" in page} == set(by_hand)
    assert sum("A machine scored" in page for page in found.values()) == 80 - len(by_hand) > 0
    cli("export", store.folder, "--feedback", "--out", "feedback.zip")
    assert len(zipfile.ZipFile("feedback.zip").namelist()) == 80


def test_a_scorer_gets_their_own_earlier_comments_line_by_line(store, project):
    ann, bob = desk_for(store, project, "Ann"), desk_for(store, project, "Bob")
    tickets = []
    for comment in ("Add a reason.\nCheck commas.", "Add a reason.", "Tpyo"):
        tickets.append(ann.current().ticket)
        ann.submit(tickets[-1], ["2"], "For the lead", student_comment=comment)
    ann.submit(tickets[-1], ["2"], student_comment="Typo")
    ann.submit(tickets[-1], ["3"])
    assert [each.text for each in ann.earlier_comments().comments] == ["Add a reason.", "Check commas.", "Typo"]
    assert bob.earlier_comments().comments == [] and ann.revisit(None, earlier=True).student_comment == "Typo"
    assert as_dicts(handle_of(store, project).table("reads"))[-1]["student_comment"] == "Typo"


@pytest.mark.parametrize(
    ("student_id", "files", "name"),
    [
        (
            "4101",
            "valetobin_LATE_4101_90002_final-1.docx\nvaletobin_LATE_4101_9_b.pdf",
            "valetobin_LATE_4101_90002_final-1",
        ),
        ("4100", "okoromira_4100_90_my_linking words.pdf", "okoromira_4100_90_my_linking words_feedback"),
        ("aB3xZ", "LATE_anon_aB3xZ_90_a.pdf", "LATE_anon_aB3xZ_90_a"),
        ("4100", "week 3/okoromira_4100_text.html", "okoromira_4100_feedback"),
        (
            "7300",
            "Mira Okoro_7300_assignsubmission_file/a_1_2_b.docx",
            "Mira Okoro_7300_assignsubmission_file_feedback",
        ),
        (
            "7300",
            "Zoë_7300_assignsubmission_onlinetext_onlinetext.html",
            "Zoë_7300_assignsubmission_onlinetext_feedback",
        ),
        ("Teilnehmer/in7300", "", "Ada N_7300_assignsubmission_file_feedback"),
        ("Účastník 7300", "", "Ada N_7300_assignsubmission_file_feedback"),
        ("Delta 12", "", "Delta 12 feedback"),
        ("4100", "de_vries_4100_9001_a.pdf", "de_vries_4100_9001_a"),
        ("4100", "okoromira4100_question_55_9001_a.pdf", "4100 feedback"),
        ("../x:1", "", "-x-1 feedback"),
    ],
)
def test_a_page_is_named_as_its_lms_expects(student_id, files, name):
    student = Student(student_id, 0, {"files": files, "Full name": "Ada_N"})
    assert file_names([student]) == [f"{name}.html"]
    assert is_ignored_by_canvas(student) == files.endswith("_text.html")


def test_no_page_overwrites_another():
    assert file_names([Student(each, 0, {}) for each in ("a/b", "A:b")]) == [
        "a-b feedback.html",
        "A-b feedback (2).html",
    ]
