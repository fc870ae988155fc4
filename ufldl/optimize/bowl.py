"""The shape of the cost around a point, from how the gradient changes nearby."""

from collections import deque

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.run import Run

SMALL_PROBLEM = 50  # up to this many parameters, every direction is measured
DIRECTIONS = 15  # above it, this many
STEP = 1e-3  # relative to each parameter's size, and large enough for float32


class Bowl:
    """The quadratic that fits the cost at a run's current point.

    depth: how far it says the cost can still fall.  to_bottom: the move that gets there.
    flattest: the direction of least curvature.  curves_down: whether that is negative.
    rounding: the change in cost from rounding theta to seven digits.
    """

    def __init__(self, run: Run) -> None:
        x, _, gradient = run.current
        size = np.maximum(np.abs(x), np.abs(x - run.first.x))
        size += 0.01 * np.sqrt(np.mean(size**2)) or 1
        basis, hessian = _measure_curvature(run, size)
        curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        axes = (axes.T @ basis) * size  # one a row, in theta's own units
        slopes = axes @ gradient
        sharpest = np.abs(curvatures).max()
        moves = -slopes / np.maximum(np.abs(curvatures), max(1e-14 * sharpest, 1e-100))
        self.depth = float(-slopes @ moves / 2)
        self.to_bottom = moves @ axes
        self.flattest = axes[0]
        self.curves_down = bool(curvatures[0] < 0)
        self.rounding = float(1e-14 * sharpest)


def _measure_curvature(run: Run, size: Array) -> tuple[Array, Array]:
    """Orthonormal directions (rows) and the Hessian among them, in units of `size`.

    Each measured change of the gradient becomes a later direction, as in Lanczos's method.
    """
    x, _, gradient = run.current
    rng = np.random.default_rng(0)
    count = x.size if x.size <= SMALL_PROBLEM else DIRECTIONS
    basis, changes = np.zeros((count, x.size)), np.zeros((count, x.size))
    candidates = deque([gradient * size, rng.standard_normal(x.size)])
    for i in range(count):
        direction = candidates.popleft()
        # A trace of noise keeps a candidate that is already in the basis from vanishing.
        direction = direction / (np.abs(direction).max() or 1) + 1e-9 * rng.standard_normal(x.size)
        for _ in range(2):  # the second pass removes what rounding left
            direction -= (basis @ direction) @ basis
        basis[i] = direction / np.linalg.norm(direction)
        nearby = run.probe(x + STEP * size * basis[i])
        if nearby.finite:
            changes[i] = (nearby.gradient - gradient) * size / STEP
        candidates.append(changes[i])
    return basis, changes @ basis.T
