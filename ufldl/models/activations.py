"""The functions that a hidden unit may apply to its input, each beside its derivative."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ufldl.arrays import Array
from ufldl.models.logistic import sigmoid
from ufldl.saving import allow


@dataclass(frozen=True)
class Activation:
    """a = function(z), and da/dz = slope(a).

    The slope takes the output a, not the input z, so the backward pass need not keep z.
    """

    name: str
    function: Callable[[Array], Array] = field(repr=False)
    slope: Callable[[Array], Array] = field(repr=False)


def sigmoid_slope(a: Array) -> Array:
    """The sigmoid's slope where its output is a."""
    return a * (1 - a)


def tanh_slope(a: Array) -> Array:
    """The slope of tanh where its output is a."""
    return 1 - a**2


def relu(z: Array) -> Array:
    """Each entry of z, or 0 if that is larger."""
    return np.maximum(z, 0)


def relu_slope(a: Array) -> Array:
    """ReLU's slope where its output is a. At the corner it is taken to be 0."""
    return (a > 0).astype(a.dtype)


SIGMOID = Activation("sigmoid", sigmoid, sigmoid_slope)
TANH = Activation("tanh", np.tanh, tanh_slope)
RELU = Activation("ReLU", relu, relu_slope)
allow(SIGMOID, TANH, RELU)  # in saved models
