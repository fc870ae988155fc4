"""A problem with far more columns than rows, restated with only as many columns as rows.

With weight decay the best weights are a sum of the rows, W = X' A. If X X' = L L', the weights
V = L' A give the features L the same scores, and have the same length, as W does with X.
"""

from collections.abc import Iterator

import numpy as np
import scipy

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.parallel import split

MOST_ROWS = 2000
SLAB_ENTRIES = 1_000_000
ROUNDING = 1e-13  # added to the diagonal of X X', as a fraction of it, so that L exists


class RowSpace:
    """`features` is L. `weights(V)` turns weights for L into weights for X, less its centre."""

    def __init__(self, X: Array, centre: Array, products: Array) -> None:
        self.X, self.centre = X, centre
        products[np.diag_indices(len(X))] += ROUNDING * products.max()
        self.features = scipy.linalg.cholesky(products, lower=True, overwrite_a=True)

    def weights(self, V: Array) -> Array:
        A = scipy.linalg.solve_triangular(self.features, V, lower=True, trans="T")
        return np.concatenate([slab.T @ A for slab in _slabs(self.X, self.centre)])


def row_space(X: Array, centre: Array, decay: float) -> RowSpace | None:
    """The smaller problem, if it is much smaller and rounding cannot tell it from the real one."""
    m, n = X.shape
    if m > MOST_ROWS or n < 2 * m:
        return None
    products = np.zeros((m, m))
    with np.errstate(all="ignore"):  # NaN and overflow fail the test below
        for slab in _slabs(X, centre):
            products += slab @ slab.T
    return RowSpace(X, centre, products) if 0 < ROUNDING * products.max() < 1e-4 * decay else None


def _slabs(X: Array, centre: Array) -> Iterator[Array]:
    """The centred X in float64, a few columns at a time."""
    for columns in split(X.shape[1], SLAB_ENTRIES // len(X)):
        yield np.subtract(X[:, columns], centre[columns], dtype=float)
