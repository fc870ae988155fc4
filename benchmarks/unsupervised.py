"""One evaluation of RICA and of the sparse autoencoder against PyTorch, and whole exercises."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch.nn.functional import mse_loss, normalize

from benchmarks.harness import Row, race
from ufldl import data
from ufldl.arrays import Array, map_arrays
from ufldl.data.patches import sample_patches, unit_length
from ufldl.experiments.unsupervised import self_taught
from ufldl.models import autoencoder, mlp, pca, rica
from ufldl.models.filters import random_filters, with_unit_rows
from ufldl.optimize import blocked, relative_error

Evaluation = Callable[[], tuple]


def run() -> Iterator[Row]:
    mnist = data.load("mnist")
    images, X = mnist.train.X.reshape(-1, 28, 28), mnist.train.X[:10_000]
    yield from _rica(images, patches=10_000, k=50, calls=50)
    yield from _rica(images, patches=200_000, k=32, calls=5)
    yield _sparse_autoencoder(X)
    doubles = X.astype(float)  # pca.fit works in float64 whatever it is given
    fits = {"ufldl": lambda: pca.fit(doubles), "scikit-learn": lambda: PCA().fit(doubles)}
    yield Row("PCA of 10,000 digits, float64", race(fits))
    whole = race({"ufldl": lambda: self_taught(mnist)}, repeats=1, warm_up=False)
    yield Row("The self-taught exercise", whole, note="must take under 180 s")


def _rica(images: Array, patches: int, k: int, calls: int) -> Iterator[Row]:
    raw = sample_patches(images, 9, patches)
    X = unit_length(raw @ pca.whitening_about_zero(raw, 1e-4))
    V = random_filters(k, 81)
    X_t, V_t = torch.tensor(X), torch.tensor(V, dtype=torch.float32, requires_grad=True)
    moments, identity = X_t.T @ X_t / patches, torch.eye(81)

    def autograd(from_moments: bool) -> tuple:
        W = normalize(V_t)
        Z = X_t @ W.T
        if from_moments:
            E = W.T @ W - identity
            error = (E @ moments * E).sum() / 2
        else:
            error = mse_loss(Z @ W, X_t, reduction="sum") / (2 * patches)
        cost = error + 5e-4 * (Z * Z + 1e-2).sqrt().sum() / patches
        return cost.item(), torch.autograd.grad(cost, V_t)[0].numpy()

    fast = partial(with_unit_rows(rica.fast_objective(X, 5e-4, 1e-2)), V)
    plain = partial(with_unit_rows(blocked(rica.rica_cost)), V, X)
    work = f"RICA, one evaluation, {patches:,} patches, {k} filters"
    direct, shortcut = partial(autograd, False), partial(autograd, True)
    yield Row(work, _each(fast, direct, calls), 1.5, "as rica.fit does it, with X'X found once")
    yield Row(work, _each(fast, shortcut, calls), note="PyTorch is given X'X too")
    yield Row(work, _each(plain, direct, calls), note="neither is given X'X")


def _sparse_autoencoder(X: Array) -> Row:
    theta = map_arrays(lambda a: a.astype(np.float32), mlp.initial_parameters([784, 196, 784]))
    X_t = torch.tensor(X)
    leaves = {name: torch.tensor(array, requires_grad=True) for name, array in theta.items()}

    def autograd() -> tuple:
        hidden = torch.sigmoid(torch.addmm(leaves["b1"], X_t, leaves["W1"]))
        output = torch.sigmoid(torch.addmm(leaves["b2"], hidden, leaves["W2"]))
        mean = hidden.mean(dim=0)
        penalty = (0.1 * torch.log(0.1 / mean) + 0.9 * torch.log(0.9 / (1 - mean))).sum()
        cost = mse_loss(output, X_t, reduction="sum") / (2 * len(X)) + 3 * penalty
        return cost.item(), torch.autograd.grad(cost, list(leaves.values()))[0].numpy()

    def ours() -> tuple:
        cost, gradient = autoencoder.two_pass_cost(theta, X, 0.1, 3)
        return cost, gradient["W1"]

    work = "Sparse autoencoder, one evaluation, 10,000 digits, 196 units"
    return Row(work, _each(ours, autograd, calls=5), 1.5)


def _each(ours: Evaluation, theirs: Evaluation, calls: int) -> dict[str, float]:
    """Seconds for one evaluation among several in a row, as in training, once the two agree."""
    for mine, peers in zip(ours(), theirs(), strict=True):
        if relative_error(mine, peers) > 1e-4:
            raise AssertionError("ufldl and PyTorch do not compute the same thing.")

    def repeated(evaluate: Evaluation) -> Callable[[], object]:
        return lambda: [evaluate() for _ in range(calls)]

    seconds = race({"ufldl": repeated(ours), "PyTorch": repeated(theirs)}, repeats=5)
    return {name: total / calls for name, total in seconds.items()}
