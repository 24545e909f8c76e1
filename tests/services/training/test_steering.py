"""A planned project, from the first read to the last score."""

import numpy as np
import pandas as pd
import pytest

import annotate
from annotate.services.progress.next_step import Do, next_step
from annotate.store import versions
from tests.helpers import DEMO, LABELS, write_csv

ESSAYS = pd.DataFrame({"essay_id": [each.id for each in DEMO], "essay": [each.text for each in DEMO]})


@pytest.fixture
def start(tmp_path):
    def start(essays=ESSAYS[:220], **options):
        return annotate.Workspace(tmp_path / "ws").create_project(essays, **{"scale": "0-4"} | options)

    return start


def score(project, label=LABELS.get):
    names = project.batch()["essay_id"].tolist()
    project.record({name: label(name) for name in names}, scorer="Ann")
    return names


def finish(project, label=LABELS.get):
    while score(project, label):
        pass
    return project.status(), project.export().set_index("essay_id")


def step(project):
    return next_step(project._handle.progress())


def test_batch_and_record_finish_a_project_with_its_flagged_essays(cli):
    odd = [("thrice", DEMO[230].text * 3), ("blank", "")]
    write_csv("essays.csv", ["essay_id", "essay"], [*((each.id, each.text) for each in DEMO[:220]), *odd])
    assert "A rough estimate" in cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4").err
    assert (cli.status()["goal_of"], cli.status()["sealed"], cli.status()["delivered_qwk"]) == (
        "standard",
        False,
        None,
    )
    while cli.score_round(lambda name: LABELS.get(name, 1)):  # Its last turn records an empty batch.
        pass
    state, rows = cli.status(), {row["essay_id"]: row for row in cli("export", "ws").rows}
    assert (state["advice"], state["round_open"], state["reads_needed"]) == ("ready", False, 0)
    assert [name for name, row in rows.items() if row["source"] == "pending"] == ["blank"]
    assert rows["thrice"]["source"] == "human" and state["reads"] == state["training_scores"] < 100
    assert 0.7 <= state["delivered_qwk_low"] < state["delivered_qwk"] and state["holdout_qwk"] < state["delivered_qwk"]
    text = cli("status", "ws").out
    assert (
        f"Delivered QWK is {state['delivered_qwk']:.2f}" in text
        and f"Machine QWK is {state['holdout_qwk']:.2f}" in text
    )
    report = cli("report", "ws").out
    assert "scores meet the standard" in report and "Machine QWK" in report and "Scored by people" in report


@pytest.mark.parametrize("size", [1, 2, 30])
def test_a_small_pool_is_read_whole_and_is_told_so(start, size):
    project = start(ESSAYS[:size])
    assert "nearly all" in step(project).sentence
    state, export = finish(project)
    assert (state["advice"], state["delivered_qwk"], set(export["source"])) == ("ready", 1, {"human"})
    assert step(project).do is Do.DOWNLOAD


@pytest.mark.parametrize("label", [lambda name: int(np.random.default_rng(int(name[-3:])).integers(5)), lambda _: 2])
def test_a_machine_that_knows_nothing_scores_nobody(start, label):
    project = start(ESSAYS[:130])
    project.goal(qwk=0.3, of="delivered")
    state, export = finish(project, label)
    assert (state["advice"], set(export["source"])) == ("ready", {"human"})


def test_a_read_is_measured_by_a_model_that_has_not_seen_it(start):
    project = start()
    first = project.batch()["essay_id"][0]
    score(project, lambda name: (4 if LABELS[name] < 2 else 0) if name == first else LABELS[name])
    handle = project._handle
    entry, wrong = handle.essay(first).entry, handle.essay(first).case.outcome.points[0]
    with handle.store.reading() as db:
        [stored] = versions.predictions(db, versions.latest(db, handle.id).id, [entry.rank])[entry.rank]
    assert abs(stored.raw - wrong) < abs(stored.left_out_raw - wrong)
    assert handle.progress().main.confusion[wrong, stored.left_out_point] == 1
    exported = project.export().set_index("essay_id")
    assert exported["machine_score"][first] == str(stored.left_out_point)
    is_same = project.predict(ESSAYS[:220])["machine_score"].to_numpy() == exported["machine_score"]
    assert is_same[exported["source"] != "human"].all()


