import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from annotate.domain import Scale
from annotate.engine.learner import Learner
from annotate.errors import AnnotateError
from annotate.files.corpora import Dataset, read_asap
from annotate.simulation import replay
from annotate.simulation.miel import experiment, published
from tests.helpers import POINTS, TEXTS
from tests.walkthroughs import study

DATASETS = [Dataset.of(name, TEXTS[:100], POINTS[:100], Scale.parse("0-4")) for name in "356"]


def test_algorithm_1_has_1890_trials():
    chains = experiment.chains(DATASETS, False, 0, experiment.RUNS, experiment.TRIALS)
    assert sum(len(chain.sizes) for chain in chains) == 1890
    assert len({chain.split_seed for chain in chains}) == 9


@pytest.mark.parametrize(("strategy", "asked"), [("kmeans", [(10, 0), (20, 0)]), ("confidence", [(10, 0), (10, 10)])])
def test_unsupervised_methods_pick_afresh_and_active_ones_grow(strategy, asked, monkeypatch):
    monkeypatch.setattr(experiment, "SIZES", (10, 20))
    monkeypatch.setattr(experiment, "STEP", 10)
    calls, pick = [], Learner.pick
    monkeypatch.setattr(Learner, "pick", lambda *given: calls.append((given[2], len(given[3]))) or pick(*given))
    replay.run(
        DATASETS[0], next(each for each in experiment.chains(DATASETS, False, 0, 1, 1) if each.strategy == strategy)
    )
    assert calls == asked


def test_the_published_tables_are_whole():
    cells = published.differences()
    assert len(cells) == 108 and round(cells["paper_difference"].abs().mean(), 3) == 0.018


def test_the_t_test_matches_scipy():
    a, b = np.random.default_rng(0).normal([[0], [0.6]], size=(2, 15))
    assert experiment.t_test(a, b) == pytest.approx(stats.ttest_ind(a, b).pvalue)


def test_equation_1_is_recovered_and_solved():
    x = np.repeat(np.array(published.SIZES, float), 3)
    curve = experiment.LogCurve.fit(x, 0.04 * np.log(3 * (x - 60)) + 0.4)
    assert (curve.a, curve.c) == pytest.approx((0.04, 60), rel=1e-3)
    assert (curve.size_for(curve(380), 600), curve.size_for(curve(700), 600)) == (380, None)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONE])
def test_the_publishers_file_with_its_stray_bytes(tmp_path, quoting):
    rows = [
        ("essay_id", "essay_set", "essay", "domain1_score"),
        (1, 1, "Other", 12),
        (2, 3, '"Café" he said', 3),
        (3, 5, "a~", 4),
    ]
    with (path := tmp_path / "training_set_rel3.tsv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(
            file, delimiter="\t", quoting=quoting, quotechar='"' if quoting == csv.QUOTE_MINIMAL else None
        ).writerows(rows)
    path.write_bytes(path.read_bytes().replace(b"~", b"\x9d"))
    three, five = read_asap(path, [3, 5])
    assert (three.texts, three.points, len(three.scale), five.texts) == (['"Café" he said'], [3], 4, ["a\ufffd"])
    assert read_asap(tmp_path, [3]) == [three]
    with pytest.raises(AnnotateError, match="essay_set 6"):
        read_asap(path, [6])


def test_one_trial_of_the_whole_paper_on_asap(corpora, cli):
    cli(*study.quick_look_at_miel(corpora / "asap"))
    trials = pd.read_csv("out/miel/trials.csv")
    assert len(trials) == 3 * (7 + 4) * 6
    on_five = trials.query("dataset == 5 and model == 'naive-bayes'").groupby("strategy")["qwk"].mean()
    assert on_five["mmd-euclidean"] + 0.02 < on_five["random"] > 0.74
    wanted = [*(f"table{n}.csv" for n in range(2, 6)), *(f"figure{n}.png" for n in range(1, 6)), "proposals.csv"]
    assert all(Path("out/miel", name).stat().st_size for name in wanted)
    page = Path("out/miel/report.html").read_text()
    assert page.count("data:image/png") == 5 and "<small>-0.127***</small>" in page
