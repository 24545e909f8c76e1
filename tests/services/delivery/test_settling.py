"""Scores stay put: the cases that the state machine cannot judge, or is unlikely to come to."""

import pandas as pd
import pytest

import annotate
from annotate.engine.metrics import qwk
from annotate.services.delivery import settling
from annotate.services.progress.next_step import Do, next_step
from tests.helpers import DEMO, LABELS, desk_for, parse_csv
from tests.services import prepared
from tests.services.prepared import Answers, Essays

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def ready(tmp_path):
    return prepared.copy(Essays, tmp_path)[0]


@pytest.fixture
def under_way(tmp_path):
    return prepared.copy(Essays, tmp_path, is_ready=False)[0]


def scores(project, source=None):
    table = project.export().astype(object).fillna("")
    return {row.essay_id: row.score for row in table.itertuples() if source in (None, row.source)}


def read(project, label=lambda text: Essays.labels.get(text, 1), scorer="Bob"):
    batch = project.batch()
    project.record(batch.assign(score=batch["essay"].map(label)), scorer=scorer)
    return list(batch["essay_id"])


def finish(project, **options):
    while read(project, **options):
        pass


def late(essays):
    return pd.DataFrame({"essay_id": [each.id for each in essays], "essay": [each.text for each in essays]})


def step(project):
    return next_step(project._handle.progress())


def test_before_the_goal_the_machine_only_estimates(under_way):
    table = under_way.export()
    waiting = table[table["source"] == "pending"]
    assert len(waiting) > 70 and waiting["score"].isna().all() and waiting["machine_score"].notna().all()
    assert set(table["source"]) == {"human", "pending"} and under_way.status()["pending"] == len(waiting)
    book = pd.DataFrame({"Student": "A, B", "ID": table["essay_id"], "Section": "1", "Essay (7)": ""})
    assert len(under_way.gradebook(book, out_of=20)) == len(table) - len(waiting)


def test_a_freeze_short_of_the_goal_gives_no_score_until_a_goal_is_met(under_way):
    under_way.freeze()
    assert not scores(under_way, "machine") and step(under_way).do is Do.REOPEN
    with pytest.raises(annotate.AnnotateError, match="frozen"):
        under_way.goal(all_by_hand=True)
    assert under_way.goal(of="machine", qwk=0.3)["advice"] == "ready"
    assert len(scores(under_way, "machine")) > 60
    with pytest.raises(annotate.AnnotateError, match="frozen"):
        under_way.goal(of="machine", qwk=0.999)


def test_an_essay_that_is_erased_before_the_goal_gets_no_machine_score(under_way):
    name = next(iter(scores(under_way, "pending").keys() - set(under_way.batch()["essay_id"]) - {"sad"}))
    assert "no score" in under_way.erase(name)
    finish(under_way)
    assert scores(under_way, "pending").keys() == {name}


def test_a_newer_model_changes_scores_that_are_out_only_when_the_lead_agrees(ready):
    before = scores(ready, "machine")
    ready.configure(model="naive-bayes")
    ready.goal(of="machine", qwk=0.05)
    finish(ready)
    kept = scores(ready, "machine")
    assert kept.items() <= before.items() and step(ready).do is Do.RESCORE
    with pytest.raises(annotate.Unconfirmed) as asked:
        ready.rescore()
    listed = {name: now for name, was, now in asked.value.rows[1:] if was == kept[name]}
    assert len(listed) == ready.status()["would_move"] > 0 and scores(ready, "machine") == kept
    with pytest.raises(annotate.AnnotateError, match="only the newest"):
        ready.explain(next(iter(listed)))
    assert "no verdict on the scores as they were delivered" in ready.report()
    ready.rescore(confirm=True)
    assert "no verdict on the scores" not in ready.report()
    assert scores(ready, "machine") == kept | listed and step(ready).do is Do.DOWNLOAD


def test_scores_that_nobody_has_had_are_given_afresh(under_way):
    finish(under_way)
    under_way.configure(model="naive-bayes")
    under_way.goal(of="machine", qwk=0.05)
    finish(under_way)
    table = under_way.export().query("source == 'machine'")
    assert len(table) and table["score"].equals(table["machine_score"]) and not under_way.status()["would_move"]


def test_a_yes_holds_only_for_the_list_that_was_shown(ready):
    with pytest.raises(annotate.Unconfirmed) as asked:
        ready._handle.oversee("withdraw", "Ann")
    ready.regrade(asked.value.rows[1][0], 0, scorer="Head", reason="An appeal.")
    with pytest.raises(annotate.Unconfirmed) as again:
        asked.value.go_ahead()
    assert len(again.value.rows) == len(asked.value.rows) - 1
    assert "Withdrew" in again.value.go_ahead()


