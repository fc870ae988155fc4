"""Is the end of a run really a minimum? A small gradient is only the objective's word for it."""

import math

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.bowl import Bowl
from ufldl.optimize.bookkeeping.flat import Point
from ufldl.optimize.bookkeeping.run import Reason, Run, Stop

ADVICE = "Run check_gradient on the objective to find the fault."


class Unfinished(Stop):
    """The run stopped in a long flat valley, and `lower` is a point further down it."""

    def __init__(self, reason: Reason, lower: Point) -> None:
        super().__init__(
            reason,
            "Stopped short of the minimum, in a long flat valley. "
            "Standardise the features, or tighten the tolerance.",
        )
        self.lower = lower


def judge(run: Run, stop: Stop, tolerance: float) -> Stop:
    """The true account of a stop, from a few more evaluations around the first and last points."""
    if stop.reason is Reason.CALLER or run.evaluations + 2 > run.max_evals:
        return stop
    if fault := gradient_fault(run, run.first, run.first.gradient):
        return fault
    if stop.reason in (Reason.LIMIT, Reason.FAULT):
        return stop

    end = run.current
    anywhere = np.random.default_rng(0).standard_normal(end.x.size)
    # An entry that is wrongly zero is invisible along the gradient, but not along this.
    negligible = 1e-3 * np.sqrt(np.mean(run.first.gradient**2))
    if fault := gradient_fault(run, end, anywhere, negligible):
        return fault
    if run.iterations == 0 and run.probe(end.x + anywhere).cost == end.cost:
        return _fault(f"The cost is {end.cost:g} whatever theta is. Is the function still a stub?")
    if stop.reason is Reason.STALLED and not math.isclose(
        run.probe(end.x).cost, end.cost, rel_tol=1e-6
    ):
        return _fault("The same theta gave two different costs. An objective must not be random.")
    return _judge_shape(run, stop, tolerance)


def gradient_fault(run: Run, point: Point, direction: Array, negligible: float = 0) -> Stop | None:
    """A fault, if the cost's slope in this direction is plainly not what the gradient claims."""
    if not direction.any():
        return None
    direction = direction / np.abs(direction).max()  # first, so that the norm cannot overflow
    direction /= np.linalg.norm(direction)
    claimed, previous = point.gradient @ direction, np.inf
    for step in np.logspace(-2, -8, 7) * max(1.0, float(np.linalg.norm(point.x))):
        ahead = (run.probe(point.x + step * direction).cost - point.cost) / step
        behind = (point.cost - run.probe(point.x - step * direction).cost) / step
        slope = (ahead + behind) / 2
        error = abs(slope - claimed)
        if error <= max(0.2 * abs(claimed), negligible):
            return None
        # Curves, kinks and rounding all show as slopes that differ by side or by step.
        if slope != 0 and max(abs(ahead - behind), abs(slope - previous)) < 0.05 * min(
            error, abs(slope)
        ):
            return _fault(f"{_mismatch(point, claimed / slope, point is run.first)} {ADVICE}")
        previous = slope
    return None


def _mismatch(point: Point, ratio: float, at_start: bool) -> str:
    if not point.gradient.any():
        return "The gradient is all zeros, yet the cost changes with theta. Is it still a stub?"
    if not at_start:
        return "The gradient does not match the cost. Is a term missing from one of them?"
    if ratio < 0:
        return "The gradient points downhill, so it or the cost has the wrong sign."
    rounded = float(f"{ratio:.2g}")
    return f"The gradient does not match the cost: it is about {rounded:g} times the true slope."


def _judge_shape(run: Run, stop: Stop, tolerance: float) -> Stop:
    """With a gradient that can be trusted: is this a valley, a saddle, a slide or the bottom?"""
    end = run.current
    bowl = Bowl(run)
    scale = max(abs(end.cost), min(1, run.first.cost - end.cost))
    allowed = max(tolerance, 1e-12) * scale + bowl.rounding

    def lower_point(moves: list[Array]) -> Point | None:
        points = (run.probe(end.x + move) for move in moves)
        return next((p for p in points if p.finite and p.cost < end.cost - allowed), None)

    if bowl.depth > allowed and (
        lower := lower_point([bowl.to_bottom * part for part in (1, 0.1, 0.01)])
    ):
        return Unfinished(stop.reason, lower)
    if _lower_at_every_scale(run):
        return Stop(
            stop.reason,
            "There is no minimum: larger weights keep lowering the cost, as they do when the "
            "classes can be separated perfectly. Weight decay would give it one.",
        )
    if (bowl.curves_down or run.iterations == 0) and lower_point(
        [bowl.flattest * part for part in (0.3, -0.3, 0.03, -0.03)]
    ):
        return _fault(
            "The gradient vanishes here, but this is a saddle or a peak, not a minimum. "
            "Start from small random values."
        )
    if stop.reason is Reason.STALLED and not bowl.depth <= allowed:
        if run.hit_wall:
            return _fault(
                "The way downhill is blocked: the cost or the gradient becomes NaN or infinite. "
                "Look for a log of 0 or an exp that overflows."
            )
        return _fault(
            "No step lowers the cost, though the gradient is not zero. The cost may have a corner "
            f"here, the features may be badly scaled, or the gradient may be wrong. {ADVICE}"
        )
    return Stop(stop.reason, "Converged: this is a minimum, to tolerance.", converged=True)


def _lower_at_every_scale(run: Run) -> bool:
    x, cost, _ = run.current
    further = run.probe(1.5 * x).cost
    return further < cost and run.probe(100 * x).cost <= further


def _fault(message: str) -> Stop:
    return Stop(Reason.FAULT, message)
