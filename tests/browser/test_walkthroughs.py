from tests.helpers import LABELS
from tests.walkthroughs import a_class, quiz, team


def test_a_class_goes_from_canvas_to_the_gradebook(site, tmp_path):
    reads, (_points_possible, *rows) = a_class.walk(site.lead(), tmp_path)
    grades = [float(row["Trail essay (771)"]) for row in rows]
    assert reads < len(grades) == 120 and set(grades) == {0, 5, 10, 15, 20}
    labels = list(LABELS.values())[:120]
    assert sum(grade == 5 * label for grade, label in zip(grades, labels, strict=True)) > reads


def test_a_quiz_goes_from_canvas_to_an_appeal(site, tmp_path):
    grades, changed, page = quiz.walk(site.lead(), tmp_path)
    ticked = quiz.TICKS.fillna("0").map(lambda numbers: len(numbers.replace("0", "").split())).sum(axis=1)
    assert sum(grade == total for grade, total in zip(grades.values(), ticked, strict=True)) > 105
    assert changed == {"Maple, Robin": grades["Maple, Robin"] + 1}
    assert "Your score was 2, and is now 3." in page and quiz.REPLY in page and "7102" not in page


def test_a_team_meets_a_pass_mark(site, tmp_path):
    rows, report = team.walk(site.lead(), tmp_path)
    assert len(rows) == 260 and {row["source"] for row in rows} == {"human", "machine"}
    assert sum((int(row["score"]) >= 3) != (int(row["model_label"]) >= 3) for row in rows) <= 0.03 * len(rows)
    assert all(row["score"] == row["model_label"] for row in rows if row["source"] == "human")
    assert "The audit does not overturn that." in report and "Provisional" not in report
