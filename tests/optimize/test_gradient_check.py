import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.optimize.problems import altered, bowl, classification, rosenbrock
from ufldl import check_gradient, data, minimize
from ufldl.models.softmax import softmax_cost
from ufldl.optimize import numerical_gradient, relative_error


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
        gradient = np.cos(theta)
        gradient[culprit] *= 1.001
        return np.sin(theta).sum(), gradient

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
