"""Getting examples and labels into the form that a cost function takes."""

from typing import Any

import numpy as np

from ufldl.arrays import Array, as_float, checked, labels_below, present_labels


def _rows(X: Any) -> Array:
    X = as_float(X)
    if X.ndim != 2:
        raise ValueError(
            f"X must have shape (m, n), one example a row, but has shape {X.shape}. "
            "For m examples, even if m is 1, use X.reshape(m, -1)."
        )
    return X


def _like_training(X: Any, X_train: Any, epsilon: float) -> tuple[Array, Array, float]:
    """Frames, and a row of one, are matched by name, and come out in the order of X_train."""
    if hasattr(X_train, "columns") and hasattr(X, "keys"):
        if missing := [name for name in X_train.columns if name not in X]:
            raise ValueError(f"X lacks columns that X_train has: {missing}.")
        X = X[list(X_train.columns)]
    X, X_train = as_float(X), as_float(X_train)
    if X_train.ndim == 0 or len(X_train) < 2:
        raise ValueError("X_train needs at least two rows to have a standard deviation.")
    if X_train.shape[1:] not in (X.shape[1:], X.shape):
        raise ValueError(f"X has shape {X.shape}, which does not fit X_train's {X_train.shape}.")
    if not np.isfinite([X_train.min(), X_train.max()]).all():
        raise ValueError("X_train holds NaN or infinity. Fill in or drop those values first.")
    if not epsilon > 0 and np.any(np.ptp(X_train, axis=0) == 0):
        raise ValueError("A column of X_train is constant, so epsilon must be above 0.")
    return X, X_train, epsilon


def _labels(y: Any, K: int) -> tuple[Array, int]:
    y = present_labels(y)
    if y.shape[1:] not in [(), (1,)]:
        raise ValueError(f"y must have shape (m,), one label an example, but has shape {y.shape}.")
    return labels_below(K, y.ravel()) if y.size else y, K


@checked(_rows)
def add_intercept(X: Array) -> Array:
    """X with a leading column of ones, whose weight is the intercept.

    X: (m, n) examples, one a row.  The result is (m, n + 1).
    """
    ones = np.ones((len(X), 1), dtype=X.dtype)
    return np.hstack([ones, X])


@checked(_like_training)
def standardize(X: Array, X_train: Array, epsilon: float) -> Array:
    """X with each column centred and scaled by the statistics of X_train.

    X: (m, n).  X_train: (any, n).  The scale is the sample standard deviation (ddof=1)
    plus epsilon, which keeps a constant column from dividing by zero. Returns (m, n).
    """
    mean = np.mean(X_train, axis=0, dtype=float)  # (n,); a float32 sum of many rows drifts
    std = np.std(X_train, axis=0, dtype=float, ddof=1)  # (n,)
    return (X - mean.astype(X.dtype)) / (std + epsilon).astype(X.dtype)


@checked(_labels)
def one_hot(y: Array, K: int) -> Array:
    """The (m, K) indicator matrix Y: Y[i, k] is 1 if example i has label k, and 0 otherwise.

    y: (m,) labels, 0 to K - 1.  K: the number of classes.  No loop over the examples.
    """
    return (np.reshape(y, (-1, 1)) == np.arange(K)).astype(float)  # (m, 1) against (K,)
