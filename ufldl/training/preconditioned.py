"""L-BFGS with help: a change of variables, renewed now and then, that makes the cost round."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.run import Reason, Run, Stop
from ufldl.optimize.search import Search

FIRST_ROUND = 4  # iterations before the curvature is measured again; each round is twice the last
MEMORY_BYTES = 32_000_000  # for L-BFGS's corrections
MARGIN = 3  # on the estimate of how far the cost can still fall


class Curvature(Protocol):
    """Variables u, with a move in theta of T u, in which the Hessian is close to the identity."""

    exact: bool  # the Hessian is exactly the identity, so there is nothing for L-BFGS to learn
    flatness: float  # how many times flatter than that the cost should be assumed to be

    def move(self, u: Array) -> Array:
        """T u"""

    def slope(self, gradient: Array) -> Array:
        """T' gradient"""


class PreconditionedSearch(Search):
    """Descends a convex cost until it is within a fraction `tolerance` of its minimum.

    In a round bowl the cost can still fall by half the squared slope. The bowl is only nearly
    round, so that figure is scaled by the most that it has been seen to fall short.
    trust(x, move) says whether the bowl still describes the cost after that move to its bottom.
    """

    def __init__(
        self,
        run: Run,
        measure: Callable[[Array], Curvature],
        trust: Callable[[Array, Array], bool],
        tolerance: float,
    ) -> None:
        super().__init__(run, "lbfgs", corrections=1, gradient_tol=0)
        self.most_corrections = int(np.clip(MEMORY_BYTES // (2 * run.first.x.nbytes), 3, 100))
        self.measure, self.trust, self.tolerance = measure, trust, tolerance
        self.gap = np.inf  # the estimate of how far the cost can still fall
        self.flatness = 1.0

    def descend_in_rounds(self, first_round: int) -> Stop:
        self.round_length = first_round
        while True:
            self.corrections = min(self.round_length, self.most_corrections)
            self.curvature = self.measure(self.run.current.x)
            self.forecasts: list[tuple[float, float]] = []  # (cost, half the squared slope)
            self.sloped: tuple[Array | None, Array] = None, np.empty(0)
            try:
                stop = self.descend()
                if stop.reason is not Reason.STALLED or len(self.forecasts) <= 1:
                    return stop
            except _RoundOver:
                self.round_length *= 2
            del self.curvature  # so that two are never in memory

    def walk(self) -> None:
        x, _, gradient = self.run.current
        slope = self._slope(gradient)
        if self.curvature.exact:
            self.backtrack(-self.curvature.move(slope))  # Newton's method
            return
        # SciPy's first step has length 1. In these units, that is Newton's step.
        unit = np.linalg.norm(slope)
        self.follow_scipy(
            np.zeros_like(slope),
            position=lambda u: x + self.curvature.move(unit * u),
            slope=lambda gradient: unit * self._slope(gradient),
        )

    def require_work_left(self) -> None:
        if self.curvature.exact and self.forecasts:
            raise _RoundOver
        _, cost, gradient = self.run.current
        slope = self._slope(gradient)
        forecast = float(slope @ slope / 2)
        for earlier_cost, earlier_forecast in self.forecasts:
            # Far from the minimum the cost is no bowl, and teaches nothing about the last steps.
            if earlier_cost < 1.1 * cost:
                self.flatness = max(self.flatness, (earlier_cost - cost) / earlier_forecast)
        self.gap = MARGIN * max(self.flatness, self.curvature.flatness) * forecast
        settled = (
            self.curvature.exact or forecast == 0 or self._last_fall() <= self.tolerance * cost
        )
        self.forecasts.append((cost, forecast))
        if settled and self.gap <= self.tolerance * cost and self.trusted():
            raise Stop(Reason.LEVEL, "The cost is at its minimum, to tolerance.")
        self.run.require_iterations_left()
        if len(self.forecasts) > self.round_length:
            raise _RoundOver

    def trusted(self) -> bool:
        x, _, gradient = self.run.current
        return self.trust(x, -self.curvature.move(self._slope(gradient)))

    def _last_fall(self) -> float:
        return self.forecasts[-1][0] - self.run.current.cost if self.forecasts else np.inf

    def _slope(self, gradient: Array) -> Array:
        if gradient is not self.sloped[0]:
            self.sloped = gradient, self.curvature.slope(gradient)
        return self.sloped[1]


class _RoundOver(Exception):
    """Time to measure the curvature again."""
