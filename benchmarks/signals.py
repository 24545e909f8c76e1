"""What do signals add to `gp`? python -m benchmarks.signals [--studies reader outside strong made-up inflated reads]

Gains are in QWK on a 30% holdout, on the same splits and with the same random training essays. The first texts of
some corpora were used to choose the signals' constants, and are left out here. Each run is kept, so this resumes.

The outside scores are ChatGPT's of 2023, and the strong ones another language model's, so both are model-labelled.
The method for them was chosen on item 5 and on other splits of the same answers, and the thresholds of `inflated` on
both items, so expect somewhat worse elsewhere. The study `reads` uses all of an item's answers.
"""

import argparse
import json
from functools import cache, partial

import numpy as np
import pandas as pd

from annotate.domain import Goal
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk
from annotate.engine.models import READER, Recipe
from annotate.engine.models.base import Training
from annotate.engine.models.gp import SignalProcess
from annotate.engine.models.signals.outside import Outside
from annotate.files.corpora import Dataset
from annotate.simulation import replay
from annotate.simulation.rehearsal import rehearse
from benchmarks import corpora, plan

ITEMS, PROMPTS = [f"item{each}" for each in (1, 3, 5, 7, 9)], ["1", "3", "5", "6", "7"]
USED_FOR_TUNING = {"ellipse": 450, "3": 450, "item1": 800, "item3": 800, "item7": 800}
MOST_ESSAYS, MOST_ANSWERS = 700, 1000
POOL = 200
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


@cache
def strongly_scored(name):
    """The item's first 500 answers, with a strong language model's scores, which are model-labelled."""
    folder = corpora.folder() / "short-answers"
    table = pd.read_csv(folder / f"{name}.csv", keep_default_na=False)
    table = table.merge(pd.read_csv(folder / f"{name}_points.csv"), on="Id")
    return table, Texts(table["EssayText"].tolist())


def against_the_number(texts, points, seed, size, numbers, as_it_is):
    """On the answers that are not in a pool of 200: `gp` with this signal, less the signal as it is.

    Also how far the left-out predictions flatter the model, and how far its mean is off, in standard deviations.
    """
    order = np.random.default_rng(replay.derive_seed("strong signal", seed)).permutation(len(points))
    pool, unseen = np.split(order, [max(POOL, size)])
    texts, rows = with_numbers(texts, numbers), np.arange(size)
    training = Training(
        Pool.part_of(texts, pool), rows, points[pool[rows]], points.max() + 1, signals=[Outside("signal")]
    )
    model, left_out = SignalProcess.fit_with_left_out(training)
    truth, machine = points[unseen], model.predict(Pool.part_of(texts, unseen)).points
    return {
        "gain": qwk(truth, machine) - qwk(truth, as_it_is[unseen]),
        "left out": qwk(training.points, left_out.points) - qwk(truth, machine),
        "mean off": abs(machine.mean() - truth.mean()) / truth.std(),
    }


def strong(name, seed):
    """Gains over a strong signal as it is."""
    table, texts = strongly_scored(name)
    points, score = table["Score1"].to_numpy(), table["model_score"].to_numpy()
    run = partial(against_the_number, texts, points, seed, as_it_is=score)
    first = run(50, score.astype(float))
    return first | {
        "100": run(100, score.astype(float))["gain"],
        "200": run(200, score.astype(float))["gain"],
        "100 to 0, 50": run(50, 100 - score * 100 / 3)["gain"],
    }


@cache
def second_rater(name):
    table = pd.read_csv(corpora.folder() / "short-answers" / f"{name}.csv", keep_default_na=False)[500:1000]
    return table, Texts(table["EssayText"].tolist())


def made_up(name, seed):
    """Gains over a made-up signal as it is: the second rater's score with noise, in whole points or from 0 to 100."""
    table, texts = second_rater(name)
    points, second = table["Score1"].to_numpy(), table["Score2"].to_numpy()
    noisy = second + np.random.default_rng(seed).normal(0, 0.4 * second.std(), len(second))
    whole = np.rint(noisy).clip(0, points.max())
    run = partial(against_the_number, texts, points, seed, as_it_is=whole.astype(int))
    return run(50, whole) | {
        "200": run(200, whole)["gain"],
        "0 to 100, 50": run(50, (100 * noisy / points.max()).clip(0, 100))["gain"],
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
    pool = plan.redrawn(plan.cohort(f"short-{name.removeprefix('item')}"), plan.FIRST_SEED + seed)
    return {model: list(rehearse(pool, Goal(0.7), model))[-1].reads for model in ("gp", READER)}


# Each study: one run, its corpora, its runs for each, and how those are summed up.
STUDIES = {
    "reader": (reader, ["ellipse", *ITEMS, *PROMPTS], 20, "mean"),
    "outside": (outside, ["item1", "item5"], 20, "mean"),
    "strong": (strong, ["item1", "item5"], 40, "mean"),
    "made-up": (made_up, ["item3", "item7", "item9"], 10, "mean"),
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
