import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotate import parallel
from annotate.engine.learner import Learner
from annotate.engine.metrics import qwk
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.services import lanes, rounds, worker
from annotate.services.exports import grades
from annotate.services.progress import status_json, status_text
from annotate.services.reads import Ledger
from annotate.services.training import learning
from annotate.store import Store, jobs, people, versions
from tests.helpers import (
    DEMO,
    LABELS,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    handle_of,
    progress,
    ranks,
    record,
    score_round,
    start_project,
)


def test_the_holdout_is_mixed_into_the_first_rounds_in_order_and_the_reserve_is_never_served(store, sealed):
    rank = ranks(store, sealed)
    served = [[rank[each] for each in score_round(store, sealed)] for _ in range(3)]
    assert [[each for each in batch if each < sealed.barred] for batch in served] == [
        [0, 1, 2, 3, 4],
        [5, 6, 7, 8, 9],
        [],
    ]
    assert [len(batch) for batch in served] == [10, 10, 5]
    assert served[0][:5] != [0, 1, 2, 3, 4] != served[0][5:]


def test_holdout_scores_change_no_pick_and_no_model(store):
    def replay(name, holdout_label):
        project = start_project(store, name=name, batch_size=5, holdout=10)
        rank = ranks(store, project)
        picks = [
            score_round(store, project, lambda each: holdout_label if rank[each] < 10 else LABELS[each])
            for _ in range(3)
        ]
        return picks, [row["confidence"] for row in as_dicts(grades.sheet(store, project))]

    assert replay("Low", 0) == replay("High", 4)


def test_every_round_is_measured_on_the_same_essays_as_the_holdout_grows(store, sealed):
    score_round(store, sealed)
    first_model = {row["essay_id"]: int(row["machine_score"]) for row in as_dicts(grades.sheet(store, sealed))}
    handle_of(store, sealed).configure(holdout=20)
    for _ in range(3):
        score_round(store, sealed)
    state = progress(store, sealed.id)
    holdout = [name for name, rank in ranks(store, sealed).items() if rank < 20]
    assert state.holdout_measured == state.main.confusion.sum() == 20
    assert [point.training_scores for point in state.main.curve] == [5, 10, 15, 20]
    expected = qwk([LABELS[each] for each in holdout], [first_model[each] for each in holdout])
    assert state.main.curve[0].qwk.value == pytest.approx(expected)


def test_only_the_unbroken_start_of_the_holdout_is_measured(store, sealed):
    rank = ranks(store, sealed)
    record(store, sealed, [each for each in batch_ids(store, sealed) if rank[each] != 2])
    handle_of(store, sealed).close_round()
    advance(store, sealed)
    state = progress(store, sealed.id)
    assert (state.ledger.holdout_scores, state.holdout_measured, state.round.number) == (4, 2, 2)
    score_round(store, sealed)
    assert progress(store, sealed.id).holdout_measured == 9


def test_the_holdout_cannot_grow_into_essays_that_were_open_to_selection(store, sealed):
    with pytest.raises(AnnotateError, match=f"{sealed.barred} at most"):
        handle_of(store, sealed).configure(holdout=sealed.barred + 1)


def test_new_settings_apply_from_the_next_round(store, project):
    handle_of(store, project).set_goal(all_by_hand=True)
    before = batch_ids(store, project)
    handle_of(store, project).configure(model="logistic", batch_size=3)
    assert score_round(store, project) == before
    state = progress(store, project.id)
    assert (state.round.size, state.main.curve[0].model) == (3, "logistic")


def test_a_sealed_projects_next_round_has_the_new_strategy_and_holdout(store, sealed):
    handle_of(store, sealed).configure(strategy="confidence", batch_size=3, holdout=5)
    score_round(store, sealed)
    state = progress(store, sealed.id)
    assert (state.round.strategy, state.round.size) == ("confidence", 3)


def test_a_stale_close_does_not_close_the_next_round(store, project):
    score_round(store, project)
    with pytest.raises(AnnotateError, match="not open"):
        handle_of(store, project).close_round(number=1)


def test_of_many_that_advance_at_once_one_succeeds(store, project):
    record(store, project, batch_ids(store, project))
    start = threading.Barrier(4)

    def race(_):
        own = Store(store.folder)
        start.wait()
        learning.advance(own, project.id)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(race, range(4)))
    with store.reading() as db:
        assert len(versions.of_project(db, project.id)) == 1
    assert progress(store, project.id).round.number == 2


def test_the_job_of_a_dead_worker_is_taken_up_again(store, project, monkeypatch):
    record(store, project, batch_ids(store, project))
    with store.writing() as db:
        jobs.claim(db, jobs.latest(db, project.id, lanes.ADVANCE))
    assert not worker.run_next(store, "rounds")
    with store.writing() as db:
        db.execute("UPDATE jobs SET leased_until = 1")
    assert worker.run_next(store, "rounds")
    assert progress(store, project.id).round.number == 2


