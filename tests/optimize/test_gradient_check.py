from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.optimize.problems import altered, bowl, classification, rosenbrock
from ufldl import check_gradient, data, minimize
from ufldl.models import rica
from ufldl.models.activations import RELU
from ufldl.models.mlp import initial_parameters, mlp_cost
from ufldl.models.softmax import softmax_cost
from ufldl.optimize import numerical_gradient, relative_error, with_weight_decay


def relu_network(theta, X):
    hidden = np.maximum(X @ theta["W"] + theta["b"], 0)
    return hidden.sum(), {"W": X.T @ (hidden > 0), "b": (hidden > 0).sum(axis=0)}


def test_numerical_gradient_and_relative_error():
    assert_allclose(numerical_gradient(rosenbrock, np.array([0, 0])), [-2, 0], atol=1e-7)
    assert relative_error(np.array([3.0, 4]), np.array([6.0, 8])) == pytest.approx(1 / 3)
    assert relative_error(np.zeros(2), np.zeros(2)) == 0


@pytest.mark.parametrize("n", [5, 400])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e6, 0), (1e-6, 0), (1, 1e6)])
def test_passes_right_code_and_catches_a_thousandth_in_one_entry(n, scale, offset):
    theta, X, y = classification(n=n)
    right = altered(softmax_cost, lambda c: scale * c + offset, lambda g: scale * g)
    assert check_gradient(right, theta, X, y).ok

    sizes = np.abs(right(theta, X, y)[1])
    culprit = np.unravel_index(np.argsort(sizes, axis=None)[-3], sizes.shape)
    factors = np.ones_like(theta)
    factors[culprit] = 1.001
    report = check_gradient(altered(right, gradient=lambda g: g * factors), theta, X, y)
    assert not report.ok
    assert report.entries[0].position == culprit


def test_passes_float32_and_blank_pixels(sample):
    X, y = data.add_intercept(sample.train.X[:50]), sample.train.y[:50]
    assert check_gradient(softmax_cost, np.zeros((785, 10), np.float32), X, y).ok


def test_passes_at_a_minimum_and_on_badly_scaled_columns():
    theta, X, y = classification()
    assert check_gradient(softmax_cost, minimize(softmax_cost, theta, X, y).theta, X, y).ok
    scales = np.logspace(-6, 6, 5)
    assert check_gradient(softmax_cost, theta / scales[:, None], X * scales, y).ok
    assert check_gradient(rosenbrock, [1, 1]).ok


@pytest.mark.parametrize("width", [3, 300])
@pytest.mark.parametrize("seed", range(4))
def test_passes_at_and_near_the_corners_of_relu(width, seed):
    rng = np.random.default_rng(seed)
    X = np.vstack([np.zeros(6), rng.standard_normal((50, 6))])
    assert check_gradient(relu_network, {"W": rng.normal(size=(6, width)), "b": np.zeros(width)}, X)


def test_says_that_agreeing_on_zero_proves_little():
    assert "stub" in check_gradient(lambda t: (0, 0 * t), np.ones(3)).message


def test_passes_a_gradient_that_is_a_view_of_theta():
    assert check_gradient(lambda t: (np.sum(t**2) / 2, t), np.arange(4)).ok


@pytest.mark.slow
@pytest.mark.parametrize("culprit", [7, 123_456, 199_999])
def test_finds_one_wrong_entry_in_200_000(culprit):
    def objective(theta):
        gradient = 1 - theta * theta / 2
        gradient[culprit] *= 1.001
        return theta @ (1 - theta * theta / 6), gradient

    report = check_gradient(objective, np.random.default_rng(0).uniform(-1, 1, 200_000))
    assert f"confined to theta[{culprit}]" in report.message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"gradient": np.negative}, "wrong sign"),
        ({"gradient": lambda g: 40 * g}, "40 times the slope of the cost. There are 40 examples"),
        ({"cost": lambda c: c / np.log(2)}, "log2"),
        ({"gradient": np.zeros_like}, "It is zero"),
        ({"gradient": lambda g: g * np.nan}, "NaN"),
        ({"gradient": lambda g: g + np.eye(5)[:, :1]}, "confined to row 0 of theta"),
        ({"gradient": lambda g: g * [1, 1, 3]}, "column 2 of theta. It is off by a constant"),
    ],
)
def test_names_the_pattern(change, words):
    report = check_gradient(altered(softmax_cost, **change), *classification())
    assert not report.ok
    assert words in report.message


