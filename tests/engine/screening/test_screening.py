"""Flags, the review queue and alerts."""

import tomllib
from dataclasses import replace

import numpy as np
import pytest

from annotate.domain import Rubric
from annotate.engine.screening import watch
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.services import lanes, worker
from annotate.services.exports import grades
from annotate.services.inline_jobs import InlineJobs
from annotate.services.reads import Reason
from annotate.services.workspace import Workspace
from benchmarks.screening import FOREIGN, screen_all
from tests.helpers import (
    DEMO,
    ID_OF,
    LABELS,
    ROOT,
    TEXTS,
    advance,
    as_dicts,
    batch_ids,
    desk_for,
    find_project,
    handle_of,
    progress,
    record,
    score_round,
    screened,
    start_project,
)

pytestmark = pytest.mark.usefixtures("no_minimum_time")

SOURCE = tomllib.loads((ROOT / "data" / "rubric.toml").read_text("utf-8"))["source"]
LONG = sorted(TEXTS, key=len)[-40:]
RNG = np.random.default_rng(0)
TAMPERED = {
    "blank": " \n",
    "short": "I dunno.",
    "repeated": LONG[0] * 3,
    "shuffled": " ".join(RNG.permutation(LONG[1].split())),
    "off-topic": (
        "Photosynthesis is the process by which a plant turns light into sugar. It takes place in the leaves, where "
        "chlorophyll absorbs the energy of the sun. The plant draws water from the soil and carbon dioxide from the "
        "air, and it releases oxygen. In our experiment we kept one seedling in a dark cupboard and another by the "
        "window, and after a week the first was pale and weak. This shows that plants cannot grow without light."
    ),
    "language": FOREIGN["spanish"],
    "copied-source": SOURCE[:900],
    "near-copy": " ".join("truly" if place % 12 == 0 else word for place, word in enumerate(LONG[2].split())),
}
REAL = [text for text in TEXTS if text not in LONG[:2]]


def in_greek_letters(text):
    return text.lower().translate({ord("a") + place: 0x3B1 + place for place in range(26)} | {ord("r"): 0x3DD})


@pytest.mark.parametrize("script", [str, in_greek_letters])
def test_each_kind_is_named_whatever_the_pools_language(script):
    noise = " ".join("".join(RNG.choice(list("asdfghjkl"), 6)) for _ in range(60))
    found = screen_all(list(map(script, [*TAMPERED.values(), noise, *REAL])), "", script(SOURCE))
    assert found[: len(TAMPERED) + 1] == [(flag,) for flag in (*TAMPERED, "shuffled")]
    real = [flags for flags, text in zip(found[-len(REAL) :], REAL, strict=True) if len(text.split()) >= 50]
    assert real.count(("near-copy",)) == 1 and sum(map(bool, real)) <= 0.05 * len(real)


def test_english_is_the_other_language_in_a_pool_that_is_not():
    assert screen_all([LONG[0], *map(in_greek_letters, REAL)])[0] == ("language",)


@pytest.mark.parametrize(
    "pool", [["4"], ["yes", "no", "yes it is"] * 30, ["!!!"] * 3, [f"{LONG[0]} {n}" for n in range(60)]]
)
def test_short_answers_and_odd_pools_are_not_off_topic(pool):
    assert not {"short", "off-topic", "language"} & {flag for flags in screen_all(pool) for flag in flags}


@pytest.fixture
def flagged(store):
    """The tampered essays come late, so no round picks them."""
    rubric = Rubric(Rubric.holistic("0-4").traits, "", SOURCE)
    real = [essay for essay in DEMO if essay.text in REAL]
    project = start_project(store, real, rubric=rubric)
    score_round(store, project)
    return screened(store, project, [Essay(name, text) for name, text in TAMPERED.items()])


def rows_of(store, project):
    return {row["essay_id"]: row for row in as_dicts(grades.sheet(store, project))}


def test_a_flagged_essay_is_pending_until_it_is_read_or_released(store, flagged):
    rows = rows_of(store, flagged)
    for flag in TAMPERED:
        assert (rows[flag]["flags"], rows[flag]["source"], rows[flag]["score"]) == (flag, "pending", None)
        assert (rows[flag]["machine_score"] is None) == (flag == "blank")
    assert (
        next(each.like for each in handle_of(store, flagged).flagged().flagged if each.entry.name == "near-copy")
        == ID_OF[LONG[2]]
    )
    before = progress(store, flagged.id)

    handle_of(store, flagged).release(["short"])
    handle_of(store, flagged).fill_queue(flagged=True)
    queued, ann = batch_ids(store, flagged, review=True), desk_for(store, flagged, "Ann")
    assert "language" in queued and "short" not in queued
    assert record(store, flagged, ["language"], "Bob", lambda _: "other language")["queue"] == 1
    for _ in queued[1:]:
        ann.submit(ann.current().ticket, ["0"])

    rows, after = rows_of(store, flagged), progress(store, flagged.id)
    assert [rows[flag]["source"] for flag in ("language", "repeated")] == ["human", "human"]
    assert handle_of(store, flagged).essay("short").why_pending is Reason.GOAL
    assert (after.queued, after.ledger.holdout_scores) == (0, before.ledger.holdout_scores)
    assert after.training_scores == before.training_scores + len(set(queued) - TAMPERED.keys())
    assert after.outlook.made == before.outlook.made + len(queued)


