"""The exercises of convolution, pooling and the convolutional network."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.mistakes import MIXED_ORDERS, times
from ufldl.classroom.network_mistakes import (
    CNN_MISTAKES,
    COST_MISTAKES,
    LAST_ONLY,
    NOT_SHARED,
    SUM_POOLING,
    TURNED,
    TURNED_GRADIENT,
    turned,
)
from ufldl.classroom.random_inputs import labels, numbers
from ufldl.classroom.softmax_mistakes import absent_classes
from ufldl.models.activations import TANH
from ufldl.models.cnn import cnn_cost
from ufldl.models.convolution import (
    convolve,
    convolve_loop,
    extract_patches,
    filter_gradient,
    filter_gradient_loop,
    max_pool,
    mean_pool,
    mean_pool_gradient,
)

forwards: Callable[..., Exercise] = partial(Exercise, lesson="11_convolution_and_pooling")
backwards: Callable[..., Exercise] = partial(Exercise, lesson="12_convolutional_network")


def side(m: int) -> int:
    """A filter's or a pool's size: the smallest in the trial that a message may show."""
    return 2 if m < 7 else 3


def images_and_filters(rng: Generator, m: int) -> tuple[Array, Array]:
    k = side(m)
    return numbers(rng, m, 2 * k - 1, 3 * k), numbers(rng, 5 - k, k, k)


def images_and_delta(rng: Generator, m: int) -> tuple[Array, Array]:
    images, filters = images_and_filters(rng, m)
    return images, numbers(rng, *convolve(images, filters).shape)


def maps_and_size(rng: Generator, m: int) -> tuple[Array, int]:
    p = side(m)
    return numbers(rng, m, 5 - p, 2 * p, 4 * p), p


def cnn_inputs(rng: Generator, m: int) -> tuple[Parameters, Array, Array, int]:
    p, k, F, K = side(m), 5 - side(m), 2, 3
    shapes = {"W1": (F, k, k), "b1": (F,), "W2": (F * 2 * 3, K), "b2": (K,)}
    theta = {name: numbers(rng, *shape) for name, shape in shapes.items()}
    return theta, numbers(rng, m, 2 * p + k - 1, 3 * p + k - 1), labels(rng, m, K), p


def _patches_by_columns(pixels: bool, positions: bool) -> Function:
    def imitate(reference: Function, images: Array, k: int) -> Array:
        patches = reference(images, k)
        grid = patches.reshape(len(images), images.shape[1] - k + 1, -1, k, k)
        grid = grid.swapaxes(1, 2) if positions else grid
        return (grid.mT if pixels else grid).reshape(patches.shape)

    return imitate


def _tiled(reference: Function, delta: Array, p: int) -> Any:
    return np.tile(reference(delta, p)[..., ::p, ::p], (p, p))


CONVOLVE_MISTAKES = [
    Mistake("filter-flip", TURNED, lambda f, images, filters: f(images, turned(filters))),
    Mistake(
        "flatten-order",
        "It would be right for transposed filters. Are a filter and a patch laid out alike?",
        lambda f, images, filters: f(images, filters.mT),
    ),
    Mistake(
        "unknown",
        "A response is the sum of the products, not their mean.",
        times(lambda images, filters: 1 / filters[0].size),
    ),
]

FILTER_GRADIENT_MISTAKES = [
    Mistake("filter-flip", TURNED_GRADIENT, lambda f, *args: turned(f(*args))),
    Mistake(
        "filter-flip",
        "delta is turned by 180 degrees, as scipy.signal.convolve2d turns its second argument. "
        "Each error belongs with the patch at its own position.",
        lambda f, images, delta: f(images, turned(delta)),
    ),
    Mistake("last-example-only", LAST_ONLY, lambda f, images, delta: f(images[-1:], delta[-1:])),
    Mistake(
        "scale-mismatch",
        "delta is already the gradient of the whole cost, so it holds any 1/m.",
        times(lambda images, delta: 1 / len(images)),
    ),
]

EXERCISES = [
    forwards(
        convolve_loop,
        images_and_filters,
        section="Sliding a filter",
        points=2,
        twins=[convolve],
        mistakes=CONVOLVE_MISTAKES,
        hints=[
            "Make the array of results first. Then there is one loop for each of its four axes.",
            "The patch whose top left corner is at (r, c) is one slice of the image.",
            "Multiply the patch and the filter entry by entry, not as matrices, and add up.",
        ],
    ),
    forwards(
        extract_patches,
        lambda rng, m: (images_and_filters(rng, m)[0], side(m)),
        section="Convolution as a matrix product",
        points=2,
        vectorized=True,
        mistakes=[
            Mistake("flatten-order", MIXED_ORDERS, _patches_by_columns(*which))
            for which in [(True, False), (False, True), (True, True)]
        ],
        hints=[
            "A loop over the positions is allowed, as long as each step serves all the images.",
            "Or look up sliding_window_view, in numpy.lib.stride_tricks, and its axis argument.",
            "Once you have an array of shape (m, R, C, k, k), one reshape finishes the job.",
        ],
    ),
    forwards(
        convolve,
        images_and_filters,
        section="Convolution as a matrix product",
        points=2,
        vectorized=True,
        twins=[convolve_loop],
        mistakes=CONVOLVE_MISTAKES,
        hints=[
            "Flatten each filter in the way that extract_patches flattens each patch.",
            "@ multiplies the last two axes, and repeats that along any axes before them.",
            "Get to (m, F, positions) before you reshape. A reshape cannot exchange two axes.",
        ],
    ),
    forwards(
        mean_pool,
        maps_and_size,
        section="Pooling",
        points=2,
        vectorized=True,
        mistakes=[
            Mistake("pool-scale", SUM_POOLING, times(lambda maps, p: p**2)),
            Mistake("pool-scale", "A region has p * p entries, not p.", times(lambda maps, p: p)),
            Mistake("unknown", "These are the maxima.", lambda _, *args: max_pool(*args)),
        ],
        hints=[
            "Row r of a map is row r % p of region r // p, and likewise for the columns.",
            "A reshape can split an axis of length R into two, of lengths R / p and p.",
            "Split both axes, and take the mean over the two new ones of length p.",
        ],
    ),
    forwards(
        max_pool,
        maps_and_size,
        section="Pooling",
        vectorized=True,
        mistakes=[Mistake("unknown", "These are the means.", lambda _, *args: mean_pool(*args))],
        edge_cases=[
            EdgeCase(
                "when every entry is negative",
                lambda rng, m: (maps_and_size(rng, m)[0] - 2, side(m)),
                cause="Does a running maximum start from 0?",
            )
        ],
        hints=[
            "The regions are those of mean_pool.",
            "Only the way in which a region is summarised changes.",
            "max takes a tuple of axes, as mean does.",
        ],
    ),
    backwards(
        mean_pool_gradient,
        lambda rng, m: (numbers(rng, m, 2, 3, 5), side(m)),
        section="The gradient through the pool",
        points=2,
        vectorized=True,
        mistakes=[
            Mistake("pool-scale", NOT_SHARED, times(lambda delta, p: p**2)),
            Mistake("pool-scale", NOT_SHARED, times(lambda delta, p: p)),
            Mistake(
                "unknown",
                "The whole map is repeated, as np.tile does. Each entry should fill one region.",
                _tiled,
            ),
        ],
        hints=[
            "If one entry of a region grows by 1, how much does the region's mean grow?",
            "Every entry of a region gets the same share of that region's error.",
            "np.repeat stretches one axis at a time.",
        ],
    ),
    backwards(
        filter_gradient_loop,
        images_and_delta,
        section="The gradient of a filter",
        points=2,
        twins=[filter_gradient],
        mistakes=FILTER_GRADIENT_MISTAKES,
        hints=[
            "The heights of an image and of a map tell you k.",
            "The loops are those of convolve_loop, and so is the patch.",
            "Each response adds its patch, scaled by its own error, to its filter's gradient.",
        ],
    ),
    backwards(
        filter_gradient,
        images_and_delta,
        section="The gradient of a filter",
        points=3,
        vectorized=True,
        twins=[filter_gradient_loop],
        mistakes=FILTER_GRADIENT_MISTAKES,
        hints=[
            "Treat the patches as the examples of a dense layer.",
            "Flatten each map of delta, so that it has one error for each patch.",
            "For each image, (F, positions) times (positions, k * k) sums over the positions. "
            "The sum over the images is still to do.",
        ],
    ),
    backwards(
        cnn_cost,
        cnn_inputs,
        section="The whole gradient",
        points=4,
        vectorized=True,
        mistakes=[*COST_MISTAKES, *CNN_MISTAKES],
        edge_cases=[
            *absent_classes(cnn_inputs, position=2),
            EdgeCase(
                "with tanh units",
                lambda rng, m: (*cnn_inputs(rng, m), TANH),
                cause="Is the sigmoid written in? Use the activation that is given.",
            ),
        ],
        hints=[
            "cnn_forward and cross_entropy give the cost and the errors of the scores. W2 and b2 "
            "are then an ordinary last layer.",
            "Undo the forward steps in reverse: the weights W2, the flattening, the pool and the "
            "activation. At each one, the error has the shape of what went in.",
            "A filter's intercept is added at every position of every image, so its gradient sums "
            "over three axes.",
        ],
    ),
]
