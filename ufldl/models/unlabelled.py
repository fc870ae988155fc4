"""Checks on examples that come without labels, kept apart so that the formulas stay short."""

import numpy as np
from numpy.typing import ArrayLike

from ufldl.arrays import Array, Parameters, as_float
from ufldl.models.network_inputs import dense_layers


def examples(X: ArrayLike, n: int | None = None) -> Array:
    """X as floats, once it is known to hold one example a row, of n features if n is given."""
    X = as_float(X)
    if X.ndim != 2:
        raise ValueError(f"X must have shape (m, n), one example a row, but has shape {X.shape}.")
    if X.size == 0:
        raise ValueError(f"X is empty: it has shape {X.shape}.")
    if n is not None and X.shape[1] != n:
        hint = " If the examples are columns, pass the transpose, X.T." * (len(X) == n)
        raise ValueError(f"X has {X.shape[1]} columns, but the model takes {n}.{hint}")
    return X


def finite_examples(X: ArrayLike) -> Array:
    """The same, once it is also known to have no gaps. For use once, before training."""
    X = examples(X)
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        raise ValueError(f"X[{row}, {column}] is {X[row, column]}, but every value must be finite.")
    return X


def for_filters(W: ArrayLike, X: ArrayLike) -> tuple[Array, Array]:
    """W (k, n) and X (m, n) in one float type, once their shapes are known to agree."""
    W = as_float(W)
    if W.ndim != 2:
        raise ValueError(f"W must have shape (k, n), one filter a row, but has shape {W.shape}.")
    X = examples(X, W.shape[1])
    kind = np.result_type(W, X)
    return W.astype(kind, copy=False), X.astype(kind, copy=False)


def within_sigmoid_range(X: ArrayLike) -> Array:
    """Finite examples that a sigmoid output could reproduce."""
    X = finite_examples(X)
    if X.min() < 0 or X.max() > 1:
        raise ValueError(
            f"X runs from {X.min():g} to {X.max():g}, but a sigmoid decoder gives only 0 to 1. "
            "Scale X into that range, or pass linear_decoder=True."
        )
    return X


def autoencoder_layers(theta: Parameters, X: Array) -> None:
    """Two layers, which lead back to as many outputs as there were inputs."""
    dense_layers(theta, examples(X))
    if len(theta) != 4:
        raise ValueError(f"theta must hold W1, b1, W2 and b2, but holds {list(theta)}.")
    if theta["W2"].shape != theta["W1"].T.shape:
        raise ValueError(
            f"To give back its input, W2 must have shape {theta['W1'].T.shape}, "
            f"but has shape {theta['W2'].shape}."
        )


def require_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 < value < np.inf:
            raise ValueError(f"{name} must be a number above 0, not {value!r}.")
