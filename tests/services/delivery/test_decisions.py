"""A goal on who passes, on the total of several traits, and the delivered scores by group."""

import shutil

import pytest

import annotate
from annotate.services.scoring.desk import Desk
from annotate.services.workspace import Workspace
from annotate.store import Store
from tests.helpers import invite
from tests.services.decisions import CLASS, SIZE, create, exported, finish, score
from tests.services.exams import science

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("no_minimum_time")]
TRAITS = ("Ideas", "Style", "Voice")


@pytest.fixture(scope="module")
def ready(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ready")
    finish(create(folder))
    return folder / "ws"


@pytest.fixture
def project(ready, tmp_path):
    return annotate.Workspace(shutil.copytree(ready, tmp_path / "ws")).project()


def wrong(project, mark):
    return int(((exported(project)["score"].astype(int) >= mark) != (CLASS["score"] >= mark)).sum())


def test_reads_go_to_those_near_the_mark_until_few_enough_are_wrong(project, ready, tmp_path):
    before = wrong(annotate.Workspace(shutil.copytree(ready, tmp_path / "before")).project(), 3)
    status = project.goal(pass_mark=3)
    assert status["advice"] == "train" and status["wrong_decisions_low"] <= before <= status["wrong_decisions_high"]
    assert status["wrongly_passed"] + status["wrongly_failed"] == status["wrong_decisions"]
    assert CLASS["score"][project.batch()["essay_id"]].isin([2, 3]).mean() > 0.7
    status = finish(project).status()
    assert status["advice"] == "ready" and status["pass_marks"] == ["3"] and wrong(project, 3) <= 0.03 * SIZE
    export = exported(project)
    chances = export.groupby("source")["chance_other_side"].max()
    assert chances["human"] == 0 < chances["machine"] < 0.5
    [result] = project.results().query("group == 'all'").itertuples()
    assert result.pass_low <= (export["score"].astype(int) >= 3).mean() <= result.pass_high
    assert "Students on the wrong side of the pass mark 3" in project.report()
    assert project.goal(pass_mark="none")["advice"] == "ready" and "chance_other_side" not in exported(project)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"pass_mark": 0}, "everyone on one side"),
        ({"pass_mark": [2, 5]}, "go from 0 to 4"),
        ({"pass_mark": "half"}, "no number"),
        ({"wrong_decisions": 5}, "lowest score that passes"),
        ({"pass_mark": 2, "wrong_decisions": 60}, "between 0 and 50"),
        ({"of": "total"}, "only one trait"),
        ({"by_hand": "Voice"}, "no trait 'Voice'"),
    ],
)
def test_a_goal_that_cannot_be_meant_changes_nothing(project, asked, said):
    with pytest.raises(annotate.AnnotateError, match=said):
        project.goal(**asked)
    assert project.status()["advice"] == "ready" and project.status()["pass_marks"] == []


def test_a_change_of_scale_cannot_move_the_mark_in_silence(project):
    project.goal(pass_mark=[2, 4])
    with pytest.raises(annotate.AnnotateError, match="pass mark"):
        project.rules(resolution="sum", confirm=True)


def test_a_small_group_that_the_machine_wrongs_is_in_the_headline(project):
    assert "South" not in project.report(groups=["school"]).split("<h2")[0]
    unread = exported(project).query("source == 'machine' and school == 'South'").index
    project.audit(30, group="school")
    drawn = project.batch()["essay_id"]
    assert drawn.isin(unread).sum() == 30 < len(unread)
    table = CLASS.assign(score=(CLASS["score"] + 2 * (CLASS["school"] == "South")).clip(upper=4))
    score(project, drawn, table=table)
    assert "For South (school), the delivered scores are lower" in project.report(groups=["school"]).split("<h2")[0]
    project.audit(30, group="school")
    assert project.batch().empty


def test_a_report_on_a_machine_that_scored_nobody_has_no_criteria_for_it(project):
    project.goal(all_by_hand=True)
    report = finish(project).report()
    assert "No score depends on the machine." in report and "Pearson" not in report and "Criterion" not in report


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    project = create(folder := tmp_path_factory.mktemp("begun"), with_traits=True)
    score(project, project.batch()["essay_id"], columns=TRAITS)
    return folder / "ws"


@pytest.fixture
def with_traits(begun, tmp_path):
    return annotate.Workspace(shutil.copytree(begun, tmp_path / "ws")).project()


