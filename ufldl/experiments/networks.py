"""The tutorial's multilayer network and convolutional network, and a deeper one."""

from dataclasses import replace
from functools import partial

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.data import Dataset
from ufldl.experiments.outcome import Outcome, outcome_of
from ufldl.models import cnn as cnn_model
from ufldl.models import network
from ufldl.models.activations import RELU, SIGMOID, TANH
from ufldl.models.layers import (
    Convolution,
    Dense,
    Dropout,
    Elementwise,
    Flatten,
    MaxPool,
    MeanPool,
    Shift,
)
from ufldl.models.mlp import forward, initial_parameters, mlp_cost
from ufldl.optimize import Result, Step, blocked, in_blocks, minimize, sgd
from ufldl.training.network_inputs import Inputs

HIDDEN_UNITS = 256
NEARLY_PERFECT = 2e-3  # the cost below which it is worth counting the training errors
LENET_EPOCHS = 8


def mlp(dataset: Dataset) -> Outcome:
    """One hidden layer of sigmoids and no penalty, trained until it has every example right."""
    train, K = dataset.train, len(dataset.class_names)
    result = train_mlp(initial_parameters([train.X.shape[1], HIDDEN_UNITS, K]), train.X, train.y)
    W1, b1, W2, b2 = result.theta.values()
    layers = Dense(HIDDEN_UNITS), Elementwise(SIGMOID), Dense(K)
    theta = {"W_1": W1, "b_1": b1, "W_3": W2, "b_3": b2}
    model = network.Network(layers, theta, np.arange(K), result, Inputs(train.X.shape[1:]))
    return outcome_of(model, dataset, W1.T[:100].reshape(-1, *dataset.image_shape))


def cnn(dataset: Dataset) -> Outcome:
    """20 filters of 9 by 9, sigmoid, mean pooling and softmax, trained for three epochs."""
    shape, K = dataset.image_shape, len(dataset.class_names)
    if len(shape) != 2 or min(shape) < 10 or shape[0] % 2 or shape[1] % 2:
        raise ValueError(
            "cnn takes grey images whose sides are even and at least 10, "
            f"but these have shape {shape}. Try lenet."
        )
    start = cnn_model.initial_parameters(shape, K)
    result = train_cnn(start, dataset.train.X.reshape(-1, *shape), dataset.train.y)
    W1, b1, W2, b2 = result.theta.values()
    layers = Convolution(20, 9), Elementwise(SIGMOID), MeanPool(2), Flatten(), Dense(K)
    theta = {"W_1": W1[:, None], "b_1": b1, "W_5": W2, "b_5": b2}
    model = network.Network(layers, theta, np.arange(K), result, Inputs(shape))
    return outcome_of(model, dataset, W1)


def lenet(dataset: Dataset) -> Outcome:
    """Two convolutions with max pooling, then two dense layers, trained for eight epochs."""
    images, y = dataset.train.X.reshape(-1, *dataset.image_shape), dataset.train.y
    padding = 0 if min(dataset.image_shape[:2]) >= 16 else 2  # or the maps would run out
    model = network.fit(lenet_layers(len(np.unique(y)), padding), images, y, LENET_EPOCHS)
    return outcome_of(model, dataset, model.theta["W_2"].mean(axis=1))


def lenet_layers(K: int, padding: int = 0) -> network.Layers:
    return [
        Shift(1),
        *(Convolution(16, 5, padding=padding), MaxPool(2), RELU),
        *(Convolution(32, 5, padding=padding), MaxPool(2), RELU),
        *(Flatten(), Dense(128), RELU, Dropout(0.2), Dense(K)),
    ]


def train_mlp(start: Parameters, X: Array, y: Array, max_iter: int = 200) -> Result:
    """A sigmoid network with one hidden layer, by L-BFGS, until it makes no training errors.

    L-BFGS needs far fewer steps if the inputs of each layer are centred on zero. So it trains the
    same network in other variables, as tanh units on centred pixels. `start` is in those variables.
    """
    mean = X.mean(axis=0, dtype=float)
    centred = X - mean.astype(X.dtype)

    def is_perfect(step: Step) -> bool:
        def predict(rows: Array) -> Array:
            return forward(step.theta, rows, TANH)[-1].argmax(axis=1)

        return step.cost < NEARLY_PERFECT and np.array_equal(in_blocks(predict, centred), y)

    objective = blocked(partial(mlp_cost, activation=TANH), check=False)
    result = minimize(
        objective, start, centred, y, max_iter=max_iter, corrections=30, callback=is_perfect
    )
    return replace(result, theta=as_sigmoid_network(result.theta, mean))


def as_sigmoid_network(theta: Parameters, mean: Array) -> Parameters:
    """The sigmoid network that gives X the scores that this tanh network gives X - mean.

    It exists because tanh(z) = 2 sigmoid(2 z) - 1.
    """
    return {
        "W1": 2 * theta["W1"],
        "b1": 2 * (theta["b1"] - mean @ theta["W1"]),
        "W2": 2 * theta["W2"],
        "b2": theta["b2"] - theta["W2"].sum(axis=0),
    }


def train_cnn(start: Parameters, images: Array, y: Array) -> Result:
    return sgd(
        blocked(cnn_model.cnn_cost, rows=cnn_model.BLOCK_ROWS, check=False),
        start,
        images,
        y,
        epochs=3,
        batch_size=256,
        learning_rate=0.1,
        annealing=0.5,
        momentum=lambda step: 0.5 if step < 20 else 0.95,
    )
