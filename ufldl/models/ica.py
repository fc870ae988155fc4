"""Independent components analysis: the rotation of whitened data whose coordinates are sparsest.

W is (k, n), one filter a row, and its rows are orthonormal.
"""

import numpy as np

from ufldl.arrays import Array
from ufldl.models._checks import checked, for_filters, smoothing
from ufldl.models.filters import random_filters


@checked(for_filters)
def ica_cost(W: Array, X: Array, epsilon: float = 1e-2) -> tuple[float, Array]:
    """The mean over the examples of the sum of sqrt(response^2 + epsilon), and its gradient.

    W: (k, n) filters, one a row.  X: (m, n) examples.  No loop over the examples.
    """
    m = len(X)
    Z = X @ W.T  # (m, k) responses
    size = np.sqrt(Z**2 + epsilon)  # |Z|, with the corner at 0 rounded off
    cost = size.sum() / m
    gradient = (Z / size).T @ X / m  # (k, n)
    return cost, gradient


def orthonormal_rows(W: Array) -> Array:
    """The matrix nearest to W whose rows have length 1 and are at right angles. Needs k <= n."""
    k, n = W.shape
    if k > n:
        raise ValueError(f"{k} filters cannot all be at right angles in {n} dimensions. Try RICA.")
    left, _, right = np.linalg.svd(W, full_matrices=False)
    return left @ right  # every singular value becomes 1


@checked(smoothing)
def fit(
    X: Array, k: int, epsilon: float = 1e-2, max_iter: int = 300, seed: int = 0
) -> tuple[Array, Array]:
    """k filters learned from whitened examples X by projected descent, and the costs on the way."""
    W = orthonormal_rows(random_filters(k, X.shape[1], seed)).astype(X.dtype)
    cost, gradient = ica_cost(W, X, epsilon)
    costs, rate = [cost], 1.0
    for _ in range(max_iter):
        turning = gradient - (gradient @ W.T + W @ gradient.T) @ W / 2  # the part that is allowed
        trial = orthonormal_rows(W - rate * turning)
        trial_cost, trial_gradient = ica_cost(trial, X, epsilon)
        if trial_cost < cost:
            W, cost, gradient, rate = trial, trial_cost, trial_gradient, rate * 1.2
        else:
            rate /= 2
        costs.append(cost)
    return W, np.array(costs)
