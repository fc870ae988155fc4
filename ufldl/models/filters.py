"""Filters of length 1: how to draw them, and how to keep them so while an optimiser moves them."""

import numpy as np

from ufldl.arrays import Array, Objective, as_float


def unit_rows(V: Array) -> Array:
    """V with each row divided by its length."""
    return V / np.linalg.norm(V, axis=1, keepdims=True)


def unit_rows_gradient(V: Array, G: Array) -> Array:
    """A cost's gradient with respect to V, given its gradient G with respect to W = unit_rows(V).

    V, G and the result: (k, n).  No loop over the rows.
    """
    length = np.linalg.norm(V, axis=1, keepdims=True)  # (k, 1)
    W = V / length
    along = np.sum(G * W, axis=1, keepdims=True)  # (k, 1): how much of each row of G lies along W's
    return (G - along * W) / length


def with_unit_rows(objective: Objective) -> Objective:
    """The objective of unit_rows(V), as a function of V. Any V then gives filters of length 1."""

    def normalised(V: Array, *data: Array) -> tuple[float, Array]:
        V = as_float(V)
        if not V.any(axis=1).all():
            raise ValueError("A filter is all zeros, so it has no direction. Start at random.")
        cost, G = objective(unit_rows(V), *data)
        return cost, unit_rows_gradient(V, G)

    return normalised


def random_filters(k: int, n: int, seed: int = 0) -> Array:
    """(k, n) filters of length 1 that point in random directions."""
    if k < 1:
        raise ValueError(f"There must be at least 1 filter, not {k}.")
    return unit_rows(np.random.default_rng(seed).standard_normal((k, n)))
