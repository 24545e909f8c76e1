import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from annotate.domain import Scale
from annotate.engine import sampling
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.selection import STRATEGIES
from annotate.errors import AnnotateError
from annotate.files import Source
from annotate.files.corpora import Dataset, read_datasets
from annotate.files.reading import read_table
from annotate.parallel import Workers
from annotate.services import lanes, simulating, worker
from annotate.simulation import replay, summary
from annotate.simulation.comparison import Plan
from annotate.simulation.replay import FILE
from tests.helpers import DEMO, POINTS, TEXTS, batch_ids, record, score_round, start_sealed, write_csv

DATASET = Dataset.of("demo", TEXTS[:100], POINTS[:100], Scale.parse("0-4"))
PLAN = Plan(["gp", "naive-bayes"], ["random", "variance", "kmeans", "committee"], [10, 25], 10, runs=2, trials=2)


def picks(learner, points, strategy):
    asked = []
    list(replay.grow(learner, lambda row: asked.append(row) or points[row], "gp", strategy, [5, 15], 5))
    return asked


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_simulator_picks_what_a_sealed_project_picks(store, strategy):
    project = start_sealed(store, strategy=strategy, seed=3)
    pool = sampling.units(TEXTS[:80], 3)[0][project.barred :]
    simulated = picks(Learner.over([TEXTS[i] for i in pool], 5, 3), [POINTS[i] for i in pool], strategy)
    for start in (0, 5, 10):
        live = set(score_round(store, project)) & {DEMO[index].id for index in pool}
        assert live == {DEMO[pool[row]].id for row in simulated[start : start + 5]}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_pick_depends_on_the_holdouts_scores_or_any_other_that_was_not_asked_for(strategy):
    order = sampling.units(DATASET.texts, 1)[0]
    honest = replay.split(DATASET, 1)
    asked = picks(honest.learner, honest.pool_points, strategy)
    seen = {order[len(honest.holdout) + row] for row in asked}
    changed = [point if index in seen else (point + 2) % 5 for index, point in enumerate(DATASET.points)]
    # This split also takes its features from the whole dataset's, as the runner's splits do.
    tampered = replay.split(replace(DATASET, points=changed), 1, Texts(DATASET.texts))
    assert (tampered.holdout_points != honest.holdout_points).all()
    assert picks(tampered.learner, tampered.pool_points, strategy) == asked


def test_measuring_inside_a_round_changes_no_pick():
    learner = Learner.over(TEXTS[:100], 5, 0)
    often, once = (
        list(replay.grow(learner, POINTS.__getitem__, "gp", "confidence", sizes, 10)) for sizes in ([4, 13, 20], [20])
    )
    assert [len(scores) for scores, _ in often] == [4, 13, 20] and often[-1][0] == once[-1][0]


def test_a_text_that_occurs_twice_is_never_on_both_sides():
    essays = replay.split(Dataset.of("twice", TEXTS[:50] * 2, POINTS[:50] * 2, DATASET.scale), 0)
    assert sorted([*essays.holdout.texts, *essays.learner.working_set({})[1].texts]) == sorted(Texts(TEXTS[:50]).texts)


def run(folder, workers, plan=PLAN, progress=lambda _: None, dataset=DATASET):
    return replay.run_chains([dataset], plan.chains([dataset]), folder, workers, progress)


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return run(tmp_path_factory.mktemp("serial"), Workers(1))


def test_two_processes_give_the_same_trials(trials, tmp_path):
    pd.testing.assert_frame_equal(run(tmp_path, Workers(2)), trials, check_exact=True)


def test_a_dask_cluster_gives_the_same_trials(trials, tmp_path):
    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        on_cluster = run(tmp_path, Workers(scheduler=cluster.scheduler_address))
        assert cluster.scheduler.n_tasks == len(PLAN.chains([DATASET]))
    pd.testing.assert_frame_equal(on_cluster, trials, check_exact=True)


def test_an_interrupted_run_resumes(trials, tmp_path):
    def interrupt(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, Workers(1), progress=interrupt)
    with (tmp_path / FILE).open("a") as journal:
        journal.write('\n{"cut sho')
    steps = []
    pd.testing.assert_frame_equal(run(tmp_path, Workers(1), progress=steps.append), trials, check_exact=True)
    assert len(steps) == len(PLAN.chains([DATASET])) // 2


