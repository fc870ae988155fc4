"""The tutorial's two networks on full MNIST, against PyTorch on the CPU."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import torch
from torch.nn.functional import avg_pool2d, conv2d, cross_entropy

from benchmarks.harness import Row, race
from ufldl import data
from ufldl.experiments.networks import train_cnn, train_mlp
from ufldl.models import cnn, mlp
from ufldl.models.activations import SIGMOID
from ufldl.models.metrics import accuracy


class Perfect(Exception):
    """The network has every training example right."""


def run() -> Iterator[Row]:
    mnist = data.load("mnist")
    yield cnn_row(mnist)
    yield from mlp_rows(mnist)


def mlp_rows(mnist) -> Iterator[Row]:
    """One run each, since they are long. PyTorch runs plainly, and then in our variables."""
    X, y = mnist.train.X, mnist.train.y
    start = mlp.initial_parameters([784, 256, 10])
    results, evaluations = [], {}

    def ours():
        results.append(train_mlp(start, X, y))

    def plain():
        evaluations["plain"] = pytorch_mlp(start, X, y, torch.sigmoid)

    def centred():
        evaluations["centred"] = pytorch_mlp(start, X - X.mean(axis=0), y, torch.tanh)

    seconds = race({"ufldl": ours, "plain": plain, "centred": centred}, repeats=1, warm_up=False)
    (result,) = results
    assert accuracy(mlp.forward(result.theta, X, SIGMOID)[-1].argmax(axis=1), y) == 1
    for variant, work, target in (
        ("plain", "mlp to 100% on the training set", 2),
        ("centred", "the same, with PyTorch also given our change of variables", None),
    ):
        times = {"ufldl": seconds["ufldl"], "PyTorch LBFGS": seconds[variant]}
        note = f"one run; {result.evaluations} evaluations against {evaluations[variant]}"
        yield Row(work, times, target, note)


def pytorch_mlp(start, X, y, activation) -> int:
    """The number of evaluations that it took."""
    W1, b1, W2, b2 = parameters = tensors(start)
    X, y = torch.from_numpy(X), torch.from_numpy(y)
    optimiser = torch.optim.LBFGS(parameters, max_iter=300, line_search_fn="strong_wolfe")
    errors = []

    def evaluate():
        optimiser.zero_grad()
        scores = torch.addmm(b2, activation(torch.addmm(b1, X, W1)), W2)
        errors.append(int((scores.argmax(dim=1) != y).sum()))
        if errors[-1] == 0:
            raise Perfect
        cost = cross_entropy(scores, y)
        cost.backward()
        return cost

    with suppress(Perfect):
        optimiser.step(evaluate)
    assert errors[-1] == 0
    return len(errors)


def cnn_row(mnist) -> Row:
    images, test = (split.X.reshape(-1, 28, 28) for split in (mnist.train, mnist.test))
    start = cnn.initial_parameters((28, 28), 10)
    trainers = {
        "ufldl": lambda *args: train_cnn(*args).theta,
        "PyTorch": partial(pytorch_cnn, layout=torch.contiguous_format),
        "PyTorch, channels last": partial(pytorch_cnn, layout=torch.channels_last),
    }
    trained = {}

    def train(name):
        trained[name] = trainers[name](start, images, mnist.train.y)

    seconds = race({name: partial(train, name) for name in trainers}, repeats=3, warm_up=False)
    scores = [
        accuracy(cnn.cnn_probabilities(theta, test, 2, SIGMOID).argmax(axis=1), mnist.test.y)
        for theta in trained.values()
    ]
    note = "test accuracy " + ", ".join(f"{score:.1%}" for score in scores)
    return Row("cnn, 3 epochs", seconds, 1 / 1.5, note)


def pytorch_cnn(start, images, y, layout):
    W1, b1, W2, b2 = parameters = tensors(start)
    images, y = torch.from_numpy(images)[:, None], torch.from_numpy(y)
    generator = torch.Generator().manual_seed(0)
    optimiser = torch.optim.SGD(parameters, lr=0.1, momentum=0.5)
    settings, step = optimiser.param_groups[0], 0
    for _ in range(3):
        for rows in torch.randperm(len(y), generator=generator).split(256):
            step += 1
            settings["momentum"] = 0.5 if step < 20 else 0.95
            batch, filters = (a.to(memory_format=layout) for a in (images[rows], W1[:, None]))
            features = avg_pool2d(conv2d(batch, filters, b1).sigmoid(), 2).flatten(1)
            optimiser.zero_grad()
            cross_entropy(torch.addmm(b2, features, W2), y[rows]).backward()
            optimiser.step()
        settings["lr"] /= 2
    return {name: tensor.detach().numpy() for name, tensor in zip(start, parameters, strict=True)}


def tensors(theta):
    return [torch.tensor(a, dtype=torch.float32, requires_grad=True) for a in theta.values()]
