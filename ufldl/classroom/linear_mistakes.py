"""Mistakes in the cost of a linear model, cost(theta, X, y), where column 0 of X is ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.classroom.exercise import Function, Mistake
from ufldl.classroom.mistakes import SIGN_MISTAKES, mean_mistakes

Result = tuple[Any, Any]


def each_example(reference: Function, *args: Array) -> Result:
    """The cost and the gradient of every example by itself, stacked along a first axis."""
    *theta, X, y = args
    costs, gradients = zip(*(reference(*theta, X[[i]], y[[i]]) for i in range(len(y))), strict=True)
    return np.array(costs), np.array(gradients)


def _one_example(index: int, in_cost: bool, in_gradient: bool) -> Function:
    def imitate(reference: Function, theta: Array, X: Array, y: Array) -> Result:
        cost, gradient = reference(theta, X, y)
        own_cost, own_gradient = reference(theta, X[[index]], y[[index]])
        m = len(y)
        return own_cost / m if in_cost else cost, own_gradient / m if in_gradient else gradient

    return imitate


def _divided_by_n(reference: Function, theta: Array, X: Array, y: Array) -> Result:
    cost, gradient = reference(theta, X, y)
    m, n = X.shape
    return cost * m / n, gradient * m / n


_LAST_ONLY = "Only the last example counts in the {}. Does the loop use = where it needs +=?"

LOOP_MISTAKES = [
    Mistake("last-example-only", _LAST_ONLY.format("result"), _one_example(-1, True, True)),
    Mistake("last-example-only", _LAST_ONLY.format("cost"), _one_example(-1, True, False)),
    Mistake("last-example-only", _LAST_ONLY.format("gradient"), _one_example(-1, False, True)),
    Mistake(
        "unknown",
        "Only the first example counts. Is the return statement inside the loop?",
        _one_example(0, True, True),
    ),
]

COMMON_MISTAKES = [
    *mean_mistakes(),
    *SIGN_MISTAKES,
    *LOOP_MISTAKES,
    Mistake("unknown", "Did you divide by n, the number of columns, for m?", _divided_by_n),
]

ALL_PAIRS = (
    "Every prediction has been paired with every y. That happens when an (m, 1) array meets an "
    "(m,) one: NumPy broadcasts them to m by m. Keep both as (m,)."
)


def _all_pairs_cost(summed: bool) -> Function:
    def imitate(reference: Function, theta: Array, X: Array, y: Array) -> Result:
        m = len(y)
        cost, _ = reference(theta, np.repeat(X, m, axis=0), np.tile(y, m))
        return cost * m if summed else cost, ...

    return imitate


def _all_pairs_gradient(arrange: Callable[[Array], Array]) -> Function:
    def imitate(reference: Function, theta: Array, X: Array, y: Array) -> Result:
        # An example's error is the gradient of its intercept, whose feature is 1.
        errors = [each_example(reference, theta, X, np.full_like(y, own))[1][:, 0] for own in y]
        return ..., X.T @ arrange(np.array(errors)) / len(y)

    return imitate


BROADCAST_MISTAKES = [
    Mistake("broadcast", ALL_PAIRS, _all_pairs_cost(summed=True)),
    Mistake("broadcast", ALL_PAIRS, _all_pairs_cost(summed=False)),
    Mistake("broadcast", ALL_PAIRS, _all_pairs_gradient(np.asarray)),
    Mistake("broadcast", ALL_PAIRS, _all_pairs_gradient(np.transpose)),
]


def _with_epsilon(epsilon: float) -> Function:
    def imitate(reference: Function, *args: Array) -> Result:
        costs, _ = each_example(reference, *args)
        return -np.logaddexp(-costs, np.log(epsilon)).mean(), reference(*args)[1]

    return imitate


# A smaller epsilon is invisible on ordinary scores, and shows on the large ones.
EPSILON_MISTAKES = [
    Mistake(
        "unstable",
        "An epsilon inside the log gives this. It shifts every cost a little, and caps the cost "
        "of a confident error. Work out the log-probability from the score instead.",
        _with_epsilon(epsilon),
    )
    for epsilon in (1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
]
