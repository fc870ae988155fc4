"""The exercises on the penalty, the descent step and the numerical gradient."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Objective
from ufldl.classroom.exercise import Call, EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.mistakes import HALF_MISTAKES, MIXED_ORDERS, reordered, scaled, times
from ufldl.classroom.random_inputs import numbers, widths
from ufldl.optimize import descent_step, l2_penalty, numerical_gradient, relative_error


def _rate(rng: Generator) -> float:
    """A step or a decay that cannot be mistaken for a factor of 1/2 or 1."""
    return round(rng.uniform(0.05, 0.4), 2)


def _with_intercept(in_cost: bool, in_gradient: bool) -> Function:
    def imitate(reference: Function, theta: Array, decay: float) -> tuple[float, Array]:
        cost, gradient = reference(theta, decay)
        whole_cost, whole_gradient = reference(np.insert(theta, 0, 0, axis=0), decay)
        return whole_cost if in_cost else cost, whole_gradient[1:] if in_gradient else gradient

    return imitate


def _wave(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """a function whose cost is sum(y @ sin(X @ theta)), and whose gradient is wrong"""
    return np.sum(y @ np.sin(X @ theta)), np.ones_like(theta)


def _bump(theta: Array) -> tuple[float, Array]:
    """a function whose cost is sum(theta**2) ** 2, and whose gradient is wrong"""
    return np.sum(theta**2) ** 2, np.ones_like(theta)


def _differences(rng: Generator, m: int) -> Call:
    """A step so long that central, forward and exact derivatives all differ."""
    n, K = widths(rng, m)
    return Call(_wave, numbers(rng, n, K), numbers(rng, m, n), numbers(rng, m), step=_rate(rng))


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


_INTERCEPT = "The intercept is penalised in {}. Row 0 of theta must be left out."
_CENTRAL = "It nudges each entry one way only. A central difference goes both ahead and behind."

EXERCISES = [
    Exercise(
        descent_step,
        lambda rng, m: (*numbers(rng, 2, widths(rng, m)[0]), _rate(rng)),
        lesson="01_linear_regression",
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
                lambda rng, m: (*numbers(rng, 2, *widths(rng, m)), _rate(rng)),
            )
        ],
        hints=[
            "The gradient points the way in which the cost rises fastest.",
            "Move the other way, by an amount in proportion to the learning rate.",
            "One expression on whole arrays will do. Avoid -=, which changes the caller's theta.",
        ],
    ),
    Exercise(
        l2_penalty,
        lambda rng, m: (numbers(rng, widths(rng, m)[0] + 1), _rate(rng)),
        lesson="02_logistic_regression",
        section="The L2 penalty and its gradient",
        points=2,
        mistakes=[
            Mistake("intercept-penalised", _INTERCEPT.format("both"), _with_intercept(True, True)),
            Mistake(
                "intercept-penalised", _INTERCEPT.format("the cost"), _with_intercept(True, False)
            ),
            Mistake(
                "intercept-penalised",
                _INTERCEPT.format("the gradient"),
                _with_intercept(False, True),
            ),
            Mistake("decay-missing", "The penalty has a slope of its own.", scaled(gradient=0)),
            Mistake(
                "decay-missing",
                "The factor decay is in the cost, but not in the gradient.",
                scaled(gradient=lambda theta, decay: 1 / decay),
            ),
            Mistake("gradient-sign", "The penalty grows away from zero.", scaled(gradient=-1)),
            *HALF_MISTAKES,
        ],
        edge_cases=[
            EdgeCase(
                "when theta is an (n, K) matrix",
                lambda rng, m: (numbers(rng, *widths(rng, m)), _rate(rng)),
            )
        ],
        hints=[
            "Differentiate one term, decay / 2 times one weight squared. The rest are alike.",
            "The gradient has the whole shape of theta, with zeros in row 0.",
            "A copy of theta with row 0 set to zero serves for both the cost and the gradient, "
            "whether theta is a vector or a matrix.",
        ],
    ),
    Exercise(
        numerical_gradient,
        _differences,
        lesson="04_gradient_checking",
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
        lesson="04_gradient_checking",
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
