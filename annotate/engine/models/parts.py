"""The parts that a kernel is summed from, and what each comes to once the scores are known."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.engine.features.usage import KNOWN_BY

MOST_GROUPS, CENTRES_RIDGE = 200, 1e-3
# In more dimensions, so few random centres cover nothing.
RANDOM_CENTRES, FEW_DIMENSIONS = 150, 50


class Part(Protocol):
    """`variance` is how much the part varies over the pool, by which its weight is divided."""

    @property
    def variance(self) -> float: ...

    def block(self, rows: Ints, columns: Ints) -> Floats: ...


@dataclass(frozen=True)
class Slope:
    """What a linear part adds to a prediction."""

    weights: Floats

    def __call__(self, values: Floats) -> Floats:
        return values @ self.weights


@dataclass(frozen=True)
class Bumps:
    """What a radial part adds to a prediction."""

    centres: Floats
    heights: Floats
    width: float

    def __call__(self, values: Floats) -> Floats:
        return _radial(values.astype(np.float32), self.centres, self.width) @ self.heights

    def blended(self, values: Floats) -> "Bumps":
        """Nearly the same at these values, with no centre that is one essay: each is random, or the mean of several."""
        count, dimensions = min(len(self.centres) // KNOWN_BY, MOST_GROUPS), self.centres.shape[1]
        groups = np.array_split(np.argsort(self.heights), count) if count else []
        means = [np.zeros(dimensions), *(self.centres[rows].mean(axis=0) for rows in groups)]
        scattered = np.random.default_rng(0).normal(size=(RANDOM_CENTRES * (dimensions <= FEW_DIMENSIONS), dimensions))
        centres = np.vstack([*means, scattered], dtype=np.float32)
        design = _radial(values.astype(np.float32), centres, self.width).astype(float)
        return Bumps(centres, ridge(design, self(values), CENTRES_RIDGE), self.width)


@dataclass(frozen=True)
class Linear:
    values: Floats

    @property
    def variance(self) -> float:
        return float(self.values.var(axis=0).sum())

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self.values[rows].astype(np.float32) @ self.values[columns].astype(np.float32).T

    def effect(self, rows: Ints, dual: Floats) -> Slope:
        return Slope(dual @ self.values[rows])


@dataclass(frozen=True)
class Radial:
    """Its width is the pool's mean squared distance, at which the variance is about 1 - 1/e."""

    values: Floats
    variance = 0.6

    @property
    def width(self) -> float:
        return max(2 * float(self.values.var(axis=0).sum()), 1e-6)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return _radial(self.values[rows].astype(np.float32), self.values[columns].astype(np.float32), self.width)

    def effect(self, rows: Ints, dual: Floats) -> Bumps:
        used = dual != 0 if dual.any() else slice(None)
        return Bumps(self.values[rows[used]].astype(np.float32), dual[used], self.width).blended(self.values)


def ridge(design: Floats, targets: Floats, penalty: float) -> Floats:
    return np.linalg.solve(design.T @ design + penalty * np.eye(design.shape[1]), design.T @ targets)


def _radial(left: Floats, right: Floats, width: float) -> Floats:
    exponent = left @ (right.T * (2 / width))
    exponent -= (left**2).sum(axis=1)[:, None] / width
    exponent -= (right**2).sum(axis=1) / width
    return np.exp(exponent, out=exponent)
