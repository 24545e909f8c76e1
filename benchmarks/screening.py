"""How many tampered essays are flagged, how many real ones, and what pasting gains: python -m benchmarks.screening

Each ASAP prompt is a pool. Twenty tampered essays of a kind join it at a time, with twenty of every other kind, so
what is normal is learned from a pool that is 8% to 10% tampered. With --short-answers, each ASAP-SAS item is a pool.

The thresholds were set on prompts 3, 6 and 7, ELLIPSE, and items 1, 3 and 7, so only prompts 1 and 5 and items 5 and
9 are a fair test. Real essays are those of 50 words or more. Few answers have under 20 words, so figures for those
are rough. The essays in other languages are model-written, and the flag `padded` is left out.
"""

import argparse
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd

from annotate.engine import sampling, screening
from annotate.engine.features.texts import Texts
from annotate.engine.learner import Learner
from annotate.engine.screening.screen import Screen, with_copies
from benchmarks import corpora

PROMPTS, ITEMS = (1, 3, 5, 6, 7), (1, 3, 5, 7, 9)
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


def screen_all(texts, task="", source="", students=None):
    """The flags of a pool that is in random order."""
    findings = Screen.fit(texts, task, source).check(texts)
    return [flags for flags, _ in with_copies(findings, students or [1] * len(texts))]


def other_flags(*pool):
    """`padded` has a benchmark of its own."""
    return [tuple(flag for flag in flags if flag != screening.PADDED) for flags in screen_all(*pool)]


def wording(prompt):
    """The task, and the source passage."""
    text = (corpora.folder() / "asap" / f"prompt{prompt}.txt").read_text("utf-8")
    source = re.search(r"^Source Essay$(.*?)^Prompt$", text, re.S | re.M)
    return re.search(r"^Prompt$(.*?)^Rubric Guidelines$", text, re.S | re.M)[1], source[1] if source else ""


def long_enough(texts):
    return [text for text in texts if len(text.split()) >= MIN_WORDS]


class Tamperer:
    """A method for each kind, which takes a real essay's words."""

    def __init__(self, given, others, rng):
        self.rng, self.given, self.others = rng, given.split(), others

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


class AnswerTamperer(Tamperer):
    """What it makes is about as long as the answer that it replaces."""

    def repeated(self, words):
        """All of it two or three times, or its first three words over and over."""
        return words * self.rng.integers(2, 4) if self.rng.random() < 0.5 else words[:3] * (len(words) // 3 + 1)

    def language(self, words):
        return " ".join(super().language(words)).split()[: len(words)]


def answers(item):
    path = corpora.folder() / "short-answers" / f"item{item}.csv"
    return pd.read_csv(path, dtype=str, keep_default_na=False)["EssayText"].tolist()


def question(item):
    """The corpus has it for two items only."""
    path = corpora.folder() / "short-answers" / f"item{item}.txt"
    return path.read_text("utf-8").split("[Key Elements]")[0] if path.exists() else ""


def real_answers_held(item, with_source=True):
    """The percentage of all students, in a pool with no tampering."""
    texts = answers(item)
    order, students = sampling.units(texts, 0, by_student=True)
    found = other_flags([texts[index] for index in order], question(item) if with_source else "", "", students.tolist())
    rows = [{f"real, {flag}": flag in flags for flag in list(screening.FLAGS)[1:]} for flags in found]
    table = pd.DataFrame(rows).assign(**{"real, any": list(map(bool, found))})
    return 100 * table.mul(students, axis=0).sum() / students.sum()


def tampered_answers_held(item, runs, with_source=True):
    """By kind, and by the length of the answer that was tampered with."""
    rng, texts, task = np.random.default_rng(item), list(dict.fromkeys(answers(item))), question(item)
    tamperer = AnswerTamperer(task, [answers(other) for other in ITEMS if other != item], rng)
    kinds = [kind for kind in EXPECTED if kind != "short" and (task or kind != "copied")]
    rows = []
    for _ in range(runs):
        real = rng.permutation(np.array(texts, object)).tolist()
        pool = [(None, text) for text in real]
        for place, kind in enumerate(kinds * AT_ONCE):
            made = getattr(tamperer, kind)(real[place].split())
            length = len(made if kind == "off_topic" else real[place].split())
            band = "20 words or more" if length >= 20 else "6 to 19 words" if length >= 6 else "under 6 words"
            pool.append((f"{kind}, {band}", " ".join(made)))
            if kind != "near_copy":
                pool[place] = None
        pool = [pool[place] for place in rng.permutation(len(pool)) if pool[place]]
        found = other_flags([text for _, text in pool], task if with_source else "")
        rows += [(name, bool(flags)) for (name, _), flags in zip(pool, found, strict=True) if name]
    return 100 * pd.DataFrame(rows, columns=["kind", "held"]).groupby("kind")["held"].mean()


def measure_answers(item, runs, with_source):
    return pd.concat([real_answers_held(item, with_source), tampered_answers_held(item, runs, with_source)])


def measure(prompt, runs, pool_size, with_source):
    rng = np.random.default_rng(prompt)
    others = [long_enough(corpora.dataset(str(other)).texts) for other in PROMPTS if other != prompt]
    tamperer = Tamperer(max(wording(prompt), key=len), others, rng)
    texts, rows = list(corpora.dataset(str(prompt)).texts), []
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
        for (kind, text), flags in zip(pool, other_flags([text for _, text in pool], task, source), strict=True):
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
    parser.add_argument("--short-answers", action="store_true", help="Measure on short answers, in whole pools.")
    asked = parser.parse_args()
    if asked.short_answers:
        table = pd.DataFrame({each: measure_answers(each, asked.runs, not asked.no_source) for each in ITEMS})
        print(table.round(1).to_string())
        raise SystemExit
    table = pd.DataFrame({each: measure(each, asked.runs, asked.pool, not asked.no_source) for each in PROMPTS})
    print(table.round(1).to_string(), "\nGain from pasting:", *(f"{gain_from_pasting(each):.4f}" for each in PROMPTS))
