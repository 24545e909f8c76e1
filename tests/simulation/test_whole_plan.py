"""`simulate --plan`, from the command, from Python and as a job."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import annotate
from annotate.domain import STANDARD, Goal, Scale
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset
from annotate.parallel import HERE
from annotate.services import lanes, simulating, worker
from annotate.simulation import replay, whole_plan
from annotate.simulation.rehearsal import Cohort, rehearse
from annotate.simulation.whole_plan import Rehearsals
from annotate.store import simulations
from tests.helpers import POINTS, TEXTS

DATASET = Dataset.of("demo", [*TEXTS[:160], TEXTS[0], "asdf " * 80], [*POINTS[:160], POINTS[0], 0], Scale.parse("0-4"))
SCORED = pd.DataFrame({"essay": DATASET.texts, "score": DATASET.points})


def tables(folder, dataset=DATASET, progress=lambda _: None, **asked):
    return whole_plan.tables([dataset], Rehearsals(**asked), folder, HERE, progress)


def test_a_run_is_the_rehearsal_of_its_seed(tmp_path):
    [run] = Rehearsals(qwk=0.8, of="delivered", runs=1).each([DATASET])
    cohort = Cohort.of(DATASET, run.seed)
    stages = list(rehearse(cohort, Goal(0.8)))
    made = tables(tmp_path, qwk=0.8, of="delivered", runs=1)
    [end] = made["runs"].itertuples()
    assert made["rounds"]["reads"].tolist() == [stage.reads for stage in stages]
    assert (end.essays, end.outcome, end.flagged_reads) == (162, "ready", cohort.held.sum())
    assert (end.delivered_qwk, end.machine_qwk) == (stages[-1].truth.delivered, stages[-1].truth.machine)

    truth = replace(stages[-1].truth, delivered=0.85, machine=0.75, agreement=0.8, differing=20)
    last = replace(stages[-1], truth=truth)
    met = Goal(0.8), Goal(0.79, "standard"), Goal(0, "differ", 0.15)
    missed = Goal(0.9), Goal(0.8, "machine"), STANDARD, Goal(0, "differ", 0.1)
    assert [whole_plan.is_wrongly_ready(last, goal) for goal in (*met, *missed)] == [False] * 3 + [True] * 4
    assert not whole_plan.is_wrongly_ready(replace(last, plan=replace(last.plan, is_ready=False)), Goal(0.9))


@pytest.mark.parametrize(
    ("asked", "goal"),
    [({}, ["standard", 0.83]), ({"qwk": 0.75}, ["standard", 0.75]), ({"differ": 12.5}, ["differ", 12.5])],
)
def test_the_goal_is_the_standard_unless_another_is_named_and_the_result_is_in_students(tmp_path, asked, goal):
    runs = annotate.simulate(SCORED, tmp_path, plan=True, runs=1, **asked)["runs"]
    [end] = runs.itertuples()
    assert [end.of, end.goal] == goal and not end.wrongly_ready
    assert 0 < end.students_differing < end.students_by_machine <= 162 - end.reads
    assert f"another for {end.students_differing:.0f} of them" in (tmp_path / "report.html").read_text("utf-8")


def test_it_resumes_but_only_for_the_same_settings(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tables(tmp_path, progress=interrupt, runs=2, budget=50)
    with (tmp_path / replay.FILE).open("a") as file:
        file.write('\n{"cut sh')
    shares = []
    resumed = tables(tmp_path, progress=shares.append, runs=2, budget=50)
    assert shares == [1]
    assert resumed["rounds"].equals(tables(tmp_path / "afresh", runs=2, budget=50)["rounds"])
    assert resumed["runs"]["machine_qwk"].nunique() == 2
    assert tables(tmp_path, runs=1, budget=40)["runs"]["reads"].tolist() == [40]


@pytest.mark.parametrize("texts", [TEXTS[:2], TEXTS[:20], [TEXTS[0]] * 4])
def test_a_tiny_pool_is_read_whole_and_is_not_wrongly_ready(tmp_path, texts):
    dataset = Dataset.of("tiny", texts, [place % 2 for place in range(len(texts))], Scale.parse("0-1"))
    asked = Rehearsals(of="machine", runs=1)
    result = whole_plan.simulate([dataset], asked, tmp_path, HERE, lambda _: None).sections[0].text
    assert "In 1 of 1 run, it ended only because people had read every essay" in result
    assert "wrongly ready in 0 of 1 run" in result and "nan" not in result


def test_the_sentence_keeps_unfinished_runs_out_of_the_count_of_reads():
    runs = pd.DataFrame(
        {
            "outcome": ["ready", "ready", "ready", "out of budget"],
            "reads": [100, 125, 300, 400],
            "flagged_reads": [4, 4, 4, 1],
            "wrongly_ready": [True, False, False, False],
            "delivered_qwk": [0.6, 0.8, 0.8, 0.9],
            "machine_qwk": [0.5, 0.6, 0.6, 0.7],
        }
    ).assign(dataset="Q1", model="gp", strategy="variance", goal=0.7, of="delivered", essays=1500)
    assert whole_plan.conclusions(runs) == [
        "On “Q1” with gp and variance, the goal of delivered QWK 0.7 took a median of 125 reads (100 to 300) of 1,500 "
        "essays, with 4 of those reads on flagged essays. Those counts leave out 1 of 4 runs, in which the budget ran "
        "out first. The plan was wrongly ready in 1 of 4 runs. The true delivered QWK was 0.800 (0.600 to "
        "0.900), and the machine's own was 0.600 (0.500 to 0.700)."
    ]
    assert "the budget of 400 reads, of 1,500 essays, ran out in every run" in whole_plan.conclusions(runs[3:])[0]


def test_the_command_and_python_agree_on_each_dataset(cli, tmp_path):
    SCORED.assign(task=["a", "b"] * 81).to_csv("scored.csv", index=False)
    options = {"qwk": 0.95, "of": "machine", "budget": 55, "runs": 1, "seed": 3, "dataset_column": "task"}
    flags = [str(part) for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    cli("simulate", "scored.csv", "--out", "command", "--plan", *flags)
    runs = annotate.simulate("scored.csv", "python", plan=True, **options)["runs"]
    assert runs[["dataset", "reads", "outcome"]].to_numpy().tolist() == [[name, 55, "out of budget"] for name in "ab"]
    for name in ("runs.csv", "rounds.csv", "delivered-2.png", "report.html"):
        assert (tmp_path / "command" / name).read_bytes() == (tmp_path / "python" / name).read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"qwk": 80}, "between 0 and 1"),
        ({"of": "people"}, "not of 'people'"),
        ({"budget": -1}, "1 read or more"),
        ({"model": "bilstm"}, "too slow"),
        ({"strategies": []}, "at least one"),
        ({"sizes": [50]}, "leave out"),
        ({"trials": 2}, "leave out"),
        ({"plan": False, "budget": 0}, "whole plan"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_work(tmp_path, options, message):
    with pytest.raises(AnnotateError, match=message):
        annotate.simulate(SCORED, tmp_path / "out", **{"plan": True} | options)
    assert not (tmp_path / "out").exists()


def test_it_is_a_job_beside_one_that_an_earlier_release_stored(store):
    stored = {"models": ["gp"], "strategies": ["random"], "sizes": [10], "batch_size": 25, "runs": 2, "trials": 1}
    essays = ["old", TEXTS[:40], list(map(int, POINTS[:40])), list("01234"), 0]
    with store.writing() as db:
        old = simulations.add(db, "old", json.dumps({"plan": stored | {"seed": 0}, "essays": essays}))
        lanes.request(db, old, lanes.SIMULATE)
    new = simulating.start(store, DATASET, Rehearsals(qwk=0.99, budget=50, runs=1))
    for _ in range(2):
        assert worker.run_next(store, lanes.LANES[lanes.SIMULATE])
    assert [simulating.is_of_whole_plan(store, each) for each in (old, new)] == [False, True]
    assert simulating.table(store, old, "curves")["size"].tolist() == [10, 10]
    assert simulating.table(store, new, "runs")["reads"].tolist() == [50]
    with store.reading() as db:
        assert simulations.request(db, new) is None
