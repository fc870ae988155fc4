"""Runs whose steps are set by a learning rate. Nothing tests a step first, so they can blow up."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.flat import Point
from ufldl.optimize.bookkeeping.result import Result
from ufldl.optimize.bookkeeping.run import Reason, Run, Stop
from ufldl.optimize.bookkeeping.verdict import judge
from ufldl.optimize.wrappers import is_intercept

TOLERANCE = 1e-5  # on the gradient, for a run to count as converged

Algorithm = Callable[..., Iterator[Array]]
"""algorithm(objective, theta) yields a new theta after each call of objective(theta, *batch)."""


class FixedRateRun(Run):
    """Hands an algorithm theta as a bundle, and an objective that keeps the record."""

    def take(self, algorithm: Algorithm, rate: float) -> Result:
        self.rate, self.noisy = rate, False
        self.peak: tuple[float, tuple[Any, ...]] = self.first.cost, ()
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
        if point.cost > self.peak[0]:
            self.peak = point.cost, batch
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

    def _diverged(self, what: str = "Diverged") -> Stop:
        return Stop(
            Reason.FAULT,
            f"{what}: the learning rate {self.rate:g} is too large, so the steps overshoot. "
            f"Try {self.rate / 10:g}.{self._on_the_inputs()}",
        )

    def _on_the_inputs(self) -> str:
        X = np.asarray(self.function.data[0] if self.function.data else 0)
        if X.ndim < 2 or X.dtype.kind not in "iuf" or not np.abs(X).max(initial=0) > 50:
            return ""
        return f" The inputs reach {np.abs(X).max():.3g}, so scale them to about 1 first."

    def _failure(self) -> Stop | None:
        """A run can end lower than it began and still be useless, as when every unit has died."""
        (peak, batch), end, idle = self.peak, self.current.cost, self._cost_without_weights()
        useless, poor = end > idle - 0.02 * abs(idle), end > idle - 0.5 * abs(idle)
        usual = np.nanmax(np.abs([self.first.cost, idle]))
        # Some batches are just hard, so the peak must also dwarf that batch's cost at the start.
        if peak > (10 if poor else 100) * usual and peak > 10 * self._visit(self.start, batch).cost:
            outcome = ", and the model learned nothing" * useless
            return self._diverged(f"The cost blew up to {peak:.2g} on the way{outcome}")
        if useless and self.noisy:
            return Stop(
                Reason.FAULT,
                f"It learned next to nothing: the cost is {end:.3g}, and with every weight at zero "
                f"it is {idle:.3g}. The learning rate {self.rate:g} may be far too small or too "
                f"large, or the epochs too few.{self._on_the_inputs()}",
            )
        if poor and self.noisy and (advice := self._on_the_inputs()):
            return Stop(Reason.LIMIT, f"Finished every epoch, but the cost is still high.{advice}")
        return None

    def _cost_without_weights(self) -> float:
        kept = [float(is_intercept(str(name))) for name in self.function.arrays]
        theta = self.current.x * np.array(kept, dtype=object)
        try:
            cost = self._visit(theta, ()).cost
        except (ValueError, ArithmeticError):  # not every cost is defined there
            return np.nan
        return cost if np.isfinite(cost) else np.nan

    def _account(self) -> Stop:
        """What the history says about a run whose cost stayed finite."""
        rounding = 1e-6 * abs(self.current.cost)
        level = not self.noisy and self.current.steepness <= TOLERANCE
        if self.current.cost > self.first.cost + rounding:
            return self._diverged(
                "The cost ended higher than it began" if self.noisy else "Diverged"
            )
        if self.noisy and np.array_equal(self.current.flattened().x, self.first.x):
            return Stop(Reason.FAULT, "No step moved theta. Is the gradient all zeros, or a stub?")
        if (self.noisy or (self.peak[0] > self.first.cost)) and (failure := self._failure()):
            return failure
        if level:
            return Stop(Reason.LEVEL, "The gradient is zero, to tolerance.")
        if self.noisy:
            return Stop(Reason.LIMIT, "Finished every epoch. There is no test for a minimum.")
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
