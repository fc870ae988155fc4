import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as sklearn_metrics

from tests.optimize.problems import classification
from ufldl import check_gradient, data
from ufldl.models import metrics
from ufldl.models.linear import linear_cost, linear_cost_loop
from ufldl.models.logistic import logistic_cost, logistic_cost_loop, sigmoid
from ufldl.models.softmax import softmax_cost, softmax_cost_loop, softmax_probabilities

LINEAR = [linear_cost_loop, linear_cost]
LOGISTIC = [logistic_cost_loop, logistic_cost]
SOFTMAX = [softmax_cost_loop, softmax_cost]
every_cost = pytest.mark.parametrize("cost", LINEAR + LOGISTIC + SOFTMAX)
sizes = st.tuples(st.integers(1, 12), st.integers(1, 6), st.integers(2, 5), st.integers(0, 999))


def inputs(cost, *sizes):
    theta, X, y = classification(*sizes)
    return (theta, X, y) if cost in SOFTMAX else (theta[:, 0], X, y % 2)


def assert_same(actual, expected, tolerance=1e-12):
    for ours, theirs in zip(actual, expected, strict=True):
        assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(("loop", "vectorized"), [LINEAR, LOGISTIC, SOFTMAX])
@given(sizes)
def test_loop_equals_vectorized(loop, vectorized, sizes):
    assert_same(loop(*inputs(loop, *sizes)), vectorized(*inputs(loop, *sizes)))


@given(sizes)
def test_softmax_with_two_classes_is_logistic(sizes):
    theta, X, y = inputs(logistic_cost, *sizes)
    cost, gradient = softmax_cost(np.column_stack([0 * theta, theta]), X, y)
    assert_same((cost, gradient[:, 1]), logistic_cost(theta, X, y))


@given(sizes, st.floats(-1000, 1000))
def test_shifting_all_scores_changes_nothing(sizes, shift):
    theta, X, y = classification(*sizes)
    assert_same(softmax_cost(theta + shift, X, y), softmax_cost(theta, X, y), 1e-10)


@every_cost
def test_gradient(cost):
    assert check_gradient(cost, *inputs(cost)).ok


def test_values_against_scikit_learn():
    theta, X, y = classification()
    P, w = softmax_probabilities(X @ theta), theta[:, 0]
    assert_allclose(softmax_cost(theta, X, y)[0], sklearn_metrics.log_loss(y, P))
    assert_allclose(logistic_cost(w, X, y % 2)[0], sklearn_metrics.log_loss(y % 2, sigmoid(X @ w)))
    assert_allclose(linear_cost(w, X, y)[0], sklearn_metrics.mean_squared_error(y, X @ w) / 2)
    assert_allclose(metrics.rms_error(X @ w, y), sklearn_metrics.root_mean_squared_error(y, X @ w))
    called = P.argmax(axis=1)
    assert metrics.accuracy(called, y) == sklearn_metrics.accuracy_score(y, called)
    counts = sklearn_metrics.confusion_matrix(y, called)
    assert_array_equal(metrics.confusion_matrix(called, y, 3), counts)


@pytest.mark.parametrize("cost", LOGISTIC + SOFTMAX)
def test_log_K_at_zero_even_if_a_class_is_absent(cost):
    theta, X, y = inputs(cost)
    assert cost(0 * theta, X, 0 * y)[0] == pytest.approx(np.log(3 if cost in SOFTMAX else 2))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("cost", LOGISTIC + SOFTMAX)
def test_exact_at_scores_of_1000(cost, dtype):
    X, y = np.array([[1], [-1], [1], [-1]], dtype), np.array([0, 0, 1, 1])
    theta, slope = ([[0, 1000]], [[-0.5, 0.5]]) if cost in SOFTMAX else ([1000], [0.5])
    assert_same(cost(np.array(theta, dtype), X, y), (500, slope))


@every_cost
def test_float32_stays_float32_and_nothing_is_changed(cost):
    theta, X, y = inputs(cost)
    theta, X = theta.astype(np.float32), X.astype(np.float32)
    for array in theta, X, y:
        array.flags.writeable = False
    assert cost(theta, X, y)[1].dtype == np.float32


@every_cost
def test_integers_and_a_column_of_labels(cost):
    theta, X, y = inputs(cost)
    theta, X = (3 * theta).astype(np.int8), np.abs(80 * X).astype(np.uint8)
    expected = cost(theta.astype(float), X.astype(float), y)
    assert_same(cost(theta, X, y.astype(np.uint8)[:, None]), expected)


@pytest.mark.parametrize("label", [-1, 3, 0.5])
@pytest.mark.parametrize("cost", LOGISTIC + SOFTMAX)
def test_a_stray_label_is_named(cost, label):
    theta, X, y = inputs(cost)
    with pytest.raises(ValueError, match=f"label {label}"):
        cost(theta, X, np.append(y[1:], label))


@every_cost
def test_wrong_shapes_get_a_hint(cost):
    theta, X, y = inputs(cost)
    with pytest.raises(ValueError, match=r"X\.T"):
        cost(theta, X.T, y)
    with pytest.raises(ValueError, match="column of ones"):
        cost(theta, X[:, 1:], y)


def test_preprocessing():
    train = np.array([[0, 5], [2, 5], [4, 5]], np.uint8)
    assert_allclose(data.standardize(np.array([[7, 4]], np.uint8), train, 0.5), [[2, -2]])
    assert data.add_intercept(train)[1].tolist() == [1, 2, 5]
    assert data.one_hot(np.array([1, 0]), 3).tolist() == [[0, 1, 0], [1, 0, 0]]
