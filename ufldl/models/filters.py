"""Filters of length 1: how to draw them, and how to keep them so while an optimiser moves them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, as_float
from ufldl.models import pca
from ufldl.saving import Unpacks
from ufldl.training import Columns


def unit_rows(V: Array) -> Array:
    """V, which is (k, n), with each row divided by its length."""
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
    """The objective of unit_rows(V), as a function of V. Any V then gives filters of length 1.

    objective: a function of (k, n) filters and any data, that returns a cost and its gradient.
    """

    def normalised(V: Array, *data: Array) -> tuple[float, Array]:
        V = as_float(V)
        if not V.any(axis=1).all():
            raise ValueError("A filter is all zeros, so it has no direction. Start at random.")
        cost, G = objective(unit_rows(V), *data)
        return cost, unit_rows_gradient(V, G)

    return normalised


def random_filters(k: int, n: int, seed: int = 0) -> Array:
    """(k, n) filters of length 1 that point in random directions, which the seed sets."""
    if k < 1:
        raise ValueError(f"There must be at least 1 filter, not {k}.")
    return unit_rows(np.random.default_rng(seed).standard_normal((k, n)))


def whitened_start(X: Array, k: int, seed: int, whiten: bool) -> tuple[Array, Array, Array, Array]:
    """(X - mean) @ V, which is white; k random filters for it; and that mean and V.

    X: (m, n) examples.  seed: sets the filters.  whiten: if false, the mean is 0 and V is I.
    Directions in which X does not vary are dropped, so V may have fewer than n columns.
    """
    start = random_filters(k, X.shape[1], seed)
    if not whiten:
        return X, start, np.zeros_like(X[0]), np.eye(X.shape[1], dtype=X.dtype)
    components = pca.fit(X)
    if not components.rank:
        raise ValueError("The examples are all the same, so there is nothing to learn.")
    kept = components.first(components.rank)
    return kept.pca_whiten(X, 0), start @ kept.U, kept.mean, kept.U / np.sqrt(kept.variances)


@dataclass(frozen=True, eq=False, repr=False)
class Filters(Unpacks):
    """Filters that ICA or RICA has learned.

    W: (k, n), for examples in the units of the training set.  mean: (n,), taken away first.
    columns: those of the training table.
    """

    W: Array
    mean: Array
    columns: Columns

    def encode(self, X: Any) -> Array:
        """The (m, k) responses to the (m, n) examples X."""
        return (self.columns.read(X) - self.mean) @ self.W.T

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.W)} filters in {len(self.mean)} dimensions)"
