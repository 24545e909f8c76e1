"""Small invented files in the shapes that other systems write, each with its right result."""

from pathlib import Path

import pytest

import annotate
from tests.helpers import ROOT, write_csv

CASES = ROOT / "tests" / "cases"
TRAIL = "The town should build the trail, because children could cycle to school without crossing the main road."
TRAIN = "A train serves old people in winter, when nobody walks. It costs more, but it carries far more of us."
DOG = "I like trails. My dog likes them too, and the river is nice to look at on the way to the shops."
COSTS = "Neither plan is costed. Before we vote, the council should count how many people travel each day."
WALKING = "Walking is free and healthy. A path also needs no driver, so it stays open when money runs short."
RAILS = "Rails are already in the ground, so mending them is cheaper than it looks, and tourists would pay fares."
FOUR = [TRAIL, TRAIN, DOG, COSTS]
ICE = [
    "It is lighter for its size than water.",
    "Because it is cold and has air in it.",
    "Water spreads out as it freezes.",
]
FUSE = "It melts when too much current flows."
ADDRESSES = [f"{name}@example.invalid" for name in ("mira", "tobin", "suki", "dario", "nell", "omar")]


def by(ids, texts):
    return dict(zip(map(str, ids), texts, strict=False))


def in_paragraphs(texts):
    return [text.replace(". ", ".\n\n") for text in texts]


def init(cli, file, *options, **expected):
    return cli("init", "ws", "--essays", CASES / file, "--scale", "0-4", *options, **expected).err


def column(cli, name, *options):
    return {row["essay_id"]: row[name] for row in cli("export", "ws", "--with-text", *options).rows}


WHOLE = {
    "blackboard-zip-receipts/gradebook.zip": by(["s1000", "s1001", "s1002"], FOUR),
    "canvas-quiz-attempts/report.csv": by(range(4100, 4105), [WALKING, *FOUR[1:], RAILS]),
    "canvas-zip-ids/submissions.zip": by(
        range(4100, 4103), [TRAIL, TRAIN, f"{DOG}\n\nTown Council. Transport Survey. 2025."]
    ),
    "canvas-zip-mixed-formats/odt.zip": {"a": TRAIL, "b": DOG},
    "canvas-zip-mixed-formats/rtf.zip": {"a": TRAIL, "b": COSTS},
    "canvas-zip-mixed-formats/submissions.zip": by(range(4100, 4105), [*FOUR, ""]),
    "canvas-zip-text-entry/submissions.zip": by(range(4100, 4103), FOUR),
    "docx-equations-footnotes/essays.zip": {
        "equation": "The fare must be c/n=2.50 for the line to break even.",
        "only-equation": "v=d/t=12",
        "footnote": f"{TRAIL}[1]\n[1] The school counted 140 bicycles in May.",
    },
    "edx-ora-report/ora.csv": by(["sub-0", "sub-1", "sub-2", "sub-3"], [*in_paragraphs(FOUR[:3]), ""]),
    "excel-cells/essays.xlsx": {"00007": "The trail is cheap to build.", "2": "", "3": "A train runs all winter."},
    "google-forms-quiz/responses.csv": by(ADDRESSES, [*FOUR, RAILS, WALKING]),
    "json-array/tasks.json": by((1, 2, 3), FOUR),
    "moodle-zip-folders/download.zip": by(range(7300, 7303), FOUR),
    "moodle-zip-onlinetext/download.zip": by(range(7300, 7303), FOUR),
    "qualtrics-three-headers/survey.csv": by([f"R_a{number}xk" for number in range(4)], FOUR),
    "word-text/essays.zip": {
        "box-deleted": "Trains run in winter.",
        "box-inserted": "In the box.",
        "hidden": "Trails are cheap. ",
        "moved": "Said Once.",
        "page-break": "first\nsecond",
        "placeholder": "",
        "ruby": "私は学校へ行く",
    },
    "zip-names-not-flagged-utf8/utf8.zip": {"Zoë Müller": TRAIL, "José Peña": TRAIN},
}
BEGINNINGS = {
    "essay-br-lists/dev.csv": {"1": "A trilha é mais barata e ajuda as crianças.\n\nPor isso,  a cidade deve votar."},
    "legacy-encodings/cp1251.csv": {"3": "Я люблю гулять у реки."},
    "legacy-encodings/cp932.csv": {"3": "川のそばを歩くのが好きです。"},
    "legacy-encodings/gbk.csv": {"3": "我喜欢步道，河边的风景很好看。"},
    "moodle-worksheet-html/worksheet.csv": by(range(7300, 7304), in_paragraphs(FOUR)),
    "question-taken-for-essay/moodle.csv": by(ADDRESSES, [*ICE, FUSE]),
    "question-taken-for-essay/train.csv": by(["Q0.0", "Q0.1", "Q0.2", "Q1.0"], [*ICE, FUSE]),
    "scientsbank-parquet/train.parquet": by(["Q0.0", "Q0.1", "Q0.2", "Q1.0"], [*ICE, FUSE]),
}


