"""The curvature of a linear classifier's cost, as a change of variables that makes it round.

Between classes j and k the Hessian is X' diag(p_j ([j = k] - p_k)) X / m, plus the weight decay.
If H = L L', then in the variables u = L' theta the Hessian is the identity. That is whitening,
with each example counted by how unsure the model is about it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.parallel import map_blocks, mean_over_blocks, on_all_cores
from ufldl.training.classifier import Family
from ufldl.training.design import Design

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
    whitens: bool  # false if there were too many columns to make or to measure a triangle


class SampledCurvature:
    """Each class's own block of the Hessian, estimated from the rows that matter most to it.

    The classes share one block when they are alike, at theta = 0, or too many to measure apart.
    """

    exact = False

    def __init__(
        self,
        design: Design,
        y: Array,
        theta: Array,
        probabilities: Callable[[Array], Array],
        decay: float,
    ) -> None:
        self.design, self.decay = design, decay
        self.shape = n, K = theta.shape
        self.rows, self.chance = _sample(design.leverage, max(MOST_PROBABILITIES // K, 10_000))
        weights = theta.astype(design.dtype)

        def probabilities_in(block: slice) -> Array:
            rows = block if len(self.rows) == design.m else self.rows[block]
            return probabilities(design[rows] @ weights)

        P = np.concatenate(map_blocks(probabilities_in, len(self.rows), design.block_rows))
        Y = y[self.rows, None] == (np.arange(K) if K > 1 else 1)
        # A confident mistake has slope but no curvature, which would ask for an endless step.
        doubts = np.maximum(P * (1 - P), 0.05 * np.abs(P - Y)) + 1e-20
        enough_rows = len(self.rows) >= min(design.m, 4 * n * K)
        separate = theta.any() and enough_rows and K * n * design.row_bytes <= 2 * FACTOR_BYTES
        groups = [slice(k, k + 1) for k in range(K)] if separate else [slice(0, K)]
        with on_all_cores(lambda group: self._block(group, doubts), groups) as blocks:
            self.blocks = list(blocks)
        self.size, self.offset = np.ones(K), np.zeros((1, K))
        if theta.any() and not separate:
            self._tell_classes_apart(doubts)
        sharpest = max(block.diagonal[1:].max() ** 2 for block in self.blocks)
        # Whatever the blocks leave out, nothing is flatter than the decay.
        self.flatness = sharpest / max(decay, 1e-30)
        if all(block.whitens for block in self.blocks):
            self.flatness = min(self.flatness, _isolation(P))

    def move(self, u: Array) -> Array:
        move = self._divide(u.reshape(self.shape), transposed=True) / self.size
        move[0] -= (self.offset * move[1:]).sum(axis=0)
        return self._centred(move).ravel()

    def slope(self, gradient: Array) -> Array:
        slope = self._centred(gradient.reshape(self.shape)) / self.size
        slope[1:] -= self.offset * slope[0]
        return self._divide(slope, transposed=False).ravel()

    def _tell_classes_apart(self, doubts: Array) -> None:
        """Adapt a shared block to each class: how much doubt it has, and where those rows lie."""
        weights = doubts / self.chance[:, None].astype(doubts.dtype)
        _, sums = mean_over_blocks(
            lambda block: (0, self.design[self.rows[block]].T @ weights[block]),
            len(self.rows),
            self.design.block_rows,
        )
        shared = sums.mean(axis=1, keepdims=True)
        sums = sums + 0.01 * shared  # so that a class with no doubts stays near the others
        self.size = np.sqrt(sums[0] / shared[0])
        self.offset = sums[1:] / sums[0] - shared[1:] / shared[0]

    def _block(self, classes: slice, doubts: Array) -> _Block:
        design = self.design
        weight = doubts[:, classes].mean(axis=1) / self.chance / design.m
        wanted = max(2000, 8 * design.n) * (classes.stop - classes.start)
        count = max(min(wanted, SAMPLE_BYTES // design.row_bytes), 20)
        chosen, chance = _sample(weight * design.leverage[self.rows], count)
        A = design[self.rows[chosen]]
        A *= np.sqrt(weight[chosen] / chance).astype(A.dtype)[:, None]
        diagonal = np.einsum("ij,ij->j", A, A).astype(float)
        # Where the decay is most of the curvature, the columns' correlations hardly matter.
        matters = diagonal > 0.3 * self.decay
        diagonal[1:] += self.decay
        diagonal[diagonal == 0] = 1
        whitens = matters.sum() ** 2 * A.itemsize <= FACTOR_BYTES / 2
        whitens &= len(chosen) >= min(matters.sum(), design.m / 2)
        dense = np.flatnonzero(matters & whitens)
        A = A.take(dense, axis=1)
        hessian = A.T @ A
        np.fill_diagonal(hessian, diagonal[dense])
        return _Block(classes, dense, _cholesky(hessian), np.sqrt(diagonal)[:, None], whitens)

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


Curvature = ExactCurvature | SampledCurvature
"""Variables u in which the Hessian is near the identity. move(u) is that step in theta, and
slope(gradient) the gradient in u. The cost may be `flatness` times flatter than they say."""


def measure_curvature(
    family: Family, design: Design, y: Array, x: Array, decay: float
) -> Curvature:
    theta = x.reshape(design.n, -1)
    if design.dtype == np.float64 and x.size <= 500 and design.m * x.size**2 <= 1e8:
        return ExactCurvature(design[:], family.probabilities(design[:] @ theta), decay)
    return SampledCurvature(design, y, theta, family.probabilities, decay)


def unsettled(family: Family, design: Design, x: Array, move: Array) -> bool:
    """Whether some row bends the cost now, but would bend it far less after the move.

    Such a row can make the cost look like a tight bowl when it is really a long slide.
    """
    both = np.hstack([x.reshape(design.n, -1), move.reshape(design.n, -1)]).astype(design.dtype)

    def in_block(rows: slice) -> bool:
        scores, change = np.hsplit(design[rows] @ both, 2)
        if np.abs(change).max() < 0.25:
            return False
        if family.binary:
            scores, change = np.hstack([scores, -scores]), np.hstack([change, -change])
        before, after = (family.probabilities(s) for s in (scores, scores + change))
        return bool((after < before / 2).any())

    return any(map_blocks(in_block, design.m, design.block_rows))


def _isolation(P: Array) -> float:
    """How much flatter the cost is than the classes' own blocks say, when several move together.

    It is large if the classes fall into groups that are rarely confused with one another.
    """
    if P.shape[1] <= 2:
        return 1.0
    confusion = (P.T @ P).astype(float) + 1e-30
    np.fill_diagonal(confusion, 0)
    root_degree = np.sqrt(confusion.sum(axis=1))
    laplacian = np.eye(len(confusion)) - confusion / np.outer(root_degree, root_degree)
    return 1 / max(np.linalg.eigvalsh(laplacian)[1], 1e-12)


def _sample(importance: Array, count: int) -> tuple[Array, Array]:
    """About `count` rows, picked in proportion to importance, and the chance that each had."""
    if count >= len(importance):
        return np.arange(len(importance)), np.ones(len(importance))
    chance = importance
    for _ in range(5):  # rows that are certain to be picked pass on their surplus
        chance = np.minimum(1, chance * (count / chance.sum()))
    chosen = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
    return chosen, chance[chosen]


def _cholesky(hessian: Array) -> Array:
    """The lower factor, after raising the diagonal by just enough to outweigh rounding."""
    factorise: Any = scipy.linalg.get_lapack_funcs("potrf", [hessian])
    diagonal = np.einsum("ii->i", hessian)
    for lift in np.finfo(hessian.dtype).eps * 100.0 ** np.arange(1, 10):
        diagonal *= 1 + lift
        factor, failed = factorise(hessian.T, lower=True, clean=False)
        if not failed:
            return factor
    raise ValueError("The curvature of the cost is not finite. Rescale the features.")


def _solve(factor: Array, right: Array, transposed: bool) -> Array:
    """As scipy.linalg.solve_triangular, whose checks would take longer than the solving."""
    one_column = right.size == len(right)
    solve: Any = scipy.linalg.get_blas_funcs("trsv" if one_column else "trsm", [factor])
    if one_column:
        return solve(factor, right.ravel(), lower=True, trans=transposed).reshape(right.shape)
    return solve(1, factor, right, lower=True, trans_a=transposed)
