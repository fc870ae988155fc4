"""Layers that standardise their input: BatchNorm over the examples, LayerNorm over the features."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models.layers.base import Backward, Layer, Shape, shared_backward
from ufldl.models.layers.dense import as_rows

EPSILON = 1e-5


def column_means(X: Array) -> Array:
    """X.mean(axis=0) as a matrix product, which is several times quicker."""
    return np.full(len(X), 1 / len(X), np.result_type(X.dtype, np.float32)) @ X


def standardize_columns(X: Array, epsilon: float = EPSILON) -> tuple[Array, Array]:
    """The (m, n) columns of X standardised, and the (n,) numbers that divided them."""
    centred = X - column_means(X)
    s = np.sqrt(column_means(centred * centred) + epsilon)
    return centred / s, s


def batch_norm(X: Array, epsilon: float = EPSILON) -> Array:
    """Each column of X, less its mean, divided by sqrt(its variance + epsilon).

    X: (m, n), one example a row. The variance divides by m.  The result is (m, n).
    """
    return standardize_columns(X, epsilon)[0]


def batch_norm_gradient(
    X: Array,
    delta: Array,
    epsilon: float = EPSILON,
    kept: tuple[Array, Array] | None = None,
) -> Array:
    """The (m, n) gradient of a cost with respect to the X of batch_norm(X, epsilon).

    X: (m, n).  delta: (m, n), the cost's gradient with respect to batch_norm's result.
    There is no loop over the examples.
    The exercise leaves out `kept`: what the forward pass computed, if it was kept.
    """
    N, s = standardize_columns(X, epsilon) if kept is None else kept
    through_mean = column_means(delta)
    through_variance = N * column_means(delta * N)
    return (delta - through_mean - through_variance) / s


def _as_columns(X: Array) -> Array:
    """X with a column for each feature or channel, and a row for each example and position."""
    if X.ndim != 4:
        return as_rows(X)
    return X.transpose(1, 2, 3, 0).reshape(X.shape[1], -1).T  # the examples stay last in memory


def _from_columns(columns: Array, shape: Shape) -> Array:
    """The array of this shape that _as_columns turned into these columns."""
    if len(shape) != 4:
        return columns.reshape(shape)
    return columns.T.reshape(*shape[1:], shape[0]).transpose(3, 0, 1, 2)


def _scale_and_shift_gradients(N: Array, delta: Array) -> Parameters:
    """For the output gamma * N + beta, with one gamma and one beta for each column."""
    return {"gamma": np.einsum("ij,ij->j", delta, N), "beta": np.einsum("ij->j", delta)}


@dataclass(frozen=True)
class BatchNorm(Layer):
    """Standardises each feature, or each channel, over the batch, then scales and shifts it.

    A trained model's copy uses the training set's `mean` and `variance` instead of the batch's.
    """

    mean: Any = field(default=None, repr=False, compare=False, kw_only=True)
    variance: Any = field(default=None, repr=False, compare=False, kw_only=True)
    smallest_block = 32  # enough examples for a mean and a variance

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        n = shape[0] if len(shape) == 3 else shape[-1]
        return {"gamma": np.ones(n), "beta": np.zeros(n)}

    def forward(self, X: Array, gamma: Array, beta: Array) -> tuple[Array, Backward]:
        if self.mean is not None:
            return self._with_fixed_statistics(X, gamma, beta)
        columns = _as_columns(X)
        N, s = standardize_columns(columns)

        def gradients(delta: Array) -> Parameters:
            delta = _as_columns(delta)
            to_input = batch_norm_gradient(columns, gamma * delta, kept=(N, s))
            return {"X": _from_columns(to_input, X.shape), **_scale_and_shift_gradients(N, delta)}

        output = _from_columns(gamma * N + beta, X.shape)
        return output, shared_backward(gradients, ["X", "gamma", "beta"])

    def _with_fixed_statistics(self, X: Array, gamma: Array, beta: Array) -> tuple[Array, Backward]:
        """Each feature is only moved and scaled, so X need not be rearranged into columns."""
        s = np.sqrt(self.variance + EPSILON)
        along = (-1, 1, 1) if X.ndim == 4 else (-1,)
        mean, scale, shift = (np.reshape(a, along) for a in (self.mean, gamma / s, beta))

        def gradients(delta: Array) -> Parameters:
            N = _as_columns(X - mean) / s
            return {"X": delta * scale, **_scale_and_shift_gradients(N, _as_columns(delta))}

        return X * scale + (shift - mean * scale), shared_backward(
            gradients, ["X", "gamma", "beta"]
        )

    def frozen(self, batches: Iterable[Array]) -> Layer:
        if self.mean is not None:
            return self
        moments = np.array([(X.mean(axis=0), X.var(axis=0)) for X in map(_as_columns, batches)])
        means, variances = moments[:, 0], moments[:, 1]
        within, between = variances.mean(axis=0), means.var(axis=0)
        return replace(self, mean=means.mean(axis=0), variance=within + between)


@dataclass(frozen=True)
class LayerNorm(Layer):
    """Standardises each vector along the last axis, then scales and shifts each feature.

    It is batch normalisation of the transpose, so no example affects another.
    """

    takes = "vectors"

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        return {"gamma": np.ones(shape[-1]), "beta": np.zeros(shape[-1])}

    def forward(self, X: Array, gamma: Array, beta: Array) -> tuple[Array, Backward]:
        columns = as_rows(X).T
        N, s = standardize_columns(columns)

        def gradients(delta: Array) -> Parameters:
            delta = as_rows(delta)
            to_input = batch_norm_gradient(columns, (gamma * delta).T, kept=(N, s))
            return {"X": to_input.T.reshape(X.shape), **_scale_and_shift_gradients(N.T, delta)}

        output = (gamma * N.T + beta).reshape(X.shape)
        return output, shared_backward(gradients, ["X", "gamma", "beta"])