def test_names_the_array_and_shows_both_values():
    def objective(theta):
        cost, gradient = bowl(theta["<b>"])
        return cost + theta["W"].sum(), {"W": np.ones(2), "<b>": -gradient}

    report = check_gradient(objective, {"W": np.zeros(2), "<b>": np.zeros(3)})
    assert "confined to <b>. It has the wrong sign" in report.message
    assert str(report).splitlines()[2].split() == ["<b>[2]", "27", "-27", "NO"]
    assert "<b>" not in report._repr_html_()


@pytest.mark.parametrize("seed", range(20))
def test_passes_a_fresh_relu_network_with_dead_rows(seed):
    _, X, y = classification(20, n=3, K=2, seed=seed)
    right, theta = partial(mlp_cost, activation=RELU), initial_parameters([2, 4, 4, 2], seed)
    assert check_gradient(right, theta, X[:, 1:], y).ok
    wrong = altered(right, gradient=lambda g: g | {"b2": 1.01 * g["b2"]})
    assert "confined to b2" in check_gradient(wrong, theta, X[:, 1:], y).message


def in_float32(theta, X, y):
    return softmax_cost(theta.astype(np.float32), X.astype(np.float32), y)


@pytest.mark.parametrize("objective", [in_float32, with_weight_decay(in_float32, 0.01)])
@pytest.mark.parametrize(("n", "seed"), [(5, 0), (5, 1), (8, 2), (400, 3)])
def test_float32_inside_passes_if_right_and_fails_if_wrong(objective, n, seed):
    problem = classification(n=n, seed=seed)
    assert check_gradient(objective, *problem).ok
    assert not check_gradient(altered(objective, gradient=lambda g: 1.05 * g), *problem).ok


@pytest.mark.parametrize("factor", [1, 2])
def test_says_when_precision_leaves_it_unable_to_tell(factor):
    rough = altered(softmax_cost, lambda c: np.float32(c + 1e4), lambda g: factor * g)
    report = check_gradient(rough, *classification())
    assert not report.ok
    assert "Cannot tell" in report.message


@pytest.mark.parametrize("n", [5, 400])
@pytest.mark.parametrize("decay", [1e-4, 1])
def test_a_missing_decay_term_cannot_hide_at_zero(n, decay):
    def forgetful(theta, X, y):
        return with_weight_decay(softmax_cost, decay)(theta, X, y)[0], softmax_cost(theta, X, y)[1]

    theta, X, y = classification(n=n)
    report = check_gradient(forgetful, 0 * theta, X, y)
    assert not report.ok
    assert "at a point nearby" in report.message


def test_the_point_nearby_stays_where_the_cost_is_defined():
    def entropy(p):
        if p.max() >= 1:
            raise ValueError("not a probability")
        return np.sum(np.log(p) + np.log(1 - p)), 1 / p - 1 / (1 - p)

    assert check_gradient(entropy, [0.98, 0.98, 0.98, 0.98, 0.3]).ok


@pytest.mark.parametrize("seed", range(100, 112))
def test_passes_ricas_fast_objective(seed):
    rng = np.random.default_rng(seed)
    objective = rica.fast_objective(rng.normal(size=(300, 6)).astype(np.float32), 0.1, 0.01)
    assert check_gradient(objective, 0.4 * rng.normal(size=(4, 6))).ok
