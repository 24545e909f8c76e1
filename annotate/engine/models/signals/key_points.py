"""Finding each key point in an answer, and the score that those would earn.

Readers tick a whole answer, and a point is made in a few of its words. So each clause gets a chance of making the
point, and the answer has it unless every clause fails to. A clause starts out as likely as it resembles the point's own
wording, and the ticks teach the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from annotate.arrays import Bools, Floats, Ints
from annotate.domain import Found, Ticks, Trait
from annotate.engine.features.clauses import Clauses, weighted
from annotate.engine.features.gram import unit_rows
from annotate.engine.features.pool import Pool, Vocabulary
from annotate.engine.features.surface import Scaler
from annotate.engine.features.texts import Texts
from annotate.engine.models.kernel import Linear
from annotate.engine.models.signals.base import Signal

# Before any tick: the log odds of a clause, and what being just like the wording adds to them. The ticks may move each
# by about as much as the second number.
BIAS, WORDING = (-5.0, 2.0), (10.0, 3.0)
PENALTY, STEPS, FOLDS = 0.3, 25, 5
# An n-gram's weight is freer the more it goes with the ticks, and if it is in the wording. None is quite fixed.
LEAST_FREEDOM, IN_THE_WORDING = 0.2, 2.0
# Of a clause's vector, in units of the vocabulary's mean idf.
USUAL_LENGTH = 7.0
FEWEST_TICKED, MOST_CLAUSES = 10, 8000
# Of the finder's doubt about a trusted reader's verdict, so much is left: where that found the point, and where not.
WRONGLY_FOUND, MISSED = 0.3, 0.4
# A student is told of a point only from one of these chances on, at which it has been right so often.
SURE_FROM, RIGHT = np.array([0.6, 0.7, 0.8, 0.9, 0.97, 0.995]), 0.9
# Every way in which so many of the least sure points could turn out is counted.
IN_DOUBT = 8
_FLIPS = np.arange(2**IN_DOUBT)[:, None] >> np.arange(IN_DOUBT) & 1


class _Outcomes(NamedTuple):
    """By text and way: its chance, and the point of the scale that it earns. A way flips some `doubtful` points."""

    chances: Floats
    earned: Ints
    doubtful: Ints


@dataclass(frozen=True, eq=False)
class Finder(Signal):
    """`weights` has a row for each n-gram of the vocabulary, and a column for each of the key points' `ids`.

    From each of the `totals` of their `worths` on, an answer `earns` a point of the scale that is reported.
    Until it `is_taught` by enough ticks it knows only the wording, which helps a score but finds too little to show.
    `sure_from` has, for each key point, how sure it must be that an answer has it, and that one lacks it, to say so.
    """

    part = Linear
    share = 1.0

    ids: Ints
    worths: Floats
    totals: Floats
    earns: Ints
    vocabulary: Vocabulary
    weights: Floats
    biases: Floats
    is_taught: bool
    sure_from: Floats = field(default_factory=lambda: np.zeros((2, 0)))

    def values(self, texts: Texts) -> Floats:
        return self.earned(texts)[:, :1]

    def earned(self, texts: Texts, verdicts: Floats | None = None) -> Floats:
        """For each text, the mean and the variance of the point of the scale that its key points earn.

        `verdicts` has a trusted reader's, by text and key point: 1 if it is there, 0 if not, and NaN if none was given.
        """
        own = self.chances(texts)
        chances, earned, _ = self._outcomes(own if verdicts is None else _as_ruled(own, verdicts))
        mean = (chances * earned).sum(axis=1)
        return np.column_stack([mean, (chances * (earned - mean[:, None]) ** 2).sum(axis=1)])

    def scaler(self, values: Floats) -> Scaler:
        """Wide enough to clip no score. Where few answers earn much, those are many standard deviations out."""
        return Scaler.of(values).reaching(0, self.earns.max())

    def chances(self, texts: Texts) -> Floats:
        """By text and key point. In the pool that it learned from, a ticked answer's are made without its ticks."""
        return self._look(texts).chances

    def found(self, texts: Texts, points: Ints) -> list[list[Found]]:
        """For each text, the likeliest key points that earn this point of the scale, or come nearest to it."""
        look = self._look(texts)
        ways, has = self._outcomes(look.chances), look.chances > 0.5
        best = (ways.chances - 2 * np.abs(ways.earned - points[:, None])).argmax(axis=1)
        has[np.arange(len(has))[:, None], ways.doubtful] ^= _FLIPS[best, : ways.doubtful.shape[1]] == 1
        words = [look.clauses.best(odds) for odds in look.odds.T]
        return [
            [
                Found(int(self.ids[at]), round(float(look.chances[row, at]), 2), *words[at][row])
                for at in own.nonzero()[0]
            ]
            for row, own in enumerate(has)
        ]

    def is_sure(self, texts: Texts) -> tuple[Bools, Bools]:
        """By text and key point: whether a student may be told that it is there, and whether that it is not."""
        chances, (there, not_there) = self.chances(texts), self.sure_from if self.sure_from.size else (np.inf, np.inf)
        return chances >= there, 1 - chances >= not_there

    def _look(self, texts: Texts) -> "_Look":
        last = _shelf(texts, self.ids)
        if last.get("finder") is not self:
            clauses = _clauses(texts, self.vocabulary)
            odds = clauses.matrix @ self.weights.astype(np.float32) + self.biases
            last.clear()
            last.update(finder=self, look=_Look(clauses, odds, _any_of(odds, clauses.firsts)))
        return last["look"]

    def _outcomes(self, chances: Floats) -> _Outcomes:
        doubtful = np.argsort(np.abs(chances - 0.5), axis=1, kind="stable")[:, :IN_DOUBT]
        flips = _FLIPS[: 2 ** doubtful.shape[1], : doubtful.shape[1]]
        own = np.take_along_axis(chances, doubtful, axis=1).clip(1e-6, 1 - 1e-6)
        weights = special.softmax(-np.abs(special.logit(own)) @ flips.T, axis=1)
        totals = ((chances > 0.5) @ self.worths)[:, None] + (
            np.where(own > 0.5, -1, 1) * self.worths[doubtful]
        ) @ flips.T
        return _Outcomes(weights, self.earns[np.maximum(np.searchsorted(self.totals, totals + 1e-9) - 1, 0)], doubtful)


