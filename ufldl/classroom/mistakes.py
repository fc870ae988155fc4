"""Mistakes that many cost functions share, as transformations of the reference.

They suit an objective that returns (cost, gradient), with a gradient that is an array or a dict.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ufldl.arrays import Array, map_arrays
from ufldl.classroom.exercise import Function, Mistake

Factor = float | Callable[..., float]
"""A number, or a function of the exercise's arguments."""


def scaled(cost: Factor = 1, gradient: Factor = 1) -> Function:
    """An imitation that multiplies the reference's cost and gradient by these factors."""

    def imitate(reference: Function, *args: Any, **kwargs: Any) -> tuple[float, Any]:
        a, b = (factor(*args) if callable(factor) else factor for factor in (cost, gradient))
        right_cost, right_gradient = reference(*args, **kwargs)
        return a * right_cost, map_arrays(lambda array: b * array, right_gradient)

    return imitate


def times(factor: Factor) -> Function:
    """An imitation that multiplies the reference's single result by a factor."""

    def imitate(reference: Function, *args: Any, **kwargs: Any) -> Any:
        a = factor(*args) if callable(factor) else factor
        return map_arrays(lambda array: a * array, reference(*args, **kwargs))

    return imitate


def mean_mistakes(m: Callable[..., int] = lambda *args: len(args[1])) -> list[Mistake]:
    """Slips with 1/m. By default m is the length of the second argument, X."""

    def per_example(*args: Any) -> float:
        return 1 / m(*args)

    return [
        Mistake("sum-not-mean", "Did you add up the examples, but not divide by m?", scaled(m, m)),
        Mistake("scale-mismatch", "Is the gradient divided by m, as the cost is?", scaled(1, m)),
        Mistake("scale-mismatch", "Is the cost divided by m, as the gradient is?", scaled(m, 1)),
        Mistake("scale-mismatch", "Is the gradient divided by m twice?", scaled(1, per_example)),
        Mistake("scale-mismatch", "Is the cost divided by m twice?", scaled(per_example, 1)),
    ]


SIGN_MISTAKES = [
    Mistake(
        "gradient-sign",
        "The gradient points uphill. Is the error the prediction minus the target, in that order?",
        scaled(gradient=-1),
    ),
    Mistake(
        "cost-sign",
        "A cost is smaller for a better fit; a log-likelihood is larger. Check the minus sign.",
        scaled(cost=-1),
    ),
]

HALF_MISTAKES = [
    Mistake("missing-half", "Is the factor 1/2 missing from the cost?", scaled(2, 1)),
    Mistake(
        "missing-half",
        "Is the factor 1/2 missing from the cost? It cancels the 2 that differentiating brings.",
        scaled(2, 2),
    ),
]

LOG_BASE_MISTAKES = [
    Mistake(
        "log-base",
        f"That is what logarithms to base {base} give. The course uses the natural one, np.log.",
        scaled(cost=1 / np.log(base)),
    )
    for base in (2, 10)
]


def reordered(array: Array, order: Any) -> Array:
    """The array flattened in this order, "C" or "F", and rebuilt in the other."""
    return array.ravel(order).reshape(array.shape, order="C" if order == "F" else "F")


def _gradient_reordered(order: str) -> Function:
    def imitate(reference: Function, *args: Any, **kwargs: Any) -> tuple[float, Any]:
        cost, gradient = reference(*args, **kwargs)
        return cost, map_arrays(lambda array: reordered(array, order), gradient)

    return imitate


MIXED_ORDERS = (
    "Was it flattened in one order and reshaped in the other? NumPy goes row by row, "
    "MATLAB column by column, and a reshape is not a transpose."
)

ORDER_MISTAKES = [Mistake("flatten-order", MIXED_ORDERS, _gradient_reordered(o)) for o in "CF"]
