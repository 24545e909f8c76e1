"""The report of `annotate reproduce multitask`: our figures beside the paper's."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy.stats import rankdata

from annotate.arrays import Floats, Ints
from annotate.engine.metrics import qwk
from annotate.engine.models import READER
from annotate.files.corpora import SCALE_SIZE, Corpus
from annotate.simulation.multitask.experiment import ALL_THREE, Outcome, Results, Study, best_on_dev
from annotate.simulation.summary import COLOURS, Report

NAMES = {"precision": "Precision", "recall": "Recall", "f05": "F0.5", "spearman": "Spearman", "qwk": "QWK"}
DETECTION, SCORING = ["precision", "recall", "f05"], ["spearman", "qwk"]
TABLES = {
    "table2": ("Table 2: error detection", DETECTION, [("bilstm", each) for each in ("ged", "ged+lm", ALL_THREE)]),
    "table3": ("Table 3: scoring", SCORING, [("bilstm", each) for each in ("aes", "aes+lm", "aes+ged", ALL_THREE)]),
    "table4": (
        "Table 4: against mean-pooling LSTMs, in place of NEA",
        SCORING,
        [("lstm-50", "aes"), ("lstm-300", "aes"), ("bilstm", ALL_THREE)],
    ),
    "transformer": (
        "Beyond the paper",
        DETECTION + SCORING,
        [*(("transformer", each) for each in ("aes", "ged", "aes+ged")), (READER, "aes")],
    ),
}
COLUMNS = ["model", "objective", "seed", "qwk", "spearman", "f05"]
RESAMPLES = 2000

# The paper's Tables 2, 3 and 4.
PUBLISHED = pd.DataFrame(
    [
        ("bilstm", "ged", 0.492, 0.251, 0.413, None, None),
        ("bilstm", "ged+lm", 0.588, 0.221, 0.442, None, None),
        ("bilstm", "aes", None, None, None, 0.334, 0.324),
        ("bilstm", "aes+lm", None, None, None, 0.376, 0.347),
        ("bilstm", "aes+lm+ged", 0.543, 0.265, 0.449, 0.537, 0.459),
        ("lstm-50", "aes", None, None, None, 0.416, 0.352),
        ("lstm-300", "aes", None, None, None, 0.417, 0.373),
    ],
    columns=["model", "objective", "precision", "recall", "f05", "spearman", "qwk"],
).set_index(["model", "objective"])

# Does error detection improve scoring? Each claim is a model, and its objective with and without.
CLAIMS = [("bilstm", "aes+lm+ged", "aes+lm"), ("bilstm", "aes+lm+ged", "aes"), ("transformer", "aes+ged", "aes")]


def report(corpus: Corpus, study: Study, results: Results) -> Report:
    trials = trials_table(corpus, results)
    page = Report("Cummins & Rei's multi-task scorer, reproduced")
    page.tables = {"results": trials[COLUMNS], "runs": trials}
    method = (
        f"Preset: {study.preset}. Encoder: {study.encoder}. Word vectors: {study.vectors or 'from the encoder'}. "
        f"Seeds: {study.seeds} for Table 3, and {study.other_seeds or study.seeds} for the rest. "
        f"Gamma of the BiLSTM: {results.gamma}."
    )
    page.add("What was run", "\n".join([*corpus.notes, method]))
    for name, (title, measures, rows) in TABLES.items():
        _add_table(page, name, title, trials, measures, rows)
    if not (claims := claims_table(corpus, results)).empty:
        page.tables["bootstrap"] = claims
        text = "The gain on test, as a mean over seeds, with a 95% interval from a paired bootstrap over candidates."
        page.add("Does error detection improve scoring?", text, claims.round(3))
    if results.sweep:
        page.tables["figure2"] = sweep = sweep_table(results)
        text = "One seed. The paper's best gamma was 0.1 for scoring, and 0.4 for error detection."
        page.add("Figure 2: gamma on dev", text, sweep.round(3), ("figure2", _sweep_chart(sweep)))
    return page


def _add_table(
    page: Report, name: str, title: str, trials: pd.DataFrame, measures: list[str], rows: Sequence[tuple[str, str]]
) -> None:
    seeds = trials.groupby(["model", "objective"])[measures]
    mean, spread = seeds.mean(), seeds.std()
    if not (rows := [row for row in rows if row in mean.index]):
        return
    paper = PUBLISHED.reindex(rows)[measures]
    page.tables[name] = mean.loc[rows].join(paper.add_prefix("paper_")).reset_index()

    def text(table: pd.DataFrame, form: str) -> pd.DataFrame:
        return table.loc[rows].map(lambda value: "" if pd.isna(value) else form.format(value))

    cells = text(mean, "{:.3f}") + text(spread, " ± {:.3f}") + text(paper, "\n{:.3f}")
    note = "On test: the mean and standard deviation over seeds. The paper's figure is below ours."
    page.add(title, note, cells.rename(columns=NAMES).reset_index())


def _sweep_chart(sweep: pd.DataFrame) -> alt.Chart:
    lines = sweep.rename(columns={"dev_qwk": "Scoring, QWK", "dev_f05": "Error detection, F0.5"}).melt("gamma")
    return (
        alt.Chart(lines, width=480, height=260)
        .mark_line(point=True)
        .encode(
            x=alt.X("gamma:Q", scale=alt.Scale(domain=[0, 1])),
            y=alt.Y("value:Q", title="Best on dev"),
            color=alt.Color("variable:N", scale=alt.Scale(range=COLOURS), title=None),
        )
    )


def machine_scores(corpus: Corpus, outcome: Outcome) -> Floats:
    """On test. The LSTMs' are as they come, as in the paper. The others' are stretched."""
    is_stretched = outcome["settings"]["architecture"] in ("transformer", READER)
    return stretched(corpus, outcome) if is_stretched else np.array(outcome["test_scores"])


def stretched(corpus: Corpus, outcome: Outcome) -> Floats:
    """Test scores, under the linear map that gives dev's scores the human mean and spread."""
    scores = np.array(outcome["test_scores"])
    on_dev, human = np.array(outcome["dev_scores"]), np.array([essay.point for essay in corpus.dev])
    return human.mean() + (scores - on_dev.mean()) * human.std() / max(on_dev.std(), 1e-9)


