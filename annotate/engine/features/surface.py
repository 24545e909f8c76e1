"""Measures of length, style and wording, set against the pool."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from annotate.arrays import Floats, Ints
from annotate.engine.features.ngrams import Bag
from annotate.engine.features.texts import Texts

# A model keeps only wording that is in so many essays, since it may be saved and passed on. Those of earlier releases
# kept what was in two.
KNOWN_BY, FORMERLY_KNOWN_BY = 5, 2
# Averages over few essays or few n-grams are pulled toward zero by so many imaginary ones.
PRIOR_ESSAYS = 10
PRIOR_NGRAMS = 20
# No measure counts for more than so many standard deviations, so that one oddity cannot decide a score.
CLIP = 3.5
PRIOR_WORDS = 20

# What good writing tends to show, before any score is known. Scores correct it, and can overrule it.
OVERALL = {
    "distinct_characters": 0.5,
    "known_characters": 0.5,
    "company_words": 0.17,
    "company_pairs": 0.17,
    "company_characters": 0.17,
    "unknown_words": -0.1,
    "unknown_pairs": -0.1,
    "lower_case_starts": -0.1,
    "longest_sentence": -0.1,
    "word_length": 0.1,
}


# What the unscored pool tells about an essay's wording.
# The pool stands in for a dictionary: what hardly anyone else wrote is often a misspelling. It also stands in for
# scores: wording that is typical of the pool's fuller answers marks a good answer, even in a short one.


@dataclass(frozen=True)
class Wording:
    """For each text, over its distinct n-grams. `company` has a column for each quality."""

    distinct: Floats
    known: Floats
    log_frequency: Floats
    company: Floats


@dataclass(frozen=True)
class Usage:
    """For each n-gram: how many essays of the pool use it, and the sum of their qualities.

    The sums are rounded. Exact ones would show which n-grams are in the same essay.
    """

    keys: Ints
    documents: Ints
    qualities: Floats

    @classmethod
    def of(cls, bag: Bag, qualities: Floats) -> "Usage":
        kept = bag.documents >= KNOWN_BY
        sums = bag.present.T @ qualities.astype(np.float32)
        return cls(bag.keys[kept], bag.documents[kept].astype(np.int32), np.rint(sums[kept]))

    def measure(self, bag: Bag, qualities: Floats, in_pool: Floats, known_by: int) -> Wording:
        """A text of the pool is compared with the *other* essays, so it is treated just as a new one is."""
        sums = bag.total(self.keys, np.hstack([self._values(0, known_by), self._values(1, known_by)]))
        as_new, as_member = np.hsplit(sums, 2)
        known, log_frequency, weight, *company = np.where(in_pool[:, None], as_member, as_new).T
        others = np.column_stack(company) - qualities * (in_pool * weight)[:, None]
        distinct = np.diff(bag.counts.indptr).astype(float)
        return Wording(distinct, known, log_frequency, others / (distinct + PRIOR_NGRAMS)[:, None])

    def _values(self, own: int, known_by: int) -> Floats:
        others = (self.documents - own).astype(np.float32)[:, None]
        weight = 1 / (others + PRIOR_ESSAYS)
        return np.hstack([np.ones_like(others), np.log1p(others), weight, self.qualities * weight]) * (
            others >= known_by
        )


@dataclass(frozen=True)
class Scaler:
    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scaler":
        spread = values.std(axis=0)
        return cls(values.mean(axis=0), np.where(spread > 1e-6, spread, np.inf))

    def reaching(self, lowest: float, highest: float) -> "Scaler":
        """Widened, so that it clips no value of the first column between these."""
        farthest = max(self.mean[0] - lowest, highest - self.mean[0]) / self.spread[0]
        return Scaler(self.mean, self.spread * max(farthest / CLIP, 1))

    def __call__(self, values: Floats) -> Floats:
        return np.clip((values - self.mean) / self.spread, -CLIP, CLIP)


@dataclass(frozen=True)
class Measures:
    """A row for each text."""

    overall: Floats
    length: Floats
    style: Floats

    @property
    def together(self) -> Floats:
        return np.hstack([self.overall, self.length, self.style])


@dataclass(frozen=True)
class Yardstick:
    """What was counted in the pool, against which any text can be measured.

    Only one from an earlier release has `members`, the digests of the pool's texts.
    """

    members: Ints
    totals: Floats
    qualities: Scaler
    words: Usage
    pairs: Usage
    characters: Usage

    @classmethod
    def of(cls, pool: Texts) -> "Yardstick":
        parts = pool.parts
        scaler = Scaler.of(raw := _qualities(parts.counts))
        usages = (Usage.of(bag, scaler(raw)) for bag in (parts.words, parts.pairs, parts.characters))
        return cls(np.zeros(0, np.uint64), parts.counts.to_numpy().sum(axis=0), scaler, *usages)

    def style(self, texts: Texts, are_the_pool: bool = False) -> pd.DataFrame:
        """If they `are_the_pool`, each is measured against the others."""
        counts = texts.parts.counts
        totals = dict(zip(counts.columns, self.totals, strict=True))

        def rate(of: str, per: str = "words", prior: int = PRIOR_WORDS) -> "pd.Series[float]":
            return (counts[of] + prior * totals[of] / max(totals[per], 1)) / (counts[per] + prior)

        style = {
            "types": np.sqrt(counts["types"]),
            "long_types": np.sqrt(counts["long_types"]),
            "sentences": np.sqrt(counts["sentences"]),
            "mark_types": counts["mark_types"],
            "word_length": rate("letters"),
            "commas": np.sqrt(rate("commas")),
            "capitals": np.sqrt(rate("capitals")),
            "spaced_marks": np.sqrt(rate("spaced_marks")),
            "lower_case_starts": rate("lower_case_starts", "sentences", 2),
            "sentence_length": np.log((counts["words"] + 15) / (counts["sentences"] + 1)),
            "longest_sentence": np.log(counts["longest_sentence"] + 5),
        }
        qualities, in_pool = self.qualities(_qualities(counts)), np.isin(texts.digests, self.members) | are_the_pool
        known_by = KNOWN_BY if are_the_pool else FORMERLY_KNOWN_BY
        for name in ("words", "pairs", "characters"):
            wording = getattr(self, name).measure(getattr(texts.parts, name), qualities, in_pool, known_by)
            style[f"unknown_{name}"] = np.sqrt(
                (wording.distinct - wording.known + 1) / (wording.distinct + PRIOR_WORDS)
            )
            style[f"frequency_{name}"] = wording.log_frequency / np.maximum(wording.distinct, 1)
            style[f"company_{name}"], style[f"varied_company_{name}"] = wording.company.T
            style[f"known_{name}"] = np.sqrt(wording.known)
        style["distinct_characters"] = np.sqrt(wording.distinct)
        return pd.DataFrame(style)


@dataclass(frozen=True)
class Surface:
    yardstick: Yardstick
    length: Scaler
    style: Scaler
    overall: Scaler

    @classmethod
    def fit(cls, pool: Texts) -> tuple["Surface", Measures]:
        """Also returns the measures that each text of the pool would have, were it new."""
        yardstick = Yardstick.of(pool)
        style = yardstick.style(pool, are_the_pool=True)
        scaler = Scaler.of(style.to_numpy())
        surface = cls(yardstick, Scaler.of(length(pool)), scaler, Scaler.of(_overall(style, scaler)))
        return surface, surface._standardised(pool, style)

    def measure(self, texts: Texts) -> Measures:
        return self._standardised(texts, self.yardstick.style(texts))

    def _standardised(self, texts: Texts, style: pd.DataFrame) -> Measures:
        return Measures(
            self.overall(_overall(style, self.style)),
            self.length(length(texts)),
            self.style(style.to_numpy()),
        )


def length(texts: Texts) -> Floats:
    characters, words = texts.parts.counts[["characters", "words"]].to_numpy().T
    return np.column_stack([np.sqrt(characters), np.log1p(characters), np.sqrt(words), np.log1p(words)])


def _overall(style: pd.DataFrame, scaler: Scaler) -> Floats:
    return scaler(style.to_numpy()) @ np.array([[OVERALL.get(name, 0.0)] for name in style.columns])


def _qualities(counts: pd.DataFrame) -> Floats:
    """Two stand-ins for a score: how many different words, and how varied for the length (Guiraud's index)."""
    types, words = counts[["types", "words"]].to_numpy().T
    return np.column_stack([np.sqrt(types), types / np.sqrt(words + 1)])