def test_a_command_prints_who_would_move_and_needs_yes(cli, tmp_path):
    (folder := tmp_path / "ws").mkdir()
    prepared.copy(Essays, folder)
    before = cli("export", "ws").out
    refused = cli("team", "ws", "--withdraw", "Ann", fails=True)
    by_hand = {row["essay_id"]: row["score"] for row in parse_csv(before) if row["source"] == "human"}
    assert {row["essay_id"]: row["score_now"] for row in refused.rows} == by_hand and "--yes" in refused.err
    assert cli("export", "ws").out == before
    cli("team", "ws", "--withdraw", "Ann", "--yes")
    assert {row["essay_id"] for row in cli("export", "ws").rows if row["source"] == "pending"} == by_hand.keys()


def test_a_withdrawn_scorers_students_are_all_read_again(under_way):
    theirs = scores(under_way, "human")
    under_way.team(withdraw="Ann")
    finish(under_way)
    assert scores(under_way, "human").keys() >= theirs.keys() and scores(under_way, "machine")


def test_an_audits_read_is_the_students_score_and_its_figures_use_the_machines(ready):
    before = scores(ready)
    ready.audit(35)
    audited = read(ready, lambda text: (Essays.labels.get(text, 1) + 2) % 5)
    after = scores(ready)
    assert all(after[name] == str((LABELS[name] + 2) % 5) for name in audited if name in LABELS)
    assert {name for name in after if after[name] != before[name]} <= {*audited, "twin"}
    assert ready.status()["advice"] != "ready" and "audit shows" in step(ready).sentence
    ready.add(late(DEMO[151:154]))
    assert set(ready.batch()["essay_id"]) == {each.id for each in DEMO[151:154]}


def test_a_correction_on_the_screen_counts_in_a_frozen_project(ready, no_minimum_time):
    ready.audit(3)
    desk = desk_for(ready._handle.store, ready._handle, "Cy")
    view = desk.current()
    name = next(name for name, texts in Essays.first if texts[""] == view.text)
    for label in "13":
        desk.submit(view.ticket, [label])
        assert scores(ready)[name] == label


def test_by_hand_leaves_no_skipped_essay_to_the_machine(under_way):
    under_way.goal(all_by_hand=True)
    skipped = under_way.batch()["essay_id"][0]
    under_way.record({skipped: "skip"}, scorer="Ann")
    finish(under_way)
    assert scores(under_way, "pending").keys() == {skipped} and step(under_way).do is Do.BRING_BACK
    under_way.goal(all_by_hand=True)
    assert read(under_way) == [skipped] and set(under_way.export()["source"]) == {"human"}
    under_way.add(late(DEMO[150:152]))
    assert len(under_way.batch()) == 2 and under_way.status()["advice"] == "ready"


@pytest.mark.parametrize("off", [0, 2])
def test_a_large_late_upload_is_checked_on_a_sample_of_its_own(ready, off):
    before, new = scores(ready), DEMO[130:230]
    ready.add(late(new))
    assert not scores(ready, "machine").keys() - before.keys()
    first = read(ready, lambda text: (Essays.labels[text] + off) % 5)
    assert settling.MANY // 2 <= len(first) < settling.MANY
    left = {each.id for each in new} - set(first)
    assert (set(ready.batch()["essay_id"]) if off else scores(ready, "machine").keys() - before.keys()) == left
    assert scores(ready).items() >= before.items() and ready.status()["advice"] == "ready"


def test_many_essays_after_a_class_that_was_all_read_set_the_model_learning(tmp_path):
    project = annotate.Workspace(tmp_path).create_project(late(DEMO[:20]), scale="0-4")
    finish(project)
    assert project.status()["settled"]
    project.add(late(DEMO[20:200]))
    assert not project.status()["settled"] and 0 < len(project.batch()) <= 50


def test_a_read_essays_machine_score_has_not_seen_its_score(tmp_path):
    """With scores that are noise, a model that had seen them would still seem to agree."""
    for holdout in (None, 10):
        project = annotate.Workspace(tmp_path / str(holdout)).create_project(
            late(DEMO[:200]), scale="0-4", holdout=holdout, batch_size=80
        )
        read(project, lambda text: len(text) * 7 % 5)
        table = project.export().query("source == 'human'")
        assert qwk(table["score"].astype(int).to_numpy(), table["machine_score"].astype(int).to_numpy()) < 0.3


