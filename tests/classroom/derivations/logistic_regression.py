import numpy as np


def squared_hinge(theta, X, y, *, c):
    sign = 2 * y - 1
    shortfall = np.maximum(0, c - sign * (X @ theta))
    return np.mean(shortfall**2), -2 * X.T @ (sign * shortfall) / len(y)


def smooth_hinge(theta, X, y, *, c):
    sign = 2 * y - 1
    shortfall = c - sign * (X @ theta)
    slope = np.clip(shortfall, 0, 1)
    return np.mean(slope * (shortfall - slope / 2)), -X.T @ (sign * slope) / len(y)


def logarithmic_hinge(theta, X, y, *, c):
    sign = 2 * y - 1
    shortfall = np.maximum(0, c - sign * (X @ theta))
    slope = shortfall / (1 + shortfall)
    return np.mean(shortfall - np.log1p(shortfall)), -X.T @ (sign * slope) / len(y)
