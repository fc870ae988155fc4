"""Mistakes in backpropagation, convolution and pooling, as transformations of the reference."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ufldl.arrays import Array, Parameters, map_arrays
from ufldl.classroom.exercise import Function, Mistake
from ufldl.classroom.mistakes import LOG_BASE_MISTAKES, SIGN_MISTAKES, mean_mistakes
from ufldl.classroom.softmax_mistakes import label_offset
from ufldl.models.activations import SIGMOID

Result = tuple[float, Parameters]
TURNED = (
    "It would be right for filters turned by 180 degrees. That is true convolution, as in "
    "scipy.signal.convolve2d; networks use each filter as it is, which is correlation."
)
TURNED_GRADIENT = (
    "Each filter's gradient is turned by 180 degrees. The forward pass does not turn anything, "
    "so nor does the backward pass."
)


def turned(filters: Array) -> Array:
    return filters[..., ::-1, ::-1]


def with_activation(**changes: Any) -> Function:
    """An imitation whose sigmoid has another function or another slope."""
    return lambda reference, *args: reference(*args, activation=replace(SIGMOID, **changes))


ACTIVATION_MISTAKES = [
    Mistake("activation-derivative", cause, with_activation(slope=slope))
    for cause, slope in [
        (
            "The activation's derivative is left out. On its way back through a hidden layer, "
            "the error is scaled by each unit's slope.",
            np.ones_like,
        ),
        (
            "The derivative is applied to the activations as if they were inputs, so they go "
            "through the sigmoid twice. activation.slope takes the output, just as it is.",
            lambda a: SIGMOID.slope(SIGMOID.function(a)),
        ),
        (
            "The slope is worked out from z, but its formula is in terms of the output a.",
            lambda a: SIGMOID.slope(np.log(a / (1 - a))),
        ),
        ("The error is multiplied by the activation, not by its derivative.", lambda a: a),
    ]
]


def scale_named(gradient: Parameters, factor: float, names: Callable[[str], bool]) -> Parameters:
    return {name: factor * array if names(name) else array for name, array in gradient.items()}


def is_intercept(name: str) -> bool:
    return name.startswith("b")


INTERCEPT_MEAN = "The intercepts' gradient is a mean of errors that already carry their 1/m."


def _intercepts_by_mean(reference: Function, theta: Parameters, X: Array, *rest: Any) -> Result:
    cost, gradient = reference(theta, X, *rest)
    return cost, scale_named(gradient, 1 / len(X), is_intercept)


def _last_example(in_cost: bool) -> Function:
    def imitate(reference: Function, theta: Parameters, X: Array, y: Array, *rest: Any) -> Result:
        cost, gradient = reference(theta, X[-1:], y[-1:], *rest)
        cost = cost / len(y) if in_cost else reference(theta, X, y, *rest)[0]
        return cost, map_arrays(lambda array: array / len(y), gradient)

    return imitate


LAST_ONLY = "Only the last example counts. Does the loop use = where it needs +=?"

COST_MISTAKES = [
    *mean_mistakes(),
    *SIGN_MISTAKES,
    *LOG_BASE_MISTAKES,
    *ACTIVATION_MISTAKES,
    *(Mistake("last-example-only", LAST_ONLY, _last_example(both)) for both in (True, False)),
    Mistake("scale-mismatch", INTERCEPT_MEAN, _intercepts_by_mean),
    label_offset(position=2),
]


def _pooling_error_times(power: int) -> Function:
    def imitate(reference: Function, *args: Any, **kwargs: Any) -> Result:
        cost, gradient = reference(*args, **kwargs)
        return cost, scale_named(gradient, args[3] ** power, lambda name: name.endswith("1"))

    return imitate


def _sum_pooling(reference: Function, theta: Parameters, *args: Any, **kwargs: Any) -> Result:
    area = args[2] ** 2
    cost, gradient = reference(theta | {"W2": area * theta["W2"]}, *args, **kwargs)
    return cost, gradient | {"W2": area * gradient["W2"]}


def _turned_filters(going_in: bool, coming_out: bool) -> Function:
    def imitate(reference: Function, theta: Parameters, *args: Any, **kwargs: Any) -> Result:
        W1 = turned(theta["W1"]) if going_in else theta["W1"]
        cost, gradient = reference(theta | {"W1": W1}, *args, **kwargs)
        return cost, gradient | {"W1": turned(gradient["W1"])} if coming_out else gradient

    return imitate


SUM_POOLING = "Each region is added up, but not divided by its p * p entries."
NOT_SHARED = "Going back through the pool, each entry of a region gets only its 1 / p^2 share."

CNN_MISTAKES = [
    *(Mistake("pool-scale", NOT_SHARED, _pooling_error_times(power)) for power in (2, 1)),
    Mistake("pool-scale", "Is the error divided by p^2 twice?", _pooling_error_times(-2)),
    Mistake("pool-scale", SUM_POOLING, _sum_pooling),
    Mistake("filter-flip", TURNED_GRADIENT, _turned_filters(False, True)),
    *(Mistake("filter-flip", TURNED, _turned_filters(True, back)) for back in (True, False)),
]
