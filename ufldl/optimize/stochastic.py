"""Stochastic gradient descent: many quick steps, each guided by a few of the examples."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, Theta
from ufldl.optimize.bookkeeping.epochs import in_epochs
from ufldl.optimize.bookkeeping.parallel import split
from ufldl.optimize.bookkeeping.result import Callback, Result
from ufldl.optimize.bookkeeping.settings import Schedule, require_momentum, scheduled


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


def sgd_steps(
    objective: Objective, theta: Array, batches: Iterable[Any], alpha: Schedule, gamma: Schedule
) -> Iterator[Array]:
    """The points that SGD visits. At step t the rate is alpha(t), and the momentum gamma(t)."""
    velocity = 0 * theta
    for t, batch in enumerate(batches, start=1):
        _, gradient = objective(theta, *batch)
        theta, velocity = momentum_step(theta, velocity, gradient, alpha(t), gamma(t))
        yield theta


def sgd(
    objective: Objective,
    theta0: Theta,
    *data: Any,
    learning_rate: float = 0.1,
    epochs: int = 1,
    batch_size: int = 256,
    momentum: float | Schedule = 0.0,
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
    steps = partial(sgd_steps, gamma=scheduled(momentum, require_momentum))
    settings = learning_rate, epochs, batch_size, annealing, seed, callback, progress
    return in_epochs(steps, minibatches, (objective, theta0, data), *settings)
