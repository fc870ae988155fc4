"""Stochastic gradient descent: many quick steps, each guided by a few of the examples."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, Theta
from ufldl.optimize.blocks import lengths_clash, take_rows
from ufldl.optimize.bookkeeping.flat import FlatObjective, Point
from ufldl.optimize.bookkeeping.parallel import split
from ufldl.optimize.bookkeeping.result import Result
from ufldl.optimize.bookkeeping.run import Callback, Reason, Run, Stop
from ufldl.optimize.bookkeeping.verdict import judge
from ufldl.optimize.descent import TOLERANCE, blown_up, diverged, require_learning_rate

YARDSTICK_ROWS = 1000


def momentum_step(
    theta: Array, velocity: Array, gradient: Array, learning_rate: float, momentum: float
) -> tuple[Array, Array]:
    """The new theta and the new velocity after one step. The old ones are left as they were.

    theta, velocity and gradient have the same shape. The velocity is the amount that is taken
    away from theta, so it has the gradient's sign and already includes the learning rate.
    """
    velocity = momentum * velocity + learning_rate * gradient
    return theta - velocity, velocity


def minibatches(m: int, batch_size: int, rng: np.random.Generator) -> list[Array]:
    """One epoch: the row numbers 0 to m - 1, shuffled, and cut into nearly equal batches."""
    order = rng.permutation(m)
    return [order[block] for block in split(m, batch_size)]


def sgd(
    objective: Objective,
    theta0: Theta,
    *data: Any,
    learning_rate: float = 0.1,
    epochs: int = 1,
    batch_size: int = 256,
    momentum: float | Callable[[int], float] = 0.0,
    annealing: float = 1.0,
    seed: int = 0,
    callback: Callback | None = None,
    progress: bool = True,
) -> Result:
    """Minimise a cost that is a mean over the rows of the data, with one step for each minibatch.

    momentum is a number from 0 up to 1, or a function from the step's number (1, 2, ...) to one.
    The learning rate is multiplied by `annealing` after each epoch. The seed sets the shuffling.

    The history holds each minibatch's cost. So that they can be compared, the first cost and the
    final cost are measured on the same rows: 1,000 drawn at random, or all if there are fewer.
    After Ctrl-C, or if the cost blows up, the result holds the latest point that was no worse
    than the start. `converged` is always false: noisy steps cannot tell that they have arrived.
    """
    require_learning_rate(learning_rate)
    _require_schedule(epochs, batch_size, annealing)
    data = _with_rows(data)
    m, rng = len(data[0]), np.random.default_rng(seed)
    yardstick = take_rows(data, np.sort(rng.choice(m, min(m, YARDSTICK_ROWS), replace=False)))
    function = FlatObjective(objective, theta0, yardstick)
    run = Run(function, epochs * len(split(m, batch_size)), None, callback, progress)

    def descend() -> Stop:
        run.accept(run.first)
        x, velocity = run.first.x, np.zeros_like(run.first.x)
        schedule = ((e, rows) for e in range(epochs) for rows in minibatches(m, batch_size, rng))
        for step, (epoch, rows) in enumerate(schedule, start=1):
            batch = take_rows(data, rows)
            point = _visit(run, x, batch)
            if blown_up(run, point):
                return _back_off(run, batch, learning_rate)
            if step > 1:  # the start is already on record
                run.accept(point)
            rate, carried = learning_rate * annealing**epoch, _momentum_at(step, momentum)
            x, velocity = momentum_step(x, velocity, point.gradient, rate, carried)
        point = _visit(run, x, function.data)
        if blown_up(run, point):
            return _back_off(run, yardstick, learning_rate)
        run.accept(point)
        return _account(run, learning_rate)

    return run.result(run.drive(lambda: judge(run, descend(), TOLERANCE)))


def _visit(run: Run, x: Array, batch: Sequence[Any]) -> Point:
    """The cost and gradient of one batch."""
    run.evaluations += 1
    cost, gradient = run.function.call(run.function.unflatten(x), *batch)
    point = Point(x, cost, run.function.flatten(gradient))
    # The best is not the lowest cost of all, which would only mark the easiest batch.
    if cost <= run.first.cost and point.finite:
        run.best = point
    return point


def _back_off(run: Run, batch: Sequence[Any], learning_rate: float) -> Stop:
    """Go back to a sound point. If the batch fails even at the start, the rate is not to blame."""
    run.current = run.best
    if _visit(run, run.first.x, batch).finite:
        return diverged(learning_rate)
    return Stop(
        Reason.FAULT,
        "The cost of one minibatch is not finite, even at the starting point. "
        "Look for NaN or infinity in the data.",
    )


def _account(run: Run, learning_rate: float) -> Stop:
    if np.array_equal(run.current.x, run.first.x):
        return Stop(Reason.FAULT, "No step moved theta. Is the gradient all zeros, or a stub?")
    if run.current.cost > run.first.cost + 1e-6 * abs(run.first.cost):
        return Stop(
            Reason.LIMIT,
            f"The cost ended higher than it began: the learning rate {learning_rate:g} is "
            f"probably too large. Try {learning_rate / 10:g}.",
        )
    return Stop(Reason.LIMIT, "Finished every epoch. SGD does not test for a minimum.")


def _momentum_at(step: int, momentum: float | Callable[[int], float]) -> float:
    value = momentum(step) if callable(momentum) else momentum
    if not (isinstance(value, Real) and 0 <= value < 1):
        raise ValueError(f"The momentum must be at least 0 and less than 1, not {value!r}.")
    return value


def _require_schedule(epochs: int, batch_size: int, annealing: float) -> None:
    for name, value in ("epochs", epochs), ("batch_size", batch_size):
        if not (isinstance(value, Integral) and value >= 1):
            raise ValueError(f"{name} must be a whole number, at least 1, not {value!r}.")
    if not (isinstance(annealing, Real) and 0 < annealing <= 1):
        raise ValueError(f"annealing must be above 0 and at most 1, not {annealing!r}.")


def _with_rows(data: Sequence[Any]) -> tuple[Any, ...]:
    """The data, with each item that has a row for each example as an array."""
    shapes = [np.shape(item) for item in data]
    if not shapes or not shapes[0] or not shapes[0][0]:
        raise ValueError("sgd needs examples to draw from: call it as sgd(objective, theta, X, y).")
    if lengths_clash(shapes):
        raise ValueError(
            f"X has shape {shapes[0]}, but y has shape {shapes[1]}: each needs one row an example."
        )
    return tuple(np.asarray(item) if np.shape(item)[:1] == shapes[0][:1] else item for item in data)
