"""Newton's method with a rough Hessian, whose errors L-BFGS learns to correct."""

from collections.abc import Callable, Generator

import numpy as np
import scipy

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.flat import Point
from ufldl.optimize.bookkeeping.run import Run
from ufldl.training.curvature import Curvature

MEMORY_BYTES = 32_000_000  # for L-BFGS's corrections
MARGIN = 3  # on the estimate of how far the cost can still fall


def newton_steps(
    run: Run,
    measure: Callable[[Array], Curvature],
    finished: Callable[[Array, float], bool],
    round_length: int,
) -> Generator[Point, None, tuple[Array, float]]:
    """Descend a convex cost until finished(next move, gap), or a stall. Returns those two.

    The curvature is measured once a round, and each round is twice as long as the last. In its
    variables the cost is nearly a round bowl, which can still fall by half the squared slope.
    The gap is that forecast, scaled by the most that it has been seen to fall short.
    """
    point, shortfall = run.first, 1.0
    memory = max(3, MEMORY_BYTES // (2 * point.x.nbytes))
    while True:
        curvature = measure(point.x)
        slope, forecasts, fall = curvature.slope(point.gradient), [], np.inf
        steps: list[Array] = []
        changes: list[Array] = []
        for taken in range(round_length + 1):
            forecasts.append((point.cost, slope @ slope / 2))
            for cost, forecast in forecasts[:-1]:
                if cost < 1.1 * point.cost:  # further out it is no bowl, and teaches nothing
                    shortfall = max(shortfall, (cost - point.cost) / forecast)
            gap = MARGIN * max(shortfall, curvature.flatness) * forecasts[-1][1]
            step = _direction(slope, steps, changes)
            move = curvature.move(step)
            if finished(move, gap if curvature.exact or not gap else max(gap, fall)):
                return move, gap
            if taken == round_length:
                round_length *= 2
                break
            fraction, lower = _backtrack(run, point, move)
            if lower is point:
                if not taken:  # even with a fresh curvature
                    return move, gap
                break
            point, fall = lower, point.cost - lower.cost
            yield point
            if curvature.exact:
                break
            change = curvature.slope(point.gradient) - slope
            slope = slope + change
            if step @ change > 0:
                steps, changes = [*steps, fraction * step][-memory:], [*changes, change][-memory:]
        del curvature  # so that two are never in memory


def _direction(slope: Array, steps: list[Array], changes: list[Array]) -> Array:
    if not steps:
        return -slope
    scale = steps[-1] @ changes[-1] / (changes[-1] @ changes[-1])
    inverse = scipy.optimize.LbfgsInvHessProduct(np.array(steps), scale * np.array(changes))
    return -scale * inverse.matvec(slope)


def _backtrack(run: Run, point: Point, move: Array) -> tuple[float, Point]:
    """The fraction of the move that lowers the cost by enough, and where it leads."""
    for fraction in 0.5 ** np.arange(30):
        trial = run.evaluate(point.x + fraction * move)
        if trial.finite and trial.cost < point.cost + 1e-4 * fraction * (point.gradient @ move):
            return fraction, trial
    return 0, point
