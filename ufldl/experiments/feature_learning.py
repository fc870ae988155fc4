"""The tutorial's exercises that learn filters from patches: RICA, and self-taught learning."""

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.data import Dataset
from ufldl.data.patches import sample_patches, unit_length
from ufldl.experiments.outcome import Outcome
from ufldl.models import rica as model
from ufldl.models import softmax
from ufldl.models.filters import random_filters
from ufldl.models.metrics import accuracy
from ufldl.models.pca import whitening_about_zero
from ufldl.models.self_taught import extract_features, pixel_filters
from ufldl.plots import history, unsupervised

PATCH, POOL = 9, 5


def rica(dataset: Dataset) -> Outcome:
    """50 filters from 10,000 whitened patches."""
    X, V = _whitened_patches(dataset.train.X.reshape(-1, *dataset.image_shape), 10_000)
    W, result = model.fit(X, 50)
    results = {
        "train_size": len(X),
        "filters": len(W),
        "iterations": result.iterations,
        "cost": float(result.cost),
        "weight_in_strongest_9_pixels": _concentration(W),
        "the_same_for_random_filters": _concentration(random_filters(*W.shape)),
    }
    figures = {
        "filters": lambda: _picture(W, V),
        "history": lambda: history({"RICA": result}),
    }
    return Outcome(results, figures)


def self_taught(dataset: Dataset) -> Outcome:
    """Filters from the first five sixths of the training set, and five classes from the rest."""
    m, shape = len(dataset.train), dataset.image_shape
    classes = np.unique(dataset.train.y)[:5].tolist()
    unlabelled = dataset.train[: m * 10 // 12]
    train = dataset.train[m * 10 // 12 : m * 11 // 12].only(classes)
    test = dataset.train[m * 11 // 12 :].only(classes)

    def accuracies(filters: Array | None) -> list[float]:
        X_train, X_test = (
            X if filters is None else extract_features(X.reshape(-1, *shape), filters, POOL)
            for X in (train.X, test.X)
        )
        predict = softmax.fit(X_train, train.y).predict
        return [accuracy(predict(X_train), train.y), accuracy(predict(X_test), test.y)]

    # The baselines go first, so that images of an unsuitable size are refused before the long part.
    random = random_filters(32, PATCH**2)
    unwhitened = accuracies(random.reshape(-1, PATCH, PATCH))
    X, V = _whitened_patches(unlabelled.X.reshape(-1, *shape), min(4 * len(unlabelled), 200_000))
    W, result = model.fit(X, 32)
    learned = accuracies(pixel_filters(W, V))
    results = {
        "patches": len(X),
        "iterations": result.iterations,
        "train_size": len(train),
        "test_size": len(test),
        "train_accuracy": learned[0],
        "test_accuracy": learned[1],
        "raw_pixels_accuracy": accuracies(None)[1],
        "random_filters_accuracy": accuracies(pixel_filters(random, V))[1],
        "unwhitened_random_filters_accuracy": unwhitened[1],
    }
    return Outcome(results, {"filters": lambda: _picture(W, V)})


def _whitened_patches(images: Array, count: int) -> tuple[Array, Array]:
    patches = sample_patches(images, PATCH, count)
    V = whitening_about_zero(patches, epsilon=1e-4)
    return unit_length(patches @ V), V


def _picture(W: Array, V: Array) -> Figure:
    panels = {"RICA filters": W, "With the whitening undone": W @ np.linalg.inv(V)}
    return unsupervised.banks(panels, width=10)


def _concentration(W: Array) -> float:
    """The mean share of a unit filter's squared weights that lies in its 9 strongest pixels."""
    return float(np.sort(W**2, axis=1)[:, -9:].sum(axis=1).mean())
