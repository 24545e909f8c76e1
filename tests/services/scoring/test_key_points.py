"""Key points, from the first tick to next term."""

import shutil
import zipfile

import pandas as pd
import pytest

import annotate
from annotate import AnnotateError, Unconfirmed
from annotate.domain import Ticks
from annotate.services.scoring.desk import Desk
from tests.services.exams.science import RUBRICS
from tests.services.scoring import ramp
from tests.services.scoring.ramp import TEXTS, TICKS, has, scores

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("no_minimum_time")]
ALL = frozenset({1, 2, 3})


@pytest.fixture
def read(tmp_path):
    """People have ticked all 40."""
    return ramp.finish(ramp.create(tmp_path / "ws"))


@pytest.fixture(scope="module")
def _ready(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ready") / "ws"
    ramp.finish(ramp.create(folder, 240))
    return folder


@pytest.fixture
def ready(_ready, tmp_path):
    """The machine has scored many of 240."""
    return annotate.Workspace(shutil.copytree(_ready, tmp_path / "ws")).project()


def expected(names, worths):
    return {name: min(max(sum(worths.get(number, 0) for number in has(name)), 0), 3) for name in names}


def test_a_new_worth_is_previewed_and_then_reaches_everyone(read):
    before = scores(read)
    assert before == expected(before, {1: 1, 2: 1, 3: 1})
    with pytest.raises(Unconfirmed) as question:
        read.points(point=1, worth=2)
    after = expected(before, {1: 2, 2: 1, 3: 1})
    assert {row[0]: float(row[2]) for row in question.value.rows[1:]} == {
        n: s for n, s in after.items() if s != before[n]
    }
    assert scores(read) == before
    read.points(point=1, worth=2, confirm=True)
    assert scores(read) == after
    read.points(point=1, worth=1, confirm=True)
    assert scores(read) == before


def test_a_typed_score_stands_whatever_its_ticks_come_to_earn(read):
    read.record({"s002": {"score": 3, "points": [1, 2]}}, scorer="Ann")
    for worth in (2, 0):
        read.points(point=1, worth=worth, confirm=True)
        assert scores(read)["s002"] == 3


def test_a_new_worth_moves_the_machines_scores_by_the_points_that_it_found(ready):
    before = ready.export().set_index("essay_id").query("source == 'machine'")
    found = before["points"].str.split()
    assert len(before) > 50 and (found.str.len() == before["score"].astype(int)).all()
    ready.points(point=3, worth=0, confirm=True)
    after = ready.export().set_index("essay_id").loc[before.index]
    assert (after["score"].astype(int) == found.map(lambda own: len(set(own) - {"3"}))).all()


def test_the_machine_says_in_which_words_it_found_a_point(ready):
    export = ready.export(with_text=True).query("source == 'machine' and points != ''")
    student = export.iloc[0]
    shown = ready.points(essay_id=student["essay_id"]).query("has_it == 'yes'")
    assert " ".join(map(str, shown["point"])) == student["points"]
    assert all(words in student["essay"] and words in student["words_found"] for words in shown["words"])


def test_merging_counts_two_points_once_and_removing_counts_one_no_more(read):
    names = scores(read)
    read.points(point=3, merge_into=1, confirm=True)
    assert scores(read) == {name: bool(has(name) & {1, 3}) + (2 in has(name)) for name in names}
    read.points(point=1, remove=True, confirm=True)
    assert scores(read) == expected(names, {2: 1})
    assert list(read.points()["ticked"]) == [sum(2 in has(name) for name in TEXTS.head(40).drop_duplicates().index)]


def test_rewording_or_reordering_keeps_the_ticks(read, tmp_path):
    before, counts = scores(read), dict(read.points()[["text", "ticked"]].to_numpy())
    texts = list(counts)
    lines = "".join(f'[[traits.points]]\ntext = "{text}"\n' for text in reversed(texts))
    (file := tmp_path / "new.toml").write_text(f'[[traits]]\nscale = "0-3"\n{lines}')
    read.configure(rubric=file, confirm=True)
    assert dict(read.points()[["text", "ticked"]].to_numpy()) == counts and scores(read) == before
    file.write_text(file.read_text().replace(texts[0], "One car."))
    with pytest.raises(Unconfirmed, match="would keep the ticks"):
        read.configure(rubric=file)
    assert read.points(point=3, text="One car.")["ticked"].iloc[2] == counts[texts[0]]


def test_a_new_point_finds_its_earlier_answers_and_waits_for_the_lead(read):
    before = scores(read)
    read.points(add="Push the car harder. (-1)")
    assert any("Key point 4 came after" in warning for warning in read.status().text.splitlines())
    candidates = read.points(point=4, candidates=True)
    harder = [name for name in candidates["essay_id"] if "harder" in TEXTS[name]]
    assert harder and set(candidates["essay_id"][: len(harder)]) == set(harder)
    read.points(point=4, has=harder, none_else=True, confirm=True)
    assert scores(read) == {name: max(score - ("harder" in TEXTS[name]), 0) for name, score in before.items()}
    assert read.points(point=4, candidates=True).empty and "came after" not in read.status().text


def test_a_scorers_ticks_count_by_the_worth_of_now_and_come_back_with_the_answer(tmp_path):
    project = ramp.create(tmp_path / "ws")
    desk = ramp.desk_of(Desk, tmp_path / "ws")
    view = desk.current()
    project.points(point=1, worth=2)
    assert (
        desk.submit(view.ticket, ["1"], ticks=Ticks(frozenset({1}), ALL, frozenset({0}))).key_points != view.key_points
    )
    back = desk.revisit(None, earlier=True)
    assert (back.scores, back.ticks) == (["2"], [[1], [1, 2, 3], [0]])


def test_a_proposal_is_accepted_once_and_goes_with_an_erased_answer(tmp_path):
    project = ramp.create(tmp_path / "ws")
    desk = ramp.desk_of(Desk, tmp_path / "ws")
    for text in ("Measures the distance", "Measures the distance", "Quotes the student"):
        desk.propose(desk.current().ticket, 0, text)
    first, _ = project.points(proposals=True).itertuples()
    assert project.points(accept=first.proposal, worth=0.5).iloc[-1][["text", "worth"]].tolist() == [first.text, "0.5"]
    with pytest.raises(AnnotateError, match="no proposal"):
        project.points(accept=first.proposal)
    project.erase(first.essay_id)
    assert project.points(proposals=True).empty


def test_disputes_anchors_and_the_list_of_reads_carry_points(read, tmp_path):
    read.record({"s002": {"points": []}}, scorer="Bob", confirm=True)
    disputes = read.disputes()
    assert disputes[["read_1", "read_2"]].to_numpy().tolist() == [["Ann: 2 (points: 1 2)", "Bob: 0 (points: none)"]]
    read.record(disputes.assign(points="2"), scorer="Lead", adjudicate=True)
    assert read.examples(add="s002", rationale="It starts well.")[["score", "points"]].to_numpy().tolist() == [
        ["1", "2"]
    ]
    read.points(point=2, worth=2, confirm=True)
    assert scores(read)["s002"] == 2 and read.examples()["score"].item() == "2"

    other = ramp.create(tmp_path / "other")
    other.points(point=2, worth=2)
    other.record(read.export(reads=True), scorer="Import", confirm=True)
    assert other.export()[["score", "points"]].equals(read.export()[["score", "points"]])


def test_a_saved_model_finds_points_and_next_term_starts_from_them(ready, tmp_path):
    ready.points(point=1, merge_into=2, confirm=True)
    ready.save_model(tmp_path / "fall.model")
    new = ["Do three trials and take the average.", "Make the ramp look nicer.", "Use the same car every time."]
    assert list(annotate.predict(tmp_path / "fall.model", new)["points"]) == ["2", "", "1"]
    spring = ramp.create(tmp_path / "spring", 100, rubric=None, start_from=tmp_path / "fall.model")
    spring.record(
        {name: bool(has(name) & {1, 2}) + (3 in has(name)) + 0 for name in spring.batch()["essay_id"]}, scorer="Ann"
    )
    assert list(spring.predict(new)["points"]) == ["2", "", "1"]


def test_a_frozen_project_keeps_its_key_points(ready):
    ready.freeze()
    with pytest.raises(AnnotateError, match="frozen"):
        ready.points(point=1, worth=2, confirm=True)


def test_changing_your_mind_shows_each_answer_teaches_the_model_and_can_be_undone(ready):
    before, wanted = scores(ready), {"search": "higher ramp", "tick": 2}
    with pytest.raises(Unconfirmed) as question:
        ready.rescore(**wanted)
    found = {name for name in before if "higher ramp" in TEXTS[name].lower()}
    assert {row[0] for row in question.value.rows[1:]} == found and scores(ready) == before
    lacking = found - set(ready.essays(point=2)["essay_id"])
    ready.rescore(**wanted, confirm=True)
    assert {name for name, score in scores(ready).items() if score != before[name]} == lacking
    assert ready.predict(["Use a higher ramp for the carpet."])["points"].item() == "2"
    ready.undo(int(ready.uploads()["upload"].iloc[-1]), confirm=True)
    assert scores(ready) == before


def test_answers_are_found_by_a_comment_a_point_or_one_like_them(read):
    read.record({"s003": {"points": TICKS["s003"], "comment": "Too harsh?"}}, scorer="Ann")
    assert list(read.essays(comment="HARSH")["essay_id"]) == ["s003"]
    assert set(read.essays(point=3)["essay_id"]) == {name for name in scores(read) if 3 in has(name)}
    assert read.essays(like="s005")["essay_id"].iloc[0] == "s005"
    read.regrade("s005", 0, scorer="Lead", reason="Copied.")
    read.rescore(point=3, score=3, leave_out="s003", confirm=True)
    now = scores(read)
    assert {name: now[name] for name in now if 3 in has(name) and now[name] != 3} == {"s003": 2, "s005": 0}


def test_a_change_of_mind_leaves_random_reads_blind_and_needs_a_search(tmp_path):
    project = ramp.create(tmp_path / "ws", 100)
    due = set(project.batch()["essay_id"])
    with pytest.raises(AnnotateError, match="Say which answers"):
        project.rescore(score=0)
    assert "due to be read blind" in project.rescore(search="car", score=0, confirm=True)
    assert due.isdisjoint(project.export(reads=True)["essay_id"]) and set(project.batch()["essay_id"]) == due


def test_a_students_page_has_the_ticks_only_where_they_give_the_score(read, tmp_path):
    read.regrade("s003", 3, scorer="Lead", reason="An appeal.")
    read.feedback_pages(tmp_path / "pages.zip")
    with zipfile.ZipFile(tmp_path / "pages.zip") as pages:
        ticked, regraded = (pages.read(f"{name} feedback.html").decode() for name in ("s002", "s003"))
    assert ticked.count("Met:") == 2 and "Missing:</b> Repeat each run. <i>One run can be luck." in ticked
    assert "think about the car" not in ticked and "Met:" not in regraded


def test_a_preview_hides_the_machines_scores_that_are_due_to_be_read(ready):
    ready.export()
    ready.goal(differ="2%")
    due = set(ready.batch()["essay_id"])
    with pytest.raises(Unconfirmed) as question:
        ready.points(point=2, worth=2)
    assert {row[1:] for row in question.value.rows if row[0] in due} == {("(due to be read)",) * 2}


def test_a_tick_on_a_machines_score_shows_the_other_points_that_the_lead_takes_on(ready):
    name = ready.export().query("source == 'machine' and points == '1'")["essay_id"].iloc[0]
    with pytest.raises(Unconfirmed) as question:
        ready.rescore(search=name, tick=2)
    assert question.value.rows[1][3].endswith("(Key points: 1 2)")
    ready.rescore(search=name, tick=2, confirm=True)
    assert "came after" not in ready.status().text


def test_new_numbers_and_an_old_export_are_asked_about(read):
    old = read.export()
    read.points(point=1, worth=2, confirm=True)
    with pytest.raises(AnnotateError, match="no longer earn"):
        read.record(old, scorer="Ann")
    with pytest.raises(Unconfirmed, match="changes the key points' numbers"):
        read.points(point=1, merge_into=2)


def test_a_tick_reaches_a_student_whose_two_readers_differed(read):
    read.rules(second_reads=100, resolution="sum", confirm=True)
    read.record({"s002": {"points": [1]}}, scorer="Bob", confirm=True)
    read.rescore(search="s002", tick=3, confirm=True)
    assert scores(read)["s002"] == 6


def test_a_copy_that_is_spaced_otherwise_has_the_same_words(tmp_path):
    table = TEXTS.reset_index()
    spaced = table.head(40).assign(
        essay_id=lambda t: t["essay_id"] + "b", essay=lambda t: t["essay"].str.replace(" ", "  ")
    )
    project = annotate.Workspace(tmp_path / "ws").create_project(pd.concat([table, spaced]), rubric=RUBRICS["Ramp"])
    while len(batch := project.batch()):
        project.record(batch.assign(points=TICKS[batch["essay_id"].str[:4]].to_numpy()), scorer="Ann")
    words = project.export(with_text=True).set_index("essay_id")["words_found"]
    copies = words[spaced["essay_id"]].tolist()
    assert any(copies) and copies == words[table["essay_id"][:40]].tolist()
