"""Runs whose steps are set by a learning rate. Nothing tests a step first, so they can blow up."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.flat import Point
from ufldl.optimize.bookkeeping.result import Result
from ufldl.optimize.bookkeeping.run import Reason, Run, Stop
from ufldl.optimize.bookkeeping.verdict import judge

TOLERANCE = 1e-5  # on the gradient, for a run to count as converged

Algorithm = Callable[..., Iterator[Array]]
"""algorithm(objective, theta) yields a new theta after each call of objective(theta, *batch)."""


class FixedRateRun(Run):
    """Hands an algorithm theta as a bundle, and an objective that keeps the record."""

    def take(self, algorithm: Algorithm, rate: float) -> Result:
        self.rate, self.noisy = rate, False
        self.start = self.function.bundle(self.function.unflatten(self.first.x))
        return self.result(self.drive(lambda: judge(self, self._walk(algorithm), TOLERANCE)))

    def _walk(self, algorithm: Algorithm) -> Stop:
        theta, steps = self.start, algorithm(self._objective, self.start)
        try:
            with np.errstate(all="ignore"):  # a step that overflows shows in the next cost
                while self.evaluations <= self.max_iter:
                    theta = next(steps)
            self._objective(theta)
            return self._account()
        except Stop as stop:
            return stop.with_traceback(None)
        finally:
            self.current = self.current.flattened()

    def _objective(self, theta: Array, *batch: Any) -> tuple[float, Array]:
        self.noisy |= bool(batch)
        point = self._visit(theta, batch)
        if not point.finite or point.cost > 1e12 * max(1, abs(self.first.cost)):
            self.current = self.best
            raise (
                self._diverged()
                if self._visit(self.start, batch).finite
                else Stop(
                    Reason.FAULT,
                    "The cost of one minibatch is not finite, even at the starting point. "
                    "Look for NaN or infinity in the data.",
                )
            )
        if theta is not self.start:  # which is already on record
            # The lowest cost of all would only mark the easiest batch.
            if point.cost < (self.first if self.noisy else self.best).cost:
                self.best = point
            self.accept(point)
        if not self.noisy and point.steepness <= 1e-12 * min(1, self.first.steepness):
            raise self._account()
        return point.cost, point.gradient

    def _visit(self, theta: Array, batch: tuple[Any, ...]) -> Point:
        self.evaluations += 1
        function = self.function
        cost, gradient = function.call(function.unflatten(theta), *batch or function.data)
        return Point(theta, cost, function.bundle(gradient))

    def _diverged(self) -> Stop:
        return Stop(
            Reason.FAULT,
            f"Diverged: the learning rate {self.rate:g} is too large, so the steps overshoot. "
            f"Try {self.rate / 10:g}.",
        )

    def _account(self) -> Stop:
        """What the history says about a run that did not blow up."""
        rounding = 1e-6 * abs(self.current.cost)
        if not self.noisy and self.current.steepness <= TOLERANCE:
            return Stop(Reason.LEVEL, "The gradient is zero, to tolerance.")
        if self.current.cost > self.first.cost + rounding:
            return self._diverged()
        if self.noisy and np.array_equal(self.current.flattened().x, self.first.x):
            return Stop(Reason.FAULT, "No step moved theta. Is the gradient all zeros, or a stub?")
        if self.noisy:
            return Stop(Reason.LIMIT, "Finished every epoch. SGD does not test for a minimum.")
        later_changes = np.diff(self.history[self.iterations // 2 :])
        if (later_changes > rounding).any() or (self.iterations and self.best is self.first):
            return Stop(
                Reason.LIMIT,
                f"The cost is not falling steadily: the learning rate {self.rate:g} is probably "
                "too large, so the steps bounce across the valley.",
            )
        return Stop(
            Reason.LIMIT,
            f"Still going downhill after {self.iterations} iterations at learning rate "
            f"{self.rate:g}. Allow more iterations, or try a larger rate.",
        )
