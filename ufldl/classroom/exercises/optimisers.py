"""The exercises of optimisers."""

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.random_inputs import numbers, widths
from ufldl.data.preprocessing import standardize

LESSON = "06_optimisers"


def _two_sets(rng: Generator, m: int) -> tuple[Array, Array, float]:
    n, _ = widths(rng, m)
    return numbers(rng, m, n), 1 + 2 * numbers(rng, m + 1, n), round(rng.uniform(0.05, 0.5), 2)


def _constant_column(rng: Generator, m: int) -> tuple[Array, Array, float]:
    X, X_train, epsilon = _two_sets(rng, m)
    X_train[:, 0] = 2
    return X, X_train, epsilon


def _with_scale(scale: Function) -> Function:
    """Dividing by scale(sample standard deviation, epsilon, training rows) instead."""

    def imitate(reference: Function, X: Array, X_train: Array, epsilon: float) -> Array:
        std = X_train.std(axis=0, ddof=1)
        return reference(X, X_train, epsilon) * (std + epsilon) / scale(std, epsilon, len(X_train))

    return imitate


def _one_set(X: Array, X_train: Array, epsilon: float) -> tuple[Array, Array, float]:
    """Statistics of rows can be applied only to the set that they came from."""
    return X, X.copy(), epsilon


def _mean_along(axis: int | None) -> Function:
    def imitate(reference: Function, X: Array, X_train: Array, epsilon: float) -> Array:
        return reference(X - X.mean(axis, keepdims=True) + X.mean(axis=0), X, epsilon)

    return imitate


_BY_COLUMN = "Each feature needs its own, taken down its column: check the axis."

_STANDARDIZE_MISTAKES = [
    Mistake(
        "mean-axis",
        f"The statistics are those of the whole matrix. {_BY_COLUMN}",
        lambda f, X, train, eps: f(X.reshape(-1, 1), train.reshape(-1, 1), eps).reshape(X.shape),
    ),
    Mistake(
        "mean-axis",
        f"The statistics are those of each row. {_BY_COLUMN}",
        lambda reference, X, X_train, epsilon: reference(X.T, X.T, epsilon).T,
        _one_set,
    ),
    Mistake("mean-axis", f"The mean is that of each row. {_BY_COLUMN}", _mean_along(1), _one_set),
    Mistake(
        "mean-axis", f"The mean is that of all entries. {_BY_COLUMN}", _mean_along(None), _one_set
    ),
    Mistake(
        "unknown",
        "The statistics come from X. Test data must be scaled by those of X_train.",
        lambda reference, X, X_train, epsilon: reference(X, X, epsilon),
    ),
    Mistake(
        "unknown",
        "That is the population standard deviation. The sample one needs ddof=1.",
        _with_scale(lambda std, epsilon, rows: std * np.sqrt(1 - 1 / rows) + epsilon),
    ),
    Mistake("unknown", "Epsilon is left out.", _with_scale(lambda std, epsilon, rows: std)),
    Mistake(
        "unknown",
        "Epsilon is added to the variance. Add it to the standard deviation.",
        _with_scale(lambda std, epsilon, rows: np.sqrt(std**2 + epsilon)),
    ),
    Mistake(
        "unknown",
        "It divides by the variance, not by its root.",
        _with_scale(lambda std, epsilon, rows: std**2 + epsilon),
    ),
]


EXERCISES = [
    Exercise(
        standardize,
        _two_sets,
        section="Standardising",
        points=2,
        mistakes=_STANDARDIZE_MISTAKES,
        edge_cases=[EdgeCase("when a column of X_train is constant", _constant_column)],
        hints=[
            "You need a mean and a standard deviation for each column: two arrays of shape (n,).",
            "Both come from X_train, and are applied to X. Broadcasting repeats them on each row.",
            "NumPy's standard deviation divides by m unless you set ddof. Add epsilon after the "
            "root has been taken.",
        ],
    ),
]
