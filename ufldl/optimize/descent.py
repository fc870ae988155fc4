"""Gradient descent: the same small step downhill, again and again."""

import math
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, Theta
from ufldl.optimize.bookkeeping.flat import FlatObjective, Point
from ufldl.optimize.bookkeeping.result import Result
from ufldl.optimize.bookkeeping.run import Callback, Reason, Run, Stop
from ufldl.optimize.bookkeeping.verdict import judge

TOLERANCE = 1e-5  # on the gradient, for a run to count as converged


def descent_step(theta: Array, gradient: Array, learning_rate: float) -> Array:
    """The new theta after one step of gradient descent. The old theta is left as it was.

    theta and gradient have the same shape.
    """
    return theta - learning_rate * gradient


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

    If the cost blows up, the run ends early and the result holds the best point that it saw.
    The callback and Ctrl-C work as they do in `minimize`.
    """
    require_learning_rate(learning_rate)
    run = Run(FlatObjective(objective, theta0, data), max_iter, None, callback, progress)

    def descend() -> Stop:
        run.accept(run.first)
        vanished = 1e-12 * min(1, run.first.steepness)
        while run.iterations < max_iter and run.current.steepness > vanished:
            x, _, gradient = run.current
            point = run.evaluate(descent_step(x, gradient, learning_rate))
            if blown_up(run, point):
                run.current = run.best
                return diverged(learning_rate)
            run.accept(point)
        return _account(run, learning_rate)

    return run.result(run.drive(lambda: judge(run, descend(), TOLERANCE)))


def require_learning_rate(learning_rate: float) -> None:
    if not 0 < learning_rate < math.inf:
        raise ValueError(f"The learning rate must be a positive number, not {learning_rate!r}.")


def blown_up(run: Run, point: Point) -> bool:
    return not point.finite or point.cost > 1e12 * max(1, abs(run.first.cost))


def diverged(learning_rate: float) -> Stop:
    return Stop(
        Reason.FAULT,
        f"Diverged: the learning rate {learning_rate:g} is too large, so the steps overshoot. "
        f"Try {learning_rate / 10:g}.",
    )


def _account(run: Run, learning_rate: float) -> Stop:
    """What the history says about a run that used all of its steps."""
    if run.current.steepness <= TOLERANCE:
        return Stop(Reason.LEVEL, "The gradient is zero, to tolerance.")
    rounding = 1e-6 * abs(run.current.cost)
    if run.current.cost > run.first.cost + rounding:
        return diverged(learning_rate)
    later_changes = np.diff(run.history[run.iterations // 2 :])
    if (later_changes > rounding).any() or (run.iterations and run.best is run.first):
        return Stop(
            Reason.LIMIT,
            f"The cost is not falling steadily: the learning rate {learning_rate:g} is probably "
            "too large, so the steps bounce across the valley.",
        )
    return Stop(
        Reason.LIMIT,
        f"Still going downhill after {run.iterations} iterations at learning rate "
        f"{learning_rate:g}. Allow more iterations, or try a larger rate.",
    )
