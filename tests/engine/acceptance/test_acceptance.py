"""The figures, their verdicts, the stopping rule and `annotate evaluate`."""

import json

import numpy as np
import pandas as pd
import pytest

from annotate.engine.acceptance import figures
from annotate.engine.acceptance.figures import Figure, Sample
from annotate.engine.acceptance.stopping import Evidence, Room, advise
from annotate.engine.metrics import Estimate, prmse, qwk, qwk_interval
from tests.helpers import write_csv


def scores(n, noise=0.4, seed=0):
    """Two people and a machine, who each see the true score through the same noise."""
    rng = np.random.default_rng(seed)
    true = rng.normal(2, 0.9, n)
    return [np.rint(true + rng.normal(0, noise, n)).clip(0, 4) for _ in range(3)]


def sample(n, **options):
    first, second, machine = scores(n, **options)
    return Sample(first, machine, machine, np.column_stack([first, second]))


def verdicts_of(human, machine):
    human, machine = np.array(human, float), np.array(machine, float)
    return {each.key: each.verdict for each in figures.overall(Sample(human, machine, machine, human[:, None]))}


def test_a_few_essays_off_the_usual_score_decide_nothing():
    for human, machine in ([1] * 74 + [0] * 3, [1] * 77), ([1] * 75 + [0] * 2, [0] + [1] * 76):
        assert not {"fails", "meets"} & set(verdicts_of(human, machine).values())
    assert verdicts_of([1] * 62 + [0] * 15, [1] * 77)["qwk"] == "fails"


def evaluate(cli, *options, file="t.csv"):
    return json.loads(cli("evaluate", file, "--json", *options).out)


def test_prmse_matches_rsmtool(cli, corpora):
    humans = [word for number in range(1, 5) for word in ("--human", f"h{number}")]
    found = evaluate(cli, "--machine", "system", *humans, file=corpora / "rsmtool" / "prmse_data.csv")
    assert found["prmse"] == pytest.approx(0.5409673, abs=5e-7)


def test_prmse_is_the_share_of_true_variance_however_noisy_the_reads():
    rng = np.random.default_rng(0)
    true = rng.normal(size=40_000)
    reads = true[:, None] + rng.normal(size=(len(true), 2))
    reads[::2, 1] = np.nan
    assert prmse(reads, true + rng.normal(0, 0.5, len(true))) == pytest.approx(0.75, abs=0.02)
    assert prmse(reads[::2], true[::2]) is None


def test_every_interval_covers_the_populations_figure():
    def every(own):
        groups = ["a" if row % 3 else "b" for row in range(len(own))]
        return {each.key: each.estimate for each in [*figures.overall(own), *figures.by_group(own, groups)]}

    true, runs = every(sample(30_000)), [every(sample(100, seed=seed)) for seed in range(1, 41)]
    for key, figure in true.items():
        assert sum(run[key].low <= figure.value <= run[key].high for run in runs) >= 34, key
        spread, width = (
            np.std([run[key].value for run in runs]),
            np.mean([run[key].high - run[key].low for run in runs]),
        )
        assert width < 7 * spread, key


@pytest.mark.parametrize(
    ("estimate", "essays", "verdict", "needed"),
    [
        ((0.0, -0.1, 0.1), 100, "meets", None),
        ((0.3, 0.16, 0.44), 100, "fails", None),
        ((-0.3, -0.44, -0.16), 100, "fails", None),
        ((0.1, 0.001, 0.199), 100, "undecided", 400),
        ((0.2, 0.101, 0.299), 100, "undecided", 400),
        ((0.15, 0.05, 0.25), 100, "undecided", None),
        ((0.0, 0.0, 0.0), 8, "undecided", 30),
    ],
)
def test_a_verdict_needs_the_whole_interval(estimate, essays, verdict, needed):
    figure = Figure("smd", "SMD", Estimate(*estimate), essays, -0.15, 0.15)
    assert (figure.verdict, figure.needed) == (verdict, needed)


def test_evaluate_finds_the_group_that_the_machine_favours(cli):
    first, second, machine = scores(1500)
    group = np.resize(["x", "y", " Y", "y", "y", "y"], 1500)
    machine = (machine + (group == "x")).clip(0, 4)
    table = pd.DataFrame({"a": first, "b": np.where(np.arange(1500) < 500, second, np.nan), "m": machine, "g": group})
    table.to_csv("t.csv", sep=";", decimal=",", index=False)
    found = evaluate(cli, "--machine", "M", "--human", "a", "--human", "b", "--group", "g")
    z = (table[["a", "m"]] - table[["a", "m"]].mean()) / table[["a", "m"]].std()
    assert found["groups"]["g"].keys() == {"x", "y"} and found["groups"]["g"]["x"]["verdict"] == "fails"
    assert found["groups"]["g"]["x"]["difference"] == pytest.approx((z.m - z.a)[group == "x"].mean())
    assert found["smd"] == pytest.approx((machine.mean() - first.mean()) / first.std(ddof=1))
    assert found["r"] == pytest.approx(table.a.corr(table.m)) and found["exact"] == np.mean(first == machine)
    assert found["qwk_fall"] == pytest.approx(qwk(first[:500], second[:500]) - qwk(first[:500], machine[:500]))
    assert "fails" in cli("evaluate", "t.csv", "--machine", "m", "--human", "a", "--group", "g").out


