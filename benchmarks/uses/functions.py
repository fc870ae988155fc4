"""The package's functions, on generated inputs."""

import numpy as np

from benchmarks.browser import run_natively
from tests.data.photographing import page, photographed
from ufldl import data, load_model, minimize
from ufldl.models import autodiff, diffusion, language, network, softmax
from ufldl.models.activations import RELU
from ufldl.models.layers import BatchNorm, Convolution, Dense, Embedding, Flatten, MaxPool, Residual
from ufldl.models.linear import squared_error

rng = np.random.default_rng(33)


def table(m, n=30):
    X = rng.normal(size=(m, n)) * rng.lognormal(size=n)
    return X, (X[:, :3] / X[:, :3].std(axis=0) + rng.normal(size=(m, 3))).argmax(axis=1)


def text(length, characters=60):
    return "".join(map(chr, 0x4E00 + rng.zipf(1.2, length) % characters))


def pictures(m, side=28):
    return rng.integers(256, size=(m, side, side), dtype=np.uint8), np.arange(m) % 10


def long_answer(lines):
    """A `linear_cost` with a wrong idea, after some lines that change nothing."""
    padding = "".join(f"    residual = residual * {n} / {n}\n" for n in range(2, lines - 1))
    return (
        f"def linear_cost(theta, X, y):\n    residual = X @ theta - y\n{padding}"
        "    return np.mean(residual**2) / 2, np.full(len(theta), np.mean(residual))"
    )


def decay_by_rows(scale, folder):
    """`softmax.fit` with its default decay, 100 rows."""
    X, y = table(100 * scale)
    softmax.fit(*table(50))
    yield lambda: softmax.fit(X, y)


def decay_by_columns(scale, folder):
    """The same, 200 rows of 30 columns, with more columns."""
    X, y = table(200, 30 * scale)
    yield lambda: softmax.fit(X, y)


def restarts(scale, folder):
    """`minimize` with its restarts, 10,000 parameters."""
    curvature = rng.uniform(1, 100, 10_000 * scale)
    yield lambda: minimize(lambda x: (curvature @ (x - 1) ** 2 / 2, curvature * (x - 1)), curvature)


def many_digits(scale, folder):
    """`read_digits`, 20 digits."""
    digits = data.load("mnist-sample").test.X[::5][: 20 * scale].reshape(scale, 20, 784)
    photo = photographed(page(digits, rng, side=80, pen=5), rng, side=80)
    yield lambda: data.read_digits(photo)


def long_check(scale, folder):
    """`check` on a wrong idea, 8 lines."""
    run_natively("linear_cost", long_answer(3))
    yield lambda: run_natively("linear_cost", long_answer(8 * scale))


def validated_regression(scale, folder):
    """`network.fit` with squared error and validation, 10,000 rows."""
    (X, y), layers = table(10_000 * scale), [Dense(64), BatchNorm(), RELU, Dense(1)]
    settings = {"loss": squared_error, "validation": (X[::5], y[::5]), "progress": False}
    yield lambda: network.fit(layers, X, y, 5, **settings)


def deep_network(scale, folder):
    """`network.fit`, 10 residual blocks."""
    block = Residual([Dense(32), BatchNorm(), RELU, Dense(32, initial_scale=0)])
    (X, y), layers = table(3200), [Dense(32), *[block] * (10 * scale), Dense(3)]
    yield lambda: network.fit(layers, X, y, 1, progress=False)


def large_images(scale, folder):
    """`network.fit` and `predict`, images of 1,000 pixels."""
    images, y = pictures(1000, side=round((1000 * scale) ** 0.5))
    layers = [Convolution(12, 3, padding=1), BatchNorm(), RELU, MaxPool(2), Flatten(), Dense(10)]
    yield lambda: network.fit(layers, images, y, 1, batch_size=64, progress=False).predict(images)


def many_ids(scale, folder):
    """`network.fit`, an `Embedding` of 5,000 ids."""
    ids, layers = rng.integers(5000 * scale, size=(10_000, 8)), [Embedding(5000 * scale, 32)]
    yield lambda: network.fit([*layers, Flatten(), Dense(2)], ids, ids[:, 0] % 2, 2, progress=False)


def long_graph(scale, folder):
    """`autodiff`, a loop of 2,000 turns."""

    def cost(x):
        for _ in range(2000 * scale):
            x = np.tanh(x) + 0.1
        return x.sum()

    yield lambda: autodiff.objective(cost)(np.ones(10))


def wide_graph(scale, folder):
    """`autodiff`, 500 rows that are taken one by one and stacked."""
    theta = rng.normal(size=(500 * scale, 20))
    objective = autodiff.objective(lambda X: np.stack([X[i] ** 2 for i in range(len(X))]).sum())
    yield lambda: objective(theta)


def large_alphabet(scale, folder):
    """`language.fit`, 50 steps, 500 different characters."""
    given = text(200_000, 500 * scale)
    yield lambda: language.fit(given, 50, progress=False)


def long_context(scale, folder):
    """The same, a context of 32, with as many characters in a batch."""
    given, sizes = text(50_000), {"context": 32 * scale, "batch_size": 40 // scale}
    yield lambda: language.fit(given, 50, progress=False, **sizes)


def text_loss(scale, folder):
    """A language model's `loss`, 50,000 characters."""
    given = text(50_000 * scale)
    model = language.fit(given, 1, progress=False)
    yield lambda: model.loss(given)


def diffusion_by_pixels(scale, folder):
    """`diffusion.fit`, 100 steps, images of 1,000 pixels."""
    images, y = pictures(2000, side=round((1000 * scale) ** 0.5))
    yield lambda: diffusion.fit(images, y, 100, progress=False)


def many_images(scale, folder):
    """A diffusion model's `generate`, 300 images."""
    model = diffusion.fit(*pictures(100), 1, progress=False)
    yield lambda: model.generate(np.arange(300 * scale) % 10)


def saving(scale, folder):
    """Saving and loading a transformer of 2 blocks."""
    given = text(5000)
    layers = language.transformer(len(set(given)), blocks=2 * scale)
    model, path = language.fit(given, 1, layers=layers, progress=False), folder / "model.npz"
    yield lambda: (model.save(path), load_model(path))


USES = [
    *(decay_by_rows, decay_by_columns, restarts, many_digits, long_check),
    *(validated_regression, deep_network, large_images, many_ids, long_graph, wide_graph),
    *(large_alphabet, long_context, text_loss, diffusion_by_pixels, many_images, saving),
]
