"""What do signals add to `gp`? python -m benchmarks.signals [--studies reader outside inflated reads]

Gains are in QWK on a 30% holdout, on the same splits and with the same random training essays. The first texts of
some corpora were used to choose the signals' constants, and are left out here. Each run is kept, so this resumes.
"""

import argparse
import json
from functools import cache

import numpy as np
import pandas as pd

from annotate.features.pool import Pool
from annotate.features.texts import Texts
from annotate.files.scored import Dataset
from annotate.metrics.agreement import qwk
from annotate.models import READER, Recipe
from annotate.models.signals.outside import Outside
from annotate.planning.evidence import Goal
from annotate.simulation import replay
from annotate.simulation.rehearsal import rehearse
from benchmarks import corpora, plan

ITEMS, PROMPTS = [f"item{each}" for each in (1, 3, 5, 7, 9)], ["1", "3", "5", "6", "7"]
USED_FOR_TUNING = {"ellipse": 450, "3": 450, "item1": 800, "item3": 800, "item7": 800}
MOST_ESSAYS, MOST_ANSWERS = 700, 1000
KEPT = corpora.CACHE / "signals.jsonl"


@cache
def untouched(name):
    whole, start = corpora.dataset(name), USED_FOR_TUNING.get(name, 0)
    part = slice(start, start + (MOST_ANSWERS if name in ITEMS else MOST_ESSAYS))
    data = Dataset.of(name, whole.texts[part], whole.points[part], whole.scale)
    return data, Texts(data.texts, corpora.CACHE)


def fitted(data, texts, seed, size, model="gp", attached=()):
    essays = replay.split(data, replay.derive_seed("signals", seed), texts)
    scores = dict(enumerate(essays.pool_points[:size].tolist()))
    return essays.learner.with_signals(attached).fit(model, scores), essays


def quality(*given, **named):
    model, essays = fitted(*given, **named)
    return qwk(essays.holdout_points, model.predict(essays.holdout).points)


def reader(name, seed):
    data, texts = untouched(name)
    for signal in Recipe.parse(READER).signals:
        signal.prepare(texts)
    plain, read = quality(data, texts, seed, 100), quality(data, texts, seed, 100, READER)
    return {"gp": plain, READER: read, "gain": read - plain}


@cache
def recorded(name):
    """The item, and the scores that a language model gave its answers. They are model-labelled."""
    table = pd.read_csv(corpora.folder() / "short-answers" / f"{name}.csv", keep_default_na=False, dtype=str)
    data = corpora.dataset(name)
    by_text = table.set_index(table["EssayText"].str.strip())[["llm_simple", "llm_detailed"]].groupby(level=0).first()
    numbers = by_text.loc[[text.strip() for text in data.texts]].apply(pd.to_numeric, errors="coerce")
    return data, Texts(data.texts), {column: numbers[column].to_numpy(float) for column in numbers}


def with_numbers(texts, numbers):
    texts.outside = {"signal": numbers}
    return texts


def outside(name, seed):
    """Gains at 50 scores, and for a signal of noise at 100 too."""
    data, texts, given = recorded(name)
    rng, both = np.random.default_rng(seed), np.mean(list(given.values()), axis=0)
    kinds = given | {
        "mean of both": both,
        "half missing": np.where(rng.random(len(both)) < 0.5, np.nan, both),
        "reversed": -both,
        "noise": rng.normal(size=len(both)),
    }
    plain = {size: quality(data, texts, seed, size) for size in (50, 100)}
    return {"gp": plain[50]} | {
        f"{kind}, {size}": quality(data, with_numbers(texts, kinds[kind]), seed, size, attached=[Outside("signal")])
        - plain[size]
        for kind, size in [*((kind, 50) for kind in kinds), ("mean of both", 100), ("noise", 100), ("reversed", 100)]
    }


def inflated(name, seed):
    """Answers that people gave 0 get the signal's top score, as if they had talked the language model into it."""
    data, texts, given = recorded(name)
    model, essays = fitted(data, with_numbers(texts, given["llm_detailed"]), seed, 100, attached=[Outside("signal")])
    honest, zeros = essays.holdout, np.flatnonzero(essays.holdout_points == 0)
    tricked = with_numbers(Pool.part_of(honest, zeros), np.full(len(zeros), np.nanmax(given["llm_detailed"])))
    before, after = model.predict(honest), model.predict(tricked)
    is_held, gains = model.is_inflated(tricked), after.points - before.points[zeros]
    return {
        "honest, held": model.is_inflated(honest).mean(),
        "tricked, held": is_held.mean(),
        "tricked, a point up and not held": np.mean((gains > 0) & ~is_held),
        "tricked, two up and not held": np.mean((gains > 1) & ~is_held),
    }


def reads(name, seed):
    """Reads to ready at a delivered QWK of .70, on the whole item."""
    pool = plan.cohort(f"short-{name.removeprefix('item')}").redrawn(plan.FIRST_SEED + seed)
    return {model: list(rehearse(pool, Goal(0.7), model))[-1].reads.total() for model in ("gp", READER)}


# Each study: one run, its corpora, its runs for each, and how those are summed up.
STUDIES = {
    "reader": (reader, ["ellipse", *ITEMS, *PROMPTS], 20, "mean"),
    "outside": (outside, ["item1", "item5"], 20, "mean"),
    "inflated": (inflated, ["item1", "item5"], 10, "mean"),
    "reads": (reads, ITEMS, 9, "median"),
}


def kept():
    return [json.loads(line) for line in KEPT.read_text().splitlines()] if KEPT.exists() else []


def show(study):
    rows = pd.DataFrame([{"corpus": row["corpus"]} | row["figures"] for row in kept() if row["study"] == study])
    groups = rows.groupby("corpus", sort=False)
    table = groups.agg(STUDIES[study][3]).assign(runs=groups.size())
    if "gain" in table:
        table["standard error"] = groups["gain"].sem()
    for title, names in (("mean of the items", ITEMS), ("mean of the prompts", PROMPTS)):
        if set(names) <= set(table.index):
            table.loc[title] = table.loc[names].mean()
    print(f"\n{study}\n{table.round(3).to_string()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    KEPT.parent.mkdir(parents=True, exist_ok=True)
    for study in parser.parse_args().studies:
        run, names, count, _ = STUDIES[study]
        finished = {(row["corpus"], row["seed"]) for row in kept() if row["study"] == study}
        for name, seed in ((name, seed) for name in names for seed in range(count) if (name, seed) not in finished):
            with KEPT.open("a") as file:
                print(json.dumps({"study": study, "corpus": name, "seed": seed, "figures": run(name, seed)}), file=file)
        show(study)
