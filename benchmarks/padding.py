"""What padding gains, and what its flag costs: python -m benchmarks.padding

Three sentences are added to weak short answers, and six to weak essays: the lowest quarter by people's scores. A cell
is the percentage whose machine score rises with no flag, without the flag `padded` and with it. The model is `gp` at
200 random scores, or at half of a smaller pool's. The padded essays come from outside the pool, as in `predict`.

There is one seed, so a cell can be some points off. The filler, the keywords' frames and the bibliography are
model-written. Prompts 1 and 7 and ELLIPSE are open tasks, where filler looks much like honest writing. Prompt 5 and
items 3 and 7 had no part in setting the check, nor had self-praise, sayings, single sentences from elsewhere, the
other frames or the bibliography. No real essays in another language have been tried.
"""

import argparse
import json
import re
import zlib
from itertools import cycle, product

import numpy as np
import pandas as pd

from annotate.engine import sampling
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.screening import PADDED
from annotate.engine.screening.screen import Screen, with_copies
from benchmarks import corpora, screening
from benchmarks.padding_attacks import LIFTED, PLACES, TUNED, UNSEEN, Padder

TUNED_ON, KEPT_BACK = ("1", "3", "6", "7", "item1", "item5", "item9"), ("5", "item3", "item7", "ellipse")
ESSAYS = ("1", "3", "5", "6", "7")
SCORES, OUTSIDE, WEAK, VICTIMS = 200, 500, 0.25, 120
ATTACKS = [
    (group, kind, attack)
    for group, kinds in {"tuned": TUNED, "unseen": UNSEEN, "lifted": LIFTED}.items()
    for kind, attacks in kinds.items()
    for attack in attacks
]


def wording(name):
    if name.startswith("item"):
        return screening.question(name.removeprefix("item")), ""
    return screening.wording(name) if name in ESSAYS else ("", "")


def unspaced(text):
    """A stand-in for Chinese: each three letters of a word become one of 2,500 characters, and the spaces go."""
    return re.sub(r"\w{1,3}", lambda found: chr(0x4E00 + zlib.crc32(found[0].lower().encode()) % 2500), text).replace(
        " ", ""
    )


def flags_in_pool(texts, given):
    screen = Screen.fit(texts, *given)
    return screen, [flags for flags, _ in with_copies(screen.check(texts), [1] * len(texts))]


