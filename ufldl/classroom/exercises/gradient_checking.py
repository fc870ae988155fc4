"""The exercises of gradient checking."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Objective
from ufldl.classroom.exercise import Call, EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.mistakes import MIXED_ORDERS, reordered, times
from ufldl.classroom.random_inputs import numbers, small_factor, widths
from ufldl.optimize import numerical_gradient, relative_error

LESSON = "04_gradient_checking"


def _wave(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """a function whose cost is sum(y @ sin(X @ theta)), and whose gradient is wrong"""
    return np.sum(y @ np.sin(X @ theta)), np.ones_like(theta)


def _bump(theta: Array) -> tuple[float, Array]:
    """a function whose cost is sum(theta**2) ** 2, and whose gradient is wrong"""
    return np.sum(theta**2) ** 2, np.ones_like(theta)


def _differences(rng: Generator, m: int) -> Call:
    """A step so long that central, forward and exact derivatives all differ."""
    n, K = widths(rng, m)
    return Call(
        _wave, numbers(rng, n, K), numbers(rng, m, n), numbers(rng, m), step=small_factor(rng)
    )


def _one_sided(factor: float) -> Function:
    def imitate(
        reference: Function, objective: Objective, theta: Array, *data: Any, step: float
    ) -> Array:
        def never_behind(point: Array, *data: Any) -> tuple[float, Array]:
            return objective(np.maximum(point, theta), *data)

        return factor * reference(never_behind, theta, *data, step=step)

    return imitate


def _flattened(objective: Objective, theta: Array, *data: Any, step: float) -> Call:
    return Call(lambda flat: objective(flat.reshape(theta.shape), *data), theta.ravel(), step=step)


def _lengths(*arrays: Array) -> float:
    return sum(float(np.linalg.norm(array)) for array in arrays)


_CENTRAL = "It nudges each entry one way only. A central difference goes both ahead and behind."

EXERCISES = [
    Exercise(
        numerical_gradient,
        _differences,
        section="The numerical gradient",
        points=3,
        mistakes=[
            Mistake("missing-half", "The two points are two steps apart, not one.", times(2)),
            Mistake("gradient-sign", "Subtract the cost behind from the cost ahead.", times(-1)),
            *(
                Mistake(
                    "flatten-order",
                    MIXED_ORDERS,
                    lambda f, *args, step, order=order: reordered(f(*args, step=step), order),
                )
                for order in "CF"
            ),
            Mistake(
                "unknown",
                "Are the two points one array? Assigning an array to a new name does not copy it.",
                times(0),
            ),
            Mistake(
                "unknown",
                "It multiplies by the step, as / 2 * step does. Put the divisor in brackets.",
                lambda reference, *args, step: reference(*args, step=step) * step**2,
            ),
            Mistake("unknown", _CENTRAL, _one_sided(2)),
            Mistake(
                "unknown",
                f"{_CENTRAL} Without a copy, the second nudge only undoes the first.",
                _one_sided(1),
            ),
            Mistake(
                "unknown",
                "It uses a tiny step of its own, not the one that it is given.",
                lambda reference, *args, step: reference(*args),
            ),
            Mistake(
                "unknown",
                "It returns the objective's own gradient, which is the thing to be checked.",
                lambda reference, objective, *args, step: objective(*args)[1],
            ),
            Mistake(
                "unknown",
                "It is right when theta is a vector, but theta may have any shape.",
                lambda reference, *args, step: reference(*args, step=step).ravel(),
                _flattened,
            ),
        ],
        edge_cases=[
            EdgeCase("on a vector, with no data or step", lambda rng, m: (_bump, numbers(rng, m))),
            EdgeCase("when theta has three axes", lambda rng, m: (_bump, numbers(rng, 2, 4, 3))),
        ],
        hints=[
            "Each entry of the gradient needs two calls to the objective, and only their costs.",
            "np.ndindex visits every index of a shape, however many axes it has.",
            "For each index, make one copy of theta with that entry raised, and one with it "
            "lowered. The slope is the rise in cost over the distance between the two.",
        ],
    ),
    Exercise(
        relative_error,
        lambda rng, m: (numbers(rng, m), 2 * numbers(rng, m)),
        section="How close is close?",
        mistakes=[
            Mistake(
                "unknown",
                "It divides by the length of the sum, not by the sum of the lengths.",
                times(lambda a, b: _lengths(a, b) / _lengths(a + b)),
            ),
            Mistake(
                "unknown",
                "That is the length of the difference, not yet divided by anything.",
                times(_lengths),
            ),
        ],
        edge_cases=[
            EdgeCase("on matrices", lambda rng, m: tuple(numbers(rng, 2, m, 3))),
            EdgeCase("when both are zero", lambda rng, m: tuple(np.zeros((2, m)))),
            EdgeCase("when a alone is zero", lambda rng, m: (np.zeros(m), numbers(rng, m))),
            EdgeCase("when b alone is zero", lambda rng, m: (numbers(rng, m), np.zeros(m))),
        ],
        hints=[
            "You need three lengths: that of a, that of b, and that of their difference.",
            "With no other arguments, np.linalg.norm gives the length of an array of any shape.",
            "Work out the bottom of the fraction first, and divide only if it is not zero.",
        ],
    ),
]