def test_a_qwk_with_no_of_keeps_the_kind_and_a_higher_goal_reopens_the_rounds(start):
    project = start()
    reads = finish(project)[0]["reads"]
    state = project.goal(qwk=0.99)
    assert (state["goal_of"], state["advice"], state["round_open"]) == ("standard", "train", True)
    assert state["reads_needed_low"] <= state["reads_needed"] <= state["reads_needed_high"] <= 220 - reads
    assert project.goal(budget=500)["goal"] == 0.99 and project.goal(of="standard")["goal"] == 0.83
    for kind in ("delivered", "machine"):
        assert project.goal(of=kind)["goal_of"] == project.goal(qwk=0.9)["goal_of"] == kind
    with pytest.raises(annotate.AnnotateError, match="delivered scores or of the machine"):
        project.goal(of="people")


def test_a_small_budget_says_what_it_buys_and_by_hand_is_the_way_on(cli):
    write_csv("essays.csv", ["essay_id", "essay"], [(each.id, each.text) for each in DEMO[:160]])
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    cli.score_round()
    assert "It buys a delivered QWK of" in cli("goal", "ws", "--qwk", 0.995, "--of", "delivered", "--budget", 90).out
    while cli.score_round():
        pass
    assert (cli.status()["reads"], cli.status()["advice"]) == (90, "unreachable")
    assert "goal is not met yet" in cli("export", "ws").err and "will not get there" not in cli("status", "ws").out
    cli("goal", "ws", "--all-by-hand", "--budget", 0)
    assert cli.status()["advice"] == "train"
    while cli.score_round():
        pass
    assert cli.status()["advice"] == "ready" and {row["source"] for row in cli("export", "ws").rows} == {"human"}


def test_a_sealed_project_can_be_scored_all_by_hand_and_has_no_delivered_goal(start):
    project = start(ESSAYS[:60], holdout=12)
    with pytest.raises(annotate.AnnotateError, match="holdout is sealed"):
        project.goal(qwk=0.8, of="delivered")
    project.goal(all_by_hand=True)
    state, export = finish(project)
    assert (state["sealed"], state["advice"], set(export["source"])) == (True, "ready", {"human"})


def test_naming_a_holdout_seals_it_and_no_model_has_seen_it(start):
    project = start()
    project.goal(qwk=0.99, of="delivered")
    score(project)
    project.configure(holdout=30, confirm=True)
    score(project)
    score(project)
    state, handle = project.status(), project._handle
    assert (state["sealed"], state["goal_of"], state["holdout_measured"]) == (True, "machine", 30)
    with handle.store.reading() as db:
        trained = {each for version in versions.of_project(db, handle.id) for each in versions.read_ids(db, version.id)}
        ranks = dict(db.execute("SELECT reads.id, rank FROM reads JOIN essays ON essays.id = essay_id").fetchall())
    assert trained and min(ranks[each] for each in trained) >= handle.project.barred


def test_late_queued_and_withdrawn_essays_come_through_the_same_batch(start):
    project = start()
    state, before = finish(project)
    reads = state["reads"]
    project.add(
        pd.DataFrame(
            {
                "essay_id": ["thrice", *ESSAYS["essay_id"][220:230]],
                "essay": [DEMO[240].text * 3, *ESSAYS["essay"][220:230]],
            }
        )
    )
    state, after = finish(project, lambda name: LABELS.get(name, 1))
    assert after["source"]["thrice"] == "human" and state["reads"] < reads + 11 and after[:220].equals(before)
    project.queue(doubtful=4, pass_mark=2)
    assert len(score(project)) == 4 and project.status()["pending"] == 0
    project.team(withdraw="Ann", confirm=True)
    assert project.status()["advice"] == "train" and len(project.batch()) >= 50


def test_a_regrade_of_a_ready_project_changes_one_row_and_opens_no_round(start):
    project = start()
    _, before = finish(project)
    name = before.index[before["source"] == "machine"][0]
    project.regrade(name, (int(before["score"][name]) + 1) % 5, scorer="Ann", reason="Appeal")
    after = project.export().set_index("essay_id")
    assert after.drop(name).equals(before.drop(name)) and project.batch().empty


