"""A list of layers is a layer: forward through the list, then back through it in reverse.

A parameter's name ends with its layer's place in the list, counted from 1, so W_4 is the W of the
fourth layer. If that list is itself layer 2 of another, the name there is W_4_2.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from inspect import signature
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models.layers._checks import checked_start, checked_step, same_shape
from ufldl.models.layers.base import (
    Backward,
    Layer,
    Layers,
    Noise,
    Shape,
    layer_list,
    shared_backward,
)


def names_rng(layer: Layer) -> bool:
    """Whether the layer's `forward` has an argument called rng."""
    return _names_rng(getattr(layer.forward, "__func__", layer.forward))


@lru_cache(maxsize=256)
def _names_rng(function: Any) -> bool:
    return "rng" in signature(function).parameters


def apply(
    layer: Layer, X: Array, parameters: Parameters, rng: Generator | None
) -> tuple[Array, Backward]:
    """One layer's output and backward step. rng is None in prediction, which leaves noise out."""
    if isinstance(layer, Noise):
        if rng is None:
            unused = {name: lambda delta, a=a: np.zeros_like(a) for name, a in parameters.items()}
            return X, {"X": lambda delta: delta, **unused}
        return layer.forward(X, rng, **parameters)
    if names_rng(layer):
        return layer.forward(X, rng=rng, **parameters)
    return layer.forward(X, **parameters)


def numbered(layers: Sequence[Layer], theta: Parameters) -> list[tuple[int, Layer, Parameters]]:
    """Each layer's number, the layer, and its parameters under the names that it gave them."""
    own: dict[str, Parameters] = defaultdict(dict)
    for name, array in theta.items():
        own_name, _, number = name.rpartition("_")
        own[number][own_name] = array
    return [(number, layer, own[str(number)]) for number, layer in enumerate(layers, start=1)]


def parameters_to_fit(layers: Sequence[Layer], X: Array, rng: Generator) -> Parameters:
    """A theta to start from. Passing X through shows each layer the size of its input."""
    theta: Parameters = {}
    for number, layer in enumerate(layers, start=1):
        parameters = checked_start(number, layer, X.shape[1:], rng)
        theta |= {f"{name}_{number}": array for name, array in parameters.items()}
        X, _ = checked_step(number, apply, layer, X, parameters, rng)
    return theta


def forward_pass(
    layers: Sequence[Layer], theta: Parameters, X: Array, rng: Generator | None = None
) -> tuple[Array, list[Backward]]:
    """The last layer's output, and the tape: each layer's backward step, from first to last."""
    tape = []
    for number, layer, parameters in numbered(layers, theta):
        X, backward = checked_step(number, apply, layer, X, parameters, rng)
        tape.append(backward)
    return X, tape


def output_of(layers: Sequence[Layer], theta: Parameters, X: Array) -> Array:
    """The last layer's output in prediction. With no tape, each layer's memory is soon reused."""
    for number, layer, parameters in numbered(layers, theta):
        X = checked_step(number, apply, layer, X, parameters, None)[0]
    return X


def backpropagate(tape: Sequence[Backward], delta: Array) -> Parameters:
    """The gradient of every parameter, in a dict that names the W of layer 4 "W_4".

    tape: a dict for each layer, from layer 1 to the last. It holds a function under
    "X", and one under the name of each parameter. Each function turns the gradient of
    that layer's output into the gradient of that input.
    delta: the cost's gradient with respect to the last layer's output.
    """
    gradient = {}
    for number in range(len(tape), 0, -1):
        backward = tape[number - 1]
        for name in sorted(backward.keys() - {"X"}):
            gradient[f"{name}_{number}"] = backward[name](delta)
        if all(below.keys() == {"X"} for below in tape[: number - 1]):
            break  # no parameters are left, so going on would be wasted work
        delta = backward["X"](delta)
    return gradient


@dataclass(frozen=True, repr=False)
class Sequential(Layer):
    """A list of `layers` as one layer: each is given the output of the one before."""

    layers: Layers

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", tuple(layer_list(self.layers)))

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        dtype = int if self.layers[0].takes == "ids" else float
        return parameters_to_fit(self.layers, np.zeros((1, *shape), dtype), rng)

    def forward(
        self, X: Array, rng: Generator | None = None, **theta: Array
    ) -> tuple[Array, Backward]:
        output, (first, *rest) = forward_pass(self.layers, theta, X, rng)
        # backpropagate reports parameters only, so the first layer's delta poses as one.
        tape = [first | {"its delta": lambda delta: delta}, *rest]
        inner = shared_backward(lambda delta: backpropagate(tape, delta), [*theta, "its delta_1"])
        to_first_layer = inner.pop("its delta_1")
        return output, {"X": lambda delta: first["X"](to_first_layer(delta)), **inner}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.layers)})"


class Residual(Sequential):
    """Its input, plus what the list of `layers` makes of it. The list must keep the shape."""

    def forward(
        self, X: Array, rng: Generator | None = None, **theta: Array
    ) -> tuple[Array, Backward]:
        change, backward = super().forward(X, rng, **theta)
        same_shape(X, change)
        # X is used twice, so its gradient is a sum of two.
        return X + change, backward | {"X": lambda delta: delta + backward["X"](delta)}