@pytest.mark.parametrize("file", WHOLE)
def test_every_student_has_their_id_and_their_text(cli, file):
    init(cli, file)
    assert column(cli, "essay") == WHOLE[file]


@pytest.mark.parametrize("file", BEGINNINGS)
def test_these_students_have_their_id_and_their_text(cli, file):
    init(cli, file)
    assert column(cli, "essay").items() >= BEGINNINGS[file].items()


def test_a_download_keeps_the_names(cli):
    init(cli, "moodle-zip-folders/download.zip")
    assert column(cli, "name") == by(range(7300, 7303), ["Mira Okoro", "Tobin Vale", "Suki Harlan"])


def test_names_in_an_old_code_page_are_read_when_it_is_named(cli):
    init(cli, "zip-names-not-flagged-utf8/gbk.zip", "--encoding", "gbk")
    assert column(cli, "essay") == {"林小舟作文": TRAIL, "周雨田作文": TRAIN}


def test_the_first_attempt_can_be_kept(cli):
    assert "several attempts: 1 ('4100')" in init(cli, "canvas-quiz-attempts/report.csv", "--attempts", "first")
    assert column(cli, "essay")["4100"] == TRAIL


def test_pooled_questions_are_named_and_each_can_be_a_project(cli):
    file = "mohler-id-is-question/mohler.csv"
    assert "2 questions: 1. 'Why does ice float?', 2. 'What does a fuse do?'" in init(cli, file, "--preview")
    init(cli, file, "--question", "1", "--project", "Ice")
    init(cli, file, "--question", "fuse", "--project", "Fuse")
    assert list(column(cli, "essay", "--project", "Ice").values()) == ICE
    assert column(cli, "essay", "--project", "Fuse")["1"] == FUSE
    assert "New essays: 0. Already there: 3." in cli("add", "ws", CASES / file, "--project", "Ice").err


def test_a_stray_byte_is_refused_by_its_line(cli):
    assert "line 4" in init(cli, "stray-byte/essays.csv", fails=True)


def test_a_spreadsheets_error_is_named_by_its_cell_and_is_no_blank(cli):
    assert "cell B3: it shows the error #NAME?" in init(cli, "excel-cells/essays.xlsx")
    assert column(cli, "flags")["2"] == "unreadable"


def test_a_link_is_listed_by_student(cli):
    said = init(cli, "canvas-zip-mixed-formats/submissions.zip")
    assert "4104 (ashbynell), ashbynell_4104_link.html: it is a link" in said


def test_only_tags_is_blank_and_an_essay_that_mentions_one_keeps_it(cli):
    init(cli, "moodle-worksheet-html/worksheet.csv")
    assert "blank" in column(cli, "flags").values()
    write_csv("tags.csv", ["id", "essay"], [(1, "Use <b> for bold and <br> for a new line."), (2, "It is a tag.")])
    cli("init", "ws", "--essays", "tags.csv", "--scale", "0-4")
    assert column(cli, "essay", "--project", "tags")["1"] == "Use <b> for bold and <br> for a new line."


