"""A network as a list of layers: forward through the list, then back through it in reverse.

theta is a dict. A parameter's name ends with its layer's place in the list, counted from 1, so
W_4 is the W of the fourth layer. Images are (m, channels, H, W), or (m, H, W) for one channel.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters, map_arrays
from ufldl.display import Rows, Tabular
from ufldl.models._checks import checked, training_settings
from ufldl.models.layers import SEPARABLE, Backward, Layer, Shape, layer_list
from ufldl.models.softmax import cross_entropy, softmax_probabilities
from ufldl.optimize import Result, adam, in_blocks, with_weight_decay
from ufldl.optimize.bookkeeping.interrupts import interruptible
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.optimize.bookkeeping.settings import Schedule
from ufldl.training import Predictor, encode_labels
from ufldl.training.chain import (
    Layers,
    apply,
    block_rows,
    class_scores,
    finite_scores,
    frozen_layers,
    in_seeded_blocks,
    network_inputs,
    noise_source,
    one_score_each,
    own_parameters,
    table_of_layers,
    with_channels,
)
from ufldl.training.network_inputs import Inputs, read_examples


@checked(layer_list)
def initial_parameters(layers: Layers, shape: Shape, seed: int = 0) -> Parameters:
    """A theta to start from. Each layer's sizes are found by passing a blank example through.

    layers: the list.  shape: that of one example, such as (784,), (28, 28) or (3, 32, 32).
    seed: sets the random weights.
    """
    rng = np.random.default_rng(seed)
    X = with_channels(np.zeros((1, *shape)))
    theta: Parameters = {}
    for number, layer in enumerate(layers, start=1):
        parameters = map_arrays(np.asarray, layer.initial_parameters(X.shape[1:], rng))
        theta |= {f"{name}_{number}": array for name, array in parameters.items()}
        X, _ = apply(layer, number, X, parameters, rng)
    return theta


@checked(layer_list)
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
        for name in sorted(backward.keys() - {"X"}):
            gradient[f"{name}_{number}"] = backward[name](delta)
        if all(below.keys() == {"X"} for below in tape[: number - 1]):
            break  # no parameters are left, so going on would be wasted work
        delta = backward["X"](delta)
    return gradient


@checked(layer_list)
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


def one_cycle(peak: float, steps: int) -> Schedule:
    """The learning rate at step t = 1, ..., steps: up to `peak` in the first fifth, then down."""
    return lambda t: peak * float(np.interp(t, [0, (steps + 1) / 5, steps + 1], [0, 1, 0]))


@dataclass(frozen=True, eq=False, repr=False)
class Network(Predictor, Tabular):
    """What `fit` returns.

    layers: the list, frozen for prediction.  theta: their parameters.  classes: the labels, sorted.
    result: how the training ended.  inputs: how examples are standardised for the first layer.
    """

    layers: tuple[Layer, ...]
    theta: Parameters
    classes: Array
    result: Result
    inputs: Inputs

    def predict_proba(self, X: Any) -> Array:
        """(m, K) probabilities, with a column for each entry of `classes`.

        X: examples like those of the training set, or the same flattened into rows.
        """
        X, prepare = self.inputs.read(X), self.inputs.standardised
        layers, theta = self.layers, self.theta
        with np.errstate(all="ignore"):
            rows = block_rows(layers, theta, prepare(X[:1]))
            scores = in_blocks(lambda few: forward(layers, theta, prepare(few))[0], X, rows)
        return softmax_probabilities(finite_scores(scores))

    def summary(self) -> tuple[str, Rows]:
        blank = self.inputs.standardised(np.zeros((1, *self.inputs.shape)))
        return self.result.message, table_of_layers(self.layers, self.theta, blank)


@checked(layer_list)
@checked(training_settings)
def fit(
    layers: Layers,
    X: Any,
    y: Any,
    epochs: int | None = None,
    seed: int = 0,
    *,
    batch_size: int | None = None,
    learning_rate: float | Schedule = 5e-3,
    weight_decay: float = 0.0,
    callback: Callback | None = None,
    progress: bool = True,
) -> Network:
    """Train a list of layers as a classifier: Adam on standardised inputs, in float32.

    layers: the last must give one score for each class.  y: (m,) labels of any kind.
    X: a table, or images (m, H, W), (m, channels, H, W) or (m, H, W, colours), in any units.
    epochs: passes through the data. By default 5, or enough for 500 steps if that is more.
    seed: sets the start, the shuffling and the noise, so that a run repeats exactly.
    batch_size: by default m / 100, but from 16 to 128.
    learning_rate: the peak of `one_cycle`, or your own function of the step's number.
    weight_decay, callback, progress: as in `with_weight_decay` and `adam`.
    Returns the trained Network.
    """
    examples, columns = read_examples(X)
    classes, y = encode_labels(y, X if hasattr(X, "iloc") else examples)
    X, inputs = examples, Inputs.measured(examples, columns)
    first = inputs.standardised(X[:1])
    start = map_arrays(np.float32, initial_parameters(layers, first.shape[1:], seed))
    one_score_each(layers, forward(layers, start, first)[0], len(classes))

    batch_size = batch_size or min(max(len(X) // 100, 16), 128)
    per_epoch = math.ceil(len(X) / batch_size)
    epochs = epochs or max(5, math.ceil(500 / per_epoch))
    if not callable(learning_rate):
        learning_rate = one_cycle(learning_rate, epochs * per_epoch)
    rows = block_rows(layers, start, first)

    def cost(theta: Parameters, batch: Array, rng: Generator) -> tuple[float, Parameters]:
        return network_cost(theta, inputs.standardised(X[batch]), y[batch], layers=layers, rng=rng)

    def trained(result: Result) -> Network:
        theta = map_arrays(np.float32, result.theta)
        frozen = frozen_layers(layers, theta, X, inputs.standardised, rows)
        return Network(frozen, theta, classes, result, inputs)

    separable = all(type(layer) in SEPARABLE for layer in layers)
    objective = in_seeded_blocks(cost, rows if separable else batch_size, seed)
    with interruptible(trained):
        result = adam(
            with_weight_decay(objective, weight_decay) if weight_decay else objective,
            start,
            np.arange(len(X)),  # so a batch is a list of row numbers
            learning_rate=learning_rate,
            epochs=epochs,
            batch_size=batch_size,
            seed=seed,
            callback=callback,
            progress=progress,
        )
    return trained(result)
