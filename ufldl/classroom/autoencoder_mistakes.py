"""The ways in which a sparse autoencoder's cost and gradient go wrong."""

from dataclasses import replace
from typing import Any

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.classroom.exercise import Function, Mistake
from ufldl.classroom.mistakes import mean_mistakes, scaled
from ufldl.models import mlp
from ufldl.models.activations import SIGMOID, Activation
from ufldl.models.autoencoder import decode, encode, kl_penalty, second_pass


def _pressure_times(factor: Function) -> Function:
    """The second pass, with the penalty's slope multiplied by factor(m)."""
    return lambda f, theta, X, A, pressure, linear: f(
        theta, X, A, factor(len(X)) * pressure, linear
    )


def _error_times(factor: Function) -> Function:
    """The second pass, with the reconstruction's share of both results multiplied by factor(m)."""

    def imitate(f: Function, theta: Parameters, X: Array, A: Array, *others: Any) -> Any:
        c, (pressure, linear) = factor(len(X)), others
        return scaled(c, c)(f, theta, X, A, pressure / c, linear)

    return imitate


def _with_slopes(output: Function, hidden: Function, penalty: Function) -> Function:
    """Backpropagation with other functions of the activations in place of the sigmoid's slope."""

    def imitate(f: Function, theta: Parameters, X: Array, A: Array, *others: Any) -> Any:
        pressure, linear = others
        rebuilt = decode(theta, A, linear)
        delta = (rebuilt - X) * (1 if linear else output(rebuilt)) / len(X)
        units = Activation("mistaken", SIGMOID.function, hidden)
        gradient = mlp.backward(theta, [X, A, rebuilt], delta, units)
        push = pressure * penalty(A) / len(X)
        gradient["W1"] += X.T @ push
        gradient["b1"] += push.sum(axis=0)
        return f(theta, X, A, *others)[0], gradient

    return imitate


def _sigmoid_twice(a: Array) -> Array:
    return SIGMOID.slope(SIGMOID.function(a))


_NO_HALF = "Is the factor 1/2 missing from the reconstruction error?"
SECOND_PASS_MISTAKES = [
    Mistake(
        "sparsity-term",
        "That is the gradient of the reconstruction error alone. The penalty depends on the hidden "
        "activations, so its slope must join the error that flows back to them.",
        _pressure_times(lambda m: 0),
    ),
    Mistake(
        "gradient-sign",
        "The penalty's slope has the wrong sign. It is positive for a unit that is on too often, "
        "and it is added to that unit's error.",
        _pressure_times(lambda m: -1),
    ),
    Mistake(
        "scale-mismatch",
        "The penalty's share of the gradient is m times too large. An example makes only 1/m of "
        "the mean activation.",
        _pressure_times(lambda m: m),
    ),
    Mistake(
        "scale-mismatch",
        "The penalty's share of the gradient is divided by m twice.",
        _pressure_times(lambda m: 1 / m),
    ),
    Mistake(
        "sum-not-mean",
        "The reconstruction error is added up over the examples, but not divided by m.",
        _error_times(lambda m: m),
    ),
    *mean_mistakes(),
    Mistake("missing-half", _NO_HALF, scaled(2, 1)),
    Mistake(
        "missing-half",
        f"{_NO_HALF} It cancels the 2 that differentiating brings.",
        _error_times(lambda m: 2),
    ),
    Mistake(
        "activation-derivative",
        "The slope of the output's sigmoid is missing. With squared error, nothing cancels it.",
        _with_slopes(np.ones_like, SIGMOID.slope, SIGMOID.slope),
    ),
    Mistake(
        "activation-derivative",
        "The slope of the hidden units' sigmoid is missing.",
        _with_slopes(SIGMOID.slope, np.ones_like, np.ones_like),
    ),
    Mistake(
        "activation-derivative",
        "The penalty's slope is added too late. It must pass through the sigmoid's slope too.",
        _with_slopes(SIGMOID.slope, SIGMOID.slope, np.ones_like),
    ),
    Mistake(
        "activation-derivative",
        "The sigmoid is applied to values that are already activations.",
        _with_slopes(_sigmoid_twice, _sigmoid_twice, _sigmoid_twice),
    ),
]


def _within_the_cost(mistake: Mistake) -> Mistake:
    """A mistake of the second pass, as it shows in the whole cost."""

    def imitate(f: Function, theta: Parameters, X: Array, target: float, w: float) -> Any:
        A = encode(theta, X)
        penalty, slope = kl_penalty(A.mean(axis=0), target)
        error, gradient = mistake.imitate(second_pass, theta, X, A, w * slope, False)
        return error + w * penalty, gradient

    return replace(mistake, imitate=imitate)


def _weights(in_cost: Function, in_gradient: Function) -> Function:
    """The cost with other sparsity weights, each a function of m and the true weight."""
    return lambda f, theta, X, target, w: (
        f(theta, X, target, in_cost(len(X), w))[0],
        f(theta, X, target, in_gradient(len(X), w))[1],
    )


def _mean_along(axis: int | None) -> Function:
    def imitate(f: Function, theta: Parameters, X: Array, target: float, w: float) -> Any:
        penalty, _ = kl_penalty(encode(theta, X).mean(axis=axis), target)
        return f(theta, X, target, 0)[0] + w * penalty, ...

    return imitate


_BY_UNIT = "Each hidden unit needs its own mean, taken over the examples: check the axis."
COST_MISTAKES = [
    *map(_within_the_cost, SECOND_PASS_MISTAKES),
    Mistake(
        "sparsity-term",
        "The KL penalty is missing from both the cost and the gradient.",
        _weights(lambda m, w: 0, lambda m, w: 0),
    ),
    Mistake(
        "unknown",
        "The penalty is in the gradient, but not in the cost.",
        _weights(lambda m, w: 0, lambda m, w: w),
    ),
    Mistake(
        "unknown",
        "The penalty's slope is not multiplied by sparsity_weight.",
        _weights(lambda m, w: w, lambda m, w: 1),
    ),
    Mistake(
        "scale-mismatch",
        "The penalty in the cost is divided by m. It is already a function of means.",
        _weights(lambda m, w: w / m, lambda m, w: w),
    ),
    Mistake("mean-axis", f"The penalty is on each example's mean. {_BY_UNIT}", _mean_along(1)),
    Mistake("mean-axis", f"The penalty is on one overall mean. {_BY_UNIT}", _mean_along(None)),
]
