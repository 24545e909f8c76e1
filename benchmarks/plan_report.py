"""The tables of benchmarks.plan."""

from itertools import pairwise

import numpy as np
import pandas as pd

WHOLE = {"goal .70": 0.7, "goal .90": 0.9}
GOALS = WHOLE | {"pool of 300": 0.7, "pool of 30": 0.7, "noise": 0.7}


def show(rows):
    def of(*studies):
        return pd.DataFrame([row for row in rows if row["study"] in studies])

    if len(projects := of(*GOALS)):
        _projects(projects)
        _forecasts(projects[projects["study"].isin([*WHOLE, "pool of 300"])])
    for title, studies in (("at 50, 100 and 150 reads", ["early"]), ("when ready", WHOLE)):
        if len(some := of(*studies)):
            _intervals(title, some)
    for study in ("strategies", "strategies in the plan"):
        if len(some := of(study)):
            _strategies(study, some)


def _print(title, table):
    print(f"\n{title}\n{table.round(3).to_string()}")


def _projects(table):
    by_machine = table["by machine"] > 0
    table = table.assign(used=by_machine, wrong=by_machine & (table["delivered"] < table["study"].map(GOALS)))
    table["told"] = ["read-all" in steps for steps in table["steps"]]
    counts = {"projects": ("seed", "size"), "finished": ("finished", "sum"), "machine used": ("used", "sum")}
    counts |= {"wrongly ready": ("wrong", "sum"), "told to read all": ("told", "sum")}
    _print("Projects", table.groupby("study").agg(**counts))
    real = table[table["study"].isin([*WHOLE, "pool of 300"])]
    real = real.assign(others=real["reads"] - real["flagged"])
    medians = {column: (column, "median") for column in ("reads", "flagged", "others")}
    each = real.groupby(["study", "corpus"]).agg(**medians, delivered=("delivered", "mean"), projects=("seed", "size"))
    _print("Median reads, those of flagged texts and the others, and true delivered QWK", each)
    each = each.reset_index().query("corpus != 'asap-3'")
    kinds = each["corpus"].str.split("-").str[0]
    _print("Their means, without ASAP 3", each.groupby(["study", kinds])[list(medians)].mean())


def _forecasts(table):
    """Each project counts once, with the share of its forecasts that held."""
    rows = []
    for project in table.to_dict("records"):
        reads, (first, *later) = project["reads"], project["forecasts"]
        row = {"study": project["study"], "before any read": first[0] <= reads <= first[2]}
        if later:
            low, likely, high = np.array(later).T
            row |= {"held": np.mean((low <= reads) & (reads <= high)), "high over low": np.median(high / low)}
        if len(later) > 1:
            row["next within range"] = np.mean([old[0] <= new[1] <= old[2] for old, new in pairwise(later)])
            row["change in likely"] = np.mean(np.abs(np.diff(likely)) / likely[:-1])
        rows.append(row)
    _print("Forecasts of the reads in all", pd.DataFrame(rows).groupby("study").mean())


def _intervals(title, table):
    rows = pd.DataFrame([{"corpus": run.corpus} | row for run in table.itertuples() for row in run.intervals])
    each = rows.groupby("corpus").mean()
    summary = pd.DataFrame({"all": each.mean(), "lowest": each.min(), "corpus": each.idxmin()})
    _print(f"Coverage and pass-share margins {title}: {len(table)} projects", summary)


def _strategies(title, table):
    scores = table.set_index(["corpus", "seed"]).drop(columns="study")
    gains = scores.drop(columns="random").sub(scores["random"], axis=0)
    summary = gains.groupby("corpus").mean()
    summary.loc["mean"], summary.loc["standard error"] = summary.mean(), gains.sem()
    _print(f"Machine QWK at 150 reads, less random: {title}, {len(table)} runs", summary)