@pytest.mark.parametrize(
    ("essays", "scores", "expected"),
    [
        ("canvas-gradebook-scores/essays.csv", "canvas-gradebook-scores/gradebook.csv", by(range(4100, 4103), "123")),
        ("canvas-zip-ids/submissions.zip", "canvas-zip-ids/scores.csv", {"4100": "3"}),
        ("google-forms-quiz/responses.csv", "google-forms-quiz/responses.csv", by(ADDRESSES, "012340")),
        ("moodle-worksheet-html/worksheet.csv", "moodle-worksheet-html/graded.csv", {"7300": "3", "7301": "3"}),
        ("moodle-zip-folders/download.zip", "moodle-worksheet-html/graded.csv", {"7300": "3", "7301": "3"}),
    ],
)
def test_scores_join_by_the_gradebooks_ids(cli, essays, scores, expected):
    init(cli, essays)
    cli("record", "ws", CASES / scores, "--scorer", "Ann")
    assert {row["essay_id"]: row["score"] for row in cli("export", "ws", "--reads").rows} == expected


def test_scores_out_of_another_maximum_are_not_taken_in_silence(cli):
    form = CASES / "google-forms-quiz/responses.csv"
    refusal = cli("init", "ws", "--essays", form, "--scores", form, "--scale", "0-6", fails=True).err
    assert "row 2: '0 / 4' is out of 4, and the scale is 0-6" in refusal
    cli("init", "ws", "--essays", CASES / "canvas-gradebook-scores/essays.csv", "--scale", "0-6")
    said = cli("record", "ws", CASES / "canvas-gradebook-scores/gradebook.csv", "--scorer", "Ann", "--preview").err
    assert "'Trail essay (771)' is out of 4, and the scale is 0-6" in said


@pytest.mark.parametrize("scale", [(), ("--scale", "0-4")])
def test_a_condition_code_is_left_out_of_an_evaluation_and_counted(cli, scale):
    said = cli("evaluate", CASES / "evaluate-non-numeric/coded.csv", "--machine", "m", "--human", "h1", *scale).err
    assert "reference score: 1." in said and "no score: 1 ('off topic')" in said


def test_a_second_reader_may_have_gaps(cli):
    file = CASES / "evaluate-non-numeric/blank.csv"
    result = cli("evaluate", file, "--machine", "m", "--human", "h1", "--human", "h2")
    assert "30" in result.out and "left out" not in result.err


FREE = "The town should build the trail, because walking is free and families can use it every day."
VISITORS = "A train would bring visitors. They would spend money in the shops, and that makes jobs."
LOUD = "I think a trail is better since trains are loud and cost a lot to run."
BOTH = "Both ideas are good, but the train helps old people who cannot walk very far."
SAFER = "The trail is safer for children who ride their bikes to school in the morning."
FIVE = [FREE, VISITORS, LOUD, BOTH, SAFER]
FLOATS = [
    "Ice is less dense than water, so it floats.",
    "The molecules spread out when they freeze.",
    "It has air trapped inside of it.",
    "Water pushes up on it harder than it weighs.",
    "Cold things always rise to the top.",
]
NAMES = ["Nora Vale", "Omar Reed", "Pia Lund", "Quin Ash", "Rae Moss"]
USERS = ["nvale", "oreed", "plund", "qash", "rmoss"]
NUMBERS, UPLOADERS = range(900100, 900105), range(27100, 27105)
CITED = f"{VISITORS}\n\nWorks cited\nHale, T. Rails and towns. 2019."

