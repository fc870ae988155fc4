"""What every method on minibatches needs: the batches, the rate's schedule and a yardstick."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, Theta
from ufldl.optimize.blocks import lengths_clash, take_rows
from ufldl.optimize.bookkeeping.fixed_rate import Algorithm, FixedRateRun
from ufldl.optimize.bookkeeping.flat import FlatObjective
from ufldl.optimize.bookkeeping.parallel import split
from ufldl.optimize.bookkeeping.result import Callback, Result
from ufldl.optimize.bookkeeping.settings import Schedule, number, require_learning_rate, scheduled

YARDSTICK_ROWS = 1000  # on which the first and the last cost are measured


class Epochs:
    """Passes through the data, each cut up by minibatches(m, batch_size, rng)."""

    def __init__(
        self,
        minibatches: Callable[..., list[Array]],
        data: Sequence[Any],
        epochs: int,
        batch_size: int,
        seed: int,
    ) -> None:
        for name, count in ("epochs", epochs), ("batch_size", batch_size):
            if not (isinstance(count, Integral) and count >= 1):
                raise ValueError(f"{name} must be a whole number, at least 1, not {count!r}.")
        shapes = [np.shape(item) for item in data]
        if not shapes or not shapes[0] or not shapes[0][0]:
            raise ValueError("It needs examples to draw from: pass them after theta, as X, y.")
        if lengths_clash(shapes):
            raise ValueError(
                f"X has shape {shapes[0]}, but y has shape {shapes[1]}: each needs one row an example."
            )
        m, rng = shapes[0][0], np.random.default_rng(seed)
        self.data = [np.asarray(item) if np.shape(item)[:1] == (m,) else item for item in data]
        self.yardstick = take_rows(
            self.data, np.sort(rng.choice(m, min(m, YARDSTICK_ROWS), replace=False))
        )
        self.batches: Iterator[list[Any]] = (
            take_rows(self.data, rows)
            for _ in range(epochs)
            for rows in minibatches(m, batch_size, rng)
        )
        self.epochs, self.per_epoch = epochs, len(split(m, batch_size))

    def train(
        self,
        algorithm: Algorithm,
        objective: Objective,
        theta0: Theta,
        learning_rate: float | Schedule,
        annealing: float,
        callback: Callback | None,
        progress: bool,
    ) -> Result:
        """Follow algorithm(objective, theta, batches, alpha), where alpha(t) is the rate."""
        factor = number("annealing", annealing, "above 0 and at most 1", lambda x: 0 < x <= 1)
        steps = range(self.epochs * self.per_epoch)
        rate = scheduled(learning_rate, require_learning_rate)
        rates = [rate(step + 1) * factor ** (step // self.per_epoch) for step in steps]
        function = FlatObjective(objective, theta0, self.yardstick)
        run = FixedRateRun(function, len(steps), None, callback, progress)
        return run.take(
            partial(algorithm, batches=self.batches, alpha=lambda t: rates[t - 1]), max(rates)
        )