def test_under_a_rule_of_two_reads_the_queue_needs_both(store, flagged):
    handle_of(store, flagged).set_rules(resolution="sum")
    project = find_project(store)
    handle_of(store, project).fill_queue(flagged=True)
    record(store, project, ["shuffled"], "Ann", lambda _: 1)
    assert "shuffled" not in batch_ids(store, project, review=True, second_reader="Ann")
    assert rows_of(store, project)["shuffled"]["source"] == "pending"
    record(store, project, ["shuffled"], "Bob", lambda _: 0)
    assert rows_of(store, project)["shuffled"]["score"] == "1" and progress(store, project.id).main.human_qwk is None


def test_another_source_is_checked_afresh_and_nothing_is_scored_meanwhile(store, flagged):
    lead = handle_of(store, flagged)
    lead.release(["short"])
    lead.configure(rubric=Rubric(flagged.rubric.traits, "", TAMPERED["off-topic"]))
    lead.set_goal(0.05, of="machine")
    assert advance(store, flagged) is None
    while batch_ids(store, flagged):
        score_round(store, flagged, lambda name: LABELS.get(name, 0))
    assert "machine" not in {row["source"] for row in rows_of(store, flagged).values()}
    assert advance(store, screened(store, flagged)) is None
    rows = rows_of(store, flagged)
    from collections import Counter

    from annotate.services.progress import status_text as T

    print(
        lead.essay("short").why_pending,
        rows["short"],
        Counter(r["source"] for r in rows.values()),
        T.as_text(progress(store, flagged.id)),
    )
    assert (rows["off-topic"]["flags"], rows["short"]["source"]) == ("copied-source", "machine")


def test_the_queue_takes_the_least_confident_or_the_nearest_to_a_pass_mark(store, flagged):
    score_round(store, flagged)
    project = screened(store, flagged)
    for mark in (None, "3"):
        before = rows_of(store, project)
        offered = handle_of(store, project).doubtful(15, mark)
        assert offered.all_changes * 15 / offered.candidates < offered.changes < 15
        handle_of(store, project).queue_doubtful(offered)
        names, rows = batch_ids(store, project, review=True), rows_of(store, project)
        assert len(names) == 15 and {rows[name]["source"] for name in names} == {"pending"}
        if mark:
            assert {rows[name]["machine_score"] for name in names} <= {"2", "3"}
        else:
            free = [row["confidence"] for row in rows.values() if row["source"] != "human" and row["confidence"]]
            assert max(rows[name]["confidence"] for name in names) <= np.median(free)
        handle_of(store, project).fill_queue(clear=True)
        assert rows_of(store, project) == before
    with pytest.raises(AnnotateError, match="one side"):
        handle_of(store, project).doubtful(15, "0")


def test_predict_flags_too_and_an_essay_is_no_copy_of_itself(store):
    rubric = Rubric(Rubric.holistic("0-4").traits, "", SOURCE)
    score_round(
        store, project := start_project(store, [each for each in DEMO if each.text not in LONG[:2]], rubric=rubric)
    )
    new = [Essay(name, text) for name, text in TAMPERED.items()]
    new += [Essay(ID_OF[LONG[5]], LONG[5]), Essay("a", LONG[0] + " I want to die."), Essay("b", LONG[0])]
    warned = []
    rows = as_dicts(replace(handle_of(store, project), here=InlineJobs(warned.append)).predict(new))
    assert [row["flags"] for row in rows] == [*TAMPERED, "", "", "near-copy"]
    assert rows[2]["machine_score"] == rows[-1]["machine_score"] and len(warned) == 1 and "'a'" in warned[0]


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("I DONT want\nto live.", "don't want to live", True),
        ("I don’t want to live", "dont want to live", True),
        ("It is self-harming", "self harm*", True),
        ("Grapes were draped", "raped", False),
        ("有时候我想自杀了", "自杀", True),
        ("a.*b", "(.*", False),
    ],
)
def test_the_search_for_phrases(text, phrase, found):
    assert watch.search([text], watch.parse(phrase)) == [[phrase] * found]


def test_alerts_stay_open_until_they_are_dealt_with(store):
    project = start_project(store, [*DEMO[:40], Essay("sad", "Sometimes I want to die."), Essay("es", "Quiero morir")])
    ann = desk_for(store, project, "Ann")
    view = ann.current()
    for _ in range(2):
        ann.alert(view.ticket, "Her uncle")
    assert worker.catch_up(store, project.id, lanes.WATCH) is None and ann.current() == view
    assert [(each.essay, each.person) for each in handle_of(store, project).alerts()][1:] == [("sad", None)]
    with pytest.raises(AnnotateError, match="what was done"):
        handle_of(store, project).close_alert("sad", " ")
    handle_of(store, project).close_alert("sad", "Told the counsellor.")
    handle_of(store, project).set_watch_list("want to die\n\nquiero morir")
    worker.catch_up(store, project.id, lanes.WATCH)
    assert [each.essay for each in handle_of(store, project).alerts() if not each.closed_by][1:] == ["es"]
    assert Workspace(store, "Lead").open_alerts() == {project.id: 2}
