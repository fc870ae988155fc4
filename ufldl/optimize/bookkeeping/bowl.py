"""The shape of the cost around a point, from how the gradient changes nearby."""

from collections import deque

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.run import Run

SMALL_PROBLEM = 100  # up to this many parameters, every direction is measured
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
        # Each direction is put on its own scale, so that a steep one cannot drown a gentle one.
        unit = np.sqrt(np.abs(np.diag(hessian)))
        self.rounding = float(1e-14 * unit**2 @ basis**2 @ (x / size) ** 2)
        unit[unit == 0] = unit.max() or 1
        hessian = np.where(unit[:, None] >= unit, hessian, hessian.T)  # the surer of each pair
        curvatures, axes = np.linalg.eigh(hessian / unit / unit[:, None])
        axes = (axes.T / unit) @ basis  # one a row
        slopes = axes @ (gradient * size)
        moves = -slopes / np.maximum(np.abs(curvatures), 1e-10)
        self.depth = float(-slopes @ moves / 2)
        self.to_bottom = moves @ axes * size
        self.flattest = axes[0] / np.linalg.norm(axes[0]) * size
        self.curves_down = bool(curvatures[0] < 0)


def _measure_curvature(run: Run, size: Array) -> tuple[Array, Array]:
    """Orthonormal directions (rows) and the Hessian among them, in units of `size`.

    In a large problem, each measured change of gradient becomes a later direction (Lanczos).
    """
    x, _, gradient = run.current
    rng = np.random.default_rng(0)
    small = x.size <= SMALL_PROBLEM
    count = x.size if small else DIRECTIONS
    basis, changes = np.zeros((count, x.size)), np.zeros((count, x.size))
    candidates = deque([gradient * size, rng.standard_normal(x.size)])
    for i in range(count):
        if small:
            basis[i, i] = 1
        else:
            basis[i] = _perpendicular(candidates.popleft(), basis, rng)
        nearby = run.probe(x + STEP * size * basis[i])
        if nearby.finite:
            changes[i] = (nearby.gradient - gradient) * size / STEP
        candidates.append(changes[i])
    return basis, changes @ basis.T


def _perpendicular(direction: Array, basis: Array, rng: np.random.Generator) -> Array:
    # A trace of noise keeps a direction that is already in the basis from vanishing.
    direction = direction / (np.abs(direction).max() or 1) + rng.normal(0, 1e-9, direction.size)
    for _ in range(2):  # the second pass removes what rounding left
        direction -= (basis @ direction) @ basis
    return direction / np.linalg.norm(direction)
