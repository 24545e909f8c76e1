"""Examples, qualification, and the lead's watch over the scorers."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest

from annotate.domain import Rubric
from annotate.engine.metrics import share_interval
from annotate.errors import AnnotateError
from annotate.services import lanes, worker
from annotate.services.exports import grades
from annotate.services.progress import status_text
from annotate.services.scoring import examples, next_essay
from annotate.store import Store, essays, rereads
from annotate.store.examples import Example
from tests.helpers import (
    DEMO,
    ID_OF,
    LABEL_OF_TEXT,
    LABELS,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    example_cases,
    find_project,
    handle_of,
    progress,
    ranks,
    record,
    score_round,
    start_project,
)

pytestmark = pytest.mark.usefixtures("no_minimum_time")


@pytest.fixture
def scored(store):
    """A project whose first round is scored. Its goal is far off, so a second round of 30 essays is open."""
    project = start_project(store, DEMO[:200], batch_size=30)
    handle_of(store, project).set_goal(differ=1)
    score_round(store, project)
    return project


def make(store, project, use, count):
    names = [case.first.essay for case in example_cases(store, project)[:count]]
    for name in names:
        handle_of(store, project).add_example(name, use, f"Because of {name}.")
    return names


def answer(desk, off=0):
    view = desk.current()
    right = LABEL_OF_TEXT[view.text]
    return desk.submit(view.ticket, [str(right + off if right + off <= 4 else right - off)])


def scorer(store, project, name):
    return next(each for each in handle_of(store, project).team().scorers if each.name == name)


def test_no_example_comes_from_a_sealed_holdout_or_its_reserve(store, sealed):
    score_round(store, sealed)
    by_rank = sorted(rank := ranks(store, sealed), key=rank.get)
    record(store, sealed, [by_rank[sealed.barred - 1]])
    assert min(case.first.rank for case in example_cases(store, sealed)) >= sealed.barred
    for name, cause in ((by_rank[0], "holdout"), (by_rank[sealed.barred - 1], "reserve")):
        with pytest.raises(AnnotateError, match=cause):
            handle_of(store, sealed).add_example(name, "validity")


def test_an_example_needs_a_score_and_is_not_read_again(store, scored):
    with pytest.raises(AnnotateError, match="no hand score"):
        handle_of(store, scored).add_example(batch_ids(store, scored)[-1], "validity")
    [name] = make(store, scored, "anchor", 1)
    [anchor] = examples.anchors(store, scored)
    assert (anchor.scores, ID_OF[anchor.text]) == (str(LABELS[name]), name)
    handle_of(store, scored).set_rules(second_share=1.0)
    assert name not in batch_ids(store, scored, second_reader="Bob")


def test_a_new_scorer_who_fails_one_set_gets_the_second(store, scored):
    with pytest.raises(AnnotateError, match="at least 5"):
        handle_of(store, scored).set_rules(qualification=True)
    first, second = (make(store, scored, use, 5) for use in ("qualification", "qualification-2"))
    handle_of(store, scored).set_rules(qualification=True)
    before = as_dicts(grades.sheet(store, scored))
    ann, bob = desk_for(store, scored, "Ann"), desk_for(store, scored, "Bob")
    view = ann.current()
    assert ID_OF[view.text] in first and view.message == "Qualification: essay 1 of 5."
    with pytest.raises(AnnotateError, match="cannot be skipped"):
        ann.skip(view.ticket)
    feedback = answer(ann, off=2)
    assert f"The score is {LABEL_OF_TEXT[view.text]}" in feedback.message and "Because of" in feedback.message
    assert replace(ann.submit(view.ticket, [str(LABEL_OF_TEXT[view.text])]), not_saved="") == feedback
    assert "A second one follows" in [answer(ann) for _ in range(4)][-1].message
    assert ID_OF[ann.current().text] in second and scorer(store, scored, "Ann").standing == "qualifying"
    assert "You have passed" in [answer(ann, off) for off in (1, 0, 0, 0, 0)][-1].message
    assert ID_OF[ann.current().text] in batch_ids(store, scored)

    assert [answer(bob, off=1) for _ in range(10)][-1].message.startswith(next_essay.FAILED)
    assert bob.current().ticket is None and scorer(store, scored, "Bob").standing == "did not qualify"
    handle_of(store, scored).oversee("waive", "Bob")
    assert ID_OF[bob.current().text] in batch_ids(store, scored)
    assert not desk_for(store, scored, "Vendor").current().practice
    assert as_dicts(grades.sheet(store, scored)) == before


@pytest.mark.parametrize(
    ("scale", "offs", "passed"),
    [
        ("0-4", [1] * 3, True),
        ("0-4", [1] * 4, False),
        ("0-3", [1] * 3, False),
        ("0-4", [2], False),
        ("0-8", [1] * 9, True),
    ],
)
def test_the_bar_for_ten_essays(scale, offs, passed):
    answers = [
        (SimpleNamespace(code=None, points=(off,)), Example(0, "", "", "", (0,))) for off in [*offs, *[0] * 10][:10]
    ]
    assert next_essay.passes(Rubric.holistic(scale), answers) == passed


def test_validity_papers_look_like_live_work_change_no_score_and_show_a_harsh_scorer(store, scored):
    for case in example_cases(store, scored):
        handle_of(store, scored).add_example(case.first.essay, "validity")
    handle_of(store, scored).set_rules(validity_share=0.5)
    before, ann, seen = as_dicts(grades.sheet(store, scored)), desk_for(store, scored, "Ann"), []
    while (view := ann.current()).text:
        assert replace(view, ticket=0, text="", key_points="") == type(view)(
            "essay", len(seen), ticket=0, draft=view.ticket
        )
        seen.append(ID_OF[view.text])
        ann.submit(view.ticket, [str(max(LABEL_OF_TEXT[view.text] - 1, 0))])
    after = {row["essay_id"]: row["score"] for row in as_dicts(grades.sheet(store, scored))}
    assert len(seen) == len(set(seen)) and all(
        after[r["essay_id"]] == r["score"] for r in before if r["source"] == "human"
    )
    found = scorer(store, scored, "Ann")
    assert found.checks == len(seen) - 30 > 15 and found.traits[0].severity.high < 0 < found.seconds
    assert status_text.warnings(progress(store, scored.id))[0].startswith("Ann scores more harshly than the others.")


def test_a_paused_scorer_gets_nothing_and_their_late_score_is_kept(store, project):
    ann = desk_for(store, project, "Ann")
    held = ann.current()
    handle_of(store, project).oversee("pause", "ann")
    assert desk_for(store, project, "Bob").current().text == held.text
    assert "paused" in ann.submit(held.ticket, ["1"]).message
    assert [(row["purpose"], row["score"]) for row in as_dicts(handle_of(store, project).table("reads"))] == [
        ("paused", "1")
    ]
    assert ID_OF[held.text] in batch_ids(store, project)
    with pytest.raises(AnnotateError, match="paused"):
        record(store, project, batch_ids(store, project), "Ann")
    handle_of(store, project).oversee("resume", "Ann")
    assert ann.current().state == "essay"


def test_withdrawing_requeues_and_retrains_and_can_be_undone(store):
    project = start_project(store, batch_size=10)
    handle_of(store, project).set_goal(all_by_hand=True)
    good = score_round(store, project)
    ann, hers = desk_for(store, project, "Ann"), []
    while (view := ann.current()).text:
        hers.append(ID_OF[(last := view).text])
        ann.submit(view.ticket, ["0"])
    record(store, project, hers[:1], "Bob")
    advance(store, project)
    before = as_dicts(grades.sheet(store, project))

    assert "Withdrew 10" in handle_of(store, project).oversee("withdraw", "Ann")
    assert [point.round for point in progress(store, project.id).main.curve] == [1]
    assert advance(store, project) is None and worker.catch_up(store, project.id, lanes.SCORE_ALL) is None
    rows = {row["essay_id"]: row for row in as_dicts(grades.sheet(store, project))}
    assert {name for name, row in rows.items() if row["source"] == "human"} == {*good, hers[0]}
    assert rows[hers[0]]["score"] == str(LABELS[hers[0]])
    assert set(hers[1:]) <= set(batch_ids(store, project))
    with pytest.raises(AnnotateError, match="withdrew"):
        ann.submit(last.ticket, ["0"])
    assert sum(row["status"] == "withdrawn" for row in as_dicts(handle_of(store, project).table("reads"))) == 10

    record(store, project, hers[1:2], "Bob")
    handle_of(store, project).oversee("restore", "Ann")
    assert advance(store, project) is None and worker.catch_up(store, project.id, lanes.SCORE_ALL) is None
    assert as_dicts(grades.sheet(store, project)) == before and not set(hers) & set(batch_ids(store, project))
    logged = [row["action"][:8] for row in as_dicts(handle_of(store, project).table("log"))]
    assert logged[1] == "Recorded" and logged[-3:] == ["Withdrew", "Recorded", "Restored"]


def test_withdrawing_the_only_scorer_leaves_no_machine_score(cli):
    cli.init()
    first = cli.score_round()
    assert json.loads(cli("team", "ws", "--withdraw", "Ann", "--json").out)["scorers"][0]["withdrawn"] == 50
    assert {row["source"] for row in cli("export", "ws").rows} == {"pending"}
    assert set(first) <= {row["essay_id"] for row in cli("batch", "ws").rows}
    assert "paused" not in cli("team", "ws", "--restore", "Ann").out
    name = max(first, key=ranks(store := Store("ws"), find_project(store)).get)
    [row] = cli("examples", "ws", "--add", name, "--use", "validity", "--score", 4).rows
    assert row == {"essay_id": name, "use": "validity", "score": "4", "rationale": ""}
    assert cli("examples", "ws", "--remove", name).rows == []


def test_wilsons_interval_matches_scipy():
    found = share_interval(np.arange(30) < 21)
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(21, 30).proportion_ci(method="wilson")))


def test_a_late_score_from_a_withdrawn_scorer_decides_nothing(store, project):
    ann = desk_for(store, project, "Ann")
    first = ann.current()
    held = ann.submit(first.ticket, ["1"])
    handle_of(store, project).oversee("pause", "Ann")
    with pytest.raises(AnnotateError, match="paused"):
        ann.submit(first.ticket, ["2"])
    handle_of(store, project).oversee("withdraw", "Ann")
    ann.submit(held.ticket, ["1"])
    first_read, late = as_dicts(handle_of(store, project).table("reads"))
    assert (first_read["status"], late["purpose"]) == ("withdrawn", "paused")
    assert ID_OF[held.text] in batch_ids(store, project)


def test_a_withdrawal_names_the_examples_that_rest_on_it(store, scored):
    [name] = make(store, scored, "anchor", 1)
    assert f"which they had read: {name}." in handle_of(store, scored).oversee("withdraw", "Vendor")


def test_a_review_stands_in_for_the_withdrawn_read_that_it_checked(store, project):
    name, *_ = batch_ids(store, project)
    record(store, project, [name], "Ann")
    with store.writing() as db:
        rereads.add(db, project.id, [essays.named(db, project.id, name).id], "review")
    assert record(store, project, [name], "Bob")["review"] == 1
    handle_of(store, project).oversee("withdraw", "Ann")
    assert record(store, project, [name], "Bob")["first"] == 1 and name not in batch_ids(store, project)
