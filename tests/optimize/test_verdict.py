"""A claim to have converged is judged by another method, started from where ours ended."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import least_squares

from tests.optimize.collection import PROBLEMS
from ufldl import minfunc, minimize
from ufldl.models import softmax
from ufldl.models.activations import RELU, TANH
from ufldl.models.linear import linear_cost
from ufldl.models.mlp import initial_parameters, mlp_cost
from ufldl.optimize import with_weight_decay

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the judge's trials overflow

# Where a run may end short of a minimum, and must then say so. Both starts of biggs are symmetric,
# so they lead to a saddle unless the processor's rounding happens to break the symmetry.
HARD = {("biggs", 1), ("biggs", 10), ("meyer", 10), ("osborne_1", 10), ("osborne_2", 10)}


def lowest_from(x, problem):
    tight = {"ftol": 1e-15, "xtol": 1e-15, "gtol": None, "max_nfev": 2000}
    return 2 * least_squares(problem.residuals, x, problem.jacobian, x_scale="jac", **tight).cost


def by_minimize(objective, start, *data):
    result = minimize(objective, start, *data)
    return result.theta, result.cost, result.converged


def by_minfunc(objective, start, *data):
    x, f, _, output = minfunc(objective, start, {"Display": "off"}, *data)
    return x, f, output.message.startswith("Converged")


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_problems_have_their_published_minima(name):
    problem = PROBLEMS[name]
    assert lowest_from(problem.start, problem) == pytest.approx(problem.minimum, 1e-5, 1e-20)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("factor", [1, 10])
def test_no_false_claim_on_the_collection(name, factor):
    problem = PROBLEMS[name]
    start = factor * problem.start if problem.start.any() else problem.start + factor * (factor > 1)
    for tool in by_minfunc, by_minimize:
        x, cost, converged = tool(problem.objective, start)
        assert not converged or cost <= 1.001 * lowest_from(x, problem) + 1e-10
    assert converged or (name, factor) in HARD


def test_a_parameter_that_has_run_out_onto_a_plateau_is_brought_back():
    assert minimize(PROBLEMS["box"].objective, [1, 300, 1]).cost < 1e-10


@pytest.mark.parametrize("n", [1, 2, 100, 101, 5000])
@pytest.mark.parametrize("tool", [by_minimize, by_minfunc])
def test_a_start_with_no_slope_converges_at_the_bottom_and_not_at_the_top(tool, n):
    assert tool(lambda t: (t @ t, 2 * t), np.zeros(n))[1:] == (0, True)
    assert tool(lambda t: (1 - t @ t, -2 * t), np.zeros(n))[1:] == (1, False)


@pytest.mark.parametrize("activation", [RELU, TANH], ids=["ReLU", "tanh"])
@pytest.mark.parametrize("sizes", [[4, 3, 3], [20, 8, 3], [20, 8, 8, 8, 3]], ids=str)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_network_that_starts_at_zero_has_not_converged(activation, sizes, dtype):
    X = np.random.default_rng(0).normal(size=(90, sizes[0])).astype(dtype)
    zeros = {name: np.zeros_like(array, dtype) for name, array in initial_parameters(sizes).items()}
    result = minimize(partial(mlp_cost, activation=activation), zeros, X, X[:, :3].argmax(axis=1))
    assert not result.converged
    assert not result.theta["W1"].any()  # the restart is only a test, and is not the answer


@pytest.mark.parametrize("n", [20, 151, 400])
@pytest.mark.parametrize(("size", "of_another"), [(1e-6, 0), (1e-10, 0), (1e-5, 1)])
def test_finds_the_one_useful_direction_that_is_nearly_flat(n, size, of_another):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(1000, n))
    y = X @ rng.normal(0, 0.1, n) + X[:, 7] + rng.normal(0, 0.1, 1000)
    best = linear_cost(np.linalg.lstsq(X, y)[0], X, y)[0]
    X[:, 7] = size * X[:, 7] + of_another * X[:, 8]
    _, cost, converged = by_minimize(linear_cost, np.zeros(n), X, y)
    assert converged
    assert cost == pytest.approx(best, rel=1e-4)
    _, cost, converged = by_minfunc(linear_cost, np.zeros(n), X, y)
    assert not converged or cost == pytest.approx(best, rel=1e-4)


@pytest.mark.slow
def test_the_tolerance_is_relative_for_a_small_cost():
    X, y = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    best = softmax.fit(X, y, weight_decay=1e-4).result.cost
    objective, X = with_weight_decay(softmax.softmax_cost, 1e-4), np.c_[np.ones(len(X)), X]
    for tool in by_minimize, by_minfunc:
        _, cost, converged = tool(objective, np.zeros((65, 10)), X, y)
        assert converged == (cost < best * 1.0001)


@pytest.mark.slow
def test_a_network_whose_units_have_saturated_is_not_at_a_minimum(sample):
    few = sample.train[:300]
    zeros = {name: 0 * array for name, array in initial_parameters([784, 5, 10]).items()}
    result = minimize(mlp_cost, zeros, few.X, few.y, max_iter=1500)
    assert result.cost > 0.5  # a random start fits these almost perfectly
    assert not result.converged
