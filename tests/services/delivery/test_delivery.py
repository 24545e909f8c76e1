"""From the goal to frozen scores, their audit and the report."""

import io
import json
import zipfile
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from annotate.engine.metrics import qwk
from annotate.errors import AnnotateError
from annotate.files.essays import Essay
from annotate.services.exports import evaluation, grades
from annotate.services.progress import advice
from annotate.services.report import reporting
from annotate.services.training import explanations
from annotate.store import versions
from tests.helpers import (
    DEMO,
    LABELS,
    add_late,
    advance,
    as_dicts,
    batch_ids,
    find_project,
    handle_of,
    progress,
    ranks,
    reach_the_goal,
    record,
    score_round,
    screened,
    settled,
    start_project,
    start_sealed,
    write_csv,
)
from tests.services.reads.test_traits import RUBRIC, both

ESSAYS = [Essay(essay.id, essay.text, {"Class": f"<b>{place % 2}"}) for place, essay in enumerate(DEMO[:240])]


@pytest.fixture
def trained(store):
    reach_the_goal(store, project := start_project(store, ESSAYS))
    return screened(store, project)


@pytest.fixture
def sealed(store):
    project = start_project(store, ESSAYS, batch_size=20, holdout=40)
    for _ in range(2):
        score_round(store, project)
    return screened(store, project)


@pytest.fixture
def frozen(store, trained):
    """With one late essay, which a flag holds."""
    handle_of(store, trained).freeze()
    return screened(store, trained, [Essay("short", "No.", {"Class": "<b>0"})])


def rows_of(store, project):
    settled(store, project)
    return {row["essay_id"]: row for row in as_dicts(grades.sheet(store, project))}


def test_noise_stops_at_the_budget_and_is_called_not_acceptable(cli):
    cli.init()
    cli("goal", "ws", "--budget", 67)
    rng = np.random.default_rng(0)
    while cli.status()["round_open"]:
        cli.score_round(lambda _: rng.integers(5))
    state = cli.status()
    assert (state["reads"], state["advice"], state["hours_saved"]) == (67, "unreachable", 0)
    assert "not acceptable" in cli("status", "ws").out
    cli("goal", "ws", "--budget", 0)
    assert cli.status()["round_open"] and "between 0 and 1" in cli("goal", "ws", "--qwk", 70, fails=True).err


def test_ready_follows_the_goal_and_the_verdict_waits_for_the_rounds_end(store, sealed):
    state = progress(store, sealed.id)
    assert advice.in_figures(state).startswith("Ready") and state.outlook.made == 80
    assert state.outlook.hours_saved == pytest.approx((240 - 80 - state.held) / 30)
    handle_of(store, sealed).set_goal((bound := state.outlook.advice.bound) + 0.001)
    assert advice.step(progress(store, sealed.id)) in ("train", "holdout")
    handle_of(store, sealed).set_goal(enlarge_holdout_by=30)
    rank = ranks(store, sealed)
    record(store, sealed, more := [name for name in batch_ids(store, sealed) if rank[name] < 70])
    state = progress(store, sealed.id)
    assert (len(more), state.holdout_measured, state.outlook.advice.bound) == (30, 70, bound)
    score_round(store, sealed)
    assert progress(store, sealed.id).outlook.advice.bound != bound


