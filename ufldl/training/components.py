"""The axes of `pca.fit` by the quickest method for the shape of the data."""

from collections.abc import Callable

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.blocks import rows_per_block
from ufldl.optimize.parallel import map_blocks
from ufldl.training.slabs import InSlabs
from ufldl.training.tables import Columns


def mean_and_axes(X: Array, columns: Columns) -> tuple[Array, Array, Array]:
    """The mean of X, and the largest min(m, n) eigenvalues of its covariance, with their axes."""
    m, n = X.shape
    mean = _mean_of(lambda block: np.ones(len(block), X.dtype) @ block, X)
    if not np.isfinite(mean).all():
        columns.require_finite(X, largest=0)
    if m < n:
        squares, U = _axes_of_few_rows(X - mean)
        return mean, squares / m, U

    moments = _mean_of(_gram, X)
    if not np.isfinite(moments).all():
        columns.require_finite(X, largest=0)
    Sigma = moments - np.outer(mean, mean)  # which saves a centred copy of X
    if (np.diag(Sigma) < np.diag(moments) / 100).any():  # but here would lose too many digits
        shift = X.mean(axis=0, dtype=float).astype(X.dtype)
        mean, variances, U = mean_and_axes(X - shift, columns)
        return shift + mean, variances, U

    variances, U, squares = np.zeros(n), np.eye(n), np.diag(moments)
    used = squares > 0  # a blank column is an axis already, of variance 0
    variances[used], U[np.ix_(used, used)] = np.linalg.eigh(Sigma[np.ix_(used, used)])
    # Where large columns nearly cancel, rounding swamps what is left, so we measure that afresh.
    precision, size = np.finfo(X.dtype).eps, squares @ U**2
    if (imprecise := used & (variances < np.sqrt(precision) * size)).any():
        axes, centre = U[:, imprecise].astype(X.dtype), (mean @ U[:, imprecise]).astype(X.dtype)
        along_axes = _mean_of(lambda block: _gram(block.view(InSlabs) @ axes - centre), X)
        small, turn = np.linalg.eigh(along_axes)
        variances[imprecise], U[:, imprecise] = small, U[:, imprecise] @ turn
    variances[variances < precision**1.5 * (squares @ U**2)] = 0  # nothing but rounding
    order = np.argsort(-variances, kind="stable")
    return mean, variances[order], U[:, order]


def _axes_of_few_rows(C: Array) -> tuple[Array, Array]:
    """The m largest eigenvalues of C'C, and their axes, for a centred C of m rows.

    If C C' v = s v, then C'v is an axis of C'C with the same s, so the n by n matrix is not needed.
    """
    with np.errstate(all="ignore"):
        products = C @ C.T
    if len(C) > 1 and np.isfinite(products).all():
        squares, V = np.linalg.eigh(products)
        squares, V = squares[:0:-1], V[:, :0:-1]  # m centred rows span only m - 1 directions
        if squares[-1] > 1e-6 * squares[0]:  # or squaring has lost the small ones' digits
            U = C.T @ (V / np.sqrt(squares))
            last = np.random.default_rng([0, len(U)]).normal(size=len(U))  # any other direction
            for _ in range(2):  # the second pass removes what rounding left
                last -= U @ (last @ U)
            return np.append(squares, 0), np.column_stack([U, last / np.linalg.norm(last)])
    U, singular, _ = np.linalg.svd(C.T, full_matrices=False)
    return np.append(singular[:-1] ** 2, 0), U


def _gram(block: Array) -> Array:
    return block.T @ block


def _mean_of(total: Callable[[Array], Array], X: Array) -> Array:
    """The mean over the rows of X, in float64, from each block's total."""
    block_rows = rows_per_block(X[0].nbytes, least=10 * X.shape[1])  # a total may be n by n
    with np.errstate(all="ignore"):  # the caller names a value that is not finite, or too large
        totals = map_blocks(lambda rows: total(X[rows]), len(X), block_rows)
        return sum(totals[1:], totals[0].astype(float)) / len(X)
