"""Small objectives whose answers are known."""

import numpy as np
from scipy.optimize import rosen, rosen_der

TARGET = np.array([1.0, -2.0, 3.0])
STIFFNESS = np.array([1.0, 4.0, 9.0])


def rosenbrock(x):
    return rosen(x), rosen_der(x)


def bowl(x):
    return STIFFNESS @ (x - TARGET) ** 2 / 2, STIFFNESS * (x - TARGET)


def barrier(x):
    """50x - log x, which is least at 0.02 and infinite for x <= 0."""
    return (50 * x[0] - np.log(x[0]), 50 - 1 / x) if x[0] > 0 else (np.inf, np.full(1, np.nan))


def altered(objective, cost=lambda c: c, gradient=lambda g: g):
    def wrong(theta, *data):
        right_cost, right_gradient = objective(theta, *data)
        return cost(right_cost), gradient(right_gradient)

    return wrong


def classification(m=40, n=5, K=3, seed=0):
    """theta, X and y for softmax_cost."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((m, n))
    X[:, 0] = 1
    return rng.standard_normal((n, K)) / np.sqrt(n), X, rng.integers(K, size=m)