def test_in_a_frozen_project_only_a_persons_read_changes_a_score(store, frozen):
    before = rows_of(store, frozen)
    human, machine, held = (
        next(name for name, row in before.items() if row["source"] == source)
        for source in ("human", "machine", "pending")
    )
    assert before[human]["scored_by"] == "Vendor" and before[machine]["scored_by"].endswith("(gp)")
    other = {name: (int(before[name]["score"]) + 2) % 5 for name in (human, machine)}
    record(store, frozen, other, label=other.get)
    screened(store, frozen, [*DEMO[240:], Essay("twin", next(each.text for each in DEMO if each.id == machine))])
    assert advance(store, frozen) is None and before.keys().isdisjoint(batch_ids(store, frozen))
    after = rows_of(store, frozen)
    moved = {name: int(after[name]["score"]) for name, row in before.items() if after[name]["score"] != row["score"]}
    assert moved == other
    assert {after[essay.id]["scored_by"] for essay in DEMO[240:]} <= {before[machine]["scored_by"], ""}
    assert all(after[essay.id]["machine_score"] for essay in DEMO[240:])

    handle_of(store, frozen).release([held])
    assert rows_of(store, frozen)[held]["source"] == "machine"
    record(store, frozen, [held], label=lambda _: 0)
    assert rows_of(store, frozen)[held]["source"] == "human"
    for change in (
        lambda: handle_of(store, frozen).oversee("withdraw", "Vendor"),
        lambda: handle_of(store, frozen).set_rules(resolution="sum"),
        lambda: handle_of(store, frozen).configure(batch_size=10),
    ):
        with pytest.raises(AnnotateError, match="frozen"):
            change()

    handle_of(store, frozen).reopen()
    assert advance(store, frozen) is None
    rows = rows_of(store, screened(store, frozen))
    assert {name: int(rows[name]["score"]) for name in other} == other


def test_late_essays_are_added_once_and_never_train_a_sealed_project(store, sealed):
    assert add_late(store, sealed, DEMO[235:]).counts == "New essays: 20. Already there: 5."
    with pytest.raises(AnnotateError, match="another essay with the id"):
        add_late(store, sealed, [Essay("new", "Text"), Essay(DEMO[0].id, "Another text")])
    record(store, sealed, [essay.id for essay in DEMO[240:250]])
    score_round(store, sealed)
    rows = rows_of(store, screened(store, sealed))
    assert progress(store, sealed.id).training_scores == 60 and len(rows) == 260
    assert all(row["machine_score"] for row in rows.values())


def test_the_report_is_provisional_until_a_fresh_audit_is_read(store, frozen):
    before, labels = rows_of(store, frozen), LABELS | {"short": 0}
    assert reporting.report(store, frozen).provisional
    trained_on = progress(store, frozen.id).training_scores
    size = sum(row["source"] != "human" for row in before.values())
    handle_of(store, frozen).audit(size, 0.25)
    names = batch_ids(store, frozen)
    assert sorted(names) == sorted(name for name, row in before.items() if row["source"] != "human")
    record(store, frozen, names[:50], label=labels.get)
    assert f"of the audit's {size}" in reporting.report(store, frozen).provisional
    record(store, frozen, names[50:], label=labels.get)
    assert f"second read: {round(size / 4)}" in reporting.report(store, frozen).provisional
    assert record(store, frozen, batch_ids(store, frozen, second_reader="Bob"), "Bob", labels.get)["second"] == round(
        size / 4
    )

    report = reporting.report(store, frozen, ["class"])
    [section], unflagged = report.sections, [name for name in names if not before[name]["flags"]]
    for found, some in ((section.main[0], unflagged), (section.main[-1], names)):
        expected = qwk([labels[name] for name in some], [int(before[name]["machine_score"]) for name in some])
        assert (found.essays, found.estimate.value) == (len(some), pytest.approx(expected))
    assert len(unflagged) < len(names)
    assert report.provisional is None and all(figure.estimate for figure in section.main)
    assert section.main[-2].estimate.value > 0.5 and progress(store, frozen.id).training_scores == trained_on
    after = rows_of(store, frozen)
    assert all((after[name]["score"], after[name]["source"]) == (str(labels[name]), "human") for name in names)
    html = report.html().decode()
    assert "&lt;b&gt;1" in html and "Provisional" not in html and "http" not in html

    files = zipfile.ZipFile(io.BytesIO(evaluation.for_rsmeval(store, [frozen], ["Class"])))
    config = json.loads(files.read("trait_1.json"))
    table = pd.read_csv(files.open(config["predictions_file"])).query("held == 0")
    assert qwk(table.sc1, table[config["system_score_column"]]) == pytest.approx(section.main[0].estimate.value)
    assert {"spkitemid", config["second_human_score_column"], *config["subgroups"]} <= set(table.columns)

    handle_of(store, frozen).reopen()
    assert not reporting.report(store, screened(store, frozen)).sections  # With no audit, the machine scored nobody.


