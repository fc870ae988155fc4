"""A network as a list of layers: its start, its cost, and `fit`, which trains it on your data.

theta is a dict. A parameter's name ends with its layer's place in the list, counted from 1, so
W_4 is the W of the fourth layer. Images are (m, channels, H, W), or (m, H, W) for one channel.
"""

import math
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models._checks import checked, training_settings
from ufldl.models._network_monitor import Monitor
from ufldl.models._network_task import (
    Task,
    inputs_for,
    network_inputs,
    noise_source,
    require_independent_examples,
    theta_of,
)
from ufldl.models.layers import Backward, Layers, Shape, layer_list
from ufldl.models.layers.nesting import input_kind
from ufldl.models.layers.sequential import backpropagate, forward_pass, output_of, parameters_to_fit
from ufldl.models.softmax import cross_entropy
from ufldl.models.trained_network import Network
from ufldl.models.training_loop import Loss, cost_and_gradient, one_cycle, train
from ufldl.optimize.bookkeeping.interrupts import interruptible
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.optimize.bookkeeping.settings import Schedule
from ufldl.optimize.stochastic import minibatches
from ufldl.training.network_inputs import read_examples

__all__ = [
    "Layers",
    "Network",
    "backpropagate",
    "fit",
    "forward",
    "initial_parameters",
    "network_cost",
    "one_cycle",
    "train",
]


@checked(layer_list)
def initial_parameters(layers: Layers, shape: Shape, seed: int = 0) -> Parameters:
    """A theta to start from. Each layer's sizes are found by passing a blank example through.

    layers: the list.  shape: that of one example, such as (784,), (28, 28) or (3, 32, 32).
    seed: sets the random weights.
    """
    blank = np.zeros((1, *shape), int if input_kind(layers) == "ids" else float)
    _, _, blank = network_inputs(layers, {}, blank)
    return parameters_to_fit(layers, blank, np.random.default_rng(seed))


@checked(layer_list)
@checked(network_inputs)
def forward(
    layers: Layers, theta: Parameters, X: Array, rng: Generator | None = None
) -> tuple[Array, list[Backward]]:
    """The last layer's output, and the tape: each layer's `backward`, from the first to the last.

    layers: the list.  theta: their parameters.  X: (m, ...) examples.
    rng: random numbers for the layers of noise, such as dropout. Without it they do nothing.
    """
    return forward_pass(layers, theta, X, rng)


@checked(layer_list)
@checked(noise_source)
@checked(network_inputs)
def network_cost(
    theta: Parameters,
    X: Array,
    y: Array,
    *,
    layers: Layers,
    rng: Any = None,
    loss: Loss = cross_entropy,
) -> tuple[float, Parameters]:
    """The `loss` of the last layer's scores, and its gradient.

    theta: the parameters of `layers`.  X: (m, ...) examples.
    y: for cross_entropy, labels from 0 to K - 1: (m,), or (m, T) for (m, T, K) scores.
    rng, for layers of noise: a Generator to train with, or a seed to hold the noise still.
    """
    cost, gradient = cost_and_gradient(layers, theta, X, y, loss, rng)
    return cost, {name: gradient[name] for name in theta}


@checked(layer_list)
@checked(training_settings)
def fit(
    layers: Layers,
    X: Any,
    y: Any,
    epochs: int | None = None,
    seed: int = 0,
    *,
    loss: Loss = cross_entropy,
    validation: tuple[Any, Any] | None = None,
    start: Network | None = None,
    standardize: bool | None = None,
    batch_size: int | None = None,
    learning_rate: float | Schedule = 5e-3,
    weight_decay: float = 0.0,
    callback: Callback | None = None,
    progress: bool = True,
) -> Network:
    """Train a list of `layers` by Adam, on standardised inputs.

    X: a table, sequences (m, T, d), ids (m, T), or images (m, H, W), (m, channels, H, W) or
    (m, H, W, colours), in any units.  y: labels of any kind, or what the loss takes.
    epochs: passes through the data. By default 5, or enough for 500 steps if that is more.
    seed: sets the start, the shuffling and the noise, so that a run repeats exactly.
    loss: cross_entropy for classes, squared_error for measurements, or your own function.
    validation: held-out (X, y). Its cost is recorded each epoch, and the best weights are kept.
    start: a trained Network of the same layers, to go on from.
    standardize: whether to centre and scale X. By default everything but ids is.
    batch_size: by default m / 100, but from 16 to 128.
    learning_rate, weight_decay, progress: as in `train`.
    callback: as in `adam`. Its step also has `model`, the Network as it would predict now.
    Returns the trained Network.
    """
    if start is None:
        examples, columns = read_examples(X)
        inputs = inputs_for(layers, examples, columns, standardize)
    elif isinstance(start, Network):
        inputs, examples = start.inputs, start.inputs.read(X)
    else:
        raise TypeError(f"start must be a model from network.fit, not {type(start).__name__}.")
    m, few = len(examples), inputs.standardised(examples[:: len(examples) // 16 + 1])
    theta = parameters_to_fit(layers, few[:1], np.random.default_rng(seed))
    theta = theta_of(start, theta)
    require_independent_examples(layers, theta, few)
    task = Task.of(layers, y, output_of(layers, theta, few[:1]), loss, start)
    y = task.encode(y, X, m)

    batch_size = batch_size or min(max(m // 100, 16), 128)
    per_epoch = math.ceil(m / batch_size)
    epochs = epochs or max(5, math.ceil(500 / per_epoch))
    shuffler = np.random.default_rng(seed)
    batches = chain.from_iterable(minibatches(m, batch_size, shuffler) for _ in count())

    def draw(rng: Generator) -> tuple[Array, Array]:
        rows = next(batches)
        return inputs.standardised(examples[rows]), y[rows]

    monitor = Monitor(layers, inputs, task, (examples, y), validation, epochs, per_epoch, callback)
    with interruptible(monitor.final_model):
        result = train(
            layers,
            theta,
            draw,
            epochs * per_epoch,
            seed,
            loss=task.cost,
            learning_rate=learning_rate,
            weight_decay=weight_decay,
            callback=monitor.after_step if validation is not None or callback else None,
            progress=progress,
        )
    model = monitor.final_model(result)
    if start is not None:
        model.notes.update(start.notes)
    return model
