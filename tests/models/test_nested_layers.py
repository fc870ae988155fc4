"""Layers inside layers: random stacks, and blocks that a learner might write."""

from functools import partial

import numpy as np
import pytest

from ufldl import check_gradient, load_model
from ufldl.models import network
from ufldl.models.activations import RELU, SIGMOID, TANH
from ufldl.models.layers import (
    BatchNorm,
    Convolution,
    Dense,
    Dropout,
    Elementwise,
    Embedding,
    Flatten,
    Layer,
    LayerNorm,
    Residual,
    Sequential,
    batch_norm,
    batch_norm_gradient,
)
from ufldl.models.layers.sequential import numbered

fit = partial(network.fit, progress=False)
WIDTH, K = 4, 3
KINDS = ["rows", "sequences", "ids", "images"]


def random_body(rng, kind, depth, noise):
    """Layers that keep the shape of their input."""
    mixing = Convolution(WIDTH, 3, padding=1) if kind == "images" else Dense(WIDTH)
    choices = [mixing, mixing, TANH, SIGMOID, BatchNorm()]
    choices += [] if kind == "images" else [LayerNorm()]
    choices += [Dropout(0.3)] if noise else []
    body = [choices[k] for k in rng.integers(len(choices), size=rng.integers(1, 3))]
    for _ in range(rng.integers(1, 3) if depth else 0):
        block = (Sequential, Residual)[rng.integers(2)](random_body(rng, kind, depth - 1, noise))
        body.insert(rng.integers(len(body) + 1), block)
    return body


def random_problem(seed, noise=False, m=5):
    rng, kind = np.random.default_rng(seed), KINDS[seed % 4]
    first, X = {
        "rows": (Dense(WIDTH), rng.normal(size=(m, 6))),
        "sequences": (Dense(WIDTH), rng.normal(size=(m, 2, 6))),
        "ids": (Embedding(7, WIDTH), rng.integers(7, size=(m, 2))),
        "images": (Convolution(WIDTH, 2), rng.normal(size=(m, 2, 3, 5))),
    }[kind]
    last = [Dense(K)] if kind in ("rows", "ids") else [Flatten(), Dense(K)]
    layers = [first, *random_body(rng, kind, 2, noise), *last]
    shape = (m, 2) if kind == "ids" else (m,)  # a label at each position
    y = rng.permutation(np.arange(np.prod(shape)) % K).reshape(shape)
    start = network.initial_parameters(layers, X.shape[1:])
    return layers, {name: rng.normal(0, 0.7, a.shape) for name, a in start.items()}, X, y