def test_sealing_a_holdout_names_the_scores_that_it_costs(under_way):
    with pytest.raises(annotate.Unconfirmed, match=r"only \d+ of the 50 scores"):
        under_way.configure(holdout=30)
    assert not under_way.status()["sealed"]
    under_way.configure(holdout=30, confirm=True)
    assert under_way.status()["sealed"]


def test_with_no_holdout_a_whole_audit_can_show_the_goal(tmp_path):
    project = annotate.Workspace(tmp_path).create_project(late(DEMO[:200]), scale="0-4", holdout=0, batch_size=50)
    read(project)
    project.freeze()
    project.audit(40)
    assert not scores(project, "machine")
    read(project)
    assert len(scores(project, "machine")) > 100 and project.status()["advice"] == "ready"


def test_an_item_that_counts_in_totals_which_are_out_is_not_deleted(tmp_path):
    test, items, _ = prepared.copy(Answers, tmp_path)
    before = test.export()["total"]
    with pytest.raises(annotate.AnnotateError, match="weight to 0"):
        items["Plants"].delete()
    with pytest.raises(annotate.Unconfirmed) as asked:
        test.configure(weights={"Plants": 0})
    test.configure(weights={"Plants": 0}, confirm=True)
    after = test.export()["total"]
    assert len(asked.value.rows) - 1 == (before != after).sum() > 0
    items["Plants"].delete()
    assert test.export()["total"].equals(after)


def test_a_frozen_test_counts_the_students_with_no_total_as_its_export_does(tmp_path):
    test, items, _ = prepared.copy(Answers, tmp_path)
    test.freeze()

    def told():
        return [text.split(": ")[1].split(".")[0] for text in test.status()["warnings"] if "no total" in text]

    test.add(Answers.table([("late", {"Puddle": Answers.first[0][1]["Puddle"], "Plants": ""})]))
    test.blanks("blank")
    assert told() == [str(test.export()["total"].isna().sum())] == ["1"]
    items["Plants"].regrade("late", 1, scorer="Head", reason="Found on paper.")
    assert told() == [] and test.export()["total"].notna().all() and test.status()["advice"] == "ready"


def test_a_tests_audit_needs_no_freeze_first_and_draws_fresh_students(tmp_path):
    test = prepared.copy(Answers, tmp_path)[0]
    test.audit(30)
    assert test.status()["frozen"] and test.batch()["essay_id"].nunique() > 15


def test_a_late_near_copy_sends_nobody_back_to_the_essay_that_it_copied(ready):
    texts = {name: own[""] for name, own in Essays.first}
    copied = max(scores(ready, "machine"), key=lambda name: len(texts[name]))
    ready.add(pd.DataFrame({"essay_id": ["copy"], "essay": [f"{texts[copied]} That is all."]}))
    assert "near-copy" in ready.export().set_index("essay_id")["flags"][copied]
    assert ready.batch()["essay_id"].tolist() == ["copy"]


def test_the_read_of_a_late_copy_leaves_the_earlier_students_score(ready):
    before, texts = scores(ready, "machine"), {name: own[""] for name, own in Essays.first}
    copied = max(before, key=lambda name: len(texts[name]))
    ready.add(pd.DataFrame({"essay_id": ["copy"], "essay": [texts[copied]]}))
    assert read(ready, lambda _: 0) == ["copy"] and before[copied] != "0"
    assert scores(ready, "machine") == before and scores(ready)["copy"] == "0"


def test_late_work_past_the_budget_says_so_and_is_not_counted_as_scored(ready):
    before = ready.status()
    ready.goal(budget=before["reads"] + 5)
    ready.add(late(DEMO[130:230]))
    finish(ready)
    assert step(ready).do is Do.RAISE_BUDGET and "95 essays" in step(ready).sentence
    assert ready.status()["students_by_machine"] == before["students_by_machine"]
    ready.goal(budget=0)
    finish(ready)
    assert not scores(ready, "pending")


def test_undoing_late_essays_that_have_scores_asks_first(ready):
    scores(ready)
    upload = ready.add(late(DEMO[152:156])).upload
    with pytest.raises(annotate.Unconfirmed) as asked:
        ready.undo(upload)
    assert len(scores(ready)) == 134 and "Undid" in asked.value.go_ahead() and len(scores(ready)) == 130


def test_a_read_that_a_regrade_outranks_says_so(ready):
    name = next(iter(scores(ready, "machine")))
    ready.regrade(name, 1, scorer="Head", reason="An appeal.")
    assert f"keep the score of their regrade: {name}" in str(ready.record({name: 3}, scorer="Bob"))
