"""Linear regression: predict a number as a weighted sum of the features."""

import numpy as np

from ufldl.arrays import Array
from ufldl.models._checks import checked, real_targets


@checked(real_targets)
def linear_cost_loop(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """Half the mean squared error and its gradient, one example at a time.

    theta: (n,) weights.  X: (m, n) examples, one a row.  y: (m,) targets.
    """
    m = len(y)
    cost = 0.0
    gradient = np.zeros_like(theta)
    for i in range(m):
        residual = X[i] @ theta - y[i]
        cost += residual**2 / 2
        gradient += residual * X[i]
    return cost / m, gradient / m


@checked(real_targets)
def linear_cost(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """Half the mean squared error of the predictions, and its gradient, with no loop.

    theta: (n,) weights.  X: (m, n) examples, one a row.  y: (m,) targets.
    """
    m = len(y)
    residual = X @ theta - y  # (m,)
    cost = residual @ residual / (2 * m)
    gradient = X.T @ residual / m  # (n,)
    return cost, gradient