class _Look(NamedTuple):
    """The log `odds` are by clause and key point, and the `chances` by text."""

    clauses: Clauses
    odds: Floats
    chances: Floats


@dataclass(frozen=True)
class Ticked(Signal):
    """The ticks that a trait's key points got, by each text's digest. A model keeps the `Finder` that they teach.

    `step` turns a point of the trait's scale into one of the reported scale. Key points that were in an `earlier`
    project start from its finder, where they have these `earlier_ids`.
    """

    part = Linear
    share = Finder.share

    place: int
    trait: Trait
    ticks: Mapping[int, Ticks]
    step: int = 1
    earlier: Finder | None = None
    earlier_ids: Mapping[str, int] = field(default_factory=dict)

    def serves(self, trait: int) -> bool:
        return trait == self.place

    def values(self, texts: Texts) -> Floats:
        return self.fitted(Pool(texts.as_written)).values(texts)

    def fitted(self, pool: Pool) -> Any:
        ids = np.array([each.id for each in self.trait.key_points])
        last = _shelf(pool, ids)
        if last.get("ticked") != self:
            finder, look = self._learn(pool, ids)
            last.update(ticked=self, finder=finder, look=look)
        return last["finder"]

    def _learn(self, pool: Pool, ids: Ints) -> tuple[Finder, _Look]:
        """One finder from all the ticks, and beside it one without each fold."""
        points, vocabulary = self.trait.key_points, pool.vectors.vocabulary
        clauses, digests = _clauses(pool, vocabulary), pool.digests.tolist()
        rows = np.array([row for row, digest in enumerate(digests) if digest in self.ticks], int)
        rows = rows[np.bincount(clauses.owners)[rows].cumsum() <= MOST_CLAUSES]
        own = [self.ticks[digests[row]] for row in rows]
        has, judged = (
            np.array([[point.is_in(ticks[side]) for point in points] for ticks in own], bool).reshape(-1, len(points))
            for side in (0, 1)
        )
        fold = np.unique(pool.digests[rows], return_inverse=True)[1] % FOLDS
        used = np.repeat(fold[:, None] != np.arange(-1, FOLDS), len(points), axis=1) & np.tile(judged, FOLDS + 1)
        start, biases = self._start(vocabulary)
        weights, biases = _fit(clauses, rows, np.tile(has, FOLDS + 1), used, start, biases)

        totals, earns = self.trait.rule
        rule = np.array([each.worth for each in points], float), np.array(totals, float), self.step * np.array(earns)
        is_taught = bool(judged.any(axis=1).sum() >= FEWEST_TICKED or self.earlier_ids)
        finder = Finder(
            ids, *rule, vocabulary, weights[:, : len(points)].astype(np.float16), biases[: len(points)], is_taught
        )
        odds = clauses.matrix @ finder.weights.astype(np.float32) + finder.biases
        chances = _any_of(odds, clauses.firsts)
        if len(rows):
            inside = np.isin(clauses.owners, rows)
            unseen = _any_of(clauses.matrix[inside] @ weights + biases, np.searchsorted(clauses.owners[inside], rows))
            chances[rows] = unseen.reshape(len(rows), FOLDS + 1, -1)[np.arange(len(rows)), fold + 1]
        sure_from = [_sure_from(*side, judged) for side in ((chances[rows], has), (1 - chances[rows], ~has))]
        return replace(finder, sure_from=np.array(sure_from)), _Look(clauses, odds, chances)

    def _start(self, vocabulary: Vocabulary) -> tuple[Floats, Floats]:
        """Weights and biases before any tick. What several points' wordings share counts for less."""
        wording = weighted([each.text for each in self.trait.key_points], vocabulary).toarray()
        wording /= np.maximum((wording > 0).sum(axis=0), 1)
        weights = WORDING[0] * (wording / np.maximum(np.linalg.norm(wording, axis=1, keepdims=True), 1e-9)).T
        biases = np.full(len(wording), BIAS[0])
        for at, point in enumerate(self.trait.key_points):
            if self.earlier and point.text in self.earlier_ids:
                column = self.earlier.ids.tolist().index(self.earlier_ids[point.text])
                _, here, there = np.intersect1d(vocabulary.keys, self.earlier.vocabulary.keys, return_indices=True)
                weights[here, at], biases[at] = self.earlier.weights[there, column], self.earlier.biases[column]
        return weights.astype(np.float32), biases


