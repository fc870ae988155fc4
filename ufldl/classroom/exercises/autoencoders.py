"""The exercises of sparse and stacked autoencoders."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.classroom.autoencoder_mistakes import COST_MISTAKES, SECOND_PASS_MISTAKES
from ufldl.classroom.exercise import Call, EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.mistakes import LOG_BASE_MISTAKES, scaled
from ufldl.classroom.random_inputs import numbers, widths
from ufldl.models.autoencoder import (
    encode,
    kl_penalty,
    second_pass,
    sparse_autoencoder_cost,
    sparse_autoencoder_cost_loop,
    two_pass_cost,
)
from ufldl.models.stacked import stack

LESSON = "14_sparse_autoencoders"
_LINEAR = "The sigmoid then leaves the output, and its slope leaves the output's error."


def _autoencoder(rng: Generator, n: int, k: int) -> Parameters:
    shapes = {"W1": (n, k), "b1": (k,), "W2": (k, n), "b2": (n,)}
    return {name: numbers(rng, *shape) for name, shape in shapes.items()}


def _inputs(rng: Generator, m: int) -> tuple[Parameters, Array, float, float]:
    n, k = widths(rng, m)
    theta = _autoencoder(rng, n, k)
    target, weight = np.round(rng.uniform([0.05, 0.2], [0.3, 0.8]), 2).tolist()
    return theta, np.round(rng.uniform(0.05, 0.95, (m, n)), 2), target, weight


def _halfway(rng: Generator, m: int, linear_decoder: bool = False) -> tuple[Any, ...]:
    theta, X, _, _ = _inputs(rng, m)
    return theta, X, encode(theta, X), numbers(rng, len(theta["b1"])), linear_decoder


def _activations(rng: Generator, m: int) -> tuple[Array, float]:
    return np.round(rng.uniform(0.05, 0.95, m), 2), round(rng.uniform(0.05, 0.3), 2)


def _layers(rng: Generator, m: int, depth: int = 2) -> tuple[list[Parameters], Array]:
    sizes = [m, 5, 3, 6][: depth + 1]
    autoencoders = [_autoencoder(rng, *sizes[i : i + 2]) for i in range(depth)]
    return autoencoders, numbers(rng, sizes[-1] + 1, 2)


def _tied_to_decoders(reference: Function, autoencoders: Sequence[Parameters], top: Array) -> Any:
    return reference([{**theta, "W1": theta["W2"].T} for theta in autoencoders], top)


EXERCISES = [
    Exercise(
        kl_penalty,
        _activations,
        lesson=LESSON,
        section="The gradient of the penalty",
        mistakes=[
            *LOG_BASE_MISTAKES,
            Mistake(
                "gradient-sign",
                "The slope must be positive for a unit whose mean activation is above the target.",
                scaled(gradient=-1),
            ),
            Mistake(
                "cost-sign",
                "A KL divergence is never negative. Are the ratios in the logs upside down?",
                scaled(cost=-1),
            ),
            Mistake(
                "unknown",
                "The penalty is a mean over the units. It should be their sum.",
                scaled(cost=lambda means, target: 1 / len(means)),
            ),
        ],
        hints=[
            "Each unit has two terms, one for being on and one for being off.",
            "At the target, both the penalty and its slope are 0. Try that first.",
            "The slope of log(1 - r) with respect to r has a minus sign from the chain rule, so "
            "the two terms of the gradient pull in opposite directions.",
        ],
    ),
    Exercise(
        sparse_autoencoder_cost_loop,
        _inputs,
        lesson=LESSON,
        section="The gradient of the whole cost",
        points=3,
        twins=[sparse_autoencoder_cost, two_pass_cost, second_pass],
        mistakes=COST_MISTAKES,
        hints=[
            "You need two loops. The first finds only each hidden unit's mean activation.",
            "Call your kl_penalty once, between the loops. Its slope is the same for each example.",
            "In the second loop, add the weighted slope to the error that comes back through W2, "
            "and only then multiply by the slope of the hidden sigmoid.",
        ],
    ),
    Exercise(
        second_pass,
        _halfway,
        lesson=LESSON,
        section="The gradient of the whole cost",
        points=3,
        vectorized=True,
        twins=[sparse_autoencoder_cost_loop],
        mistakes=SECOND_PASS_MISTAKES,
        edge_cases=[
            EdgeCase("with a linear decoder", lambda rng, m: _halfway(rng, m, True), cause=_LINEAR)
        ],
        hints=[
            "This is the second of the two loops. Each of its vectors becomes a row of a matrix.",
            "The loop's sums of outer products become matrix products, as in lesson 9.",
            "The pressure has shape (k,), and broadcasting adds it to each row of the error that "
            "comes back through W2. Divide by m once, at the end.",
        ],
    ),
    Exercise(
        sparse_autoencoder_cost,
        _inputs,
        lesson=LESSON,
        section="The gradient of the whole cost",
        vectorized=True,
        twins=[sparse_autoencoder_cost_loop, two_pass_cost],
        mistakes=COST_MISTAKES,
        edge_cases=[
            EdgeCase(
                "with a linear decoder",
                lambda rng, m: Call(*_inputs(rng, m), linear_decoder=True),
                cause=_LINEAR,
            )
        ],
        hints=[
            "Your kl_penalty and your second_pass do nearly all of the work.",
            "Find the (m, k) hidden activations first. Their column means go to kl_penalty.",
            "The sparsity weight is needed twice: on the penalty, and on its slope.",
        ],
    ),
    Exercise(
        stack,
        _layers,
        lesson="17_stacked_autoencoders",
        section="Stacking the encoders",
        points=2,
        mistakes=[
            Mistake(
                "unknown",
                "The weights are the decoders', transposed. The network needs the encoders'.",
                _tied_to_decoders,
            ),
            Mistake(
                "unknown",
                "It takes the classifier's last row for the intercept, which is in row 0.",
                lambda reference, autoencoders, top: reference(autoencoders, np.roll(top, 1, 0)),
            ),
        ],
        edge_cases=[
            EdgeCase("with one autoencoder", lambda rng, m: _layers(rng, m, 1)),
            EdgeCase("with three autoencoders", lambda rng, m: _layers(rng, m, 3)),
        ],
        hints=[
            "Each autoencoder gives the network one layer. Which half of it makes the features?",
            "Every autoencoder calls its encoder W1 and b1, so they must be numbered afresh.",
            "The classifier is the last layer. Split its first row from the others.",
        ],
    ),
]
