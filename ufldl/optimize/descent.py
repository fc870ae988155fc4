"""Gradient descent: the same small step downhill, again and again."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ufldl.arrays import Array, Objective, Theta
from ufldl.optimize.bookkeeping.fixed_rate import FixedRateRun
from ufldl.optimize.bookkeeping.flat import FlatObjective
from ufldl.optimize.bookkeeping.result import Callback, Result
from ufldl.optimize.bookkeeping.settings import require_learning_rate


def descent_step(theta: Array, gradient: Array, learning_rate: float) -> Array:
    """The new theta after one step of gradient descent. The old theta is left as it was.

    theta and gradient have the same shape. learning_rate is a number.
    """
    return theta - learning_rate * gradient


def descent_steps(objective: Objective, theta: Array, learning_rate: float) -> Iterator[Array]:
    """The points that gradient descent visits, without end."""
    while True:
        _, gradient = objective(theta)
        theta = descent_step(theta, gradient, learning_rate)
        yield theta


def gradient_descent(
    objective: Objective,
    theta0: Theta,
    *data: Any,
    learning_rate: float = 0.1,
    max_iter: float = 100,
    callback: Callback | None = None,
    progress: bool = True,
) -> Result:
    """Take max_iter steps downhill from theta0, or fewer if the gradient vanishes altogether.

    Each step takes away learning_rate times the gradient.
    objective, data, callback, progress: as in `minimize`.
    Returns a Result. If the cost overflows, it holds the best point before that.
    """
    rate = require_learning_rate(learning_rate)
    run = FixedRateRun(FlatObjective(objective, theta0, data), max_iter, None, callback, progress)
    return run.take(partial(descent_steps, learning_rate=rate), rate)