def _sure_from(chances: Floats, is_so: Bools, judged: Bools) -> Floats:
    """For each key point, the least chance from which it was nearly always so, where its ticks were left out.

    It is taken to have been right once and wrong once before, so that a few lucky cases show nothing.
    """
    said = (chances >= SURE_FROM[:, None, None]) & judged
    is_enough = (said & is_so).sum(axis=1) + 1 >= RIGHT * (said.sum(axis=1) + 2)
    return np.where(is_enough, SURE_FROM[:, None], np.inf).min(axis=0)


def _as_ruled(chances: Floats, verdicts: Floats) -> Floats:
    """The finder's chances, once a trusted reader has given these verdicts."""
    return np.select([verdicts == 1, verdicts == 0], [1 - (1 - chances) * WRONGLY_FOUND, chances * MISSED], chances)


def likeness(texts: Sequence[str], wording: str, confirmed: Sequence[int]) -> list[tuple[float, str]]:
    """For a key point that has no ticks yet: how like it each text's likest words are, and those words.

    The texts of the `confirmed` rows have it, so their words count as its wording too.
    """
    vocabulary = Vocabulary.of(Texts([*texts, wording]).ngrams, 1)
    clauses = Clauses.of(texts, vocabulary)
    vectors, wanted = unit_rows(clauses.matrix), unit_rows(weighted([wording], vocabulary)).toarray()[0]
    if confirmed:
        known = clauses.best(vectors @ wanted)
        wanted += unit_rows(weighted([texts[row][slice(*known[row])] for row in confirmed], vocabulary)).mean(axis=0)
    cosines = vectors @ wanted / max(float(np.linalg.norm(wanted)), 1e-9)
    found = zip(np.maximum.reduceat(cosines, clauses.firsts).tolist(), texts, clauses.best(cosines), strict=True)
    return [(cosine, text[start:end]) for cosine, text, (start, end) in found]


def _shelf(texts: Texts, ids: Ints) -> dict[str, Any]:
    """Holds only the last finder of these key points, since a pool lasts through many rounds."""
    return texts.kept((Finder, *ids.tolist()), dict)


