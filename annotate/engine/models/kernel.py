"""The kernel of the Gaussian process: a weighted sum of ways in which two essays can be alike."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import linalg, optimize

from annotate.arrays import Floats, Ints
from annotate.engine.features.gram import Gram
from annotate.engine.features.pool import Pool
from annotate.engine.features.surface import KNOWN_BY

MOST_GROUPS, CENTRES_RIDGE = 200, 1e-3
# In more dimensions, so few random centres cover nothing.
RANDOM_CENTRES, FEW_DIMENSIONS = 150, 50
# The share of the scores' variance that each part is expected to explain, before any score is known.
# A signal brings its own.
PRIOR = {
    "overall": 0.5,
    "length": 0.03,
    "style": 0.04,
    "curved": 0.03,
    "tfidf": 0.15,
    "presence": 0.15,
}
PRIOR_NOISE = 0.25
PRIOR_LOG_SD = 0.7
# The variance of a constant term, large enough to leave the mean score free.
OFFSET = 10.0
# Each step of the search for weights is cubic in the number of scores, so it takes a sample of them: a small one
# while rounds are quick, and a larger one once there are twice as many scores.
FEW_SCORES, MANY_SCORES = 400, 1000
# So is the exact solution, which is therefore used only up to here.
MOST_EXACT = 2500
LANDMARKS, ROWS_AT_ONCE = 400, 2000
# Leaving out each score alone needs the whole inverse. By folds, the model looks slightly worse than it is.
FOLDS = 4
# The search ends when this share of the scores' spread is still unaccounted for.
TOLERANCE, MOST_STEPS = 0.03, 100

Product = Callable[[Floats], Floats]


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


def parts_of(pool: Pool) -> dict[str, Part]:
    grams: dict[str, Gram] = {"tfidf": pool.vectors.tfidf, "presence": pool.vectors.presence}
    measures = pool.measures
    return {
        "overall": Linear(measures.overall),
        "length": Linear(measures.length),
        "style": Linear(measures.style),
        "curved": Radial(measures.style),
        **grams,
    }


@dataclass(frozen=True)
class Kernel:
    """Covariances of standardised scores. `weights` multiply the parts as they are."""

    parts: dict[str, Part]
    weights: dict[str, float]
    noise: float

    @classmethod
    def prior(cls, parts: dict[str, Part], shares: Mapping[str, float] = PRIOR) -> "Kernel":
        variances = {name: part.variance for name, part in parts.items()}
        weights = {name: shares[name] / variance if variance > 1e-5 else 0.0 for name, variance in variances.items()}
        return cls(parts, weights, PRIOR_NOISE)

    def fitted(self, rows: Ints, standardised: Floats, quickly: bool = False) -> "Kernel":
        """The most probable weights: the marginal likelihood, under a log-normal prior around this kernel's."""
        most = FEW_SCORES if quickly or len(rows) < 2 * FEW_SCORES else MANY_SCORES
        some = np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)
        rows, y = rows[some], standardised[some]
        terms = [self.weights[name] * part.block(rows, rows) for name, part in self.parts.items()]
        flat = np.array([*terms, self.noise * np.eye(len(y))], float).reshape(len(terms) + 1, -1)

        def loss(log_factors: Floats) -> tuple[float, Floats]:
            factors = np.exp(log_factors)
            inverse, log_determinant = invert((factors @ flat).reshape(len(y), -1) + OFFSET)
            dual = inverse @ y
            prior = log_factors / PRIOR_LOG_SD**2
            value = y @ dual + log_determinant + prior @ log_factors
            return value / 2, factors * (flat @ (inverse - np.outer(dual, dual)).ravel()) / 2 + prior

        start, bounds = np.zeros(len(flat)), [(-4, 4)] * len(flat)
        *factors, noise = np.exp(optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-4).x).tolist()
        weights = {name: weight * factor for (name, weight), factor in zip(self.weights.items(), factors, strict=True)}
        return Kernel(self.parts, weights, self.noise * noise)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        total = np.full((len(rows), len(columns)), OFFSET, np.float32)
        for name, part in self.parts.items():
            term = part.block(rows, columns)
            term *= self.weights[name]
            total += term
        return total

    def observed(self, rows: Ints) -> Floats:
        """The covariance of these essays' scores, the scorers' noise included."""
        covariance = self.block(rows, rows).astype(float)
        covariance[np.diag_indices(len(rows))] += self.noise
        return covariance


def invert(covariance: Floats) -> tuple[Floats, float]:
    """The inverse, and the logarithm of the determinant."""
    factor = linalg.cholesky(covariance, lower=True, check_finite=False)
    lower, _ = linalg.lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T, 2 * np.log(np.diag(factor)).sum()