def test_the_report_covers_each_trait_and_the_total_of_summed_reads(store):
    project = start_project(store, ESSAYS[:120], rubric=RUBRIC)
    handle_of(store, project).set_rules(resolution="sum")
    project, names = find_project(store), batch_ids(store, project)
    for scorer in ("Ann", "Bob"):
        record(store, project, names, scorer, both)
    advance(store, project)
    report = reporting.report(store, project := screened(store, project))
    assert [section.name for section in report.sections] == [*RUBRIC.columns, "Total"]
    for section in report.sections:
        assert np.array_equal(section.sample.reads[:, 1], section.sample.human)
        assert np.abs(section.sample.human - section.sample.machine).mean() < section.sample.human.std() / 2
    assert b"Total" in report.html() and handle_of(store, project).doubtful(5, "10").changes > 0


def test_an_explanation_adds_up_and_credits_length(store, frozen):
    rows, rank = rows_of(store, frozen), ranks(store, frozen)
    short, *_, long = sorted(
        (each for each in ESSAYS if rows[each.id]["source"] == "machine"), key=lambda e: len(e.text)
    )
    for essay, sign in ((short, -1), (long, 1)):
        why = explanations.why(store, frozen, essay.id)
        with store.reading() as db:
            [stored] = versions.predictions(db, frozen.frozen_model)[rank[essay.id]]
        assert (
            sum(filter(None, astuple(why.parts[0]))) == pytest.approx(stored.raw) and sign * why.parts[0].length > 0.5
        )
        assert [each.score for each in why.neighbours] == [str(LABELS[each.essay]) for each in why.neighbours] != []
        assert sign * (np.mean([int(each.score) for each in why.neighbours]) - 2) > 0


def test_delivery_from_the_command_line(cli):
    write_csv("essays.csv", ["essay_id", "essay"], [(essay.id, essay.text) for essay in DEMO[:150]])
    cli.init()
    cli("goal", "ws", "--differ", 1)
    assert "no model" in cli("freeze", "ws", fails=True).err
    cli.score_round()
    assert "until the goal is met" in cli("audit", "ws", "-n", 10, fails=True).err
    assert "should find" in cli("queue", "ws", "--doubtful", 3, "--preview").out and cli.status()["queued"] == 0
    held = [row["essay_id"] for row in cli("flags", "ws").rows if row["state"] == "held"]
    cli("flags", "ws", "--release", held[0])
    cli("queue", "ws", "--flagged", "--doubtful", 3)
    cli.record([(row["essay_id"], 1) for row in cli("batch", "ws", "--review").rows])
    cli("goal", "ws", "--of", "standard")
    while cli.score_round():
        pass
    cli("freeze", "ws")
    assert "Provisional" in cli("report", "ws", "--out", "r.html").err
    cli("audit", "ws", "-n", 30)
    cli.score_round()
    assert "Provisional" not in cli("report", "ws", "--out", "r.html", "--rsmeval", "r.zip").err
    assert "30 audit essays" in Path("r.html").read_text("utf-8") and zipfile.is_zipfile("r.zip")
    write_csv("late.csv", ["id", "essay"], [("late", DEMO[200].text + " He hits me.")])
    assert "disclose harm: 1" in cli("add", "ws", "late.csv").err
    assert cli("alerts", "ws", "--close", "late", "--note", "Called home").rows[0]["closed_by"] == "Command line"
    by_machine = next(row for row in cli("export", "ws").rows if row["source"] == "machine")
    assert (
        by_machine["scored_by"].startswith("model ") and "Wording" in cli("explain", "ws", by_machine["essay_id"]).out
    )
    cli("reopen", "ws")
    assert not cli.status()["frozen"]


def read_twice(store, project, **options):
    names = batch_ids(store, project, **options)
    for scorer in ("Ann", "Bob"):
        record(store, project, names, scorer)
    assert advance(store, project) is None
    return names


