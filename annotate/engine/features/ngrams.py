"""Counts of n-grams. An n-gram is known by a 32-bit hash, so no Python loop runs over them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from annotate.arrays import Floats, Ints
from annotate.engine.features.tokens import Symbols

# Stored models hold these hashes: a change here would silently change their scores.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HIGH_HALF = np.uint64(0xFFFFFFFF00000000)


@dataclass(frozen=True)
class Bag:
    """`counts` has a row for each text, and a column for each of the sorted `keys`."""

    keys: Ints
    counts: sparse.csr_array

    @cached_property
    def documents(self) -> Ints:
        """For each key, how many texts have it."""
        return np.bincount(self.counts.indices, minlength=len(self.keys))

    @cached_property
    def present(self) -> sparse.csr_array:
        return presence(self.counts)

    def over(self, vocabulary: Ints) -> sparse.csr_array:
        """The counts with one column for each key of a sorted vocabulary."""
        counts = self.counts
        one_empty_column_more = sparse.csr_array(
            (counts.data, counts.indices, counts.indptr), (counts.shape[0], len(self.keys) + 1)
        )
        return one_empty_column_more[:, self._columns(vocabulary)]

    def total(self, vocabulary: Ints, values: Floats) -> Floats:
        """For each text, the sum of the `values` rows of the n-grams that it has. Faster than `over`."""
        spread = np.zeros((len(self.keys) + 1, values.shape[1]), np.float32)
        spread[self._columns(vocabulary)] = values
        return (self.present @ spread[:-1]).astype(float)

    def _columns(self, vocabulary: Ints) -> Ints:
        """Where each key is in this bag, or one past the end."""
        columns = np.searchsorted(self.keys, vocabulary)
        return np.where(np.append(self.keys, -1)[columns] == vocabulary, columns, len(self.keys))

    def take(self, rows: Ints) -> "Bag":
        return Bag(self.keys, self.counts[rows])


def occurrences(symbols: Symbols, sizes: Iterable[int], salt: int) -> Ints:
    """Each n-gram in order, as its hash above the number of its text. `salt` keeps different kinds of symbol apart."""
    codes, owners = symbols.codes.astype(np.uint64), symbols.owners
    state = np.full(len(codes), salt, np.uint64)
    wanted, found = set(sizes), []
    for size in range(1, max(wanted) + 1):
        starts = max(len(codes) - size + 1, 0)
        state = (state[:starts] + codes[size - 1 :] + np.uint64(size << 32)) * _MULTIPLIER
        state ^= state >> np.uint64(29)
        if size in wanted:
            within_one_text = owners[:starts] == owners[size - 1 :]
            found.append((state * _MULTIPLIER & _HIGH_HALF | owners[:starts])[within_one_text])
    return np.concatenate(found)


def count(symbols: Symbols, sizes: Iterable[int], salt: int) -> Bag:
    # Sorted by hash and then by text, the occurrences are already a sparse matrix in column order.
    pairs, counts = _runs(np.sort(occurrences(symbols, sizes, salt)))
    keys, documents = _runs((pairs >> np.uint64(32)).astype(np.uint32))
    starts_at = np.concatenate([[0], np.cumsum(documents)]).astype(np.int32)
    matrix = sparse.csc_array(
        (counts.astype(np.float32), pairs.astype(np.int32), starts_at), (len(symbols.lengths), len(keys))
    )
    return Bag(keys, matrix.tocsr())


def stack(bags: Sequence[Bag]) -> Bag:
    """One bag for the texts of all."""
    keys, matrices = _on_shared_keys(bags)
    return Bag(keys, sparse.vstack(matrices, format="csr"))


def merge(bags: Sequence[Bag]) -> Bag:
    """One bag for several kinds of n-gram of the same texts."""
    keys, matrices = _on_shared_keys(bags)
    return Bag(keys, sum(matrices[1:], matrices[0]))


def presence(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape)


def _on_shared_keys(bags: Sequence[Bag]) -> tuple[Ints, list[sparse.csr_array]]:
    keys, _ = _runs(np.sort(np.concatenate([bag.keys for bag in bags])))
    matrices = []
    for bag in bags:
        columns = np.searchsorted(keys, bag.keys).astype(np.int32)[bag.counts.indices]
        shape = (bag.counts.shape[0], len(keys))
        matrices.append(sparse.csr_array((bag.counts.data, columns, bag.counts.indptr), shape))
    return keys, matrices


def _runs(ordered: Ints) -> tuple[Ints, Ints]:
    """The distinct values of a sorted array, and how often each occurs."""
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(first)
    return ordered[starts], np.diff(starts, append=len(ordered))
