"""Worked solutions of tied_cost, one for each form of its penalty."""

import numpy as np

from ufldl.models.logistic import sigmoid


def total_activation(theta, X, *, c):
    m, W = len(X), theta["W"]
    A = sigmoid(X @ W + theta["b1"])
    output = sigmoid(A @ W.T + theta["b2"])
    cost = (np.sum((output - X) ** 2) / 2 + c * A.sum()) / m
    delta2 = (output - X) * output * (1 - output) / m
    delta1 = (delta2 @ W + c / m) * A * (1 - A)
    return cost, {"W": X.T @ delta1 + delta2.T @ A, "b1": delta1.sum(0), "b2": delta2.sum(0)}


def log_activation(theta, X, *, c):
    m, W = len(X), theta["W"]
    A = sigmoid(X @ W + theta["b1"])
    output = sigmoid(A @ W.T + theta["b2"])
    cost = (np.sum((output - X) ** 2) / 2 + c * np.log1p(A).sum()) / m
    delta2 = (output - X) * output * (1 - output) / m
    delta1 = (delta2 @ W + c / (1 + A) / m) * A * (1 - A)
    return cost, {"W": X.T @ delta1 + delta2.T @ A, "b1": delta1.sum(0), "b2": delta2.sum(0)}


def squared_total(theta, X, *, c):
    m, W = len(X), theta["W"]
    A = sigmoid(X @ W + theta["b1"])
    output = sigmoid(A @ W.T + theta["b2"])
    cost = (np.sum((output - X) ** 2) / 2 + c * np.sum(A.sum(axis=1) ** 2) / 2) / m
    delta2 = (output - X) * output * (1 - output) / m
    delta1 = (delta2 @ W + c * A.sum(axis=1, keepdims=True) / m) * A * (1 - A)
    return cost, {"W": X.T @ delta1 + delta2.T @ A, "b1": delta1.sum(0), "b2": delta2.sum(0)}