def test_the_mean_difference_is_judged_in_the_pooled_sd(cli):
    human, machine = np.tile([1, 2, 2, 2, 2, 2, 2, 3], 500), np.tile([0, 0, 1, 2, 2, 4, 4, 4], 500)
    write_csv("t.csv", ["h", "m"], zip(human, machine, strict=True))
    found = evaluate(cli, "--machine", "m", "--human", "h")
    assert found["smd"] == pytest.approx(0.25, abs=1e-3) and found["smd_low"] > 0.15
    assert found["smd_pooled"] == pytest.approx(0.125 / np.sqrt((human.var() + machine.var()) / 2), abs=1e-3)
    assert (found["smd_pooled_verdict"], found["smd_pooled_needed"]) == ("meets", None)


def test_qwk_and_r_are_given_before_and_after_rounding(cli):
    human = scores(100)[0]
    machine = human + np.random.default_rng(1).uniform(-0.45, 0.45, 100)
    write_csv("t.csv", ["h", "m"], zip(human, machine, strict=True))
    found = evaluate(cli, "--machine", "m", "--human", "h")
    assert [found["qwk"], found["r"]] == pytest.approx([1, 1])
    assert found["qwk_unrounded"] == pytest.approx(qwk(human, machine))
    assert found["r_unrounded"] == pytest.approx(np.corrcoef(human, machine)[0, 1])


def test_evaluate_takes_labels_half_points_and_gaps(cli):
    write_csv("t.csv", ["h", "m"], [("A1", "a1"), ("A2", "B1"), ("B1", "B1"), ("NA", "A1"), ("A2", "")] * 3)
    assert "row 2, m" in cli("evaluate", "t.csv", "--machine", "m", "--human", "h", fails=True).err
    found = evaluate(cli, "--machine", "m", "--human", "h", "--scale", "A1,A2,B1")
    assert (found["essays"], found["prmse"], found["qwk"]) == (9, None, pytest.approx(qwk([0, 1, 2], [0, 2, 2])))
    write_csv("t.csv", ["h", "m"], [(1, 1.1), (1.5, 2.1), (2, 1.1), (2.5, 9)] * 2)
    found = evaluate(cli, "--machine", "m", "--human", "h")
    assert (found["exact"], found["adjacent"]) == (0.5, 0.75)


def test_evaluate_counts_in_steps_whatever_the_labels(cli):
    human, _, machine = (each.astype(int) for each in scores(200, noise=0.8))
    found = []
    for labels, options in (
        ([0, 1, 2, 3, 4], []),
        ([0, 10, 20, 30, 40], []),
        ([0, 1, 2, 5, 10], ["--scale", "0,1,2,5,10"]),
    ):
        write_csv("t.csv", ["h", "m"], np.array(labels)[np.column_stack([human, machine])].tolist())
        found.append([evaluate(cli, "--machine", "m", "--human", "h", *options)[key] for key in ("qwk", "adjacent")])
    assert found[0][1] < 1 and found[1:] == [pytest.approx(found[0])] * 2
    write_csv("t.csv", ["h", "m"], [(1, 99), (2, 2), (3, 3)])
    assert "off the scale" in cli("evaluate", "t.csv", "--machine", "m", "--human", "h", "--scale", "0-4").err


def evidence(n, noise, training=100):
    human, _, machine = scores(n, noise, seed=3)
    return Evidence(found := qwk_interval(human, machine), n, [(training, found.value)])


def test_the_four_kinds_of_advice():
    room, good, close = Room(25, 2000, 100, 1000), evidence(100, 0.15), evidence(100, 0.4)
    assert advise([good], 0.7, 2, room).step == "ready"
    more = advise([good, close], goal := close.qwk.value - 0.05, 2, room)
    assert more.step == "holdout" and 0 < more.enlarge_by <= 100 and more.reads > more.enlarge_by
    assert advise([evidence(500, 0.5, 25)], evidence(500, 0.5).qwk.value, 1, Room(25, 2000, 500, 500)).step == "train"
    assert advise([evidence(100, 2.0)], 0.7, 2, room).step == "unreachable"
    assert advise([close], goal, 2, Room(25, 2000, 100, 1000, reads=0)).step == "unreachable"
    assert advise([evidence(20, 0.01)], 0.7, 2, Room(25, 2000, 20, 1000)).step != "ready"


def test_the_bound_is_below_a_plain_one_sided_one_and_falls_with_each_look():
    one = evidence(100, 0.4)
    plain = np.tanh(np.arctanh(one.qwk.value) - 1.66 * one.error)
    assert plain > one.bound(1) > one.bound(2) > one.bound(20)