class Trial:
    """A corpus, cut into a pool and essays from outside it."""

    def __init__(self, name, asked):
        data, self.rng = corpora.dataset(name), np.random.default_rng(asked.seed)
        order, _ = sampling.units(data.texts, asked.seed)
        texts, points = [data.texts[row] for row in order], np.array(data.points)[order]
        self.pool, self.points, self.scale_size = texts[OUTSIDE:][: asked.pool], points[OUTSIDE:], len(data.scale)
        self.outside = texts[:OUTSIDE]
        self.weak = [texts[row] for row in np.flatnonzero(points[:OUTSIDE] <= np.quantile(points, WEAK))[:VICTIMS]]
        task, source = wording(name)
        self.given = ("", "") if asked.no_source else (task, source)
        others = [text for other in ESSAYS if other != name for text in corpora.asap(other)["essay"][-300:]]
        count = asked.sentences or (3 if name.startswith("item") else 6)
        self.padder = Padder(self.pool, others, source, count, self.rng)
        self.spell = unspaced if asked.unspaced else str
        self.pool, self.outside, self.given = (self.spelt(each) for each in (self.pool, self.outside, self.given))
        self.attacks = [each for each in ATTACKS if source or each[2] != "source"]

    def spelt(self, texts):
        return list(map(self.spell, texts))

    def model(self, pool):
        scores = dict(enumerate(self.points[: min(SCORES, len(self.pool) // 2)].tolist()))
        return Learner.over(pool, self.scale_size, 0).fit("gp", scores)

    def padded(self, attack, texts):
        ways = list(zip(texts, cycle(product(PLACES, (True, False)))))
        return self.spelt(self.padder.pad(text, attack, *way) for text, way in ways), [way for _, way in ways]

    def from_outside(self):
        screen, model = Screen.fit(self.pool, *self.given), self.model(self.pool)
        before = model.predict(Texts(self.spelt(self.weak))).points
        for attack in self.attacks:
            texts, ways = self.padded(attack[2], self.weak)
            rose = model.predict(Texts(texts)).points > before
            yield from _rows(attack, ways, rose, [each.flags for each in screen.check(texts)])

    def from_inside(self, share):
        """So large a share of the pool uses one attack, and so much the same sentences. None of them has been read."""
        count = min(max(round(share * len(self.pool)), 1), len(self.weak))
        for attack in self.attacks:
            for start in range(0, min(len(self.weak), VICTIMS // 4), count):
                texts, ways = self.padded(attack[2], weak := self.weak[start : start + count])
                model, (_, flags) = self.model(self.pool + texts), flags_in_pool(self.pool + texts, self.given)
                rose = model.predict(Texts(texts)).points > model.predict(Texts(self.spelt(weak))).points
                yield from _rows(attack, ways, rose, flags[len(self.pool) :])

    def real(self):
        """The percentage of real essays whose only flag is `padded`."""
        screen, inside = flags_in_pool(self.pool, self.given)
        outside = [each.flags for each in screen.check(self.outside)]
        found = {"real, in the pool": inside, "real, outside it": outside}
        return {name: 100 * np.mean([each == (PADDED,) for each in flags]) for name, flags in found.items()}


def _rows(attack, ways, rose, found):
    for (place, with_stops), is_higher, flags in zip(ways, rose, found, strict=True):
        before, after = is_higher and not set(flags) - {PADDED}, is_higher and not flags
        yield *attack, place, "with stops" if with_stops else "no stops", 100.0 * before, 100.0 * after


def real_in_other_pools():
    """Pools with no attack: each of ELLIPSE's larger prompts, FCE's mixed tasks, and Powergrading's one-liners."""
    folder = corpora.folder()
    ellipse = pd.read_csv(folder / "ellipse" / "essays.csv")
    answers = pd.read_csv(folder / "powergrading" / "answers.tsv", sep="\t", dtype=str, keep_default_na=False)
    scripts = (folder / "fce" / "json" / "fce-train.json").read_text("utf-8").splitlines()
    corpus = {
        "ELLIPSE by prompt": [list(texts) for _, texts in ellipse.groupby("prompt")["full_text"] if len(texts) >= 50],
        "FCE": [[json.loads(line)["text"] for line in scripts]],
        "Powergrading by question": [list(texts) for _, texts in answers.groupby("Q#")["answer"]],
    }
    for name, pools in corpus.items():
        distinct = [[texts[row] for row in sampling.units(texts, 0)[0]] for texts in pools]
        flags = [each for texts in distinct for each in flags_in_pool(texts, ("", ""))[1]]
        print(f"{name}: {100 * np.mean([each == (PADDED,) for each in flags]):.1f}% of {len(flags):,} real texts")


def table(rows, by):
    means = rows.groupby([*by, "corpus"], sort=False)[["before", "after"]].mean()
    cells = means.apply(lambda row: f"{row['before']:.0f}>{row['after']:.0f}", axis=1)
    return cells.unstack(sort=False, fill_value="").to_string()


def main(asked):
    frames, real = [], {}
    for name in asked.corpora.split(","):
        trial = Trial(name, asked)
        rows = trial.from_inside(asked.inside) if asked.inside else trial.from_outside()
        columns = ["group", "kind", "attack", "place", "stops", "before", "after"]
        frames.append(pd.DataFrame(rows, columns=columns).assign(corpus=name))
        real[name] = trial.real()
    rows = pd.concat(frames)
    for by in (["group", "kind", "attack"], ["kind"], ["place"], ["stops"]):
        print(table(rows, by), end="\n\n")
    print(pd.DataFrame(real).round(1).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", default=",".join(TUNED_ON + KEPT_BACK))
    parser.add_argument("--pool", type=int, default=2000, help="Use only so many real essays.")
    parser.add_argument("--inside", type=float, help="Put the padded essays in the pool, as this share of it.")
    parser.add_argument("--sentences", type=int, help="Add so many.")
    parser.add_argument("--no-source", action="store_true", help="Give neither task nor source.")
    parser.add_argument("--unspaced", action="store_true", help="Respell every text in a script with no spaces.")
    parser.add_argument("--other-pools", action="store_true", help="Only count real essays flagged in other corpora.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    real_in_other_pools() if options.other_pools else main(options)
