"""The tutorial's convolutional network: convolve, sigmoid, mean pool, softmax.

theta is a dict. W1 (F, k, k) and b1 (F,) are the filters and their intercepts.
W2 (features, K) and b2 (K,) are a softmax classifier on the pooled maps.
"""

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.models import mlp
from ufldl.models._checks import checked, convolutional_classifier, convolutional_layers, tiled_maps
from ufldl.models.activations import SIGMOID, Activation
from ufldl.models.convolution import (
    convolve,
    filter_gradient,
    flatten,
    mean_pool,
    mean_pool_gradient,
)
from ufldl.models.softmax import cross_entropy, softmax_probabilities
from ufldl.optimize import in_blocks
from ufldl.training.patch_blocks import averaged, blockwise

BLOCK_ROWS = 64
"""Images to work on at a time, so that their maps stay in the cache."""


@checked(tiled_maps)
def initial_parameters(
    image_shape: tuple[int, ...], K: int, F: int = 20, k: int = 9, p: int = 2, seed: int = 0
) -> Parameters:
    """F random k by k filters, and a random classifier of their maps pooled p by p.

    image_shape: (H, W).  K: the number of classes.  seed: sets the random weights.
    The result is theta.
    """
    R, C = (side - k + 1 for side in image_shape)
    classifier = mlp.initial_parameters([F * (R // p) * (C // p), K], seed)
    rng = np.random.default_rng([seed, 1])  # a stream apart from the classifier's
    return {
        "W1": rng.normal(scale=0.1, size=(F, k, k)),
        "b1": np.zeros(F),
        "W2": 4 * classifier["W1"],  # makes up for the sigmoid's slope of 1/4 on the way back
        "b2": classifier["b1"],
    }


@checked(convolutional_layers)
def cnn_forward(
    theta: Parameters, images: Array, p: int, activation: Activation
) -> tuple[Array, Array, Array]:
    """The maps after the activation (m, F, R, C), the features (m, n) and the scores (m, K).

    theta: W1 (F, k, k), b1 (F,), W2 (n, K), b2 (K,).  images: (m, H, W).  p: the pool's size.
    activation: the one that theta is trained with.
    An example's features are its mean-pooled maps, flattened in NumPy's usual order.
    """
    Z = convolve(images, theta["W1"])  # (m, F, R, C)
    Z += theta["b1"][:, None, None]
    A = activation.function(Z)
    features = flatten(mean_pool(A, p))  # (m, n)
    return A, features, features @ theta["W2"] + theta["b2"]


@checked(convolutional_classifier)
@blockwise(averaged)
def cnn_cost(
    theta: Parameters, images: Array, y: Array, p: int = 2, activation: Activation = SIGMOID
) -> tuple[float, Parameters]:
    """The convolutional network's mean cross-entropy, and its gradient.

    theta: W1 (F, k, k), b1 (F,), W2 (n, K), b2 (K,).  images: (m, H, W).  p: the pool's size.
    y: (m,) labels, 0 to K - 1.  The gradient is a dict with theta's names and shapes.
    The scores are those of cnn_forward, with this activation. There is no loop over the images.
    """
    A, features, scores = cnn_forward(theta, images, p, activation)
    m, F, R, C = A.shape
    cost, delta2 = cross_entropy(scores, y)  # (P - Y) / m
    delta_pooled = (theta["W2"] @ delta2.T).T.reshape(m, F, R // p, C // p)
    delta1 = mean_pool_gradient(delta_pooled, p) * activation.slope(A)  # (m, F, R, C)
    return cost, {
        "W1": filter_gradient(images, delta1),
        "b1": np.einsum("ifrc->f", delta1),  # the sum over all but f
        "W2": features.T @ delta2,
        "b2": delta2.sum(axis=0),
    }


def cnn_probabilities(theta: Parameters, images: Array, p: int, activation: Activation) -> Array:
    """The (m, K) probabilities of the classes, for any number of (m, H, W) images.

    theta, p, activation: the parameters, and the pool size and activation that trained them.
    """
    scores = in_blocks(lambda few: cnn_forward(theta, few, p, activation)[-1], images, BLOCK_ROWS)
    return softmax_probabilities(scores)
