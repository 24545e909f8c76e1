"""The Gaussian process for thousands of scores, in time and memory that grow in step with their number.

No matrix of all the scored essays is made. The wording's parts are multiplied through their sparse features, each
other part is written in terms of a few hundred landmark essays, and conjugate gradients solve the system.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from annotate.arrays import Floats, Ints
from annotate.features.gram import Gram
from annotate.models.parts import Part

LANDMARKS, ROWS_AT_ONCE = 400, 2000
# Leaving out each score alone needs the whole inverse. By folds, the model looks slightly worse than it is.
FOLDS = 4
# The search ends when this share of the scores' spread is still unaccounted for.
TOLERANCE, MOST_STEPS = 0.03, 100

Product = Callable[[Floats], Floats]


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
