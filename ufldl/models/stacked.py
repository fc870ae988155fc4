"""Stacked autoencoders: a deep network whose hidden layers are first trained one at a time."""

from collections.abc import Sequence

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.models import autoencoder
from ufldl.models.mlp import mlp_cost
from ufldl.optimize import Result, blocked, minimize, with_weight_decay


def pretrain(X: Array, sizes: Sequence[int], max_iter: int) -> tuple[list[Parameters], Array]:
    """One sparse autoencoder for each size, each trained on the features of the one before.

    Returns their parameters, and the (m, sizes[-1]) features that the last one gives for X.
    """
    autoencoders, features = [], X
    for k in sizes:
        autoencoders.append(autoencoder.fit(features, k, max_iter=max_iter).theta)
        features = autoencoder.encode(autoencoders[-1], features)
    return autoencoders, features


def stack(autoencoders: Sequence[Parameters], classifier: Array) -> Parameters:
    """The multilayer network that applies each encoder in turn, and then the classifier.

    autoencoders: any number of dicts with W1, b1, W2 and b2, the one that reads the pixels first.
    classifier: (k + 1, K) softmax weights for the last k features, with the intercept in row 0.
    The result is a new dict of W1, b1, W2, b2, ..., with one layer more than there are encoders.
    """
    layers = [(theta["W1"], theta["b1"]) for theta in autoencoders]  # the decoders are dropped
    layers.append((classifier[1:], classifier[0]))
    network = {}
    for layer, (W, b) in enumerate(layers, start=1):
        network[f"W{layer}"], network[f"b{layer}"] = np.array(W), np.array(b)
    return network


def fine_tune(
    theta: Parameters, X: Array, y: Array, max_iter: int, weight_decay: float = 1e-4
) -> Result:
    """Train all the layers of a network together on labelled examples, starting from theta."""
    objective = with_weight_decay(blocked(mlp_cost), weight_decay)
    return minimize(objective, theta, X, y, max_iter=max_iter, corrections=autoencoder.CORRECTIONS)
