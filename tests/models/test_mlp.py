import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.models.pytorch_values import assert_same_values, stored
from ufldl.models.activations import RELU, SIGMOID, TANH
from ufldl.models.mlp import forward, initial_parameters, mlp_cost, mlp_cost_loop
from ufldl.models.softmax import softmax_cost

both_costs = pytest.mark.parametrize("cost", [mlp_cost, mlp_cost_loop])


@both_costs
@pytest.mark.parametrize("activation", [SIGMOID, TANH, RELU], ids=lambda a: a.name)
def test_agrees_with_pytorch(cost, activation):
    case = stored(activation.name)
    assert_same_values(cost(case.theta, case.X, case.y, activation), (case.cost, case.gradient))
    np.testing.assert_allclose(forward(case.theta, case.X, activation)[-1], case.scores)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=6), st.integers(1, 5), st.integers(0, 99))
def test_any_sizes_have_the_slope_of_finite_differences(sizes, m, seed):
    rng = np.random.default_rng(seed)
    theta = {name: rng.normal(size=a.shape) for name, a in initial_parameters(sizes).items()}
    direction = {name: rng.normal(size=a.shape) for name, a in theta.items()}
    X, y = rng.normal(size=(m, sizes[0])), rng.integers(sizes[-1], size=m)

    def cost_at(t):
        return mlp_cost({name: theta[name] + t * direction[name] for name in theta}, X, y)[0]

    cost, gradient = mlp_cost(theta, X, y)
    slope = sum(np.vdot(gradient[name], direction[name]) for name in theta)
    assert slope == pytest.approx((cost_at(1e-5) - cost_at(-1e-5)) / 2e-5, abs=1e-7)
    assert_same_values(mlp_cost_loop(theta, X, y), (cost, gradient))


def test_no_hidden_layer_is_softmax_regression():
    case = stored("tanh")
    W, b = case.theta["W1"], case.theta["b1"]
    cost, gradient = softmax_cost(np.vstack([b, W]), np.c_[np.ones(7), case.X], case.y)
    expected = cost, {"W1": gradient[1:], "b1": gradient[0]}
    assert_same_values(mlp_cost({"W1": W, "b1": b}, case.X, case.y), expected)


@both_costs
@pytest.mark.parametrize("activation", [SIGMOID, TANH, RELU], ids=lambda a: a.name)
def test_float32_stays_float32_and_huge_inputs_stay_finite(cost, activation):
    case = stored("sigmoid")
    theta = {name: np.float32(30 * array) for name, array in case.theta.items()}
    value, gradient = cost(theta, np.float32(100 * case.X), case.y, activation)
    assert np.isfinite(value)
    assert all(g.dtype == np.float32 and np.isfinite(g).all() for g in gradient.values())


@both_costs
def test_integers_and_a_column_of_labels_are_read_as_meant(cost):
    case = stored("sigmoid")
    theta = {name: np.rint(array).astype(np.int8) for name, array in case.theta.items()}
    X = np.abs(100 * case.X).astype(np.uint8)
    expected = mlp_cost({name: 1.0 * a for name, a in theta.items()}, 1.0 * X, case.y)
    assert_same_values(cost(theta, X, case.y[:, None]), expected)


@both_costs
def test_inputs_are_left_alone(cost):
    case = stored("sigmoid")
    for array in (*case.theta.values(), case.X, case.y):
        array.flags.writeable = False
    assert cost(case.theta, case.X, case.y)[0] == pytest.approx(case.cost)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t, X, y: (t, X.T, y), r"transpose, X\.T"),
        (lambda t, X, y: (t, np.c_[np.ones(7), X], y), "column of ones"),
        (lambda t, X, y: (t, X[0], y), "one example a row"),
        (lambda t, X, y: (t, X, y - 1), "label -1"),
        (lambda t, X, y: (t, X, y + 2), "label 3"),
        (lambda t, X, y: (t, X, y[1:]), "7 rows, but y has 6"),
        (lambda t, X, y: (t, X[:0], y[:0]), "no examples"),
        (lambda t, X, y: (t | {"W1": t["W1"].T}, X, y), "transpose of W1"),
        (lambda t, X, y: (t | {"W2": t["W2"].T}, X, y), r"W2 must have shape \(4, units\)"),
        (lambda t, X, y: (t | {"b1": t["b1"][:, None]}, X, y), r"b1 must have shape \(4,\)"),
        (lambda t, X, y: (t | {"W4": t["W1"]}, X, y), "W and b for each layer"),
        (lambda t, X, y: (t["W1"], X, y), "dict of arrays"),
    ],
)
def test_bad_input_is_named(change, message):
    case = stored("sigmoid")
    with pytest.raises((ValueError, TypeError), match=message):
        mlp_cost(*change(case.theta, case.X, case.y))


def test_initial_parameters_are_seeded_and_have_the_stated_variance():
    theta = initial_parameters([300, 100, 200], seed=1)
    assert theta["W1"].var() == pytest.approx(2 / 400, rel=0.03)
    assert theta["W2"].var() == pytest.approx(2 / 300, rel=0.03)
    assert not theta["b1"].any()
    assert np.array_equal(theta["W2"], initial_parameters([300, 100, 200], seed=1)["W2"])
    assert not np.array_equal(theta["W2"], initial_parameters([300, 100, 200], seed=2)["W2"])


@pytest.mark.parametrize("sizes", [[], [5], [5, 0, 3]])
def test_impossible_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="two or more positive"):
        initial_parameters(sizes)


def test_a_bare_theta_has_no_default_activation():
    case = stored("ReLU")
    with pytest.raises(TypeError, match="activation"):
        forward(case.theta, case.X)


@pytest.mark.parametrize("activation", [SIGMOID, TANH, RELU], ids=lambda a: a.name)
def test_activations_can_be_pickled(activation):
    assert pickle.loads(pickle.dumps(activation)) == activation
