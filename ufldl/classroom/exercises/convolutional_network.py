"""The exercises of the convolutional network."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.exercises.convolution_and_pooling import (
    SUM_POOLING,
    TURNED,
    images_and_filters,
    side,
    turned,
)
from ufldl.classroom.exercises.linear_regression import Result
from ufldl.classroom.exercises.multilayer_networks import COST_MISTAKES, scale_named
from ufldl.classroom.mistakes import (
    LAST_ONLY,
    absent_classes,
    times,
)
from ufldl.classroom.random_inputs import labels, numbers
from ufldl.models.activations import TANH
from ufldl.models.cnn import cnn_cost
from ufldl.models.convolution import (
    convolve,
    filter_gradient,
    filter_gradient_loop,
    mean_pool_gradient,
)

LESSON = "12_convolutional_network"


def images_and_delta(rng: Generator, m: int) -> tuple[Array, Array]:
    images, filters = images_and_filters(rng, m)
    return images, numbers(rng, *convolve(images, filters).shape)


def cnn_inputs(rng: Generator, m: int) -> tuple[Parameters, Array, Array, int]:
    p, k, F, K = side(m), 5 - side(m), 2, 3
    shapes = {"W1": (F, k, k), "b1": (F,), "W2": (F * 2 * 3, K), "b2": (K,)}
    theta = {name: numbers(rng, *shape) for name, shape in shapes.items()}
    return theta, numbers(rng, m, 2 * p + k - 1, 3 * p + k - 1), labels(rng, m, K), p


TURNED_GRADIENT = (
    "Each filter's gradient is turned by 180 degrees. The forward pass does not turn anything, "
    "so nor does the backward pass."
)


def _pooling_error_times(power: int) -> Function:
    def imitate(reference: Function, *args: Any, **kwargs: Any) -> Result:
        cost, gradient = reference(*args, **kwargs)
        return cost, scale_named(gradient, args[3] ** power, lambda name: name.endswith("1"))

    return imitate


def _sum_pooling(reference: Function, theta: Parameters, *args: Any, **kwargs: Any) -> Result:
    area = args[2] ** 2
    cost, gradient = reference(theta | {"W2": area * theta["W2"]}, *args, **kwargs)
    return cost, gradient | {"W2": area * gradient["W2"]}


def _turned_filters(going_in: bool, coming_out: bool) -> Function:
    def imitate(reference: Function, theta: Parameters, *args: Any, **kwargs: Any) -> Result:
        W1 = turned(theta["W1"]) if going_in else theta["W1"]
        cost, gradient = reference(theta | {"W1": W1}, *args, **kwargs)
        return cost, gradient | {"W1": turned(gradient["W1"])} if coming_out else gradient

    return imitate


NOT_SHARED = "Going back through the pool, each entry of a region gets only its 1 / p^2 share."

CNN_MISTAKES = [
    *(Mistake("pool-scale", NOT_SHARED, _pooling_error_times(power)) for power in (2, 1)),
    Mistake("pool-scale", "Is the error divided by p^2 twice?", _pooling_error_times(-2)),
    Mistake("pool-scale", SUM_POOLING, _sum_pooling),
    Mistake("filter-flip", TURNED_GRADIENT, _turned_filters(False, True)),
    *(Mistake("filter-flip", TURNED, _turned_filters(True, back)) for back in (True, False)),
]


def _tiled(reference: Function, delta: Array, p: int) -> Any:
    return np.tile(reference(delta, p)[..., ::p, ::p], (p, p))


FILTER_GRADIENT_MISTAKES = [
    Mistake("filter-flip", TURNED_GRADIENT, lambda f, *args: turned(f(*args))),
    Mistake(
        "filter-flip",
        "delta is turned by 180 degrees, as scipy.signal.convolve2d turns its second argument. "
        "Each error belongs with the patch at its own position.",
        lambda f, images, delta: f(images, turned(delta)),
    ),
    Mistake(
        "last-example-only",
        LAST_ONLY.format("it"),
        lambda f, images, delta: f(images[-1:], delta[-1:]),
    ),
    Mistake(
        "scale-mismatch",
        "delta is already the gradient of the whole cost, so it holds any 1/m.",
        times(lambda images, delta: 1 / len(images)),
    ),
]


EXERCISES = [
    Exercise(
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
    Exercise(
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
    Exercise(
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
    Exercise(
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
