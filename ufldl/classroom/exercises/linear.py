"""The exercises of linear regression."""

from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import Exercise, Mistake
from ufldl.classroom.linear_mistakes import BROADCAST_MISTAKES, COMMON_MISTAKES
from ufldl.classroom.mistakes import HALF_MISTAKES, scaled
from ufldl.classroom.random_inputs import examples, numbers, widths
from ufldl.models.linear import linear_cost, linear_cost_loop

LESSON = "01_linear_regression"


def inputs(rng: Generator, m: int) -> tuple[Array, Array, Array]:
    n, _ = widths(rng, m)
    return numbers(rng, n), examples(rng, m, n), 2 * numbers(rng, m)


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
        lesson=LESSON,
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
        lesson=LESSON,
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
]
