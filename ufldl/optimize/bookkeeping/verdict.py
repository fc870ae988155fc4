"""Is the end of a run really a minimum? A small gradient is only the objective's word for it."""

import math
from collections.abc import Iterator

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.bowl import Bowl, points_below
from ufldl.optimize.bookkeeping.flat import Point
from ufldl.optimize.bookkeeping.run import Reason, Run, Stop

PATIENCE = 30  # steps that gain less than the tolerance between them, before we give up
STOPPED_SHORT = (
    "Stopped short of the minimum: the cost is lower further along a flat valley. "
    "Standardise the features, or tighten the tolerance."
)
ADVICE = "Run check_gradient on the objective to find the fault."


def judge(run: Run, stop: Stop, tolerance: float, go_on: bool = False) -> Stop:
    """The true account of a stop, from more evaluations around the first and last points.

    With go_on, a run that has stopped short is taken on to the bottom.
    """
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
    try:
        with np.errstate(all="ignore"):
            while not (verdict := _judge_shape(run, stop, max(tolerance, 1e-12), go_on)):
                pass
    except Stop:  # no evaluations are left
        if go_on:
            raise
        run.current = end
        return Stop(stop.reason, f"{stop.message} No evaluations were left to confirm a minimum.")
    return verdict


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


def _judge_shape(run: Run, stop: Stop, tolerance: float, go_on: bool) -> Stop | None:
    """Is this a slide, a valley, a saddle or the bottom? None if the run has now moved on."""
    end = run.current
    if _lower_at_every_scale(run):
        return Stop(
            stop.reason,
            "There is no minimum: larger weights keep lowering the cost, as they do when the "
            "classes can be separated perfectly. Weight decay would give it one.",
        )
    bowl = Bowl(run)
    # The tolerance is a fraction of the cost, unless the cost is as good as zero.
    zero = max(tolerance**2 * min(1, abs(run.first.cost)), _rounding(run))
    allowed = 2 * zero if abs(end.cost) <= zero else tolerance * abs(end.cost)
    if any(_goes_lower(run, points_below(run, T), allowed, go_on) for T in bowl.variables()):
        return None if go_on else Stop(stop.reason, STOPPED_SHORT)
    if any(run.probe(end.x + move).cost < end.cost - allowed for move in bowl.escapes):
        return _fault(
            "The gradient vanishes here, but this is a saddle, a peak or a plateau. "
            "Start from small random values."
        )
    if stop.reason is Reason.STALLED and not bowl.depth <= 10 * allowed:
        if run.hit_wall:
            return _fault(
                "The way downhill is blocked: the cost or the gradient becomes NaN or infinite. "
                "Look for a log of 0 or an exp that overflows."
            )
        return _fault(
            "No step lowers the cost, though the gradient is not zero. The cost may have a corner "
            f"here, the features may be badly scaled, or the gradient may be wrong. {ADVICE}"
        )
    if bowl.flat and abs(end.cost) > zero:
        return _fault(
            "The cost is quite flat around here, so there is no telling whether this is a minimum "
            "or a plateau. Try another start, or smaller inputs."
        )
    return Stop(stop.reason, "Converged: this is a minimum, to tolerance.", converged=True)


def _goes_lower(run: Run, points: Iterator[Point], allowed: float, go_on: bool) -> bool:
    """Whether the points fall by more than is allowed. With go_on, the run then follows them."""
    start = mark = run.current.cost
    idle, gain = 0, 0.0
    for point in points:
        idle += 1
        if point.cost < mark - allowed:
            if not go_on:
                return True
            run.require_iterations_left()
            mark, idle = point.cost, 0
        elif start - point.cost > 2 * gain:  # too little to count, but it is gathering speed
            gain, idle = start - point.cost, 0
        if mark < start and run.iterations < run.max_iter:
            run.accept(point)
        if idle >= max(PATIENCE, run.iterations / 4):
            break
    return mark < start


def _rounding(run: Run) -> float:
    """How much the cost depends on the last digits of theta."""
    x, cost, _ = run.current
    jitter = np.random.default_rng(0).normal(0, 1e-7 if run.function.single else 1e-12, x.size)
    return abs(run.probe(x + x * jitter).cost - cost)


def _lower_at_every_scale(run: Run) -> bool:
    x, cost, _ = run.current
    further = run.probe(1.5 * x).cost
    return (
        further < cost
        and run.probe(100 * x).cost <= further
        and not run.probe(1e8 * x).cost > further
    )


def _fault(message: str) -> Stop:
    return Stop(Reason.FAULT, message)
