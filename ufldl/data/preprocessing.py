"""Getting examples and labels into the form that a cost function takes."""

import numpy as np

from ufldl.arrays import Array, as_float


def add_intercept(X: Array) -> Array:
    """X with a leading column of ones, whose weight is the intercept.

    X: (m, n) examples, one a row.  The result is (m, n + 1).
    """
    X = as_float(X)
    ones = np.ones((len(X), 1), dtype=X.dtype)
    return np.hstack([ones, X])


def standardize(X: Array, X_train: Array, epsilon: float) -> Array:
    """X with each column centred and scaled by the statistics of X_train.

    X: (m, n).  X_train: (any, n).  The scale is the sample standard deviation (ddof=1)
    plus epsilon, which keeps a constant column from dividing by zero.
    """
    X = as_float(X)
    mean = np.mean(X_train, axis=0, dtype=float)  # (n,); a float32 sum of many rows drifts
    std = np.std(X_train, axis=0, dtype=float, ddof=1)  # (n,)
    return (X - mean.astype(X.dtype)) / (std + epsilon).astype(X.dtype)


def one_hot(y: Array, K: int) -> Array:
    """The (m, K) indicator matrix Y: Y[i, k] is 1 if example i has label k, and 0 otherwise.

    y: (m,) labels, 0 to K - 1.  No loop over the examples.
    """
    return (np.reshape(y, (-1, 1)) == np.arange(K)).astype(float)  # (m, 1) against (K,)
