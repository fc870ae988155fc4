"""A set number of Adam's steps in float32, on all cores, with a history and a progress bar."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.optimize import Result
from ufldl.optimize.bookkeeping.flat import Point
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.optimize.bookkeeping.run import Reason, Record, Stop
from ufldl.optimize.bookkeeping.settings import Schedule, non_negative
from ufldl.optimize.parallel import keep_freed_memory, on_all_cores, split
from ufldl.optimize.stochastic import adam_step

Batch = tuple[Array, Array]

PARAMETERS_AT_A_TIME = 200_000  # so that the arrays of one update stay in the cache


def as_vector(theta: Parameters, like: Parameters) -> Array:
    return np.concatenate([np.ravel(theta[name]) for name in like], dtype=np.float32)


def as_parameters(vector: Array, like: Parameters) -> Parameters:
    ends = accumulate(array.size for array in like.values())
    return {
        name: vector[end - array.size : end].reshape(array.shape)
        for (name, array), end in zip(like.items(), ends, strict=True)
    }


def run_adam(
    batch_cost: Callable[[Array, Batch], tuple[float, Array]],
    draw: Callable[[], Batch],
    start: Parameters,
    steps: int,
    rate: Schedule,
    beta2: float,
    callback: Callback | None,
    progress: bool,
) -> Result:
    """batch_cost(x, draw()) gives a new batch's cost and gradient, where x is theta as a vector."""
    record = Record(lambda x: as_parameters(x.copy(), start), steps, callback, progress)
    x = as_vector(start, start)
    parts = split(len(x), PARAMETERS_AT_A_TIME)
    means = [np.zeros_like(x[part]) for part in parts]
    mean_squares = [np.zeros_like(x[part]) for part in parts]

    def update(new_x: Array, t: int, alpha: float, i: int) -> None:
        (x, _, gradient), part = record.current, parts[i]
        new_x[part], means[i], mean_squares[i] = adam_step(
            x[part], means[i], mean_squares[i], gradient[part], t, alpha, beta2=beta2
        )

    def step(t: int) -> Point:
        """One core draws the next batch, while the others move theta."""
        x, alpha = np.empty_like(record.current.x), non_negative("The learning rate", rate(t))
        updates = [partial(update, x, t, alpha, i) for i in range(len(parts))]
        if len(updates) == 1:  # it is over in the time that it takes to wake a thread
            updates[0]()
            return Point(x, *batch_cost(x, draw()))
        jobs: list[Callable[[], Any]] = [draw, *updates]
        with on_all_cores(lambda job: job(), jobs) as results:
            batch, *_ = results
        return Point(x, *batch_cost(x, batch))

    keep_freed_memory()
    with np.errstate(all="ignore"):  # an overflow shows in the next cost
        record.begin(Point(x, *batch_cost(x, draw())))
        with record.until_stopped():
            record.accept(record.first)
            for t in range(1, steps + 1):
                point = step(t)
                record.evaluations = t + 1
                if not point.finite:
                    raise Stop(
                        Reason.FAULT,
                        f"Diverged: the cost or its gradient was not finite after step {t}. "
                        "Try a learning rate that is 10 times smaller.",
                    )
                record.best = point  # a lower cost would only mark an easier batch
                record.accept(point)
            record.stop = Stop(Reason.LIMIT, f"Trained for {steps:,} steps.")
    return record.result(record.stop)
