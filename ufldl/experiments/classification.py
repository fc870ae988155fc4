"""Exercises 1b and 1c: logistic and softmax regression on images."""

from dataclasses import replace

import numpy as np

from ufldl import data
from ufldl.arrays import Array
from ufldl.data import Dataset
from ufldl.experiments.outcome import Outcome, classifier_outcome
from ufldl.models import softmax as softmax_model
from ufldl.models.logistic import logistic_cost, sigmoid
from ufldl.models.softmax import softmax_cost, softmax_probabilities
from ufldl.optimize import Result, blocked, minimize, pin_last_class, with_last_class_pinned


def logistic(dataset: Dataset) -> Outcome:
    """Class 0 against class 1, with no penalty."""
    train, test = dataset.train.only([0, 1]), dataset.test.only([0, 1])
    dataset = replace(dataset, train=train, test=test, class_names=dataset.class_names[:2])
    X, X_test = _standardized(dataset)
    result = minimize(blocked(logistic_cost), np.zeros_like(X[0]), X, train.y, max_iter=100)
    weights = np.column_stack([-result.theta, result.theta])  # the evidence for each class
    return _outcome(dataset, result, weights, sigmoid(X @ weights), sigmoid(X_test @ weights))


def softmax(dataset: Dataset) -> Outcome:
    """All the classes, with the last one pinned, no penalty and 200 iterations."""
    X, X_test = _standardized(dataset)
    objective = with_last_class_pinned(blocked(softmax_cost))
    start = np.zeros((X.shape[1], len(dataset.class_names) - 1))
    result = minimize(objective, start, X, dataset.train.y, max_iter=200)
    theta = pin_last_class(result.theta).astype(X.dtype)
    P, P_test = softmax_probabilities(X @ theta), softmax_probabilities(X_test @ theta)
    return _outcome(dataset, result, theta - theta.mean(axis=1, keepdims=True), P, P_test)


def softmax_decay(dataset: Dataset) -> Outcome:
    """All the classes, on raw pixels, with weight decay."""
    model = softmax_model.fit(dataset.train.X, dataset.train.y, weight_decay=1e-4)

    def by_label(columns: Array) -> Array:
        """With a column for every label, even one that no training image has."""
        return columns @ data.one_hot(model.classes, len(dataset.class_names))

    P, P_test = (by_label(model.predict_proba(split.X)) for split in (dataset.train, dataset.test))
    return _outcome(dataset, model.result, by_label(model.theta), P, P_test)


def _standardized(dataset: Dataset) -> tuple[Array, Array]:
    """The training and test images, prepared as the tutorial prepares them."""
    train, test = dataset.train.X, dataset.test.X
    X = data.add_intercept(data.standardize(np.vstack([train, test]), train, epsilon=0.1))
    return X[: len(train)], X[len(train) :]


def _outcome(dataset: Dataset, result: Result, theta: Array, P: Array, P_test: Array) -> Outcome:
    templates = theta[1:].T.reshape(-1, *dataset.image_shape)
    return classifier_outcome(dataset, result, templates, P, P_test, titles=dataset.class_names)
