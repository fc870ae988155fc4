"""Checks on the arguments of a cost function, kept apart so that the formulas stay short."""

from collections.abc import Callable
from functools import wraps

import numpy as np
from numpy.typing import ArrayLike

from ufldl.arrays import Array, as_float

LinearCost = Callable[[Array, Array, Array], tuple[float, Array]]
TargetCheck = Callable[[Array, Array], Array]


def checked(targets: TargetCheck) -> Callable[[LinearCost], LinearCost]:
    """Give a linear model's cost theta and X of one float type, and a y that suits them."""

    def decorate(cost: LinearCost) -> LinearCost:
        @wraps(cost)
        def checked_cost(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
            theta, X = as_float(theta), as_float(X)
            if theta.dtype != X.dtype:
                theta, X = theta.astype(float, copy=False), X.astype(float, copy=False)
            y = one_per_example(y, X)
            _require_one_weight_per_column(theta, X)
            return cost(theta, X, targets(y, theta))

        return checked_cost

    return decorate


def one_per_example(y: ArrayLike, X: Array) -> Array:
    """y with shape (m,), once it is known to match the m rows of X."""
    y = np.asarray(y)
    if X.ndim != 2:
        raise ValueError(f"X must have shape (m, n), one example a row, but has shape {X.shape}.")
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim != 1:
        raise ValueError(f"y must have shape (m,), one value an example, but has shape {y.shape}.")
    if len(y) != len(X):
        hint = " If the examples are columns, pass the transpose, X.T." * (len(y) == X.shape[1])
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)} values.{hint}")
    if len(y) == 0:
        raise ValueError("X and y are empty: there are no examples.")
    return y


def real_targets(y: Array, theta: Array) -> Array:
    """Any numbers, for a theta of shape (n,)."""
    if theta.ndim != 1:
        raise ValueError(f"theta must have shape (n,), but has shape {theta.shape}.")
    return y.astype(theta.dtype, copy=False)


def binary_labels(y: Array, theta: Array) -> Array:
    """0 and 1, as floats so that they do not promote float32 arithmetic."""
    return real_targets(labels_below(2, y), theta)


def class_labels(y: Array, theta: Array) -> Array:
    """0 to K - 1, for a theta of shape (n, K)."""
    if theta.ndim != 2:
        raise ValueError(f"theta must have shape (n, K), but has shape {theta.shape}.")
    return labels_below(theta.shape[1], y)


def labels_below(K: int, y: Array) -> Array:
    """y as integers, once each is known to be one of 0 to K - 1."""
    if y.dtype.kind in "iub" and y.min() >= 0 and y.max() < K:
        return y.astype(np.intp, copy=False)
    strays = y[~np.isin(y, np.arange(K))]
    if len(strays):
        raise ValueError(
            f"y holds the label {strays.tolist()[0]!r}, but with {K} classes "
            f"the labels are the whole numbers 0 to {K - 1}."
        )
    return y.astype(np.intp)


def _require_one_weight_per_column(theta: Array, X: Array) -> None:
    n = X.shape[1]
    if theta.shape[:1] == (n,):
        return
    if theta.shape[:1] == (n + 1,):
        hint = " Does X lack its leading column of ones?"
    elif theta.shape[:1] == (len(X),):
        hint = " If the examples are columns, pass the transpose, X.T."
    elif theta.shape[1:] == (n,):
        hint = " If the classes are rows, pass the transpose, theta.T."
    else:
        hint = ""
    raise ValueError(f"X has {n} columns, but theta has shape {theta.shape}.{hint}")
