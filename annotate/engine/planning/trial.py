"""What an outside reader would save, from a trial on the texts that people have read."""

from dataclasses import replace

import numpy as np

from annotate.arrays import Ints
from annotate.engine.planning.evidence import Evidence, Trait

# An unread text borrows its reader's score from one of so many tried texts, whose own predictions are nearest.
DONORS = 8


def with_reader(evidence: Evidence, tried: Ints, points: Ints) -> Evidence:
    """As if the reader had scored every text. `points` has its own, by tried text and trait."""
    rng = np.random.default_rng(evidence.seed)
    is_known = evidence.is_predicted[tried]
    traits = [
        _with_reader(evidence, trait, tried[is_known], own[is_known], rng)
        for trait, own in zip(evidence.traits, points.T, strict=True)
    ]
    return replace(evidence, traits=traits, still_learns=False)


def _with_reader(evidence: Evidence, trait: Trait, tried: Ints, points: Ints, rng: np.random.Generator) -> Trait:
    order = np.argsort(trait.raw[tried], kind="stable")
    near = np.searchsorted(trait.raw[tried][order], trait.raw) + rng.integers(-DONORS // 2, DONORS // 2, len(trait.raw))
    given = points[order][near.clip(0, len(tried) - 1)]
    given[tried] = points
    design = np.column_stack([np.ones(len(given)), given, trait.raw])
    raw = design @ np.linalg.lstsq(design[tried], trait.human[tried])[0]
    fitted = np.rint(np.nan_to_num(raw)).clip(0, trait.scale_size - 1).astype(int)
    machine = min((given, fitted), key=lambda each: ((each - trait.human)[tried] ** 2).sum())
    raw[np.setdiff1d(np.flatnonzero(evidence.is_read), tried)] = np.nan
    return replace(trait, raw=raw, machine=machine, by_key_points=None)