ONLY_THE_STUDENTS_WORK = {
    "teams-versions/one_assignment.zip": by(NAMES, FIVE),
    "teams-versions/two_assignments.zip --question trail": by(NAMES, FIVE),
    "teams-versions/two_assignments.zip --question ice": by(NAMES, FLOATS),
    "brightspace-resubmission/same_day.zip": by(UPLOADERS, FIVE),
    "brightspace-resubmission/next_day.zip": by(UPLOADERS, FIVE),
    "brightspace-resubmission/day_first_dates.zip": by(UPLOADERS, FIVE),
    "brightspace-resubmission/extra_file_next_day.zip": by(UPLOADERS, [FREE, CITED, *FIVE[2:]]),
    "sakai-download-all/bulk_download.zip": by(USERS, [*FIVE[:4], ""]),
    "sakai-download-all/bulk_download.zip --one-per folder": by(USERS, [*FIVE[:4], ""]),
    "google-docs-comments/docs.zip": by([f"{name} - Trail essay" for name in NAMES], FIVE[:4]),
    "gradescope-export/submissions.zip": by(NUMBERS, FIVE[:4]),
    "gradescope-export/online_assignment.zip": by(NUMBERS, [*FIVE[:4], ""]),
    "gradescope-export/submission_metadata.csv": by(NUMBERS, [*FIVE[:4], ""]),
    "what-was-written/alt.docx": {"alt": "My whole essay."},
    "brightspace-quiz/attempt_details.csv --question trail": by(NUMBERS, FIVE),
    "brightspace-quiz/shuffled.csv --question ice": by(NUMBERS, FLOATS),
    "persuade-row-per-element/persuade.csv": by(["A0F0", "A1F0", "A2F0"], FOUR),
    "blackboard-xls-is-text/results.xls": by([f"s100{at}" for at in range(6)], [*FOUR, RAILS, WALKING]),
}


@pytest.mark.parametrize("call", ONLY_THE_STUDENTS_WORK)
def test_an_essay_is_one_version_of_the_students_own_work(cli, call):
    init(cli, *call.split())
    assert column(cli, "essay") == ONLY_THE_STUDENTS_WORK[call]


@pytest.mark.parametrize("ending", ["docx", "odt", "pdf"])
def test_the_essay_is_what_a_reader_of_the_page_sees(cli, ending):
    said = init(cli, f"what-was-written/a.{ending}")
    seen = "It grew to 10³ cells and 2⁵ The change ΔT is −5. The answer is evaporation. Seen."
    assert column(cli, "essay")["a"].split() == seen.split()
    assert "struck-out text is left out: 1.\n  a: not" in said and "a: White padding words here." in said


def test_a_template_counts_for_nothing_and_the_untouched_sheet_is_blank(cli):
    assert "the template is left out: 6" in init(cli, "shared-template/with_template.zip", "--project", "With")
    init(cli, "shared-template/without_template.zip", "--project", "Without")
    assert column(cli, "essay", "--project", "With") == column(cli, "essay", "--project", "Without") | {"Sol Park": ""}
    assert column(cli, "flags", "--project", "With") == dict.fromkeys(NAMES, "") | {"Sol Park": "blank"}


TWO_ITEMS = {
    "canvas-new-quizzes/student_analysis.csv": [by(range(4100, 4105), FIVE), by(range(4102, 4105), FLOATS[2:])],
    "blackboard-test-results/by_user.csv": [by(USERS, [*FIVE[:4], ""]), by(USERS, FLOATS)],
    "blackboard-test-results/by_user_random_order.csv": [by(USERS, [*FIVE[:4], ""]), by(USERS, FLOATS)],
    "brightspace-quiz/attempt_details.csv": [by(NUMBERS, FIVE), by(NUMBERS, FLOATS)],
    "brightspace-quiz/shuffled.csv": [by(NUMBERS, FIVE), by(NUMBERS, FLOATS)],
    "teams-versions/two_assignments.zip": [by(NAMES, FLOATS), by(NAMES, FIVE)],
    "powergrading-layout/answers.tsv": [{"st-0": "the mayor"}, {"st-1": "4", "st-2": '"four years'}],
}


@pytest.mark.parametrize("file", TWO_ITEMS)
def test_each_question_is_an_item_with_its_own_answers(cli, file):
    assert "Students: 5. Items: 2." in init(cli, file, "--test", "T")
    items = annotate.Workspace("ws").projects()
    for item, expected in zip(items, TWO_ITEMS[file], strict=True):
        assert column(cli, "essay", "--project", item).items() >= expected.items()


