"""The matrix that the cost function sees: a column of ones, then the features, centred."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import DTypeLike

from ufldl.arrays import Array
from ufldl.optimize.blocks import rows_per_block
from ufldl.optimize.bookkeeping.parallel import map_blocks, split

BLOCK_SCORES = 64_000  # few enough to stay in the cache through the softmax
ROUNDING = 1e-13  # added to the diagonal of X X', as a fraction of it, so that it has a factor


class Design:
    """design[rows] gives those rows of the matrix. They are built on demand unless `keep` is set.

    Centring comes before any rounding to float32, so that a large offset costs no digits.
    `moments` holds the mean square of each column.
    """

    def __init__(self, X: Array, centre: Array, dtype: DTypeLike, K: int, keep: bool) -> None:
        self.X, self.dtype = X, np.dtype(dtype)
        self.centre = centre.astype(np.result_type(X.dtype, dtype))
        self.m, self.n = len(X), X.shape[1] + 1
        self.row_bytes = self.n * self.dtype.itemsize
        self.block_rows = min(rows_per_block(self.row_bytes, least=32), BLOCK_SCORES // K)
        self.kept = np.empty((self.m, self.n), dtype) if keep else None
        squares = np.zeros(self.n)
        with np.errstate(all="ignore"):  # NaN and overflow show in the moments
            for block_squares in map_blocks(self._sum_of_squares, self.m, self.block_rows):
                squares += block_squares
        self.moments = squares / self.m

    def __getitem__(self, rows: slice | Array) -> Array:
        return self._build(rows) if self.kept is None else self.kept[rows]

    @cached_property
    def leverage(self) -> Array:
        """How far each row is from the centre, with every column counted on its own scale."""
        per_unit = (1 / np.maximum(self.moments, 1e-30)).astype(self.dtype)
        blocks = map_blocks(lambda rows: self[rows] ** 2 @ per_unit, self.m, self.block_rows)
        distance = np.concatenate(blocks).astype(float)
        return distance + distance.mean()  # ordinary rows count too

    def _sum_of_squares(self, rows: slice) -> Array:
        block = self._build(rows, None if self.kept is None else self.kept[rows])
        return np.einsum("ij,ij->j", block, block)

    def _build(self, rows: slice | Array, block: Array | None = None) -> Array:
        features = self.X[rows]
        if block is None:
            block = np.empty((len(features), self.n), self.dtype)
        block[:, 0] = 1
        np.subtract(features, self.centre, out=block[:, 1:])
        return block


def typical_row(X: Array) -> Array:
    """The median of a few rows: it shrugs off outliers, and cancels a constant column exactly."""
    if X.shape[1] > 1000:  # so many small errors would add up to a large one, so take the mean
        with np.errstate(all="ignore"):
            return X.mean(axis=0, dtype=float).astype(np.result_type(X.dtype, np.float32))
    few = np.sort(X[:: -(-len(X) // 33)], axis=0)
    return few[len(few) // 2].copy()


def row_space(X: Array, centre: Array, decay: float) -> tuple[Array, Callable[..., Array]] | None:
    """A very wide X restated as a square L, and the way from a theta for L back to one for X.

    With weight decay the best weights are a sum of the rows, W = X' A. If X X' = L L', the weights
    V = L' A give the features L the same scores, and have the same length, as W does with X.
    """
    m, n = X.shape
    if m > 2000 or n < 2 * m:
        return None

    def slabs() -> Iterator[Array]:  # the centred X in float64, a few columns at a time
        return (np.subtract(X[:, j], centre[j], dtype=float) for j in split(n, 1_000_000 // m))

    def widen(theta: Array) -> Array:
        A = scipy.linalg.solve_triangular(L, theta[1:], lower=True, trans="T")
        return np.concatenate([theta[:1], *(slab.T @ A for slab in slabs())])

    with np.errstate(all="ignore"):  # NaN and overflow fail the test below
        products = np.asarray(sum(slab @ slab.T for slab in slabs()))
    if not 0 < (lift := ROUNDING * products.max()) < 1e-4 * decay:
        return None  # rounding could tell the smaller problem from the real one
    products[np.diag_indices(m)] += lift
    L = scipy.linalg.cholesky(products, lower=True, overwrite_a=True)
    return L, widen
