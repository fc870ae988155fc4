"""PCA against scikit-learn; RICA and the sparse and stacked autoencoders against PyTorch."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch.nn.functional import cross_entropy, mse_loss, normalize

from benchmarks.harness import Row, race
from ufldl import data
from ufldl.arrays import Array, map_arrays
from ufldl.data.patches import sample_patches, unit_length
from ufldl.experiments import unsupervised as exercises
from ufldl.models import autoencoder, mlp, pca, rica, softmax, stacked
from ufldl.models.filters import random_filters, with_unit_rows
from ufldl.models.network import one_cycle
from ufldl.optimize import blocked, relative_error
from ufldl.training.unsupervised import BATCH_SIZE, PEAK_RATE

Evaluation = Callable[[], tuple]


def run() -> Iterator[Row]:
    mnist = data.load("mnist")
    images, X = mnist.train.X.reshape(-1, 28, 28), mnist.train.X[:10_000]
    yield from _rica(images, patches=10_000, k=50, calls=50)
    yield from _rica(images, patches=200_000, k=32, calls=5)
    yield _sparse_autoencoder(X)
    digits = mnist.train.X[:30_000]
    yield _pca("30,000 digits, float32", digits)
    yield _pca("30,000 digits, float64", digits.astype(float))
    yield _pca("200 rows of 3,000 columns", np.random.default_rng(0).normal(size=(200, 3000)))
    yield _stack(mnist)
    whole = race({"ufldl": lambda: exercises.self_taught_learning(mnist)}, repeats=1, warm_up=False)
    yield Row("The self-taught exercise", whole)


def _pca(name: str, X: Array) -> Row:
    fits = {"ufldl": lambda: pca.fit(X), "scikit-learn": lambda: PCA().fit(X)}
    return Row(f"PCA of {name}", race(fits, repeats=5), 1.2)


def _stack(mnist: data.Dataset) -> Row:
    """The stages of `ufldl run stacked-autoencoder`, without its control. Both use softmax.fit."""
    train, test, accuracies = mnist.train, mnist.test, {}

    def ours() -> None:
        encoders, features = stacked.pretrain(
            train.X, [200, 200], exercises.PRETRAINING_STEPS, "adam"
        )
        start = stacked.stack(encoders, softmax.fit(features, train.y, 1e-4).theta)
        settings = exercises.TUNING_STEPS, exercises.TUNING_DECAY, "adam"
        model = stacked.fine_tune(start, train.X, train.y, *settings)
        accuracies["ufldl"] = np.mean(model.predict(test.X) == test.y)

    def theirs() -> None:
        torch.manual_seed(0)
        X, encoders = torch.tensor(train.X), []
        features = X
        for k in (200, 200):
            n, variance = features.shape[1], float(features.var(dim=0).sum())
            decay = autoencoder.DIGIT_DECAY * variance / autoencoder.DIGIT_VARIANCE
            start = mlp.initial_parameters([n, k, n])
            theta = _torch_adam(
                _torch_sparse, start, [features], exercises.PRETRAINING_STEPS, decay
            )
            features = _torch_layer(theta, 1, features).sigmoid()
            encoders.append({name: tensor.numpy() for name, tensor in theta.items()})
        start = stacked.stack(encoders, softmax.fit(features.numpy(), train.y, 1e-4).theta)
        theta = _torch_adam(
            lambda theta, X, y: cross_entropy(_torch_scores(theta, X), y),
            start,
            [X, torch.tensor(train.y).long()],
            exercises.TUNING_STEPS,
            exercises.TUNING_DECAY,
        )
        predicted = _torch_scores(theta, torch.tensor(test.X)).argmax(dim=1).numpy()
        accuracies["PyTorch"] = np.mean(predicted == test.y)

    seconds = race({"ufldl": ours, "PyTorch": theirs}, warm_up=False)
    note = "; ".join(f"{name} {accuracy:.2%}" for name, accuracy in accuracies.items())
    return Row("Stacked autoencoder on MNIST, pre-trained and fine-tuned", seconds, 1.2, note)


def _torch_adam(cost: Callable, start: dict, tensors: list, steps: int, decay: float) -> dict:
    theta = {
        name: torch.tensor(np.float32(array), requires_grad=True) for name, array in start.items()
    }
    weights, intercepts = ([leaf for leaf in theta.values() if leaf.ndim == n] for n in (2, 1))
    groups = [{"params": weights, "weight_decay": decay}, {"params": intercepts}]
    optimiser = torch.optim.Adam(groups, fused=True)
    batches = math.ceil(len(tensors[0]) / BATCH_SIZE)
    epochs = math.ceil(steps / batches)
    rate = one_cycle(PEAK_RATE, epochs * batches)
    orders = (torch.randperm(len(tensors[0])).tensor_split(batches) for _ in range(epochs))
    for t, rows in enumerate(chain.from_iterable(orders), start=1):
        for group in optimiser.param_groups:
            group["lr"] = rate(t)
        optimiser.zero_grad()
        cost(theta, *(tensor[rows] for tensor in tensors)).backward()
        optimiser.step()
    return {name: leaf.detach() for name, leaf in theta.items()}


def _torch_layer(theta: dict, layer: int, X: torch.Tensor) -> torch.Tensor:
    return torch.addmm(theta[f"b{layer}"], X, theta[f"W{layer}"])


def _torch_scores(theta: dict, X: torch.Tensor) -> torch.Tensor:
    return _torch_layer(
        theta, 3, _torch_layer(theta, 2, _torch_layer(theta, 1, X).sigmoid()).sigmoid()
    )


def _torch_sparse(theta: dict, X: torch.Tensor) -> torch.Tensor:
    hidden = _torch_layer(theta, 1, X).sigmoid()
    output, mean = _torch_layer(theta, 2, hidden).sigmoid(), hidden.mean(dim=0)
    penalty = (0.1 * torch.log(0.1 / mean) + 0.9 * torch.log(0.9 / (1 - mean))).sum()
    return mse_loss(output, X, reduction="sum") / (2 * len(X)) + 3 * penalty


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
        cost = _torch_sparse(leaves, X_t)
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