def in_pytorch(layer, theta, X):
    from torch.nn import functional

    match layer:
        case Sequential():
            A = X
            for _, inner, own in numbered(layer.layers, theta):
                A = in_pytorch(inner, own, A)
            return X + A if isinstance(layer, Residual) else A
        case Dense():
            return functional.linear(X, theta["W"].T, theta["b"])
        case Convolution():
            return functional.conv2d(X, theta["W"], theta["b"], padding=layer.padding)
        case Embedding():
            return functional.embedding(X, theta["W"])
        case LayerNorm():
            return functional.layer_norm(X, [WIDTH], theta["gamma"], theta["beta"])
        case BatchNorm():
            normalise = partial(functional.batch_norm, weight=theta["gamma"], bias=theta["beta"])
            if X.ndim == 3:
                return normalise(X.mT, None, None, training=True).mT
            return normalise(X, None, None, training=True)
        case Elementwise():
            return getattr(X, layer.activation.name)()
        case Flatten():
            return X.flatten(1)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_stack_agrees_with_pytorch(seed):
    torch = pytest.importorskip("torch")
    layers, theta, X, y = random_problem(seed)
    cost, gradient = network.network_cost(theta, X, y, layers=layers)
    tensors = {name: torch.tensor(array, requires_grad=True) for name, array in theta.items()}
    scores = in_pytorch(Sequential(layers), tensors, torch.tensor(X))
    expected = torch.nn.functional.cross_entropy(scores.reshape(-1, K), torch.tensor(y).ravel())
    expected.backward()
    assert cost == pytest.approx(expected.item(), rel=1e-9)
    for name, tensor in tensors.items():
        np.testing.assert_allclose(gradient[name], tensor.grad.numpy(), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_a_random_stack_with_noise_agrees_with_finite_differences(seed):
    layers, theta, X, y = random_problem(seed, noise=True)
    cost = partial(network.network_cost, X=X, y=y, layers=layers, rng=0)
    rng, (_, gradient) = np.random.default_rng(0), cost(theta)
    for name, array in theta.items():
        step = 1e-6 * rng.normal(size=array.shape)
        rise = cost(theta | {name: array + step})[0] - cost(theta | {name: array - step})[0]
        assert np.vdot(gradient[name], step) == pytest.approx(rise / 2, rel=1e-4, abs=1e-13)


@pytest.mark.parametrize("seed", range(12))
def test_a_prediction_never_depends_on_its_batch_and_survives_saving(seed, tmp_path):
    layers, _, X, y = random_problem(seed, noise=True, m=12)
    model = fit(layers, X, y, epochs=3)
    P = model.predict_proba(X)
    alone = [model.predict_proba(X[i : i + 1])[0] for i in range(len(X))]
    np.testing.assert_allclose(alone, P, atol=1e-5)
    own = np.take_along_axis(P, y[..., None], axis=-1)
    assert model.result.cost == pytest.approx(-np.log(own).mean(), rel=1e-4)
    model.save(tmp_path / "model.npz")
    assert np.array_equal(load_model(tmp_path / "model.npz").predict_proba(X), P)


rng = np.random.default_rng(0)
X = rng.normal(size=(40, 4))
y = (X[:, 0] > 0).astype(int)


def test_a_list_trains_the_same_when_it_is_nested():
    flat = [Flatten(), Dense(5), BatchNorm(), RELU, Dropout(0.5), Dense(2)]
    nested = [Sequential([Sequential(flat[:3]), RELU]), Sequential(flat[4:])]
    first, second = (fit(layers, X.reshape(40, 2, 2), y, 3) for layers in (flat, nested))
    assert np.array_equal(first.predict_proba(X), second.predict_proba(X))


def test_each_inner_backward_step_runs_once():
    calls = []

    class Counted(Layer):
        def forward(self, X):
            return X, {"X": lambda delta: calls.append(1) or delta}

    layers = [Dense(4), Residual([Dense(4), Residual([Dense(4), Counted(), Dense(4)])]), Dense(2)]
    network.network_cost(network.initial_parameters(layers, (4,)), X, y, layers=layers)
    assert len(calls) == 1


def test_a_block_that_ends_in_zeros_starts_by_changing_nothing():
    block = Residual([Dense(6), RELU, Dense(4, initial_scale=0)])
    assert np.array_equal(block.forward(X, **block.initial_parameters((4,), rng))[0], X)


class Half(Layer):
    """A block that does not derive from Sequential."""

    def __init__(self, layers):
        self.inner = Sequential(layers)

    def initial_parameters(self, shape, rng):
        return self.inner.initial_parameters(shape, rng)

    def forward(self, X, rng=None, **theta):
        A, backward = self.inner.forward(X, rng, **theta)
        return A / 2, {name: lambda delta, f=f: f(delta / 2) for name, f in backward.items()}


class Deaf(Half):
    def forward(self, X, **theta):
        return super().forward(X, None, **theta)


def test_a_block_of_ones_own_gets_noise_and_is_frozen_and_saved(tmp_path):
    layers = [Half([Dense(4), BatchNorm(), Dropout(0.5)]), Dense(2)]
    theta, cost = network.initial_parameters(layers, (4,)), partial(network.network_cost, rng=0)
    assert check_gradient(partial(cost, layers=layers), theta, X[:5], y[:5]).ok
    assert cost(theta, X, y, layers=layers)[0] != cost(theta, X, y, layers=layers, rng=1)[0]
    model = fit(layers, X, y, 3)
    assert layers[0].inner.layers[1].mean is None
    model.save(tmp_path / "own.npz")
    copy = load_model(tmp_path / "own.npz", own=[Half])
    np.testing.assert_allclose(copy.predict_proba(X[:1]), model.predict_proba(X)[:1], atol=1e-6)


def test_noise_that_could_never_act_is_refused():
    with pytest.raises(ValueError, match=r"Deaf .*rng"):
        fit([Deaf([Dense(4), Dropout(0.9)]), Dense(2)], X, y)


class Normalise(Layer):
    def forward(self, X):
        return batch_norm(X), {"X": lambda delta: batch_norm_gradient(X, delta)}


class Centre(Layer):
    mean = None

    def forward(self, X):
        if self.mean is None:
            return X - X.mean(axis=0), {"X": lambda delta: delta - delta.mean(axis=0)}
        return X - self.mean, {"X": lambda delta: delta}

    def frozen(self, batches):
        fixed = Centre()
        fixed.mean = np.concatenate(list(batches)).mean(axis=0)
        return fixed


@pytest.mark.parametrize(
    "layer",
    [Normalise(), Residual([Dense(4, initial_scale=0), Normalise()]), Half([Normalise()])],
    ids=str,
)
def test_a_layer_that_would_mix_examples_in_prediction_is_refused_before_training(layer):
    steps = []
    with pytest.raises(ValueError, match=r"Normalise.*frozen\(batches\)"):
        fit([Dense(4), layer, Dense(2)], X, y, callback=steps.append)
    assert not steps


def test_the_cure_works_at_any_depth():
    model = fit([Dense(4), Residual([Sequential([Centre()])]), Dense(2)], X, y, 3)
    np.testing.assert_allclose(model.predict_proba(X[:1]), model.predict_proba(X)[:1], atol=1e-6)
