"""A quiz's report gives each question its own answers and its own points."""

import io

import pytest
import xlsxwriter

from annotate.domain import Rubric
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.answers import AnswerFile, Layout
from annotate.files.columns import Habits
from annotate.files.essay_file import read_essays
from annotate.files.reading import read_export
from annotate.files.scores import read_scores
from tests.files.test_files import delimited

TRAIL, ICE = "Why did the town build the trail?", "Explain floating."
STUDENTS = [f"student{at}@example.invalid" for at in range(4)]


def answer(question, at):
    return f"About {question.split()[-1][:-1]}, I think that there are {at} good reasons to say so."


def report(header, row):
    return Source(
        "quiz.csv", delimited([["Email", *header], *([name, *row(at)] for at, name in enumerate(STUDENTS))]).encode()
    )


def items(source):
    file = AnswerFile.of(read_export(source), Layout())
    return {item: [essay.text for essay in own.essays] for item, own in file.items.items()}


def points(source, question):
    marks = read_scores(source, Rubric.holistic("0-3"), habits=Habits("Email", text_column=question)).marks
    return [mark.points[0] for mark in marks]


EXPECTED = {question: [answer(question, at) for at in range(4)] for question in (TRAIL, ICE)}


@pytest.mark.parametrize("form", ["{question} [{what}]", "{what} - {question}"])
def test_a_forms_points_and_feedback_go_with_their_question(form):
    def headings(question):
        return [question, *(form.format(question=question, what=what) for what in ("Score", "Feedback"))]

    def row(at):
        return [
            3,
            answer(TRAIL, at),
            at,
            f"Say more about reason {at}, and about who would pay for it.",
            answer(ICE, at),
            3 - at,
            "",
        ]

    source = report(["Total score", *headings(TRAIL), *headings(ICE)], row)
    assert items(source) == EXPECTED
    assert (points(source, TRAIL), points(source, ICE)) == ([0, 1, 2, 3], [3, 2, 1, 0])


def test_a_score_that_may_be_the_total_is_asked_about():
    source = report(["Score", "What is the capital of France?", TRAIL], lambda at: [at, "Paris", answer(TRAIL, at)])
    with pytest.raises(AnnotateError, match="its score may be their total"):
        points(source, TRAIL)


@pytest.mark.parametrize(("asked", "answered"), [("Question", "Response"), ("Fråga", "Svar")])
def test_shuffled_questions_are_sorted_in_any_language(asked, answered):
    def row(at):
        return ["x", *(cell for question in (TRAIL, ICE)[:: (-1) ** at] for cell in (question, answer(question, at)))]

    assert items(report(["Term 3", f"{asked} 1", f"{answered} 1", f"{asked} 2", f"{answered} 2"], row)) == EXPECTED


def test_a_column_of_titles_that_each_student_has_once_is_the_question():
    rows = [[name, title, answer(title, at)] for at, name in enumerate(STUDENTS) for title in (TRAIL, ICE)]
    assert items(Source("quiz.csv", delimited([["Email", "Title", "Response"], *rows]).encode())) == EXPECTED


def test_a_gradebooks_own_rows_and_dashes_are_no_scores():
    book = Source("grades.csv", b"Name,ID,Grade\nDate,,3 Mar\nPoints,,3\nAnn,1,-\nBob,2,2.00\n")
    marks = read_scores(book, Rubric.holistic("0-3")).marks
    assert [(mark.essay_id, mark.points) for mark in marks] == [("1", ()), ("2", (2,))]


def test_a_cell_is_read_as_it_looks():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet, raised, struck = (
            book.add_worksheet(),
            book.add_format({"font_script": 1}),
            book.add_format({"font_strikeout": True}),
        )
        sheet.write_row(0, 0, ["id", "essay"])
        sheet.write(1, 0, "a")
        sheet.write_rich_string(1, 1, "10", raised, "3", " is ", struck, "not ", "large")
    assert read_essays(Source("a.xlsx", buffer.getvalue()))[0].text == "10³ is large"


@pytest.mark.parametrize("asked", [TRAIL, "Why did the"])
def test_a_shuffled_question_is_found_by_its_words(asked):
    def row(at):
        return [cell for question in (TRAIL, ICE)[:: (-1) ** at] for cell in (question, answer(question, at), "")]

    header = [f"{word} {number}" for number in (1, 2) for word in ("Question", "Answer", "Manual Score")]
    source = Source("quiz.csv", delimited([["Username", *header], *([f"u{at}", *row(at)] for at in range(4))]).encode())
    assert [essay.text for essay in read_essays(source, text_column=asked)] == EXPECTED[TRAIL]
