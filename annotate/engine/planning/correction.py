"""Prediction-powered totals (Angelopoulos et al. 2023): what is expected of the unread, corrected by random reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from annotate.arrays import Bools, Floats, Ints
from annotate.engine.planning.evidence import Draw, Evidence, State, Trait

TEXTS_IN_A_BAND, MIN_BANDS, MAX_BANDS = 15, 4, 64
# Prior standard deviations: of the bell's three terms, and of each point's own popularity and slope.
BELL_SD, BEND_SD, POPULARITY_SD, SLOPE_SD = 10.0, 1.0, 1.0, 0.3
# So many reads' worth of scores are taken to have nothing to do with the machine's. A large error that is rare
# is seldom in the sample, and this keeps it possible.
SURPRISES = 1.0
# Where they are counted, it is as if so many had been seen beforehand, in so many reads.
PRIOR_SURPRISES, PRIOR_READS = 0.3, 20
# The share of one machine score is held to that of all as if by so many surprises.
LIKE_THE_REST = 0.5
# The key points' doubts split the cells into so many levels. The reads show how much they matter, within this sd.
LEVELS, LEAST_DOUBT, DOUBT_SD = 6, 0.01, 1.0
NEWTON_STEPS, REFITS = 30, 2


@dataclass(frozen=True)
class Chances:
    """Texts with one machine score and about the same raw prediction share a cell.

    With key points, they must also be about as doubtful: one answer plainly has none of them, and another may have two.

    `table` has a row for each cell and a column for each human score. `machine` is each cell's machine score.
    """

    cells: Ints
    machine: Ints
    table: Floats

    @classmethod
    def of(cls, evidence: Evidence, trait: Trait, counts_surprises: bool = False) -> "Chances":
        """Gross errors turn on how common surprises are. Unless it `counts_surprises`, they are taken to be rare.

        Flagged texts are full of them and never get the machine's score, so they are then left out.
        """
        source = _stand_ins(evidence)
        raw, machine = trait.raw[source], trait.machine[source]
        bands = np.clip(len(raw) // TEXTS_IN_A_BAND, MIN_BANDS, MAX_BANDS)
        band = np.searchsorted(np.quantile(raw, np.arange(1, bands) / bands), raw)
        doubts = _doubts(trait, source)
        level = 0 if doubts is None else np.searchsorted(np.quantile(doubts, np.arange(1, LEVELS) / LEVELS), doubts)
        keys, cells = np.unique((level * bands + band) * trait.scale_size + machine, return_inverse=True)
        centres = np.bincount(cells, raw) / np.bincount(cells)
        places = (keys // trait.scale_size % bands + 0.5) / bands
        gaps = np.abs(np.arange(trait.scale_size) - keys[:, None] % trait.scale_size)
        more = [] if doubts is None else [(np.bincount(cells, doubts) / np.bincount(cells))[:, None] * gaps]
        fit = partial(_fit, centres, places, more)
        read = evidence.is_read & evidence.is_predicted & ~(evidence.held & counts_surprises)
        read &= evidence.states != State.SWAYED
        counts = np.zeros((len(keys), trait.scale_size))
        np.add.at(counts, (cells[read], trait.human[read]), 1)
        table = fit(counts)
        surprises: float | Floats = SURPRISES / (counts.sum() + SURPRISES)
        for _ in range(REFITS * counts_surprises):
            surprises = _shares_of_surprises(table, counts, keys % trait.scale_size)[:, None]
            table = fit(counts * (1 - surprises) * table / _mixed(table, counts, surprises))
        return cls(cells, keys % trait.scale_size, _mixed(table, counts, surprises))

    @property
    def scores(self) -> Floats:
        """The human score at each place of the table."""
        return np.broadcast_to(np.arange(self.table.shape[1], dtype=float), self.table.shape)

    @property
    def squared_errors(self) -> Floats:
        return (self.scores - self.machine[:, None]) ** 2

    def mean(self, values: Floats) -> Floats:
        """For each cell. `values` has the table's shape."""
        return (self.table * values).sum(axis=1)

    def variance(self, values: Floats) -> Floats:
        return self.mean((values - self.mean(values)[:, None]) ** 2)

    def by_cell(self, amounts: Floats) -> Floats:
        """Adds up an amount that each text has."""
        return np.bincount(self.cells, amounts, len(self.table)).astype(float)