def _clauses(texts: Texts, vocabulary: Vocabulary) -> Clauses:
    """A long clause has more n-grams, and that counts by half."""

    def make() -> Clauses:
        clauses = Clauses.of(texts.as_written, vocabulary)
        matrix, lengths = clauses.matrix, np.sqrt((clauses.matrix**2).sum(axis=1))
        usual = USUAL_LENGTH * vocabulary.idf.mean() if len(vocabulary.idf) else 1
        matrix.data /= np.repeat(np.sqrt(lengths * usual), np.diff(matrix.indptr))
        return clauses

    return texts.kept((Clauses, vocabulary.keys.tobytes(), vocabulary.idf.tobytes()), make)


def _any_of(odds: Floats, firsts: Ints) -> Floats:
    """By text, the chance that some clause makes the point."""
    return -np.expm1(-np.add.reduceat(np.logaddexp(0, odds), firsts)) if len(firsts) else odds


def _fit(clauses: Clauses, rows: Ints, has: Bools, used: Bools, start: Floats, biases: Floats) -> tuple[Floats, Floats]:
    """All the columns at once. Each learns from the rows that it has `used`, and they take turns at the `start`."""
    columns = has.shape[1]
    start, biases = np.tile(start, columns // len(biases)), np.tile(biases, columns // len(biases))
    if not len(rows):
        return start, biases
    inside = np.isin(clauses.owners, rows)
    owners, matrix = np.searchsorted(rows, clauses.owners[inside]), clauses.matrix[inside]
    firsts, seen = np.searchsorted(owners, np.arange(len(rows))), np.unique(matrix.indices)
    base, matrix = matrix @ start / WORDING[0], matrix[:, seen]
    by_ngram, yes, no = matrix.T.tocsr(), (has & used).astype(np.float32), (~has & used).astype(np.float32)
    in_texts = sparse.csr_array((np.ones(len(owners), np.float32), (owners, np.arange(len(owners))))) @ matrix
    freedom = _freedom(in_texts.sign().T, yes, no) * (1 + IN_THE_WORDING * (start[seen] > 0)).astype(np.float32)

    def parts(values: Floats) -> tuple[Floats, Floats, Floats]:
        table = values.astype(np.float32).reshape(-1, columns)
        return table[:-2], table[-2], table[-1]

    def loss(values: Floats) -> tuple[float, Floats]:
        learned, gain, shift = parts(values)
        odds = matrix @ (learned * freedom) + base * (WORDING[0] + WORDING[1] * gain) + biases + BIAS[1] * shift
        hazard = np.add.reduceat(np.logaddexp(0, odds), firsts) + 1e-4
        chance = -np.expm1(-hazard)
        slope = ((no - yes * (1 - chance) / chance)[owners] * special.expit(odds)).astype(np.float32)
        value = (no * hazard - yes * np.log(chance)).sum() + (
            PENALTY * (learned**2).sum() + gain @ gain + shift @ shift
        ) / 2
        by_gain, by_shift = WORDING[1] * (slope * base).sum(axis=0) + gain, BIAS[1] * slope.sum(axis=0) + shift
        return float(value), np.vstack(
            [by_ngram @ slope * freedom + PENALTY * learned, by_gain, by_shift], dtype=float
        ).ravel()

    options = {"maxiter": STEPS, "maxcor": 5}
    best = optimize.minimize(loss, np.zeros((len(seen) + 2) * columns), jac=True, method="L-BFGS-B", options=options)
    learned, gain, shift = parts(best.x)
    weights = start * (1 + WORDING[1] / WORDING[0] * gain)
    weights[seen] += learned * freedom
    return weights, biases + BIAS[1] * shift


def _freedom(by_ngram: sparse.sparray, yes: Floats, no: Floats) -> Floats:
    """From the z-score of how much commoner each n-gram is where the point was ticked."""
    with_it, without, ticked, unticked = by_ngram @ yes, by_ngram @ no, yes.sum(axis=0), no.sum(axis=0)
    share = (with_it + without + 0.5) / (ticked + unticked + 1)
    ticked, unticked = np.maximum(ticked, 1), np.maximum(unticked, 1)
    z = np.maximum(with_it / ticked - without / unticked, 0) / np.sqrt(
        share * (1 - share) * (1 / ticked + 1 / unticked)
    )
    return (z / np.sqrt((z**2).sum(axis=0) / max(len(z), 1) + 1e-9) + LEAST_FREEDOM).astype(np.float32)
