"""Checks on the arguments of a network, kept apart so that the formulas stay short."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from ufldl.arrays import Array, Parameters, as_float
from ufldl.models.image_inputs import images_and_filters
from ufldl.models.inputs import labels_below, one_per_example

Function = TypeVar("Function", bound=Callable[..., Any])
ShapeCheck = Callable[[Parameters, Array], None]


def checked_network(shapes: ShapeCheck) -> Callable[[Function], Function]:
    """Give function(theta, X, ...) a theta and an X that fit each other, of one float type."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def checked_function(theta: Parameters, X: Array, *args: Any, **kwargs: Any) -> Any:
            return function(*_prepared(theta, X, shapes), *args, **kwargs)

        return cast(Function, checked_function)

    return decorate


def checked_classifier(shapes: ShapeCheck) -> Callable[[Function], Function]:
    """As checked_network, for cost(theta, X, y, ...): y must hold one class for each example."""

    def decorate(cost: Function) -> Function:
        @wraps(cost)
        def checked_cost(theta: Parameters, X: Array, y: Array, *args: Any, **kwargs: Any) -> Any:
            theta, X = _prepared(theta, X, shapes)
            K = len(theta[f"b{len(theta) // 2}"])
            y = labels_below(K, one_per_example(y, X[:, 0] if X.ndim == 3 else X))
            return cost(theta, X, y, *args, **kwargs)

        return cast(Function, checked_cost)

    return decorate


def dense_layers(theta: Parameters, X: Array) -> None:
    """Each layer takes as many inputs as the one before it gives."""
    if X.ndim != 2:
        raise ValueError(f"X must have shape (m, n), one example a row, but has shape {X.shape}.")
    n, W1 = X.shape[1], theta["W1"]
    if W1.ndim == 2 and len(W1) != n:
        hint = " If X has a column of ones, drop it: b1 holds the intercepts." * (len(W1) == n - 1)
        hint += " If the examples are columns, pass the transpose, X.T." * (len(W1) == len(X))
        hint += " If the units are rows, pass the transpose of W1." * (W1.shape[1] == n)
        raise ValueError(f"X has {n} columns, but W1 has shape {W1.shape}.{hint}")
    for layer in range(1, len(theta) // 2 + 1):
        n = _dense_outputs(theta, layer, n)


def convolutional_layers(theta: Parameters, images: Array) -> None:
    """Filters that fit the images, then one dense layer."""
    if len(theta) != 4:
        raise ValueError(f"theta must hold W1, b1, W2 and b2, but holds {list(theta)}.")
    images_and_filters(images, theta["W1"])
    _require_one_bias_each(theta, 1, len(theta["W1"]))
    _require_one_bias_each(theta, 2, theta["W2"].shape[-1])


def _dense_outputs(theta: Parameters, layer: int, inputs: int) -> int:
    W = theta[f"W{layer}"]
    if W.ndim != 2 or len(W) != inputs:
        raise ValueError(
            f"Layer {layer} is given {inputs} inputs, so W{layer} must have shape "
            f"({inputs}, units), but has shape {W.shape}."
        )
    _require_one_bias_each(theta, layer, W.shape[1])
    return W.shape[1]


def _require_one_bias_each(theta: Parameters, layer: int, units: int) -> None:
    shape = theta[f"b{layer}"].shape
    if shape != (units,):
        raise ValueError(f"b{layer} must have shape ({units},), but has shape {shape}.")


def _prepared(theta: Parameters, X: Array, shapes: ShapeCheck) -> tuple[Parameters, Array]:
    if not isinstance(theta, Mapping):
        raise TypeError(
            f"A network's theta is a dict of arrays W1, b1, W2, ..., not {type(theta).__name__}."
        )
    names = {f"{kind}{layer + 1}" for layer in range(len(theta) // 2) for kind in "Wb"}
    if not names or set(theta) != names:
        raise ValueError(
            "theta must hold W and b for each layer, numbered from 1 (W1, b1, W2, b2, ...), "
            f"but holds {list(theta)}."
        )
    X, theta = as_float(X), {name: as_float(array) for name, array in theta.items()}
    dtype = np.result_type(X, *theta.values())
    shapes(theta, X)
    theta = {name: array.astype(dtype, copy=False) for name, array in theta.items()}
    return theta, X.astype(dtype, copy=False)