def _doubts(trait: Trait, source: Ints) -> Floats | None:
    """The logarithm of the machine score's squared error, as the key points expect it, less its mean."""
    if trait.by_key_points is None:
        return None
    mean, variance = trait.by_key_points[source].T
    doubts = np.log(variance + (mean - trait.machine[source]) ** 2 + LEAST_DOUBT)
    return doubts - doubts.mean()


def _stand_ins(evidence: Evidence) -> Ints:
    """For each text, itself. One with no prediction borrows from the head of the ranks, which is a random sample."""
    source, missing = np.arange(len(evidence.students)), np.flatnonzero(~evidence.is_predicted)
    if len(missing):
        gaps = missing[evidence.is_left[missing]]
        head = np.arange(min(gaps[0], len(evidence.tickets)) if len(gaps) else len(evidence.tickets))
        head = head[evidence.is_predicted[head] & ~evidence.held[head] & (evidence.weights[head] > 0)]
        if not len(head):
            head = np.flatnonzero(evidence.is_predicted)
        else:
            # Texts that many wrote crowd the head, and are unlike the rest.
            head = head[evidence.tickets[head] == evidence.tickets[head].min()]
        source[missing] = np.resize(head, len(missing))
    return source


def _fit(raw: Floats, places: Floats, more: Sequence[Floats], counts: Floats) -> Floats:
    """A multinomial logit: a bell around the raw prediction, from which each point may depart.

    `more` has any further terms, by cell and point.
    """
    in_cell, size, overall = counts.sum(axis=1), counts.shape[1], _overall(counts)
    points = np.arange(size)
    mean = overall @ points
    spread = np.sqrt(overall @ (points - mean) ** 2)
    y, x = (points - mean) / spread, (raw - mean) / spread
    bell = np.stack(np.broadcast_arrays(y, -(y**2) / 2, np.outer(x, y), np.outer(special.ndtri(places), y)), axis=2)
    own = np.broadcast_to(np.eye(size), (len(x), size, size))
    design = np.concatenate([bell, own, own * x[:, None, None], *(term[..., None] for term in more)], axis=2)
    flat = design.reshape(-1, design.shape[2])
    penalty = np.repeat([BELL_SD, BEND_SD, POPULARITY_SD, SLOPE_SD, DOUBT_SD], [3, 1, size, size, len(more)]) ** -2.0

    def loss(weights: Floats) -> float:
        return float(penalty @ weights**2 / 2 - (counts * special.log_softmax(design @ weights, axis=1)).sum())

    weights = np.zeros(len(penalty))
    weights[1:3] = 1
    for _ in range(NEWTON_STEPS):
        table = special.softmax(design @ weights, axis=1)
        expected, means = (table * in_cell[:, None]).ravel(), np.einsum("ck,ckp->cp", table, design)
        gradient = (expected - counts.ravel()) @ flat + penalty * weights
        hessian = (flat.T * expected) @ flat - (means.T * in_cell) @ means + np.diag(penalty)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-4:
            break
        before = loss(weights)
        while loss(weights - step) > before:
            step /= 2
        weights -= step
    return table


def _overall(counts: Floats) -> Floats:
    return (counts.sum(axis=0) + 1 / counts.shape[1]) / (counts.sum() + 1)


def _mixed(table: Floats, counts: Floats, surprises: float | Floats) -> Floats:
    return (1 - surprises) * table + surprises * _overall(counts)


def _shares_of_surprises(table: Floats, counts: Floats, machine: Ints) -> Floats:
    """For each cell. A machine score may be shown to have more than the rest, but fewer is too often luck."""
    shares = np.geomspace(1e-4, 0.3, 40)
    likelihood = np.array([(counts * np.log(_mixed(table, counts, share))).sum(axis=1) for share in shares]).T
    overall = shares[np.argmax(likelihood.sum(axis=0) + PRIOR_SURPRISES * np.log(shares) - PRIOR_READS * shares)]
    by_score = (machine == np.arange(table.shape[1])[:, None]) @ likelihood
    own = shares[np.argmax(by_score + LIKE_THE_REST * (np.log(shares) - shares / overall), axis=1)]
    return np.maximum(own, overall)[machine]


class Total(NamedTuple):
    value: float
    variance: float