def test_when_training_fails_scoring_goes_on_and_the_last_good_model_stays(store, monkeypatch):
    project = start_project(store, DEMO[:120], batch_size=5)
    handle_of(store, project).set_goal(differ=1)
    score_round(store, project)
    before = [row["machine_score"] for row in as_dicts(grades.sheet(store, project))]
    record(store, project, batch_ids(store, project))
    with monkeypatch.context() as broken:
        broken.setattr(Learner, "fit_with_left_out", lambda *_, **__: 1 / 0)
        assert "ZeroDivisionError" in advance(store, project)
    state = progress(store, project.id)
    assert (state.round.number, state.round.strategy, len(state.main.curve)) == (3, "random", 1)
    assert "Training failed" in status_text.warnings(state)[0]
    assert [row["machine_score"] for row in as_dicts(grades.sheet(store, project))] == before
    score_round(store, project)
    assert progress(store, project.id).error is None


def test_when_training_is_slow_scorers_get_a_random_batch_and_the_model_still_arrives(store, project, monkeypatch):
    record(store, project, batch_ids(store, project))
    ann = desk_for(store, project, "Ann")
    assert "learning" in ann.current().message
    monkeypatch.setattr(rounds, "PATIENCE_SECONDS", 0)
    paused = desk_for(store, project, "Pat")
    with store.writing() as db:
        people.set_standing(db, project.id, people.named(db, "Pat").id, paused=True)
    assert "paused" in paused.current().message and not progress(store, project.id).round.is_open
    assert ann.current().state == "essay"
    advance(store, project)
    state = progress(store, project.id)
    assert (state.round.number, state.round.strategy, [point.round for point in state.main.curve]) == (2, "random", [1])


@pytest.mark.usefixtures("no_minimum_time")
def test_an_essay_left_far_behind_in_a_large_round_is_soon_served_again(store):
    project = start_project(store, DEMO, batch_size=150)
    handle_of(store, project).set_goal(all_by_hand=True)
    score_round(store, project)
    ann, ben = desk_for(store, project, "Ann"), desk_for(store, project, "Ben")
    left, view, seen = ann.current(), ben.current(), []
    for count in range(90):
        if count == 60:
            ann.keep(left.ticket, 0)
        seen.append((view := ben.submit(view.ticket, ["2"])).text)
    assert left.text in seen[60:]


def test_scores_that_are_all_the_same_are_not_estimable_and_all_else_works(store, project):
    for _ in range(2):
        score_round(store, project, lambda _: 2)
    state = progress(store, project.id)
    assert "not estimable" in status_text.quality(state)
    assert status_json.as_json(state)["holdout_qwk"] is state.main.human_qwk is None
    assert {row["machine_score"] for row in as_dicts(grades.sheet(store, project))} == {"2"}


def test_a_pool_can_be_scored_to_its_end_and_a_correction_then_retrains(store):
    project = start_project(store, DEMO[:53], batch_size=5)
    handle_of(store, project).set_goal(all_by_hand=True)
    assert [len(score_round(store, project)) for _ in range(2)] == [50, 3]
    assert desk_for(store, project, "Ann").current().state == "done"
    record(store, project, [DEMO[0].id], label=lambda each: (LABELS[each] + 1) % 5)
    advance(store, project)
    with store.reading() as db:
        trained_on = versions.read_ids(db, versions.latest(db, project.id).id)
        assert trained_on == Ledger.load(db, project).training_ids
        assert len(versions.of_project(db, project.id)) == 3


def test_copies_are_read_once_and_blanks_never(store):
    copies = [Essay(f"copy-{essay.id}", f" {essay.text}\n") for essay in DEMO[:20]]
    project = start_project(store, [*DEMO[:20], *copies, Essay("nothing", " \u200b\n")])
    served = []
    while batch_ids(store, project):
        served += score_round(store, project)
    assert len(set(served)) == len(served) == 20
    rows = {row.pop("essay_id"): row for row in as_dicts(grades.sheet(store, project))}
    assert all(rows[essay.id] == rows[f"copy-{essay.id}"] and rows[essay.id]["score"] for essay in DEMO[:20])
    assert list(rows["nothing"].values()) == [None, "pending", None, None, "blank"]


def test_a_large_pool_is_scored_in_the_background_by_one_model(store, monkeypatch):
    monkeypatch.setattr("annotate.engine.learner.SAMPLE", 60)
    monkeypatch.setattr(parallel, "MOST_ESSAYS", 7)
    project = start_project(store, DEMO[:120])
    handle_of(store, project).set_goal(0.99, of="delivered")
    score_round(store, project)
    assert progress(store, project.id).scoring_all == 0
    assert worker.run_next(store, "background")
    first = as_dicts(grades.sheet(store, project))
    predicted = as_dicts(handle_of(store, project).predict(DEMO[:120]))
    for row, own in zip(first, predicted, strict=True):
        assert row["source"] == "human" or row["machine_score"] == own["machine_score"]
    score_round(store, project)
    assert [row["confidence"] for row in as_dicts(grades.sheet(store, project))] == [r["confidence"] for r in first]


def test_an_answer_that_many_students_gave_is_picked_first(store):
    common = [Essay(f"same-{number}", "Evaporation.") for number in range(100)]
    project = start_project(store, [*DEMO[:200], *common])
    assert "same-0" in batch_ids(store, project)
