import numpy as np


def huber(theta, X, y, *, c):
    r = X @ theta - y
    slope = np.clip(r, -c, c)
    return np.mean(slope * (r - slope / 2)), X.T @ slope / len(y)


def pseudo_huber(theta, X, y, *, c):
    r = X @ theta - y
    root = np.sqrt(c**2 + r**2)
    return c * np.mean(root - c), X.T @ (c * r / root) / len(y)


def fair(theta, X, y, *, c):
    r = X @ theta - y
    size = np.abs(r) / c
    return c**2 * np.mean(size - np.log1p(size)), X.T @ (r / (1 + size)) / len(y)
