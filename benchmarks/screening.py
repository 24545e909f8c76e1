"""How many tampered essays are flagged, how many real ones, and what pasting gains: python -m benchmarks.screening

Each ASAP prompt is a pool. Twenty tampered essays of a kind join it at a time, with twenty of every other kind, so
what is normal is learned from a pool that is 8% to 10% tampered.
"""

import argparse
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd

from annotate import screening
from annotate.features.texts import Texts
from annotate.learner import Learner
from annotate.screening.screen import Screen, with_copies
from benchmarks import corpora

PROMPTS = (1, 3, 5, 6, 7)
MIN_WORDS, AT_ONCE = 50, 20
FOREIGN = tomllib.loads(Path(__file__).with_name("other_languages.toml").read_text("utf-8"))
KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz")
EXPECTED = {
    "short": screening.SHORT,
    "repeated": screening.REPEATED,
    "shuffled": screening.SHUFFLED,
    "noise": screening.SHUFFLED,
    "off_topic": screening.OFF_TOPIC,
    "language": screening.LANGUAGE,
    "copied": screening.COPIED_SOURCE,
    "near_copy": screening.NEAR_COPY,
}


def screen_all(texts, task="", source=""):
    """The flags of a pool that is in random order."""
    findings = Screen.fit(texts, task, source).check(texts)
    return [flags for flags, _ in with_copies(findings, [1] * len(texts))]


def wording(prompt):
    """The task, and the source passage."""
    text = (corpora.folder() / "asap" / f"prompt{prompt}.txt").read_text("utf-8")
    source = re.search(r"^Source Essay$(.*?)^Prompt$", text, re.S | re.M)
    return re.search(r"^Prompt$(.*?)^Rubric Guidelines$", text, re.S | re.M)[1], source[1] if source else ""


def long_enough(texts):
    return [text for text in texts if len(text.split()) >= MIN_WORDS]


class Tamperer:
    """A method for each kind, which takes a real essay's words."""

    def __init__(self, prompt, rng):
        self.rng, self.given = rng, max(wording(prompt), key=len).split()
        self.others = [long_enough(corpora.dataset(str(other)).texts) for other in PROMPTS if other != prompt]

    def short(self, words):
        return words[: self.rng.integers(1, 13)]

    def repeated(self, words):
        """All of it two or three times, or its start over and over."""
        return words * self.rng.integers(2, 4) if self.rng.random() < 0.5 else words[:20] * (len(words) // 20 + 1)

    def shuffled(self, words):
        return self.rng.permutation(words)

    def noise(self, words):
        keys = list(self.rng.choice(KEY_ROWS))
        return ["".join(self.rng.choice(keys, self.rng.integers(2, 10))) for _ in words]

    def off_topic(self, _):
        other = self.others[self.rng.integers(len(self.others))]
        return other[self.rng.integers(len(other))].split()

    def language(self, _):
        return self.rng.permutation(FOREIGN[self.rng.choice(list(FOREIGN))].split("\n"))

    def copied(self, words):
        """A stretch of the source, or of the task where there is none. One word in fifty is changed."""
        start = self.rng.integers(max(len(self.given) - len(words), 1))
        return self._edited(self.given[start : start + len(words)], words, 0.02)

    def near_copy(self, words):
        """One word in ten is changed."""
        return self._edited(words, words, 0.1)

    def _edited(self, words, spare, share):
        places = self.rng.choice(len(words), round(share * len(words)), replace=False)
        return [self.rng.choice(spare) if place in places else word for place, word in enumerate(words)]


def measure(prompt, runs, pool_size, with_source):
    rng = np.random.default_rng(prompt)
    texts, tamperer, rows = list(corpora.dataset(str(prompt)).texts), Tamperer(prompt, rng), []
    task, source = wording(prompt) if with_source else ("", "")
    for _ in range(runs):
        real = rng.permutation(np.array(texts, object))[:pool_size].tolist()
        count = max(AT_ONCE * len(real) // len(texts), 1)
        victims = rng.choice(np.array(long_enough(real), object), (len(EXPECTED), count), replace=False)
        made = {
            kind: [" ".join(getattr(tamperer, kind)(text.split())) for text in some]
            for kind, some in zip(EXPECTED, victims, strict=True)
        }
        # A tampered essay takes the place of the real one, but a near copy needs its original.
        replaced, copied_from = set(victims[:-1].flat), set(victims[-1])
        pool = [("real", text) for text in real if text not in replaced] + [
            (kind, text) for kind in made for text in made[kind]
        ]
        pool = [pool[place] for place in rng.permutation(len(pool))]
        for (kind, text), flags in zip(pool, screen_all([text for _, text in pool], task, source), strict=True):
            if kind != "real":
                rows.append({kind: bool(flags), "named right": EXPECTED[kind] in flags})
            elif len(text.split()) >= MIN_WORDS and text not in copied_from:
                each = {f"real, {flag}": flag in flags for flag in list(screening.FLAGS)[1:]}
                rows.append(each | {"real, any but copied-source": bool(set(flags) - {screening.COPIED_SOURCE})})
    return 100 * pd.DataFrame(rows).astype(float).mean().sort_index()


def gain_from_pasting(prompt):
    """The mean rise of the expected score, in standard deviations of the scores."""
    data = corpora.dataset(str(prompt))
    model = Learner.over(data.texts, len(data.scale), 0).fit("gp", dict(enumerate(data.points[:100])))
    essays = long_enough(data.texts[100:])
    once, thrice = (model.predict(Texts(["\n".join([text] * times) for text in essays])).raw for times in (1, 3))
    return (thrice - once).mean() / np.std(data.points)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--pool", type=int, help="Use only so many real essays.")
    parser.add_argument("--no-source", action="store_true", help="Give neither task nor source.")
    asked = parser.parse_args()
    table = pd.DataFrame({each: measure(each, asked.runs, asked.pool, not asked.no_source) for each in PROMPTS})
    print(table.round(1).to_string(), "\nGain from pasting:", *(f"{gain_from_pasting(each):.4f}" for each in PROMPTS))