@pytest.mark.parametrize(
    ("file", "told"),
    [
        ("teams-versions/two_assignments.zip", "1. 'Ice question', 2. 'Trail essay'"),
        ("brightspace-quiz/attempt_details.csv", "'Q Text' has 2 questions"),
        ("powergrading-layout/answers.tsv", "'Q#' has 2 questions: 1, 2"),
        ("xml-answers/q1.xml", "this is no table"),
        ("xml-answers/q2.xml", "this is no table"),
    ],
)
def test_a_structure_in_doubt_is_asked_about(cli, file, told):
    assert told in init(cli, file, fails=True)


def test_every_one_of_ten_short_questions_is_an_item_or_is_named(cli):
    headings = [cell for at in range(11) for cell in (f"55{at:02}: Who is number {at}?", "1.0")]
    answers = ["Mayor", "the mayor", "George Washington", "4", "no idea", "Congress"]
    rows = [[name, 4100 + at, *[answers[at], 0] * 10, "Yes", 1, 1] for at, name in enumerate([*NAMES, "Sol Park"])]
    write_csv("quiz.csv", ["name", "id", *headings, "score"], rows)
    said = cli("init", "ws", "--essays", "quiz.csv", "--scale", "0-1", "--test", "T").err
    assert "Students: 6. Items: 10." in said and "count for nothing: 1 ('5510: Who is number 10?')" in said


def reads(cli):
    return "".join(row["score"] for row in sorted(cli("export", "ws", "--reads").rows, key=lambda row: row["essay_id"]))


def test_a_quizs_total_is_never_an_essays_score(cli):
    report = CASES / "canvas-quiz-total-as-score/report.csv"
    init(cli, report)
    cli("record", "ws", report, "--scorer", "Ann")
    assert reads(cli) == "123"


def test_an_answer_that_canvas_has_not_graded_has_no_score(cli):
    report = CASES / "canvas-new-quizzes/student_analysis.csv"
    init(cli, report, "--text-column", "Should the town")
    assert "has no scores" in cli("record", "ws", report, "--scorer", "Ann", fails=True).err


@pytest.mark.parametrize(
    ("scores", "options", "expected"),
    [
        ("brightspace-grades/grades.csv", (), "01230"),
        ("gradebook-variants/column-order.csv", ("--score-column", "Trail essay"), "32120"),
        ("gradebook-variants/header-case.csv", ("--score-column", "Trail essay"), "32120"),
        ("gradebook-variants/whole-numbers-with-point.csv", ("--score-column", "Trail essay"), "32120"),
    ],
)
def test_a_gradebook_gives_its_scores_however_it_was_saved(cli, scores, options, expected):
    cli("init", "ws", "--essays", (CASES / scores).with_name("essays.csv"), "--scale", "0-3")
    cli("record", "ws", CASES / scores, "--scorer", "Ann", *options)
    assert reads(cli) == expected


@pytest.mark.parametrize("book", ["column-order", "header-case", "whole-numbers-with-point"])
def test_a_gradebook_goes_back_as_canvas_takes_it_however_it_was_saved(cli, book):
    cli("init", "ws", "--essays", CASES / "gradebook-variants/essays.csv", "--scale", "0-3", "--project", "Trail essay")
    cli("record", "ws", write_csv("scores.csv", ["id", "score"], [(4101, 1)]), "--scorer", "Ann")
    cli("export", "ws", "--gradebook", CASES / f"gradebook-variants/{book}.csv", "--out", "filled.csv")
    assert Path("filled.csv").read_text().splitlines()[-1].startswith('"Reed, Omar",4101,00124,oreed,English 7A,1')


@pytest.mark.parametrize(
    ("file", "told"),
    [
        ("moodle-groups/download.zip", "Each member will get their group's grade"),
        ("canvas-group-anonymous/group.zip", "give it with --members"),
        ("canvas-group-anonymous/anonymous.zip", "the grades must be typed into SpeedGrader"),
    ],
)
def test_groups_and_anonymous_grading_are_told_at_upload(cli, file, told):
    assert told in init(cli, file, "--preview")


def test_anonymous_work_does_not_blame_the_gradebook(cli):
    init(cli, "canvas-group-anonymous/anonymous.zip")
    book = CASES / "canvas-group-anonymous/gradebook.csv"
    assert "graded anonymously" in cli("export", "ws", "--gradebook", book, "--out", "filled.csv", fails=True).err
