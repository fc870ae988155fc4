"""How good a model's predictions are."""

import numpy as np

from ufldl.arrays import Array


def accuracy(predicted: Array, y: Array) -> float:
    """The fraction of the predicted labels that are right.

    predicted: (m,) labels.  y: (m,) true labels.
    """
    predicted, y = _paired(predicted, y)
    return float(np.mean(predicted == y))


def rms_error(predicted: Array, y: Array) -> float:
    """The root of the mean squared error: a typical miss, in the units of y. No loop.

    predicted: (m,) numbers.  y: (m,) targets.
    """
    predicted, y = _paired(predicted, y)
    return float(np.sqrt(np.mean(np.subtract(predicted, y, dtype=float) ** 2)))


def confusion_matrix(predicted: Array, y: Array, K: int) -> Array:
    """(K, K) counts: entry [j, k] is how many examples of class j were called class k.

    predicted: (m,) labels, 0 to K - 1.  y: (m,) true labels.
    """
    predicted, y = _paired(predicted, y)
    return np.bincount(np.ravel_multi_index((y, predicted), (K, K)), minlength=K * K).reshape(K, K)


def _paired(predicted: Array, y: Array) -> tuple[Array, Array]:
    predicted, y = np.asarray(predicted), np.asarray(y)
    if predicted.shape != y.shape:
        raise ValueError(f"The predictions have shape {predicted.shape}, but y has {y.shape}.")
    return predicted, y
