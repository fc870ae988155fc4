"""A network as a list of layers: forward through the list, then back through it in reverse.

theta is a dict. A parameter's name ends with its layer's place in the list, counted from 1, so
W_4 is the W of the fourth layer. Images are (m, channels, H, W), or (m, H, W) for one channel.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models._chain import (
    Layers,
    apply,
    class_scores,
    layer_list,
    network_inputs,
    noise_source,
    own_parameters,
    with_channels,
)
from ufldl.models._checks import checked
from ufldl.models.layers import Backward, Shape
from ufldl.models.softmax import cross_entropy


@checked(layer_list)
def initial_parameters(layers: Layers, shape: Shape, seed: int = 0) -> Parameters:
    """A theta to start from. Each layer's sizes are found by passing a blank example through.

    layers: the list.  shape: that of one example, such as (784,), (28, 28) or (3, 32, 32).
    seed: sets the random weights.
    """
    rng = np.random.default_rng(seed)
    X, theta = with_channels(np.zeros((1, *shape))), {}
    for number, layer in enumerate(layers, start=1):
        parameters = layer.initial_parameters(X.shape[1:], rng)
        theta |= {f"{name}_{number}": array for name, array in parameters.items()}
        X, _ = apply(layer, number, X, parameters, rng)
    return theta


@checked(network_inputs)
def forward(
    layers: Layers, theta: Parameters, X: Array, rng: Generator | None = None
) -> tuple[Array, list[Backward]]:
    """The last layer's output, and the tape: each layer's `backward`, from the first to the last.

    layers: the list.  theta: their parameters.  X: (m, ...) examples.
    rng: random numbers for the layers of noise, such as dropout. Without it they do nothing.
    """
    tape = []
    for number, layer in enumerate(layers, start=1):
        X, backward = apply(layer, number, X, own_parameters(theta, number), rng)
        tape.append(backward)
    return X, tape


def backpropagate(tape: Sequence[Backward], delta: Array) -> Parameters:
    """The gradient of every parameter, as a dict in which the W of layer 4 is named "W_4".

    tape: a dict for each layer, from layer 1 to the last. Under "X", and under the name of each
    parameter, it holds a function from the gradient of that layer's output to the gradient of
    that input.  delta: the cost's gradient with respect to the last layer's output.
    """
    gradient = {}
    for number in range(len(tape), 0, -1):
        backward = tape[number - 1]
        for name in backward.keys() - {"X"}:
            gradient[f"{name}_{number}"] = backward[name](delta)
        if all(below.keys() == {"X"} for below in tape[: number - 1]):
            break  # no parameters are left, so going on would be wasted work
        delta = backward["X"](delta)
    return gradient


@checked(noise_source)
def network_cost(
    theta: Parameters, X: Array, y: Array, *, layers: Layers, rng: Generator | int | None = None
) -> tuple[float, Parameters]:
    """The mean cross-entropy of the last layer's scores, and its gradient.

    theta: the parameters of `layers`.  X: (m, ...) examples.  y: (m,) labels, 0 to K - 1.
    rng, for layers of noise: a Generator to train with, or a seed to hold the noise still.
    """
    scores, tape = forward(layers, theta, X, np.random.default_rng(rng))
    cost, delta = cross_entropy(*class_scores(scores, y))
    gradient = backpropagate(tape, delta)
    return cost, {name: gradient[name] for name in theta}
