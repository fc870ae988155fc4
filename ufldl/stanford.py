"""The objectives of the Stanford starter code, under its names and in its layout.

X is n by m, with examples in columns and a first row of ones. Costs are sums over the examples.
Softmax labels run from 1 to K, and theta is the first K - 1 classes' weights, column by column.
"""

import numpy as np

from ufldl.arrays import Array, Objective
from ufldl.models.linear import linear_cost, linear_cost_loop
from ufldl.models.logistic import logistic_cost, logistic_cost_loop
from ufldl.models.softmax import softmax_cost
from ufldl.optimize import blocked, with_last_class_pinned

_blocked_softmax = with_last_class_pinned(blocked(softmax_cost, check=False))


def linear_regression(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """Half the sum of the squared errors, and its gradient, by a loop over the examples.

    theta: (n,).  X: (n, m), one example a column.  y: (m,) targets.
    """
    return _summed(linear_cost_loop, theta, X, y)


def linear_regression_vec(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """Half the sum of the squared errors, and its gradient, with no loop.

    theta: (n,).  X: (n, m), one example a column.  y: (m,) targets.
    """
    return _summed(linear_cost, theta, X, y)


def logistic_regression(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """The summed negative log-likelihood, and its gradient, by a loop over the examples.

    theta: (n,).  X: (n, m), one example a column.  y: (m,) labels, 0 or 1.
    Finite and exact at any size of score.
    """
    return _summed(logistic_cost_loop, theta, X, y)


def logistic_regression_vec(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """The summed negative log-likelihood, and its gradient, with no loop.

    theta: (n,).  X: (n, m), one example a column.  y: (m,) labels, 0 or 1.
    Finite and exact at any size of score.
    """
    return _summed(logistic_cost, theta, X, y)


def softmax_regression_vec(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """The summed cross-entropy with the last class pinned at zero, and its gradient.

    theta: n (K - 1) weights, an (n, K - 1) matrix flattened column by column, as is the gradient.
    X: (n, m), one example a column.  y: (m,) labels, 1 to K.
    Finite and exact at any size of score, with no loop over the examples.
    """
    return _summed(_softmax_from_one, theta, X, y)


def _softmax_from_one(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    n = X.shape[1]
    if theta.size % n:
        raise ValueError(f"theta has {theta.size} entries, not a multiple of X's {n} rows.")
    K = theta.size // n + 1
    strays = y[~np.isin(y, np.arange(1, K + 1))]
    if len(strays):
        raise ValueError(
            f"y holds the label {strays.tolist()[0]!r}, but in this layout labels run from 1 to "
            f"{K}. For digits, pass y + 1."
        )
    cost, gradient = _blocked_softmax(theta.reshape((n, K - 1), order="F"), X, y - 1)
    return cost, gradient.ravel(order="F")


def _summed(objective: Objective, theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """A mean over rows as a sum over columns. theta and y may be MATLAB's rows or columns."""
    X, y = np.asarray(X), np.ravel(y)
    m = len(y)
    if X.ndim != 2 or X.shape[1] != m:
        hint = " If the examples are rows, pass the transpose, X.T." * (X.shape[:1] == (m,))
        raise ValueError(f"X must be n by {m}, as y has {m} values, but has shape {X.shape}.{hint}")
    cost, gradient = objective(np.ravel(theta, order="F"), X.T, y)
    return m * float(cost), m * gradient.reshape(np.shape(theta), order="F")
