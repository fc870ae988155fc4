"""The exercises of linear regression."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.mistakes import (
    ALL_PAIRS,
    HALF_MISTAKES,
    LAST_EXAMPLE_MISTAKES,
    SIGN_MISTAKES,
    mean_mistakes,
    one_example,
    scaled,
)
from ufldl.classroom.random_inputs import examples, numbers, small_factor, widths
from ufldl.models.linear import linear_cost, linear_cost_loop
from ufldl.optimize import descent_step

LESSON = "01_linear_regression"


def inputs(rng: Generator, m: int) -> tuple[Array, Array, Array]:
    n, _ = widths(rng, m)
    return numbers(rng, n), examples(rng, m, n), 2 * numbers(rng, m)


Result = tuple[Any, Any]


def each_example(reference: Function, *args: Array) -> Result:
    """The cost and the gradient of every example by itself, stacked along a first axis."""
    *theta, X, y = args
    costs, gradients = zip(*(reference(*theta, X[[i]], y[[i]]) for i in range(len(y))), strict=True)
    return np.array(costs), np.array(gradients)


def _m_over_n(theta: Array, X: Array, y: Array) -> float:
    return len(y) / len(theta)


LOOP_MISTAKES = [
    *LAST_EXAMPLE_MISTAKES,
    Mistake(
        "unknown",
        "Only the first example counts. Is the return statement inside the loop?",
        one_example(0),
    ),
]


COMMON_MISTAKES = [
    *mean_mistakes(),
    *SIGN_MISTAKES,
    *LOOP_MISTAKES,
    Mistake(
        "unknown",
        "Did you divide by n, the number of columns, for m?",
        scaled(_m_over_n, _m_over_n),
    ),
]


def _all_pairs_cost(summed: bool, reference: Function, theta: Array, X: Array, y: Array) -> Result:
    cost, _ = reference(theta, np.repeat(X, len(y), axis=0), np.tile(y, len(y)))
    return cost * len(y) if summed else cost, ...


def _all_pairs_gradient(arrange: Function, f: Function, theta: Array, X: Array, y: Array) -> Result:
    # An example's error is the gradient of its intercept, whose feature is 1.
    errors = [each_example(f, theta, X, np.full_like(y, own))[1][:, 0] for own in y]
    return ..., X.T @ arrange(np.array(errors)) / len(y)


BROADCAST_MISTAKES = [
    Mistake("broadcast", ALL_PAIRS, partial(_all_pairs_cost, True)),
    Mistake("broadcast", ALL_PAIRS, partial(_all_pairs_cost, False)),
    Mistake("broadcast", ALL_PAIRS, partial(_all_pairs_gradient, np.asarray)),
    Mistake("broadcast", ALL_PAIRS, partial(_all_pairs_gradient, np.transpose)),
]

MISTAKES = [
    *HALF_MISTAKES,
    Mistake("unknown", "The 1/2 in the cost cancels the 2 from differentiating.", scaled(1, 2)),
    Mistake("unknown", "The 1/2 does not survive differentiating the square.", scaled(1, 1 / 2)),
    *BROADCAST_MISTAKES,
]


EXERCISES = [
    Exercise(
        linear_cost_loop,
        inputs,
        section="The gradient",
        sections={
            "missing-half": "The cost",
            "last-example-only": "The cost and gradient with a loop",
        },
        points=2,
        twins=[linear_cost],
        mistakes=[*COMMON_MISTAKES, *MISTAKES],
        hints=[
            "Keep two running totals: a number for the cost, and an array shaped like theta.",
            "For each example, find the prediction and how far it is above the target. Both totals "
            "need only that one number and the example's own features.",
            "The example adds half its squared error to the cost, and its features, scaled by the "
            "error, to the gradient. Turn the totals into means once the loop has ended.",
        ],
    ),
    Exercise(
        linear_cost,
        inputs,
        section="The gradient",
        sections={
            "missing-half": "The cost",
            "not-vectorized": "The cost and gradient without a loop",
        },
        points=2,
        vectorized=True,
        twins=[linear_cost_loop],
        mistakes=[*COMMON_MISTAKES, *MISTAKES],
        hints=[
            "One matrix product gives all m predictions.",
            "Make the (m,) array of errors first. The cost and the gradient both come from it.",
            "Entry j of the gradient pairs column j of X with the errors. Which product of an "
            "(m, n) matrix and an (m,) vector sums over the examples, and leaves (n,)?",
        ],
    ),
    Exercise(
        descent_step,
        lambda rng, m: (*numbers(rng, 2, widths(rng, m)[0]), small_factor(rng)),
        section="Gradient descent",
        mistakes=[
            Mistake(
                "gradient-sign",
                "It steps along the gradient, which points uphill.",
                lambda reference, theta, gradient, rate: reference(theta, -gradient, rate),
            ),
            Mistake(
                "unknown",
                "The learning rate is left out.",
                lambda reference, theta, gradient, rate: reference(theta, gradient, 1),
            ),
            Mistake(
                "unknown",
                "That is the step alone. Return the theta that it leads to.",
                lambda reference, theta, gradient, rate: reference(0 * theta, gradient, rate),
            ),
        ],
        edge_cases=[
            EdgeCase(
                "when theta is a matrix",
                lambda rng, m: (*numbers(rng, 2, *widths(rng, m)), small_factor(rng)),
            )
        ],
        hints=[
            "The gradient points the way in which the cost rises fastest.",
            "Move the other way, by an amount in proportion to the learning rate.",
            "One expression on whole arrays will do. Avoid -=, which changes the caller's theta.",
        ],
    ),
]
