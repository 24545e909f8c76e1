"""The seeded permutation that holdout, reserve and pool are cut from."""

import hashlib
import unicodedata
from collections.abc import Sequence

import numpy as np

from annotate.arrays import Floats, Ints
from annotate.errors import AnnotateError
from annotate.files.essays import is_blank

MAX_SEED = 2**32 - 1


def ranks(texts: Sequence[str], seed: int, by_student: bool = False) -> list[int | None]:
    """Each text's place in a random order, or None for a blank.

    Texts that differ only in spacing share a place, so that no text is in both training and holdout.

    `by_student` shuffles the rows, and ranks each text where it first comes. A text that 200 wrote then has 200
    chances of an early place, and the items of a test, given in one order of students, begin with the same ones.
    """
    if not 0 <= seed <= MAX_SEED:
        raise AnnotateError(f"The seed must be from 0 to {MAX_SEED}.")
    seen: dict[bytes, int] = {}
    if by_student:
        ranked: list[int | None] = [None] * len(texts)
        for row in np.random.default_rng(seed).permutation(len(texts)).tolist():
            if not is_blank(texts[row]):
                ranked[row] = seen.setdefault(identity(texts[row]), len(seen))
        return ranked
    units = [None if is_blank(text) else seen.setdefault(identity(text), len(seen)) for text in texts]
    order = np.random.default_rng(seed).permutation(len(seen)).tolist()
    return [None if unit is None else order[unit] for unit in units]


def units(texts: Sequence[str], seed: int, by_student: bool = False) -> tuple[Ints, Ints]:
    """For each rank in turn: the index of the first text that has it, and how many do."""
    ranked = np.array([-1 if rank is None else rank for rank in ranks(texts, seed, by_student)], int)
    found, first, counts = np.unique(ranked, return_index=True, return_counts=True)
    return first[found >= 0], counts[found >= 0]


def identity(text: str) -> bytes:
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(spaced.encode(errors="replace"), digest_size=16).digest()


def places(count: int, seed: int) -> Floats:
    """From 0 to 1, each row's place in the order that `ranks` draws by student."""
    return (np.argsort(np.random.default_rng(seed).permutation(count)) + 0.5) / count


def late_place(name: str, seed: int) -> float:
    """A fair place among the others, for a student who came late."""
    return int.from_bytes(identity(f"{seed} {name}")[:6]) / 2**48
