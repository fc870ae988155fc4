"""`check_gradient`: compare a gradient with the measured slopes of its cost."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ufldl.arrays import Array, Objective, Theta, map_arrays
from ufldl.optimize.bookkeeping.flat import FlatObjective
from ufldl.optimize.bookkeeping.gradient_report import Entry, GradientReport, describe
from ufldl.optimize.bookkeeping.settings import require_finite

SMALL_PROBLEM = 1000  # up to this many parameters, every one is checked
SAMPLES = 24  # above it, about this many, and two random directions through each array
TOLERANCE = 1e-5
STEPS = (1e-5, 1e-6, 1e-4, 1e-7, 1e-3, 1e-8, 1e-2, 1e-9, 1e-10, 1e-11)  # likeliest first


def check_gradient(objective: Objective, theta: Theta, *data: Any) -> GradientReport:
    """Check the gradient that objective(theta, *data) returns against central differences.

    The check runs in float64 whatever it is given. The report's `ok` is the verdict, and printing
    it shows the worst entries and any pattern in them.
    """
    theta = map_arrays(lambda array: np.array(array, dtype=float), theta)
    function = FlatObjective(objective, theta, [_in_float64(item) for item in data])
    ruler = _Ruler(function)
    size = function.start.size
    positions = range(size) if size <= SMALL_PROBLEM else sorted(set(_suspects(ruler)))
    entries = [ruler.entry(position) for position in positions]
    examples = len(data[0]) if data and np.ndim(data[0]) else None
    return describe(entries, size, examples)


class _Slope(NamedTuple):
    value: float
    step: float
    agrees: bool


class _Ruler:
    """Measures the slope of the cost, at whatever step size gives the surest reading."""

    def __init__(self, function: FlatObjective) -> None:
        self.function = function
        self.point = function(function.start)
        require_finite(self.point.cost, "The cost")
        self.gradient = self.point.gradient
        self.rounding = 2 * np.finfo(float).eps * abs(self.point.cost)
        self.steepness = np.abs(self.gradient[np.isfinite(self.gradient)]).max(initial=0)

    def entry(self, position: int) -> Entry:
        direction = np.zeros_like(self.gradient)
        direction[position] = 1
        analytic = float(self.gradient[position])
        slope = self.measure(
            direction, analytic, TOLERANCE * (abs(analytic) + TOLERANCE * self.steepness)
        )
        return Entry(*self.function.locate(position), analytic, slope.value, slope.agrees)

    def measure(self, direction: Array, claimed: float, tolerance: float) -> _Slope:
        readings = {}
        for step in STEPS:
            readings[step] = slope, _ = self.read(direction, step)
            sharp = self.rounding / step <= 10 * tolerance
            if slope == claimed or (sharp and abs(slope - claimed) <= tolerance < np.inf):
                return _Slope(slope, step, True)
        # Too small a step leaves the cost unchanged, which is no reading at all.
        usable = {step: r for step, r in readings.items() if np.isfinite(r[0]) and r[0] != 0}
        steps = np.array(sorted(usable if len(usable) > 1 else readings))
        slopes, kinks = np.array([readings[step] for step in steps]).T
        rounding = self.rounding / steps
        # A reading is as doubtful as its disagreement with the steps on either side.
        gaps = np.pad(np.abs(np.diff(slopes)), 1, mode="edge")
        doubt = np.maximum(gaps[:-1], gaps[1:]) + rounding
        best = int(np.argmin(doubt))
        corner = _corner((kinks + 3 * rounding)[kinks > 10 * rounding])
        allowed = tolerance + 3 * doubt[best] + 0.51 * corner  # half, and a hair
        agrees = abs(slopes[best] - claimed) <= allowed < np.inf
        return _Slope(float(slopes[best]), steps[best], bool(agrees))

    def read(self, direction: Array, step: float) -> tuple[float, float]:
        """The central difference, and how much the slopes on its two sides differ."""
        x, cost, _ = self.point
        ahead = self.function(x + step * direction).cost
        behind = self.function(x - step * direction).cost
        return (ahead - behind) / (2 * step), abs(ahead - 2 * cost + behind) / step


def _corner(kinks: Array) -> float:
    """The jump in slope at a corner, where any value between the two sides is right.

    On a smooth curve, the sides' difference shrinks with the step. At a corner it levels off.
    """
    if len(kinks) < 2:
        return 0
    least, next_least = np.sort(kinks)[:2]
    return least if least > next_least / 2 else 0


def _suspects(ruler: _Ruler) -> Iterator[int]:
    """The entries worth checking one by one, when there are too many to check them all."""
    rng = np.random.default_rng(0)
    spans = [span for span in ruler.function.spans.values() if span.stop > span.start]
    broken = np.flatnonzero(~np.isfinite(ruler.gradient))
    yield from broken[:SAMPLES].tolist()
    for span in spans:
        yield span.start  # an intercept, in a linear model
        yield span.start + int(np.abs(ruler.gradient[span]).argmax())
        yield from rng.integers(span.start, span.stop, max(3, SAMPLES // len(spans))).tolist()
        for _ in range(0 if len(broken) else 2):
            yield from _trace_disagreement(
                ruler, rng.choice([-1.0, 1.0], ruler.gradient.size), span
            )


def _trace_disagreement(ruler: _Ruler, signs: Array, span: slice) -> Iterator[int]:
    """Nudge a whole span at once. If the slope is off, halve the span until one entry is left."""

    def along(start: int, stop: int) -> Array:
        direction = np.zeros_like(signs)
        direction[start:stop] = signs[start:stop]
        return direction

    start, stop = span.start, span.stop
    claimed = float(ruler.gradient @ along(start, stop))
    tolerance = TOLERANCE / 10 * np.abs(ruler.gradient[span]).max()
    slope = ruler.measure(along(start, stop), claimed, tolerance)
    if slope.agrees:
        return
    error = slope.value - claimed
    while stop - start > 1:
        middle = (start + stop) // 2
        half = along(start, middle)
        first_error = ruler.read(half, slope.step)[0] - ruler.gradient @ half
        if abs(first_error) >= abs(error - first_error):
            stop, error = middle, first_error
        else:
            start, error = middle, error - first_error
    yield start


def _in_float64(item: Any) -> Any:
    dtype = getattr(item, "dtype", None)
    return item.astype(float) if dtype is not None and dtype in (np.float16, np.float32) else item
