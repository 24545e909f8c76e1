"""Trained networks as plain arrays, which can be stored and passed about with no torch."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from annotate.arrays import Floats


@dataclass(frozen=True, eq=False)
class Packed:
    """`weights` has the trained tensors end to end, in half precision. `about` is JSON that says how to unpack them."""

    about: str
    weights: Floats

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.about.encode() + self.weights.tobytes()).hexdigest()[:16]


@dataclass(frozen=True)
class Detector:
    """A token is a likely error where the network's chance reaches `threshold`.

    `precision` and `recall` come from the essays that chose the threshold, so they are a little high.
    """

    network: Packed
    threshold: float
    essays: int
    precision: float
    recall: float

    def __str__(self) -> str:
        return (
            f"Trained on {self.essays:,} essays. On others of the same file, which also tuned it, {self.precision:.0%} "
            f"of the words that it highlighted were errors, and it found {self.recall:.0%} of the errors."
        )
