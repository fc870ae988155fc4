import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

from tests.optimize.problems import classification
from ufldl import check_gradient
from ufldl.arrays import map_arrays
from ufldl.models.softmax import softmax_cost
from ufldl.optimize import blocked, in_blocks, with_last_class_pinned, with_weight_decay


def nothing(theta):
    return 0.0, map_arrays(np.zeros_like, theta)


def test_the_logistic_penalty_is_lambda_over_2m_without_the_intercept():
    cost, gradient = with_weight_decay(nothing, 3 / 6)(np.array([5.0, 1, 2]))  # lambda 3, m 6
    assert (cost, gradient.tolist()) == (1.25, [0, 0.5, 1])


def test_the_softmax_penalty_is_lambda_over_2_with_the_intercepts():
    theta = np.array([[1.0, 2], [3, 4]])
    cost, gradient = with_weight_decay(nothing, 2, penalize_intercept=True)(theta)
    assert cost == 30
    assert_array_equal(gradient, 2 * theta)


def test_a_networks_biases_are_its_intercepts():
    theta = {"W1": np.array([[1.0], [2]]), "b1": np.array([3.0]), "beta": np.array([2.0])}
    assert with_weight_decay(nothing, 2)(theta)[0] == 9
    assert with_weight_decay(nothing, 2, penalize_intercept=True)(theta)[0] == 18
    assert check_gradient(with_weight_decay(nothing, 2), theta).ok


def test_decay_keeps_float32_and_refuses_nonsense():
    assert with_weight_decay(nothing, np.float64(1))(np.ones(2, "f4"))[1].dtype == np.float32
    with pytest.raises(ValueError, match="at least 0"):
        with_weight_decay(nothing, -1)
    with pytest.raises(ValueError, match=r"shape \(2, 1\)"):
        with_weight_decay(lambda t: (0, t[:, None]), 1)(np.ones(2))


def test_pinning_loses_nothing():
    theta, X, y = classification()
    cost, gradient = softmax_cost(theta, X, y)
    pinned = with_last_class_pinned(softmax_cost)((theta - theta[:, -1:])[:, :-1], X, y)
    assert pinned[0] == pytest.approx(cost)
    assert_allclose(pinned[1], gradient[:, :-1])


@given(st.integers(1, 90), st.integers(1, 40), st.integers(0, 99))
def test_blocked_equals_unblocked(m, rows, seed):
    problem = classification(m, seed=seed)
    cost, gradient = blocked(with_weight_decay(softmax_cost, 0.1), rows)(*problem)
    expected = with_weight_decay(softmax_cost, 0.1)(*problem)
    assert cost == pytest.approx(expected[0], rel=1e-12)
    assert_allclose(gradient, expected[1], atol=1e-12)


def test_blocked_gives_the_same_bits_on_any_number_of_threads():
    theta, X, y = classification(20_000, 50)
    usual = blocked(softmax_cost)(theta, X.astype(np.float32), y)
    with threadpool_limits(1):
        alone = blocked(softmax_cost)(theta, X.astype(np.float32), y)
    assert usual[0] == alone[0]
    assert_array_equal(usual[1], alone[1])


def test_blocked_works_in_the_datas_type_and_passes_settings_through():
    seen = set()

    def objective(theta, X, y, setting):
        seen.add((theta.dtype.name, X.dtype.name, setting))
        return softmax_cost(theta, X, y)

    theta, X, y = classification()
    fast = blocked(objective, rows=8)
    fast(theta, X.astype(np.float32), y, 7)
    seen.clear()
    assert fast(theta, X.astype(np.float32), y, 7)[1].dtype == np.float64
    assert seen == {("float32", "float32", 7)}


@pytest.mark.parametrize(
    "objective",
    [
        lambda t, X, y: tuple(len(y) * part for part in softmax_cost(t, X, y)),
        lambda t, X, y: (softmax_cost(t, X, y)[0], len(y) * softmax_cost(t, X, y)[1]),
        lambda t, X, y: with_weight_decay(softmax_cost, 1e-3 / len(y))(t, X, y),
        lambda t, X, y: softmax_cost(t, X - X.mean(axis=0), y),
    ],
)
def test_blocked_refuses_what_is_not_a_mean_over_rows(objective):
    theta, X, y = classification(200)
    with pytest.raises(ValueError, match="mean over the rows"):
        blocked(objective, rows=50)(0 * theta, X, y)


def test_blocked_does_not_hide_mismatched_lengths():
    theta, X, y = classification(200)
    with pytest.raises(ValueError, match="190 rows, but y has 200"):
        blocked(softmax_cost, rows=50)(theta, X[:190], y)


@pytest.mark.parametrize("m", [0, 1, 23, 48, 49, 1001])
@pytest.mark.parametrize("most", [5, 32, 47, 100])
def test_in_blocks_gives_the_whole_answer_from_a_few_rows_at_a_time(m, most):
    X, sizes = np.arange(3 * m, dtype=np.float32).reshape(m, 3), []
    answer = in_blocks(lambda rows: sizes.append(len(rows)) or 2 * rows[:, :2], X, rows=most)
    assert_array_equal(answer, 2 * X[:, :2], strict=True)
    assert max(sizes) <= most and sum(sizes) == m


def weighted_mean(theta, X, y, w):
    residual = X @ theta - y
    return w @ residual**2 / (2 * w.sum()), X.T @ (w * residual) / w.sum()


@pytest.mark.parametrize("heavy", [slice(-100, None), slice(0, 1), slice(20_000, None)])
@pytest.mark.parametrize("rows", [None, 30_000])
def test_blocked_judges_a_weighted_mean_on_all_of_each_data_set(heavy, rows):
    theta, X, y = classification(40_000)
    fast, arguments = blocked(weighted_mean, rows), (0 * theta[:, 0], X, y, w := np.ones(len(y)))
    assert fast(*arguments)[0] == pytest.approx(weighted_mean(*arguments)[0])
    w[heavy] = 400
    with pytest.raises(ValueError, match="For a weighted mean"):
        fast(*arguments)


def test_blocked_takes_a_weighted_mean_in_the_form_that_it_advises():
    def advised(theta, X, y, w):
        return tuple(part * w.mean() for part in weighted_mean(theta, X, y, w))

    theta, X, y = classification(1000)
    w = np.where(np.arange(1000) > 990, 400, 1)
    gradient = blocked(advised, rows=64)(theta[:, 0], X, y, w / w.mean())[1]
    assert_allclose(gradient, weighted_mean(theta[:, 0], X, y, w)[1])
