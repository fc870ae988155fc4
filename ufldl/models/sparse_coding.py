"""Sparse coding: each example as a sum of a few atoms from a learned dictionary.

The dictionary D is (k, n), one atom a row. The codes S are (m, k), and S @ D approximates X.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ufldl.arrays import Array, as_float
from ufldl.models._checks import checked, for_dictionary, positive_sparsity
from ufldl.models.filters import random_filters, unit_rows
from ufldl.saving import Unpacks
from ufldl.training import Columns
from ufldl.training.unsupervised import run_steps, training_examples


def coding_cost(D: Array, S: Array, X: Array, sparsity_weight: float) -> float:
    """The mean of half the squared reconstruction error plus sparsity_weight * sum |code|.

    D: (k, n) atoms.  S: (m, k) codes.  X: (m, n) examples.
    """
    residual = S @ D - X  # (m, n)
    return float(np.sum(residual**2) / 2 + sparsity_weight * np.abs(S).sum()) / len(X)


def soft_threshold(A: Array, t: float) -> Array:
    """For each entry a of A, the s that minimises (s - a)^2 / 2 + t |s|, with no loop. t >= 0."""
    return A - np.clip(A, -t, t)  # moves towards 0 by t, and stops there


@checked(for_dictionary)
def improve_codes(D: Array, S: Array, X: Array, sparsity_weight: float, steps: int) -> Array:
    """The (m, k) codes after this many steps of iterative soft thresholding, starting from S.

    D: (k, n) atoms, which stay fixed.  S: (m, k) codes.  X: (m, n) examples.  Each code has a cost
    of its own: half its squared reconstruction error, plus sparsity_weight times its L1 norm.
    The step size is 1 over the largest eigenvalue of D D'.  No loop over the examples.
    """
    overlaps, matches = D @ D.T, X @ D.T  # (k, k) and (m, k)
    rate = 1 / np.linalg.eigvalsh(overlaps)[-1]  # the longest step that is sure to go downhill
    for _ in range(steps):
        gradient = S @ overlaps - matches  # of the reconstruction error: (S D - X) D'
        S = soft_threshold(S - rate * gradient, rate * sparsity_weight)
    return S


def improve_dictionary(D: Array, S: Array, X: Array) -> Array:
    """D with each atom in turn replaced by the best one of length 1.

    D: (k, n) atoms.  S: (m, k) codes, which stay fixed.  X: (m, n) examples.
    """
    D = D.copy()
    together, matches = S.T @ S, S.T @ X  # (k, k) and (k, n)
    for j in range(len(D)):
        # What the other atoms leave unexplained, summed over the examples as they use atom j.
        wanted = matches[j] - together[j] @ D + together[j, j] * D[j]
        if wanted.any():  # an atom that no example uses stays as it is
            D[j] = wanted / np.linalg.norm(wanted)
    return D


def replace_unused(D: Array, S: Array, X: Array) -> Array:
    """D with the atoms that no code uses pointed at what the worst-fitted examples lack.

    D, S, X: as for improve_dictionary. Otherwise such an atom would stay as random as it began.
    """
    unused = np.flatnonzero(~S.any(axis=0))
    if not len(unused):
        return D
    D, lacking = D.copy(), X - S @ D
    errors = np.linalg.norm(lacking, axis=1)
    worst = np.argsort(-errors)[: min(len(unused), np.count_nonzero(errors))]
    D[unused[: len(worst)]] = unit_rows(lacking[worst])
    return D


def alternation(D: Array, X: Array, sparsity_weight: float) -> Iterator[tuple[Array, Array, float]]:
    """The dictionary, the codes and the cost at the start and after each round, without end.

    D: (k, n) atoms to start from.  X, sparsity_weight: as for coding_cost.
    """
    S = np.zeros((len(X), len(D)), dtype=X.dtype)
    while True:
        yield D, S, coding_cost(D, S, X, sparsity_weight)
        S = improve_codes(D, S, X, sparsity_weight, steps=5)  # few, as S carries over
        D = replace_unused(improve_dictionary(D, S, X), S, X)


@dataclass(frozen=True, eq=False, repr=False)
class Dictionary(Unpacks):
    """What `fit` returns. It also unpacks as (D, S, costs).

    D: (k, n) atoms.  S: (m, k) codes of the training examples.  costs: one for each round.
    sparsity_weight, columns: those that it was trained with.
    """

    D: Array
    S: Array
    costs: Array
    sparsity_weight: float
    columns: Columns
    parts = "D", "S", "costs"

    def encode(self, X: Any) -> Array:
        """The (m, k) codes of the (m, n) examples X, improved until their cost stops falling."""
        X = as_float(self.columns.read(X))
        S, last = np.zeros((len(X), len(self.D)), dtype=X.dtype), np.inf
        while (cost := coding_cost(self.D, S, X, self.sparsity_weight)) < (1 - 1e-6) * last:
            S, last = improve_codes(self.D, S, X, self.sparsity_weight, steps=50), cost
        return S

    def __repr__(self) -> str:
        return f"Dictionary({len(self.D)} atoms in {self.columns.count} dimensions)"


@checked(positive_sparsity)
def fit(X: Any, k: int, sparsity_weight: float, rounds: int = 100, seed: int = 0) -> Dictionary:
    """A dictionary of k atoms for the (m, n) examples X, with their codes.

    sparsity_weight: as for coding_cost, in the units of X.
    rounds: how often the codes and the atoms take turns.  seed: sets the start.
    """
    X, columns = training_examples(X)
    if sparsity_weight >= (longest := np.linalg.norm(X, axis=1).max()):
        raise ValueError(
            f"Every code would be 0: sparsity_weight must be well below {longest:.3g}, "
            "the length of the longest example."
        )
    steps = alternation(random_filters(k, X.shape[1], seed).astype(X.dtype), X, sparsity_weight)
    return run_steps(
        steps, rounds, lambda D, S, costs: Dictionary(D, S, costs, sparsity_weight, columns)
    )
