"""Reconstruction ICA: filters whose responses are sparse, yet enough to rebuild the input.

W is (k, n), one filter a row.
"""

from functools import partial

import numpy as np

from ufldl.arrays import Array, Objective
from ufldl.models._checks import checked, finite_examples, for_filters, smoothing, sparsity
from ufldl.models.filters import random_filters, unit_rows, with_unit_rows
from ufldl.models.ica import ica_cost
from ufldl.optimize import Result, minimize
from ufldl.training.shortcuts import from_moments


@checked(for_filters)
def rica_cost_loop(
    W: Array, X: Array, sparsity_weight: float = 5e-4, epsilon: float = 1e-2
) -> tuple[float, Array]:
    """The mean RICA cost of the examples and its gradient, one example at a time.

    W: (k, n) filters, one a row, used as they are.  X: (m, n) examples.  An example costs half its
    squared reconstruction error, plus sparsity_weight times the sum of sqrt(response^2 + epsilon).
    """
    cost = 0.0
    gradient = np.zeros_like(W)
    for x in X:
        z = W @ x  # (k,)
        residual = W.T @ z - x  # (n,)
        size = np.sqrt(z**2 + epsilon)
        cost += residual @ residual / 2 + sparsity_weight * size.sum()
        delta = W @ residual + sparsity_weight * z / size  # (k,)
        gradient += np.outer(z, residual) + np.outer(delta, x)
    return cost / len(X), gradient / len(X)


@checked(for_filters)
def rica_cost(
    W: Array, X: Array, sparsity_weight: float = 5e-4, epsilon: float = 1e-2
) -> tuple[float, Array]:
    """The mean RICA cost of the examples and its gradient, with no loop over them.

    W: (k, n) filters, one a row, used as they are.  X: (m, n) examples.  An example costs half its
    squared reconstruction error, plus sparsity_weight times the sum of sqrt(response^2 + epsilon).
    """
    m = len(X)
    Z = X @ W.T  # (m, k) responses
    residual = Z @ W - X  # (m, n)
    size = np.sqrt(Z**2 + epsilon)  # |Z|, with the corner at 0 rounded off
    cost = (np.vdot(residual, residual) / 2 + sparsity_weight * size.sum()) / m
    delta = residual @ W.T + sparsity_weight * Z / size  # (m, k)
    gradient = (Z.T @ residual + delta.T @ X) / m  # W as the decoder, then as the encoder
    return cost, gradient


@checked(finite_examples)
def fast_objective(X: Array, sparsity_weight: float, epsilon: float) -> Objective:
    """rica_cost(W, X, ...) as a function of W alone, with two large products in place of five."""
    error, size = partial(rica_cost, sparsity_weight=0), partial(ica_cost, epsilon=epsilon)
    return from_moments(error, size, sparsity_weight, X)


@checked(smoothing)
@checked(sparsity)
def fit(
    X: Array,
    k: int,
    sparsity_weight: float = 5e-4,
    epsilon: float = 1e-2,
    max_iter: int = 500,
    seed: int = 0,
) -> tuple[Array, Result]:
    """k filters of length 1 learned from whitened examples X, and the optimiser's record."""
    objective = with_unit_rows(fast_objective(X, sparsity_weight, epsilon))
    start = random_filters(k, X.shape[1], seed)
    # The sparsity term can be faint, and the usual tolerance met while the filters are still noise.
    result = minimize(objective, start, max_iter=max_iter, gradient_tol=1e-8)
    return unit_rows(result.theta), result