@dataclass(frozen=True)
class Unread:
    """Some students whose texts nobody has read, and the random reads that speak for them.

    The plan's picks change what is left, so a random read counts as far as texts like it are still unread. Texts
    that somebody chose may differ in ways that no prediction shows. So they are estimated along with the unread,
    as the `frame`, and their known scores are then taken off.

    `students`, `frame` and `squares` are by cell; `chosen` has the shape of the chances' table.
    """

    chances: Chances
    students: Floats
    frame: Floats
    squares: Floats
    chosen: Floats
    sample: tuple[Ints, Ints]
    shares: Floats
    borrowed: float

    def total(self, values: Floats) -> Total:
        """Over these students, of a value that depends on the cell and the human score."""
        if not self.students.any():
            return Total(0.0, 0.0)
        expected, variances = self.chances.mean(values), self.chances.variance(values)
        size, errors = self.frame.sum(), values[self.sample] - expected[self.sample[0]]
        correction = self.shares @ errors
        value = self.frame @ expected + size * correction - (self.chosen * values).sum()
        # A sample that missed the rare large errors also looks too steady, so the fitted chances set a floor.
        usual = self.frame @ variances / size
        by_chances = usual * (self.shares @ self.shares)
        by_sample = self.shares**2 @ (errors - correction) ** 2
        unsampled = usual * (1 - self.shares.sum()) ** 2
        between = self.frame @ (expected - self.frame @ expected / size) ** 2 / size
        variance = size**2 * (max(by_chances, by_sample) + unsampled) + self.squares @ variances
        return Total(float(np.clip(value, *self.limits(values))), float(variance + self.borrowed * between))

    @property
    def worth_reads(self) -> float:
        """How many evenly weighted reads would tell as much as the sample does."""
        return float(self.shares.sum() ** 2 / max(self.shares @ self.shares, 1e-12))

    def limits(self, values: Floats) -> tuple[float, float]:
        """The least and the most that the total can be."""
        return float(self.students @ values.min(axis=1)), float(self.students @ values.max(axis=1))


class Survey:
    """The random reads of one trait. Without `with_held`, flagged texts are neither estimated nor used to estimate."""

    def __init__(self, evidence: Evidence, draw: Draw, trait: Trait, chances: Chances, with_held: bool) -> None:
        self.evidence, self.trait, self.chances = evidence, trait, chances
        counts: Bools = ~np.isin(evidence.states, [State.EARLIER, State.DROPPED])
        if not with_held:
            counts &= ~evidence.held
        beyond = counts.copy()
        beyond[draw.sample] = False
        self.is_unread = beyond & evidence.is_unread
        # Flags take no notice of what the machine expects, so a flagged text that was read is one that was chosen.
        self.is_chosen = (
            beyond & evidence.is_read & (np.isin(evidence.states, [State.CHOSEN, State.SWAYED]) | evidence.held)
        )
        in_frame = chances.by_cell((self.is_unread | self.is_chosen).astype(float))
        # Where the picks are in the sample, the texts that they took away must still count against their cells.
        at_first = counts & ~draw.is_random
        overall = in_frame.sum() / max(at_first.sum(), 1)
        remains = (in_frame + overall) / (chances.by_cell(at_first.astype(float)) + 1)
        self.stands_for = np.zeros(len(counts))
        self.stands_for[draw.sample] = draw.stands_for * remains[chances.cells[draw.sample]]
        self.stands_for[~(counts & evidence.is_predicted)] = 0
        sampled = self.stands_for[self.stands_for > 0]
        self.usual_weight = float(sampled.mean()) if len(sampled) else 1.0

    def everyone(self) -> Unread:
        return self.of(np.arange(len(self.stands_for)), self.evidence.weights)

    def of(self, texts: Ints, students: Floats) -> Unread:
        """For a group, which has so many students on each of these texts."""
        cells, human, shape = self.chances.cells[texts], self.trait.human[texts], self.chances.table.shape
        is_chosen = self.is_chosen[texts]
        unread = np.where(self.is_unread[texts], students, 0)
        frame = np.where(is_chosen, students, unread)
        chosen = np.zeros(shape)
        np.add.at(chosen, (cells[is_chosen], human[is_chosen]), students[is_chosen])
        sample = np.flatnonzero(self.stands_for[texts])
        weights = self.stands_for[texts[sample]] * students[sample] / self.evidence.students[texts[sample]]
        is_predicted = self.evidence.is_predicted
        return Unread(
            self.chances,
            students=np.bincount(cells, unread, shape[0]).astype(float),
            frame=np.bincount(cells, frame, shape[0]).astype(float),
            squares=np.bincount(cells, frame**2, shape[0]).astype(float),
            chosen=chosen,
            sample=(cells[sample], human[sample]),
            # The chances count as one more read, so that a group with no random read still has an estimate.
            shares=weights / (weights.sum() + self.usual_weight),
            borrowed=float(unread[~is_predicted[texts]].sum() ** 2 / is_predicted.sum()),
        )