def test_every_trait_must_meet_the_goal_and_the_total_has_its_own_curve(start, tmp_path):
    (rubric := tmp_path / "r.toml").write_text(
        '[[traits]]\nname="Ideas"\nscale="0-4"\n[[traits]]\nname="Luck"\nscale="0-4"\n'
    )
    project = start(ESSAYS[:120], scale=None, rubric=rubric)
    score(project, lambda name: [LABELS[name], int(np.random.default_rng(int(name[-3:])).integers(5))])
    state = project.status()
    ideas, luck = (each["holdout_qwk"] for each in state["traits"])
    assert ideas > state["holdout_qwk"] > luck and state["advice"] == "train" and state["delivered_qwk"] < ideas


def test_skipped_essays_count_against_the_goal_and_can_be_brought_back(start):
    project = start()
    project.goal(qwk=0.99, of="delivered")
    score(project)
    before = project.status()["delivered_qwk"]
    state, export = finish(project, lambda _: "skip")
    assert (state["advice"], step(project).do) == ("unreachable", Do.BRING_BACK)
    assert state["delivered_qwk"] == pytest.approx(before, abs=0.03) and (export["source"] == "pending").sum() > 100
    [everyone] = project.results(pass_mark=3).to_dict("records")
    assert everyone["students"] == 220 and everyone["pass_high"] - everyone["pass_low"] > 0.05
    project.goal(all_by_hand=True)
    assert set(finish(project)[1]["source"]) == {"human"}


def test_one_skipped_essay_keeps_no_class_from_finishing(start):
    project = start(ESSAYS[:30])
    state, _ = finish(project, lambda name: "skip" if name == DEMO[3].id else LABELS[name])
    assert state["advice"] == "ready"


def test_essays_that_come_after_the_freeze_withdraw_no_verdict(start):
    project = start(ESSAYS[:150])
    project.goal(of="delivered")
    finish(project)
    project.freeze()
    before = project.status()["delivered_qwk"]
    project.add(ESSAYS[150:])
    assert (project.status()["delivered_qwk"], project.status()["advice"]) == (before, "ready")
    facts = project._handle.report().facts
    assert facts["Goal"] == "Delivered QWK 0.70" and "not in its figures" in facts["Late essays"]
    assert project.results()["students"].tolist() == [len(ESSAYS)]


def test_reading_everything_does_not_meet_a_goal_on_the_machine(start):
    project = start(ESSAYS[:70])
    project.goal(qwk=0.7, of="machine")
    assert finish(project, lambda name: sum(name.encode()) % 5)[0]["advice"] == "ready"
    assert project._handle.report().conclusion == "No score depends on the machine."


def test_undoing_a_round_brings_back_the_figures_before_it(start):
    project = start()
    project.goal(qwk=0.99, of="delivered")
    score(project)
    before, export = project.status(), project.export()
    score(project)
    project.export()
    project.undo(2)
    after = project.status()
    assert all(after[key] == before[key] for key in ("holdout_qwk", "delivered_qwk", "holdout_measured"))
    assert project.export()["score"].tolist() == export["score"].tolist()


@pytest.mark.parametrize("harder", [{"all_by_hand": True}, {"qwk": 0.999, "of": "delivered"}])
def test_going_back_to_a_goal_that_was_met_leaves_no_round(start, harder):
    project = start()
    finish(project)
    project.goal(**harder)
    assert len(project.batch())
    project.goal(qwk=0.7, of="delivered", all_by_hand=False)
    assert project.batch().empty and project.status()["advice"] == "ready"


def test_a_machine_that_hardly_errs_stays_ready(start):
    project, bounds = start(ESSAYS), []
    while score(project):
        bounds.append(project.status()["delivered_qwk_low"])
    assert len(bounds) > 1 and min(bounds) >= 0.7


def test_only_a_sealed_holdout_can_be_enlarged(cli):
    cli("init", "ws", "--essays", "essays.csv", "--scale", "0-4")
    before = cli.status()
    refusal = cli("goal", "ws", "--budget", 90, "--enlarge-holdout", 10, fails=True).err
    assert "no sealed holdout" in refusal and "Leave out --enlarge-holdout" in refusal
    assert cli.status() == before
