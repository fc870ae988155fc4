"""The tutorial's multilayer network and convolutional network."""

from dataclasses import replace
from functools import partial

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.data import Dataset
from ufldl.experiments.outcome import Outcome, classifier_outcome
from ufldl.models import cnn as cnn_model
from ufldl.models.activations import SIGMOID, TANH, Activation
from ufldl.models.mlp import forward, initial_parameters, mlp_cost
from ufldl.models.softmax import softmax_probabilities
from ufldl.optimize import Result, Step, blocked, in_blocks, minimize, sgd

HIDDEN_UNITS = 256
NEARLY_PERFECT = 2e-3  # the cost below which it is worth counting the training errors


def mlp(dataset: Dataset) -> Outcome:
    """One hidden layer of sigmoids and no penalty, trained until it has every example right."""
    train, test = dataset.train, dataset.test
    start = initial_parameters([train.X.shape[1], HIDDEN_UNITS, len(dataset.class_names)])
    result = train_mlp(start, train.X, train.y)
    P, P_test = (mlp_probabilities(result.theta, split.X, SIGMOID) for split in (train, test))
    weights = result.theta["W1"].T[:100].reshape(-1, *dataset.image_shape)
    return classifier_outcome(dataset, result, weights, P, P_test)


def cnn(dataset: Dataset) -> Outcome:
    """20 filters of 9 by 9, sigmoid, mean pooling and softmax, trained for three epochs."""
    train, test = (s.X.reshape(-1, *dataset.image_shape) for s in (dataset.train, dataset.test))
    start = cnn_model.initial_parameters(dataset.image_shape, len(dataset.class_names))
    result = train_cnn(start, train, dataset.train.y)
    P, P_test = (
        cnn_model.cnn_probabilities(result.theta, images, 2, SIGMOID) for images in (train, test)
    )
    return classifier_outcome(dataset, result, result.theta["W1"], P, P_test)


def train_mlp(start: Parameters, X: Array, y: Array, max_iter: int = 200) -> Result:
    """A sigmoid network with one hidden layer, by L-BFGS, until it makes no training errors.

    L-BFGS needs far fewer steps if the inputs of each layer are centred on zero. So it trains the
    same network in other variables, as tanh units on centred pixels. `start` is in those variables.
    """
    mean = X.mean(axis=0, dtype=float)
    centred = X - mean.astype(X.dtype)

    def is_perfect(step: Step) -> bool:
        return step.cost < NEARLY_PERFECT and np.array_equal(
            mlp_probabilities(step.theta, centred, TANH).argmax(axis=1), y
        )

    objective = blocked(partial(mlp_cost, activation=TANH))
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


def mlp_probabilities(theta: Parameters, X: Array, activation: Activation) -> Array:
    return softmax_probabilities(in_blocks(lambda rows: forward(theta, rows, activation)[-1], X))


def train_cnn(start: Parameters, images: Array, y: Array) -> Result:
    return sgd(
        blocked(cnn_model.cnn_cost, rows=cnn_model.BLOCK_ROWS),
        start,
        images,
        y,
        epochs=3,
        batch_size=256,
        learning_rate=0.1,
        annealing=0.5,
        momentum=lambda step: 0.5 if step < 20 else 0.95,
    )
