"""The exercises that measure predictions."""

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.linear_mistakes import ALL_PAIRS
from ufldl.classroom.mistakes import times
from ufldl.classroom.random_inputs import labels, numbers, widths
from ufldl.models.metrics import accuracy, confusion_matrix, rms_error


def _predictions(rng: Generator, m: int) -> tuple[Array, Array, int]:
    """Labels of every class, and predictions of which some are right and some are wrong."""
    _, K = widths(rng, m)
    y = labels(rng, m, K)
    is_wrong = rng.permutation(m) < rng.integers(1, m)
    return (y + is_wrong * rng.integers(1, K, size=m)) % K, y, K


def _repeated_predictions(rng: Generator, m: int) -> tuple[Array, Array, int]:
    """Predictions that include every class, and one pair of labels twice over."""
    _, K = widths(rng, m)
    predicted, y = labels(rng, m - 1, K), labels(rng, m - 1, K)
    return np.append(predicted, predicted[0]), np.append(y, y[0]), K


def _without_class(end: int) -> Function:
    def draw(rng: Generator, m: int) -> tuple[Array, Array, int]:
        predicted, y, K = _predictions(rng, m)
        return np.where(predicted == end % K, 1, predicted), np.where(y == end % K, 1, y), K

    return draw


def _all_pairs(reference: Function, predicted: Array, y: Array) -> float:
    return reference(np.repeat(predicted, len(y)), np.tile(y, len(y)))


EXERCISES = [
    Exercise(
        accuracy,
        lambda rng, m: _predictions(rng, m)[:2],
        lesson="00_start_here",
        section="Accuracy",
        mistakes=[
            Mistake("sum-not-mean", "That is a count, not a fraction.", times(lambda _, y: len(y))),
            Mistake("broadcast", ALL_PAIRS, _all_pairs),
            Mistake("unknown", "That is a percentage, not a fraction.", times(100)),
            Mistake(
                "unknown",
                "That is the fraction that is wrong.",
                lambda reference, predicted, y: 1 - reference(predicted, y),
            ),
        ],
        hints=[
            "Comparing two arrays with == gives an array of True and False.",
            "In arithmetic, True counts as 1 and False as 0.",
            "Which single statistic of an array of ones and zeros is the fraction of ones?",
        ],
    ),
    Exercise(
        rms_error,
        lambda rng, m: (2 * numbers(rng, m), 2 * numbers(rng, m)),
        lesson="03_vectorization",
        section="A first function with no loop: RMS error",
        sections={"broadcast": "A column meets a vector"},
        vectorized=True,
        mistakes=[
            Mistake(
                "sum-not-mean",
                "Did you add up the squares, but not divide by m?",
                times(lambda _, y: len(y) ** 0.5),
            ),
            Mistake("broadcast", ALL_PAIRS, _all_pairs),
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
        confusion_matrix,
        _repeated_predictions,
        lesson="08_your_own_data",
        section="The confusion matrix",
        points=2,
        mistakes=[
            Mistake(
                "shape",
                "It is transposed. Rows are the true classes, and columns the predicted ones.",
                lambda reference, predicted, y, K: reference(y, predicted, K),
            ),
            Mistake(
                "last-example-only",
                "No count goes above 1. Is there an = where += is needed? With arrays as indices, "
                "even += counts a repeated pair only once; np.add.at counts them all.",
                lambda reference, *args: np.minimum(reference(*args), 1),
            ),
            Mistake(
                "label-offset",
                "It would be right for labels 1 to K. Here they run from 0 to K - 1.",
                probe=lambda predicted, y, K: (predicted + 1, y + 1, K),
            ),
        ],
        edge_cases=[
            EdgeCase(
                f"when the {which} class never occurs",
                _without_class(end),
                "classes-from-labels",
                "Are the classes worked out from the labels? Use K.",
            )
            for which, end in (("last", -1), ("first", 0))
        ],
        hints=[
            "Start from a K by K array of zeros. Each example adds 1 to exactly one entry.",
            "The true label chooses the row, and the prediction chooses the column.",
            "A loop over the pairs will do. Without one, beware that += with arrays as indices "
            "counts a repeated pair only once.",
        ],
    ),
]