def test_with_the_goal_on_the_total_only_that_is_reported(with_traits, tmp_path):
    assert with_traits.status()["weak_traits"] == ["Voice"]
    assert with_traits.goal(of="total")["goal_on_total"]
    export = exported(finish(with_traits, columns=TRAITS))
    by_machine = export[export["source"] == "machine"]
    assert len(by_machine) > SIZE / 2 and by_machine["score"].notna().all() and by_machine["Voice"].isna().all()
    with_traits.feedback_pages(tmp_path / "page.html", student=by_machine.index[0])
    page = (tmp_path / "page.html").read_text()
    assert "out of 12" in page and "Voice" not in page
    with_traits.audit(40)
    assert "the standard on the total. The audit does not" in finish(with_traits, columns=TRAITS).report()
    assert with_traits.status()["advice"] == "ready"
    with_traits.reopen()
    with_traits.goal(of="standard")
    assert exported(with_traits).query("source == 'machine'")["Voice"].isna().all()


def test_a_weak_trait_is_read_alone_and_the_machine_gives_the_others(with_traits, tmp_path):
    project = with_traits
    project.goal(by_hand="voice")
    while "score_only" not in (batch := project.batch()):
        score(project, batch["essay_id"], columns=TRAITS)
    assert len(batch) > SIZE / 2 and set(batch["score_only"]) == {"Voice"}
    assert set(exported(project)["source"][batch["essay_id"]]) == {"pending"}
    lead = Workspace(store := Store(tmp_path / "ws"), "Lead").project()
    assert "still have to score Voice" in lead.status().next_step().sentence
    desk = Desk(store, invite(store, "Ann", lead.id), lead.id)
    view = desk.current()
    assert (view.message, view.scores) == ("Score only Voice.", ["", "", None])
    desk.submit(view.ticket, ["", "", "4"])
    assert desk.revisit(None, earlier=True).scores == ["", "", "4"]
    rest = project.batch()
    project.record(rest.assign(Voice=CLASS["Voice"][rest["essay_id"]].to_numpy()), scorer="Ann")
    export, [on_screen] = exported(project), set(batch["essay_id"]) - set(rest["essay_id"])
    assert project.batch().empty and project.status()["pending"] == 0
    assert export["Voice"].astype(int).to_dict() == CLASS["Voice"].to_dict() | {on_screen: 4}
    assert (export[list(TRAITS)].astype(int).sum(axis=1) == export["score"].astype(int)).all()
    assert lead.essay(on_screen).score.points[2] == 4


def until_single_traits(project):
    project.goal(by_hand="Voice")
    while "score_only" not in (batch := project.batch()):
        score(project, batch["essay_id"], columns=TRAITS)
    project.export()
    return batch


def test_no_change_of_mind_hands_out_the_machines_score_for_a_trait_that_it_was_not_trusted_with(with_traits):
    waiting = until_single_traits(with_traits)["essay_id"]
    with_traits.erase(waiting[0])
    with_traits.goal(by_hand="none")
    assert set(exported(with_traits)["source"][waiting]) == {"pending"}


def test_those_who_read_a_trait_alone_are_checked_and_count_in_the_results(with_traits):
    batch = until_single_traits(with_traits)
    batch["Voice"] = CLASS["Voice"][batch["essay_id"]].to_numpy()
    with_traits.record(batch[::2], scorer="Bob")
    with_traits.record(batch[1::2].assign(Voice=batch["Voice"] - 1), scorer="Ed")
    with pytest.raises(annotate.AnnotateError, match="already scored by Bob"):
        with_traits.record(batch[:1], scorer="Lee")
    [result], given = with_traits.results(trait="Voice").itertuples(), exported(with_traits)["Voice"].astype(int)
    assert result.mean == pytest.approx(given.mean(), abs=0.03) and with_traits.status()["scorers_off"] == ["Ed"]
    with_traits.team(adjust="Ed", confirm=True)
    assert exported(with_traits)["Voice"].astype(int).mean() == pytest.approx(CLASS["Voice"].mean(), abs=0.1)


def test_a_pass_mark_on_a_tests_total(tmp_path):
    test = science.create(tmp_path / "ws")
    test.blanks(give="lowest")
    test.goal(of="total", qwk=0.8)
    science.finish(test, science.NOISY)
    reads = test.status()["reads"]
    with pytest.raises(annotate.AnnotateError, match="everyone on one side"):
        test.goal(pass_mark=99)
    assert test.goal(pass_mark=8, wrong_decisions=5)["advice"] == "train"
    science.finish(test, science.NOISY)
    status, export = test.status(), science.export(test)
    assert status["advice"] == "ready" and status["reads"] > reads and status["wrong_decisions"] <= 0.05 * len(export)
    answered = science.ANSWERS.set_index("student_id")[science.ITEMS] != ""
    true = (science.NOISY[science.ITEMS] * answered).sum(axis=1) + export[science.CHOICE].astype(float).fillna(0)
    assert ((export["total"].astype(float) >= 8) != (true[export.index] >= 8)).mean() <= 0.05
    assert export["chance_other_side"][export["machine_scored"] == 0].max() == 0 < export["chance_other_side"].max()
    assert "Students on the wrong side of the pass mark 8" in test.report()
    with pytest.raises(annotate.AnnotateError, match="everyone on one side"):
        test.configure(weights=0.1, confirm=True)
