"""The curvature of a linear classifier's cost, as a change of variables that makes it round.

Between classes j and k the Hessian is X' diag(p_j ([j = k] - p_k)) X / m, plus the weight decay.
If H = L L', then in the variables u = L' theta the Hessian is the identity. That is whitening,
with each example counted by how unsure the model is about it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from ufldl.arrays import Array
from ufldl.models.fitting.design import Design
from ufldl.optimize.parallel import map_blocks, on_all_cores

FACTOR_BYTES = 32_000_000  # for all the Cholesky factors together
SAMPLE_BYTES = 10_000_000  # for the rows from which one is estimated
MOST_PROBABILITIES = 600_000  # held at once


class ExactCurvature:
    """The whole Hessian, for a problem small enough. P: (m, K) probabilities, or (m, 1)."""

    exact, flatness = True, 1.0

    def __init__(self, X: Array, P: Array, decay: float) -> None:
        (m, n), K = X.shape, P.shape[1]
        XP = (X[:, :, None] * P[:, None, :]).reshape(m, n * K)
        hessian = (XP.T @ XP / -m).reshape(n, K, n, K)
        for k in range(K):
            hessian[:, k, :, k] = (X.T * (P[:, k] * (1 - P[:, k]))) @ X / m
        diagonal = np.einsum("ikik->ik", hessian)
        diagonal[1:] += decay
        diagonal[diagonal == 0] = 1  # a blank column has no slope either
        if K > 1:  # shifting all classes alike changes nothing, so any curvature will do for it
            np.einsum("ijik->ijk", hessian)[...] += diagonal.min(axis=1)[:, None, None]
        self.factor = _cholesky(hessian.reshape(n * K, n * K))

    def move(self, u: Array) -> Array:
        return _solve(self.factor, u, transposed=True)

    def slope(self, gradient: Array) -> Array:
        return _solve(self.factor, gradient, transposed=False)


class _Block(NamedTuple):
    """The factor for some classes: a triangle on the `dense` columns, a diagonal on the rest."""

    classes: slice
    dense: Array
    triangle: Array
    diagonal: Array
    flatness: float


class SampledCurvature:
    """Each class's own block of the Hessian, estimated from the rows that matter most to it.

    The classes share one block when they are alike, at theta = 0, or too many for the memory.
    """

    exact = False

    def __init__(
        self, design: Design, theta: Array, probabilities: Callable[[Array], Array], decay: float
    ) -> None:
        self.design, self.decay = design, decay
        self.shape = n, K = theta.shape
        self.rows = np.arange(design.m)
        if design.m * K > MOST_PROBABILITIES:
            count = max(MOST_PROBABILITIES // K, min(design.m, 10_000))
            self.rows = np.sort(np.random.default_rng(0).choice(design.m, count, replace=False))
        weights = theta.astype(design.dtype)

        def doubt(block: slice) -> Array:
            rows = block if len(self.rows) == design.m else self.rows[block]
            P = probabilities(design[rows] @ weights)
            return P * (1 - P)

        doubts = np.concatenate(map_blocks(doubt, len(self.rows), design.block_rows))
        separate = theta.any() and K * n * design.row_bytes <= 2 * FACTOR_BYTES
        groups = [slice(k, k + 1) for k in range(K)] if separate else [slice(0, K)]
        with on_all_cores(lambda group: self._block(group, doubts), groups) as blocks:
            self.blocks = list(blocks)
        self.flatness = max(block.flatness for block in self.blocks)

    def move(self, u: Array) -> Array:
        return self._centred(self._divide(u.reshape(self.shape), transposed=True)).ravel()

    def slope(self, gradient: Array) -> Array:
        return self._divide(self._centred(gradient.reshape(self.shape)), transposed=False).ravel()

    def _block(self, classes: slice, doubts: Array) -> _Block:
        design, doubt = self.design, doubts[:, classes].mean(axis=1).astype(float) + 1e-30
        count = max(min(max(2000, 8 * design.n), SAMPLE_BYTES // design.row_bytes), 20)
        chosen, chance = _sample(doubt, count)
        A = design[self.rows[chosen]]
        A *= np.sqrt(doubt[chosen] / chance / len(doubt)).astype(A.dtype)[:, None]
        diagonal = np.einsum("ij,ij->j", A, A).astype(float)
        if len(chosen) < design.m:  # a rare feature may have been missed
            diagonal = np.maximum(diagonal, 0.01 * doubt.mean() * design.moments)
        # Where the decay is most of the curvature, the columns' correlations hardly matter.
        matters = diagonal > 0.3 * self.decay
        diagonal[1:] += self.decay
        diagonal[diagonal == 0] = 1
        dense, flatness = np.flatnonzero(matters), 1.0
        if len(dense) ** 2 * A.itemsize > FACTOR_BYTES / 2:
            # Too wide to whiten. All that is known is that nothing is flatter than the decay.
            dense, flatness = dense[:0], diagonal[1:].max() / max(self.decay, 1e-30)
        A = A.take(dense, axis=1)
        hessian = A.T @ A
        np.fill_diagonal(hessian, diagonal[dense])
        return _Block(classes, dense, _cholesky(hessian), np.sqrt(diagonal)[:, None], flatness)

    def _divide(self, matrix: Array, transposed: bool) -> Array:
        result = np.empty(self.shape)
        for classes, dense, triangle, diagonal, _ in self.blocks:
            result[:, classes] = matrix[:, classes] / diagonal
            if len(dense):
                result[dense, classes] = _solve(triangle, matrix[dense, classes], transposed)
        return result

    @staticmethod
    def _centred(matrix: Array) -> Array:
        """Without the shift of all classes alike, which changes no probability."""
        return matrix - matrix.mean(axis=1, keepdims=True) if matrix.shape[1] > 1 else matrix


def _sample(importance: Array, count: int) -> tuple[Array, Array]:
    """About `count` rows, picked in proportion to importance, and the chance that each had."""
    if count >= len(importance):
        return np.arange(len(importance)), np.ones(len(importance))
    chance = importance
    for _ in range(3):  # rows that are certain to be picked pass on their surplus
        chance = np.minimum(1, chance * (count / chance.sum()))
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
    return chosen, chance[chosen]


def _cholesky(hessian: Array) -> Array:
    """The lower factor, after raising the diagonal by just enough to outweigh rounding."""
    factorise = scipy.linalg.get_lapack_funcs("potrf", (hessian,))
    diagonal = np.einsum("ii->i", hessian)
    for lift in np.finfo(hessian.dtype).eps * 100.0 ** np.arange(1, 10):
        diagonal *= 1 + lift
        factor, failed = (
            factorise(hessian.T, lower=True, clean=False) if len(hessian) else (hessian, 0)
        )
        if not failed:
            return factor
    raise ValueError("The curvature of the cost is not finite. Rescale the features.")


def _solve(factor: Array, right: Array, transposed: bool) -> Array:
    solve = scipy.linalg.get_blas_funcs("trsv" if right.size == len(right) else "trsm", (factor,))
    if right.size == len(right):
        return solve(factor, right.ravel(), lower=True, trans=transposed).reshape(right.shape)
    return solve(1, factor, right, lower=True, trans_a=transposed)
