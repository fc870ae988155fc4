"""The exercises of vectorization."""

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import Exercise, Mistake
from ufldl.classroom.exercises.start_here import all_pairs
from ufldl.classroom.mistakes import ALL_PAIRS, absent_classes, label_offset, times
from ufldl.classroom.random_inputs import labels, numbers, widths
from ufldl.data.preprocessing import one_hot
from ufldl.models.metrics import rms_error

LESSON = "03_vectorization"


def _labels(rng: Generator, m: int) -> tuple[Array, int]:
    _, K = widths(rng, m)
    return labels(rng, m, K), K


EXERCISES = [
    Exercise(
        rms_error,
        lambda rng, m: (2 * numbers(rng, m), 2 * numbers(rng, m)),
        section="A first function with no loop: RMS error",
        sections={"broadcast": "A column meets a vector"},
        vectorized=True,
        mistakes=[
            Mistake(
                "sum-not-mean",
                "Did you add up the squares, but not divide by m?",
                times(lambda _, y: len(y) ** 0.5),
            ),
            Mistake("broadcast", ALL_PAIRS, all_pairs),
            Mistake(
                "unknown",
                "The division by m belongs inside the root.",
                times(lambda _, y: len(y) ** -0.5),
            ),
            Mistake(
                "unknown",
                "That is the mean squared error. Take its root.",
                lambda reference, predicted, y: reference(predicted, y) ** 2,
            ),
        ],
        hints=[
            "Read the name backwards: error, square, mean, root.",
            "Each of those four steps is one operation on a whole array.",
            "The errors should have the shape (m,). Only the mean turns them into one number, and "
            "the root comes after it.",
        ],
    ),
    Exercise(
        one_hot,
        _labels,
        section="One-hot labels",
        vectorized=True,
        mistakes=[
            label_offset(position=0),
            Mistake(
                "broadcast",
                "Every row has been given every label, as indexing with [:, y] does.",
                lambda reference, y, K: np.tile(reference(y, K).max(axis=0), (len(y), 1)),
            ),
        ],
        edge_cases=absent_classes(_labels, position=0),
        hints=[
            "Entry [i, k] answers a question about label i and class number k.",
            "Comparing a column with a row broadcasts to a table of all the pairs.",
            "Stand the labels up as an (m, 1) column, and compare them with the K class numbers.",
        ],
    ),
]