def test_results_are_not_reused_for_other_scores_or_another_seed(tmp_path):
    plan = Plan(["gp"], ["random"], [10], runs=1)
    other = Dataset.of("demo", TEXTS[:100], POINTS[100:200], DATASET.scale)
    changes = ({"plan": plan}, {"plan": replace(plan, seed=1)}, {"plan": plan, "dataset": other})
    assert len({run(tmp_path, Workers(1), **change)["qwk"][0] for change in changes}) == 3


def test_gains_are_paired_by_run_and_reads_saved_are_read_off_the_curves():
    figures = {"random": {50: 0.6, 100: 0.7}, "variance": {50: 0.65, 100: 0.75}, "kmeans": {50: 0.5, 100: 0.6}}
    rows = [
        ("d", run, trial, "gp", strategy, size, value + shift)
        for run, shift in enumerate([-0.1, 0, 0.1])
        for trial in range(4)
        for strategy, curve in figures.items()
        for size, value in curve.items()
    ]
    curves = summary.curves(pd.DataFrame(rows, columns=replay.COLUMNS))
    row = curves.set_index(["strategy", "size"]).loc["variance", 50]
    assert [row["gain_low"], row["gain_high"]] == pytest.approx([0.05, 0.05])
    assert row["qwk_high"] - row["qwk"] == pytest.approx(4.303 * 0.1 / np.sqrt(3), abs=1e-4)
    saved = summary.reads_saved(curves.round(6))["reads_saved"]
    assert saved[0] in (24, 25) and pd.isna(saved[1])


def datasets(text, **options):
    return read_datasets(read_table(Source("a.csv", text.encode())), 0, 1, **options)


def test_the_scale_is_inferred_with_the_points_that_nobody_got():
    [found] = datasets("essay;score\na;1\nb;2,5\nc;\n;2\n")
    assert (found.scale.labels, found.points, found.dropped) == (("1", "1.5", "2", "2.5"), [0, 3], 2)


def test_labels_need_a_scale_and_a_column_can_split_the_table():
    text = "essay,score,set\na,B1,x\nb,A2,y\nc,A1,x\n"
    with pytest.raises(AnnotateError, match=r"row 2: .*--scale"):
        datasets(text)
    found = datasets(text, scale=Scale.parse("A1,A2,B1"), split_by=2)
    assert [(each.name, each.points) for each in found] == [("x", [2, 0]), ("y", [1])]


def test_the_command_writes_trials_tables_figures_and_a_page(cli):
    write_csv("<b>.csv", ["id", "essay", "grade"], [(n, TEXTS[n], POINTS[n]) for n in range(60)])
    options = ["simulate", "<b>.csv", "--out", "out", "--runs", 2, "--jobs", 1, "--sizes"]
    assert "more than the 42 essays" in cli(*options, "10,50", fails=True).err
    assert not Path("out").exists()
    cli(*options, "10,20")
    table = pd.read_csv("out/trials.csv")
    assert list(table.columns) == replay.COLUMNS and len(table) == 2 * 2 * 2
    assert Path("out/curves-1.png").read_bytes().startswith(b"\x89PNG")
    page = Path("out/report.html").read_text()
    assert "length-only" in page and "&lt;b&gt;" in page and "<b>" not in page and "http" not in page


def test_a_waiting_simulation_holds_up_no_round_and_keeps_no_essays_afterwards(store, project):
    simulation_id = simulating.start(store, DATASET, Plan(["gp"], ["random"], [10], runs=2))
    record(store, project, batch_ids(store, project))
    assert worker.run_next(store, lanes.ROUNDS) and batch_ids(store, project)
    assert simulating.listing(store)[0][1].state == "waiting"
    assert worker.run_next(store, lanes.LANES[lanes.SIMULATE])
    assert simulating.table(store, simulation_id, "curves")["model"].tolist() == ["gp", "length-only"]
    with store.reading() as db:
        assert json.dumps(TEXTS[99])[1:40] not in "".join(db.iterdump())
    simulating.delete(store, simulation_id)
    assert simulating.listing(store) == []