@dataclass(frozen=True)
class Posterior:
    """The prediction for an essay is `offset`, plus each part's likeness to each scored essay times its `duals`."""

    duals: Mapping[str, Floats]
    offset: float
    left_out: Floats

    @classmethod
    def of(cls, prior: Kernel, rows: Ints, points: Ints | Floats, quickly: bool = False) -> "Posterior":
        mean, spread = points.mean(), points.std() or 1.0
        return cls.given(prior.fitted(rows, (points - mean) / spread, quickly), rows, points)

    @classmethod
    def given(cls, kernel: Kernel, rows: Ints, points: Ints | Floats) -> "Posterior":
        """With the kernel's weights as they are."""
        mean = points.mean()
        if len(rows) > MOST_EXACT and any(isinstance(part, Gram) for part in kernel.parts.values()):
            duals, offset, unseen = solve(kernel.parts, kernel.weights, OFFSET, kernel.noise, rows, points - mean)
            return cls(duals, float(mean + offset), mean + unseen)
        factor = linalg.cholesky(kernel.observed(rows).T, lower=True, overwrite_a=True, check_finite=False)
        dual = linalg.cho_solve((factor, True), points - mean, check_finite=False)
        inverse_factor, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
        precision = np.einsum("ij,ij->j", inverse_factor, inverse_factor)
        duals = {name: weight * dual for name, weight in kernel.weights.items()}
        return cls(duals, float(mean + OFFSET * dual.sum()), points - dual / precision)


# The Gaussian process for thousands of scores, in time and memory that grow in step with their number.
# No matrix of all the scored essays is made. The wording's parts are multiplied through their sparse features, each
# other part is written in terms of a few hundred landmark essays, and conjugate gradients solve the system.


@dataclass(frozen=True)
class _Landmarks:
    """`features @ features.T` stands for a part. That is exact for a linear one with fewer values than landmarks."""

    places: Ints
    whitening: Floats
    features: Floats

    @classmethod
    def of(cls, between: Floats, places: Ints) -> "_Landmarks":
        values, vectors = linalg.eigh(between[places])
        kept = values > 1e-5 * max(values[-1], 0)
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        return cls(places, whitening, between @ whitening)

    def dual(self, solution: Floats) -> Floats:
        found = np.zeros(len(solution))
        found[self.places] = self.whitening @ (solution @ self.features)
        return found


def solve(
    parts: Mapping[str, Part], weights: Mapping[str, float], offset: float, noise: float, rows: Ints, y: Floats
) -> tuple[dict[str, Floats], float, Floats]:
    """Each part's duals, the constant, and for each score a prediction that was made without it."""
    words = {name: part for name, part in parts.items() if isinstance(part, Gram)}
    places = np.linspace(0, len(rows) - 1, min(LANDMARKS, len(rows))).astype(int)

    def to_landmarks(name: str) -> Floats:
        pieces = np.array_split(rows, -(-len(rows) // ROWS_AT_ONCE))
        return weights[name] * np.vstack([parts[name].block(piece, rows[places]) for piece in pieces], dtype=float)

    others = {name: _Landmarks.of(to_landmarks(name), places) for name in parts if name not in words}
    dense = np.hstack([np.full((len(rows), 1), np.sqrt(offset)), *(each.features for each in others.values())])
    # The first column is the whole model, and each of the others lacks a fold.
    fold = 1 + np.arange(len(rows)) % FOLDS
    used = fold[:, None] != np.arange(FOLDS + 1)
    # The wording's parts are nearly all of the work. Each has a thread, so no sum changes its order.
    with ThreadPoolExecutor(len(words)) as threads:

        def covariance(columns: Floats) -> Floats:
            by_wording = threads.map(lambda name: weights[name] * words[name].times(rows, columns), words)
            return sum(by_wording, dense @ (dense.T @ columns))

        rough = _Landmarks.of(np.add.reduce(list(threads.map(to_landmarks, words))), places).features
        rest = (
            sum(weights[name] * part.diagonal[rows].mean() for name, part in words.items()) - (rough**2).sum(1).mean()
        )
        solution = _conjugate_gradients(
            lambda columns: used * covariance(columns) + noise * columns,
            _inverse(np.hstack([dense, rough]), noise + max(rest, 0), used),
            used * y[:, None],
        )
        unseen = covariance(solution)[np.arange(len(rows)), fold]
    whole = solution[:, 0]
    duals = {name: weights[name] * (others[name].dual(whole) if name in others else whole) for name in parts}
    return duals, float(offset * whole.sum()), unseen


def _inverse(features: Floats, noise: float, used: np.ndarray) -> Product:
    """Of `features @ features.T` plus the noise, on each column's own rows."""
    whole = features.T @ features + noise * np.eye(features.shape[1])
    factors = [linalg.cho_factor(whole - features[~own].T @ features[~own]) for own in used.T]

    def times(columns: Floats) -> Floats:
        inner = np.array(list(map(linalg.cho_solve, factors, columns.T @ features)))
        return used * (columns - features @ inner.T) / noise

    return times


def _conjugate_gradients(times: Product, nearly_inverse: Product, wanted: Floats) -> Floats:
    """For all the columns at once, which scipy's cannot do. That is half the work of solving each alone."""
    solution, left = np.zeros_like(wanted), wanted.copy()
    direction = nearly_inverse(left)
    size = (left * direction).sum(axis=0)
    for _ in range(MOST_STEPS):
        if np.linalg.norm(left) <= TOLERANCE * np.linalg.norm(wanted):
            break
        change = times(direction)
        step = size / np.maximum((direction * change).sum(axis=0), 1e-300)
        solution += step * direction
        left -= step * change
        downhill = nearly_inverse(left)
        size, before = (left * downhill).sum(axis=0), size
        direction = downhill + size / np.maximum(before, 1e-300) * direction
    return solution
