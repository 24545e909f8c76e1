"""The report of `annotate reproduce multitask`: our figures beside the paper's."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from annotate.files.fce import Corpus
from annotate.models import READER
from annotate.simulation.figures import COLOURS
from annotate.simulation.multitask import analysis
from annotate.simulation.multitask.experiment import ALL_THREE, Results, Study
from annotate.simulation.report import Report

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


def report(corpus: Corpus, study: Study, results: Results) -> Report:
    trials = analysis.trials(corpus, results)
    page = Report("Cummins & Rei's multi-task scorer, reproduced")
    page.tables = {"results": trials[analysis.COLUMNS], "runs": trials}
    method = (
        f"Preset: {study.preset}. Encoder: {study.encoder}. Word vectors: {study.vectors or 'from the encoder'}. "
        f"Seeds: {study.seeds} for Table 3, and {study.other_seeds or study.seeds} for the rest. "
        f"Gamma of the BiLSTM: {results.gamma}."
    )
    page.add("What was run", "\n".join([*corpus.notes, method]))
    for name, (title, measures, rows) in TABLES.items():
        _add_table(page, name, title, trials, measures, rows)
    if not (claims := analysis.claims(corpus, results)).empty:
        page.tables["bootstrap"] = claims
        text = "The gain on test, as a mean over seeds, with a 95% interval from a paired bootstrap over candidates."
        page.add("Does error detection improve scoring?", text, claims.round(3))
    if results.sweep:
        page.tables["figure2"] = sweep = analysis.sweep(results)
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
    paper = analysis.PUBLISHED.reindex(rows)[measures]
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
