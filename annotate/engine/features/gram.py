"""Inner products between the rows of a sparse matrix."""

from functools import cached_property

import numpy as np
from scipy import sparse

from annotate.arrays import Floats, Ints

# Up to this many rows, all products are worked out once and kept. Above it, only those asked for.
KEPT_ROWS = 4000
# A column with more than this share of non-zeros is faster to multiply as dense.
DENSE_SHARE = 0.04
DENSE_COLUMNS_AT_ONCE = 2048


class Gram:
    def __init__(self, matrix: sparse.csr_array) -> None:
        self.matrix = matrix

    @cached_property
    def diagonal(self) -> Floats:
        return squared_norms(self.matrix)

    @cached_property
    def variance(self) -> float:
        """The mean squared distance of a row from the mean row."""
        mean = self.matrix.mean(axis=0, dtype=np.float64)
        return float(self.diagonal.mean() - mean @ mean)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        """A new array, which the caller may overwrite."""
        if self.matrix.shape[0] <= KEPT_ROWS:
            if len(rows) == len(columns) == len(self._whole) and (np.diff([rows, columns]) == 1).all():
                return self._whole.copy()
            if len(columns) < len(rows):
                return self._whole[columns].take(rows, axis=1).T
            return self._whole[rows].take(columns, axis=1)
        return products(self.matrix[rows], None if rows is columns else self.matrix[columns])

    def times(self, rows: Ints, vectors: Floats) -> Floats:
        """`block(rows, rows) @ vectors`, without making the block."""
        on_all = np.zeros((self.matrix.shape[0], vectors.shape[1]), self.matrix.dtype)
        on_all[rows] = vectors
        return (self.matrix @ (self.matrix.T @ on_all))[rows]

    @cached_property
    def _whole(self) -> Floats:
        return products(self.matrix)


def squared_norms(matrix: sparse.csr_array) -> Floats:
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    return squares @ np.ones(matrix.shape[1], matrix.dtype)


def centred(gram: Floats) -> Floats:
    """The products of the same rows, less their mean row."""
    means = gram.mean(axis=0)
    return gram - means - means[:, None] + means.mean()


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    norms = np.repeat(np.sqrt(squared_norms(matrix)), np.diff(matrix.indptr))
    return sparse.csr_array((matrix.data / np.maximum(norms, 1e-12), matrix.indices, matrix.indptr), matrix.shape)


def products(left: sparse.csr_array, right: sparse.csr_array | None = None) -> Floats:
    """`left @ right.T` as a dense array; with no `right`, `left @ left.T` at half the cost.

    A few n-grams hold most of the non-zeros, and a sparse product is quadratic in them. They go through BLAS.
    """
    a = left.T.tocsr()
    b = a if right is None else right.T.tocsr()
    is_dense = np.diff(a.indptr) > DENSE_SHARE * left.shape[0]
    dense, rest = np.flatnonzero(is_dense), np.flatnonzero(~is_dense)
    result = (a[rest].T.tocsr() @ b[rest]).toarray()
    for start in range(0, len(dense), DENSE_COLUMNS_AT_ONCE):
        some = dense[start : start + DENSE_COLUMNS_AT_ONCE]
        block = a[some].toarray()
        result += block.T @ (block if right is None else b[some].toarray())
    return np.minimum(result, result.T) if right is None else result  # Rounding must not break the symmetry.
