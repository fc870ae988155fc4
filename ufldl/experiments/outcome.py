"""What an exercise hands back to `ufldl run`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure

from ufldl import plots
from ufldl.arrays import Array
from ufldl.data import Dataset, one_hot
from ufldl.models.metrics import accuracy, confusion_matrix


@dataclass(frozen=True)
class Outcome:
    """An exercise's measurements, and figures that are drawn only if someone asks for them.

    A result whose name ends in "accuracy" is a fraction. "train_size" and "test_size" count
    the examples that were really used. `model` is the trained classifier, if there is one.
    """

    results: dict[str, Any]
    figures: dict[str, Callable[[], Figure]] = field(default_factory=dict)
    model: Any = None


def outcome_of(
    model: Any, dataset: Dataset, weights: Array, titles: Sequence[str] | None = None
) -> Outcome:
    """How a classifier does on the data set. weights: (k, H, W) or (k, H, W, 3) images to draw."""
    train, test, names = dataset.train, dataset.test, dataset.class_names
    # With a column for every label, even one that no training image has.
    P = model.predict_proba(test.X) @ one_hot(model.classes, len(names))
    predicted = P.argmax(axis=1)
    grey = weights.mean(axis=3) if weights.ndim == 4 else weights
    results = {
        "train_size": len(train),
        "test_size": len(test),
        "train_accuracy": accuracy(model.predict(train.X), train.y),
        "test_accuracy": accuracy(predicted, test.y),
        "cost": model.result.cost,
        "iterations": model.result.iterations,
    }
    figures = {
        "weights": lambda: plots.image_grid(grey, titles, signed=True),
        "confusion": lambda: plots.confusion(
            confusion_matrix(predicted, test.y, len(names)), names
        ),
        "mistakes": lambda: plots.mistakes(test.X, test.y, P, names, dataset.image_shape),
    }
    return Outcome(results, figures, model)