def agreement(human: Ints, scores: Floats) -> dict[str, float]:
    """QWK is of whole points, and Spearman's rho of the scores before rounding."""
    rho = np.corrcoef(rankdata(human), rankdata(scores))[0, 1] if np.ptp(scores) and np.ptp(human) else 0.0
    return {"qwk": qwk(human, np.rint(scores).clip(0, SCALE_SIZE - 1)) or 0.0, "spearman": float(rho)}


def trials_table(corpus: Corpus, results: Results) -> pd.DataFrame:
    human = np.array([essay.point for essay in corpus.test])
    rows = []
    for (model, objective, seed), outcome in results.trials.items():
        row = {"model": model, "objective": objective, "seed": seed, **outcome.get("detection", {})}
        if "test_scores" in outcome:
            row |= agreement(human, machine_scores(corpus, outcome))
            row["qwk_stretched"] = agreement(human, stretched(corpus, outcome))["qwk"]
        at_half = outcome.get("detection_at_half", {}).get("f05")
        row |= {"f05_at_half": at_half, "epochs": len(outcome["history"]), "device": outcome["device"]}
        rows.append(row | {"detector": outcome.get("detector")})
    others = ["precision", "recall", "f05_at_half", "epochs", "device", "qwk_stretched", "detector"]
    return pd.DataFrame(rows, columns=[*COLUMNS, *others])


def sweep_table(results: Results) -> pd.DataFrame:
    rows = [(gamma, best_on_dev(each, "aes"), best_on_dev(each, "ged")) for gamma, each in results.sweep.items()]
    return pd.DataFrame(rows, columns=["gamma", "dev_qwk", "dev_f05"])


def claims_table(corpus: Corpus, results: Results) -> pd.DataFrame:
    def scores(model: str, objective: str) -> list[Floats]:
        return [machine_scores(corpus, each) for key, each in results.trials.items() if key[:2] == (model, objective)]

    human, rows = np.array([essay.point for essay in corpus.test]), []
    for model, joint, alone in CLAIMS:
        if (ours := scores(model, joint)) and (theirs := scores(model, alone)):
            rows += [(model, joint, alone, *row) for row in paired_bootstrap(human, ours, theirs, corpus.scripts)]
    return pd.DataFrame(rows, columns=["model", "objective", "against", "measure", "gain", "low", "high", "p"])


def paired_bootstrap(
    human: Ints, ours: Sequence[Floats], theirs: Sequence[Floats], scripts: Sequence[str]
) -> list[tuple[str, float, float, float, float]]:
    """The gain in each measure, as a mean over seeds, with its 95% interval and two-sided p.

    Candidates are resampled, not essays, since a candidate's two answers are alike.
    """

    def gain(rows: Ints) -> Floats:
        first, second = (
            [list(agreement(human[rows], seed[rows]).values()) for seed in side] for side in (ours, theirs)
        )
        return np.mean(first, axis=0) - np.mean(second, axis=0)

    rng, (names, script_of) = np.random.default_rng(0), np.unique(scripts, return_inverse=True)
    every = np.arange(len(human))
    draws = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
    gains = np.array([gain(np.repeat(every, counts[script_of])) for counts in draws])
    low, high = np.percentile(gains, [2.5, 97.5], axis=0)
    rarer_side = np.minimum((gains <= 0).sum(axis=0), (gains >= 0).sum(axis=0))
    p = np.minimum(2 * (rarer_side + 1) / (RESAMPLES + 1), 1)
    return list(zip(("qwk", "spearman"), gain(every), low, high, p, strict=True))
