import numpy as np


def swish(inputs, delta, *, c):
    X, a = inputs["X"], inputs["a"]
    gate = 1 / (1 + np.exp(-a * X))
    slope = gate * (1 - gate)
    return {"X": c * delta * (gate + a * X * slope), "a": c * (delta * X**2 * slope).sum(axis=0)}


def snake(inputs, delta, *, c):
    X, a = inputs["X"], inputs["a"]
    slope = c * np.sin(2 * a * X)
    return {"X": delta * (1 + a * slope), "a": (delta * X * slope).sum(axis=0)}


def soft_corner(inputs, delta, *, c):
    X, a = inputs["X"], inputs["a"]
    root = np.sqrt(X**2 + c * np.exp(a))
    return {"X": delta * (1 + X / root) / 2, "a": (delta * c * np.exp(a) / (4 * root)).sum(axis=0)}
