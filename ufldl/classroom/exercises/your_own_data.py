"""The exercises of working with your own data."""

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.exercises.start_here import predictions
from ufldl.classroom.random_inputs import labels, widths
from ufldl.models.metrics import confusion_matrix

LESSON = "08_your_own_data"


def _repeated_predictions(rng: Generator, m: int) -> tuple[Array, Array, int]:
    """Predictions that include every class, and one pair of labels twice over."""
    _, K = widths(rng, m)
    predicted, y = labels(rng, m - 1, K), labels(rng, m - 1, K)
    return np.append(predicted, predicted[0]), np.append(y, y[0]), K


def _without_class(end: int) -> Function:
    def draw(rng: Generator, m: int) -> tuple[Array, Array, int]:
        predicted, y, K = predictions(rng, m)
        return np.where(predicted == end % K, 1, predicted), np.where(y == end % K, 1, y), K

    return draw


EXERCISES = [
    Exercise(
        confusion_matrix,
        _repeated_predictions,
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
