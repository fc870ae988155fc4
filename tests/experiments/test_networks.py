import tracemalloc

import numpy as np
import pytest

from tests.models.pytorch_values import stored
from ufldl.data import Dataset, Split
from ufldl.experiments import find, networks
from ufldl.experiments.networks import as_sigmoid_network
from ufldl.models.activations import SIGMOID
from ufldl.models.cnn import cnn_probabilities, initial_parameters
from ufldl.models.mlp import forward


def test_the_sigmoid_network_has_the_scores_of_pytorchs_tanh_network():
    case, mean = stored("tanh"), np.arange(5.0)
    scores = forward(as_sigmoid_network(case.theta, mean), case.X + mean, SIGMOID)[-1]
    np.testing.assert_allclose(scores, case.scores, atol=1e-12)


def test_cnn_probabilities_are_pytorchs_in_every_block():
    case = stored("cnn, p = 3")
    expected = np.exp(case.scores) / np.exp(case.scores).sum(axis=1, keepdims=True)
    P = cnn_probabilities(case.theta, np.tile(case.X, (15, 1, 1)), 3, SIGMOID)
    np.testing.assert_allclose(P, np.tile(expected, (15, 1)))


def test_cnn_probabilities_never_hold_all_the_patches():
    images = np.zeros((4000, 28, 28), np.float32)
    tracemalloc.start()
    cnn_probabilities(initial_parameters((28, 28), 10, F=2), images, 2, SIGMOID)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 400 * 81 * 4 / 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "train", "test"), [("mlp", 1, 0.88), ("cnn", 0.75, 0.75), ("lenet", 0.92, 0.92)]
)
def test_on_the_sample(sample, monkeypatch, name, train, test):
    monkeypatch.setattr(networks, "LENET_EPOCHS", 1)
    results = find(name)(sample).results
    assert results["train_accuracy"] >= train
    assert results["test_accuracy"] >= test


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mlp", "cnn", "lenet"])
def test_other_shapes_and_classes(monkeypatch, name):
    monkeypatch.setattr(networks, "LENET_EPOCHS", 2)
    y = np.arange(600) % 3
    X = np.float32(np.arange(18 * 20) // 120 == y[:, None])
    shapes = Dataset("bands", Split(X, y), Split(X[:9], y[:9]), ("a", "b", "c"), (18, 20))
    outcome = find(name)(shapes)
    assert outcome.results["test_accuracy"] == 1
    assert all(draw().get_size_inches().all() for draw in outcome.figures.values())


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "train", "test"), [("mlp", 1, 0.969), ("cnn", 0.97, 0.97), ("lenet", 0.993, 0.993)]
)
def test_the_tutorials_results(mnist, name, train, test):
    results = find(name)(mnist).results
    assert results["train_accuracy"] >= train
    assert results["test_accuracy"] >= test


def test_lenet_takes_small_colour_pictures_and_cnn_says_that_it_cannot():
    y = np.arange(90) % 3
    X = np.float32(np.arange(6 * 9 * 3) % 3 == y[:, None])
    colours = Dataset("colours", Split(X, y), Split(X[:9], y[:9]), ("r", "g", "b"), (6, 9, 3))
    assert find("lenet")(colours).results["test_accuracy"] == 1
    with pytest.raises(ValueError, match=r"grey images.*\(6, 9, 3\)"):
        find("cnn")(colours)
