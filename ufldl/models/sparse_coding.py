"""Sparse coding: each example as a sum of a few atoms from a learned dictionary.

The dictionary D is (k, n), one atom a row. The codes S are (m, k), and S @ D approximates X.
"""

import numpy as np

from ufldl.arrays import Array
from ufldl.models._checks import checked, for_dictionary, sparsity
from ufldl.models.filters import random_filters


def coding_cost(D: Array, S: Array, X: Array, sparsity_weight: float) -> float:
    """The mean of half the squared reconstruction error plus sparsity_weight * sum |code|."""
    residual = S @ D - X  # (m, n)
    return float(np.sum(residual**2) / 2 + sparsity_weight * np.abs(S).sum()) / len(X)


def soft_threshold(A: Array, t: float) -> Array:
    """For each entry a of A, the s that minimises (s - a)^2 / 2 + t |s|, with no loop. t >= 0."""
    return A - np.clip(A, -t, t)  # moves towards 0 by t, and stops there


@checked(for_dictionary)
def improve_codes(D: Array, S: Array, X: Array, sparsity_weight: float, steps: int) -> Array:
    """Codes of lower cost than S, by iterative soft thresholding. D stays fixed."""
    overlaps, matches = D @ D.T, X @ D.T  # (k, k) and (m, k)
    rate = 1 / np.linalg.eigvalsh(overlaps)[-1]  # the longest step that is sure to go downhill
    for _ in range(steps):
        gradient = S @ overlaps - matches  # of the reconstruction error: (S D - X) D'
        S = soft_threshold(S - rate * gradient, rate * sparsity_weight)
    return S


def improve_dictionary(D: Array, S: Array, X: Array) -> Array:
    """D with each atom in turn replaced by the best one of length 1. S stays fixed."""
    D = D.copy()
    together, matches = S.T @ S, S.T @ X  # (k, k) and (k, n)
    for j in range(len(D)):
        # What the other atoms leave unexplained, summed over the examples as they use atom j.
        wanted = matches[j] - together[j] @ D + together[j, j] * D[j]
        if wanted.any():  # an atom that no example uses stays as it is
            D[j] = wanted / np.linalg.norm(wanted)
    return D


@checked(sparsity)
def fit(
    X: Array, k: int, sparsity_weight: float, rounds: int = 100, seed: int = 0
) -> tuple[Array, Array, Array]:
    """A dictionary of k atoms, the codes of X, and the cost after each round of alternation."""
    D = random_filters(k, X.shape[1], seed).astype(X.dtype)
    S = np.zeros((len(X), k), dtype=X.dtype)
    costs = [coding_cost(D, S, X, sparsity_weight)]
    for _ in range(rounds):
        S = improve_codes(D, S, X, sparsity_weight, steps=5)  # few, as S carries over
        D = improve_dictionary(D, S, X)
        costs.append(coding_cost(D, S, X, sparsity_weight))
    return D, S, np.array(costs)
