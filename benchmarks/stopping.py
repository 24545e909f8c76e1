"""Does "ready" mean ready, and what does it cost? python -m benchmarks.stopping

Each project is cut and trained as a live one is, with the defaults. Its lead looks after every round, enlarges the
holdout when told to, and goes on even when told that it will not get there. Runs are kept, so this resumes.
"""

import argparse
from functools import cache

import numpy as np
import pandas as pd

from annotate.engine import learner, sampling
from annotate.engine.acceptance.stopping import Evidence, Room, advise
from annotate.engine.features.pool import Pool
from annotate.engine.features.texts import Texts
from annotate.engine.metrics import qwk, qwk_interval
from annotate.services.intake import settings
from annotate.simulation.replay import grow
from benchmarks import corpora

PROMPTS = ("1", "3", "5", "6", "7")
BATCH, ROUNDS = learner.DEFAULT_BATCH_SIZE, 12


@cache
def features(prompt):
    data = corpora.dataset(prompt)
    return data, Texts(data.texts)


def trained(prompt, seed):
    """In the order of ranks: human scores, each round's machine scores, and which essays no round picked."""
    if not (path := corpora.CACHE / "stopping" / f"{prompt}-{seed}.npz").exists():
        data, shared = features(prompt)
        order, _ = sampling.units(data.texts, seed)
        barred, human = settings.barred(len(order), settings.DEFAULT_HOLDOUT), np.array(data.points)[order]
        kept_out, pool = Texts.part_of(shared, order[:barred]), Pool.part_of(shared, order[barred:])
        pupil, machine = learner.Learner(len(pool), lambda _: pool, len(data.scale), seed), []
        sizes = range(BATCH, BATCH * ROUNDS + 1, BATCH)
        for scores, model in grow(pupil, human[barred:].item, "gp", "variance", sizes, BATCH):
            machine.append(np.append(model.predict(kept_out).points, model.predict(pool).points))
            rest = np.setdiff1d(np.arange(len(pool)), list(scores)) + barred
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, human=human, machine=machine, rest=rest, barred=barred)
    return dict(np.load(path))


def reads_to_ready(run, goal):
    """Infinite if it is never ready."""
    human, machine, barred, holdout, read = (
        run["human"],
        run["machine"],
        int(run["barred"]),
        settings.DEFAULT_HOLDOUT,
        0,
    )
    for number in range(1, ROUNDS + 1):
        read = holdout // 2 if number == 1 else holdout
        curve = [(BATCH * (at + 1), qwk(human[:read], machine[at, :read])) for at in range(number)]
        evidence = Evidence(qwk_interval(human[:read], machine[number - 1, :read]), read, curve)
        advice = advise([evidence], goal, number, Room(BATCH, len(human) - barred - BATCH * number, holdout, barred))
        if advice.step == "ready":
            return BATCH * number + read
        holdout += advice.enlarge_by
    return np.inf


def measure(prompt, seed):
    run = trained(prompt, seed)
    human, machine, rest = run["human"], run["machine"], run["rest"]
    best = max(qwk(human[rest], each[rest]) for each in machine)
    row = {
        "prompt": prompt,
        "reads": reads_to_ready(run, 0.7),
        "wrongly ready": reads_to_ready(run, best + 0.02) < np.inf,
    }
    # The model of round 4, and holdouts drawn with replacement from all the essays, whose QWK is then known.
    rng, true = np.random.default_rng(seed), qwk(human, machine[3])
    for size in (100, 200):
        found = [qwk_interval(human[rows], machine[3, rows]) for rows in rng.integers(len(human), size=(50, size))]
        row[f"coverage at {size}"] = np.mean([each.low <= true <= each.high for each in found])
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=60, help="For each prompt.")
    parser.add_argument("--first-seed", type=int, default=0)
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.projects)
    table = pd.DataFrame([measure(prompt, seed) for prompt in PROMPTS for seed in seeds])
    medians = table.groupby("prompt")["reads"].median()
    shares = table.drop(columns="reads").groupby("prompt").mean()
    print(shares.assign(**{"median reads": medians}).round(3).to_string())
    print(f"All {len(table)} projects:", shares.mean().round(4).to_dict())
    print("Mean of the medians on prompts 1, 5, 6 and 7:", medians.drop("3").mean())
