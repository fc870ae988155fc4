"""The exercises of stacked autoencoders."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.exercises.sparse_autoencoders import autoencoder
from ufldl.classroom.random_inputs import numbers
from ufldl.models.stacked import stack

LESSON = "17_stacked_autoencoders"


def _layers(rng: Generator, m: int, depth: int = 2) -> tuple[list[Parameters], Array]:
    sizes = [m, 5, 3, 6][: depth + 1]
    autoencoders = [autoencoder(rng, *sizes[i : i + 2]) for i in range(depth)]
    return autoencoders, numbers(rng, sizes[-1] + 1, 2)


def _tied_to_decoders(reference: Function, autoencoders: Sequence[Parameters], top: Array) -> Any:
    return reference([{**theta, "W1": theta["W2"].T} for theta in autoencoders], top)


EXERCISES = [
    Exercise(
        stack,
        _layers,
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