def test_blind_reads_from_the_queue_serve_a_sealed_projects_audit_and_nobody_reads_again(store):
    project = start_sealed(store, ESSAYS[:60], batch_size=20, holdout=10)
    handle_of(store, project).set_rules(resolution="sum")
    read_twice(store, project := find_project(store))
    project = screened(store, project)
    handle_of(store, project).queue_doubtful(handle_of(store, project).doubtful(5))
    queued = read_twice(store, project, review=True)
    handle_of(store, project).freeze()
    assert "not served again: 5." in handle_of(store, project).audit(30)
    assert record(store, project, names := batch_ids(store, project), "Ann")["first"] == 25
    assert set(queued).isdisjoint(names)
    assert progress(store, project.id).unfinished == 25
    assert record(store, project, batch_ids(store, project, second_reader="Bob"), "Bob")["second"] == 25
    assert reporting.report(store, find_project(store)).provisional is None


def test_an_emptied_queue_is_served_no_more_but_a_flagged_essay_still_is(store, trained):
    lead = handle_of(store, trained)
    lead.queue_doubtful(lead.doubtful(3))
    screened(store, trained, [Essay("short", "No.")])
    assert advance(store, trained) is None and len(batch_ids(store, trained)) == 4
    lead.fill_queue(clear=True)
    assert advance(store, trained) is None and batch_ids(store, trained) == ["short"]


def test_the_queues_file_given_again_is_no_audit_of_a_sealed_project(store, sealed):
    handle_of(store, sealed).freeze()
    handle_of(store, sealed).queue_doubtful(handle_of(store, sealed).doubtful(20))
    record(store, sealed, queued := batch_ids(store, sealed, review=True))
    handle_of(store, sealed).audit(60)
    served = batch_ids(store, sealed)
    assert 40 <= len(served) < 60 and set(queued).isdisjoint(served)
    assert record(store, sealed, queued)["unchanged"] == 20 and batch_ids(store, sealed) == served


def test_the_report_keeps_every_essay_that_the_machine_delivered(store):
    reach_the_goal(store, project := start_project(store, ESSAYS, holding=False))
    by_machine = [row for row in rows_of(store, project).values() if row["source"] == "machine"]
    assert any(row["flags"] for row in by_machine)
    handle_of(store, project).freeze()
    handle_of(store, project).audit(len(by_machine))
    record(store, project, batch_ids(store, project))
    handle_of(store, project).hold_flagged(True)
    assert reporting.report(store, find_project(store)).sections[0].main[0].essays == len(by_machine)


def test_a_late_copy_is_held_before_it_is_screened(store, frozen):
    rows = rows_of(store, frozen)
    original = max((each for each in ESSAYS if rows[each.id]["source"] == "machine"), key=lambda each: len(each.text))
    add_late(store, frozen, [Essay("copy", original.text)])
    assert rows_of(store, frozen)["copy"]["source"] == "pending"
    after = rows_of(store, screened(store, frozen))
    assert (after["copy"]["source"], after["copy"]["flags"]) == ("pending", "near-copy")
    assert after[original.id]["score"] == rows[original.id]["score"]


def test_no_queued_essay_is_left_pending_unseen(store, trained):
    handle_of(store, trained).queue_doubtful(handle_of(store, trained).doubtful(3))
    handle_of(store, trained).set_aside([last := batch_ids(store, trained, review=True)[-1]])
    handle_of(store, trained).freeze()
    record(store, trained, batch_ids(store, trained, review=True))
    rows = rows_of(store, trained)
    assert rows[last]["source"] == "machine" and all(row["source"] != "pending" for row in rows.values())


def test_the_budget_pays_for_second_reads(store):
    project = start_project(store, ESSAYS[:120])
    handle_of(store, project).set_rules(resolution="sum")
    handle_of(store, project).set_goal(budget=55)
    while batch_ids(store, project):
        read_twice(store, project)
    assert (progress(store, project.id).outlook.made, progress(store, project.id).outlook.is_spent) == (54, True)
