"""Directions that allow for curvature: Newton's, and the estimate of it that L-BFGS makes."""

from collections.abc import Sequence

from ufldl.arrays import Array


def lbfgs_direction(gradient: Array, moves: Sequence[Array], changes: Sequence[Array]) -> Array:
    """L-BFGS's estimate of Newton's step, which leads downhill. With no pairs it is -gradient.

    gradient: (n,).  moves: the latest steps s in theta, oldest first, each (n,).
    changes: the change y in the gradient over each of those steps.
    """
    pairs = list(zip(moves, changes, strict=True))
    q, amounts = gradient, []
    for s, y in reversed(pairs):
        a = s @ q / (s @ y)
        q = q - a * y
        amounts.append(a)
    if pairs:
        s, y = pairs[-1]
        q = q * (s @ y) / (y @ y)
    for (s, y), a in zip(pairs, reversed(amounts), strict=True):
        q = q + (a - y @ q / (s @ y)) * s
    return -q
