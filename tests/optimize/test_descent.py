import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from tests.optimize.problems import TARGET, altered, bowl, classification
from ufldl.models.softmax import softmax_cost
from ufldl.optimize import gradient_descent, with_weight_decay


def test_one_step_is_the_update_of_the_matrix_write_up():
    theta, X, y = classification()
    P, Y = softmax(X @ theta, axis=1), np.eye(3)[y]
    expected = theta + 0.3 / 40 * X.T @ (Y - P) - 0.3 * 0.1 * theta
    objective = with_weight_decay(softmax_cost, 0.1, penalize_intercept=True)
    result = gradient_descent(objective, theta, X, y, learning_rate=0.3, max_iter=1)
    assert_allclose(result.theta, expected, rtol=1e-12)


def test_converges_given_enough_steps():
    result = gradient_descent(bowl, np.zeros(3), learning_rate=0.1, max_iter=1000)
    assert result.converged
    assert_allclose(result.theta, TARGET)


@pytest.mark.parametrize(
    ("rate", "words"),
    [(1e-3, "Still going downhill"), (0.23, "Diverged"), (50, "Diverged"), (1e200, "Diverged")],
)
def test_a_bad_rate_is_named(rate, words):
    result = gradient_descent(bowl, np.zeros(3), learning_rate=rate)
    assert not result.converged
    assert words in result.message
    assert f"{rate:g}" in result.message
    assert np.isfinite(result.theta).all()


def test_bouncing_is_blamed_on_the_rate():
    result = gradient_descent(softmax_cost, *classification(), learning_rate=30)
    assert "learning rate 30 is" in result.message


def test_a_wrong_sign_is_not_blamed_on_the_rate():
    result = gradient_descent(altered(bowl, gradient=np.negative), np.zeros(3), learning_rate=0.1)
    assert "wrong sign" in result.message


def test_a_stub_does_not_converge():
    assert not gradient_descent(lambda x: (0, 0 * x), np.zeros(3), learning_rate=0.1).converged


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf])
def test_refuses_a_meaningless_rate(rate):
    with pytest.raises(ValueError, match="learning rate"):
        gradient_descent(bowl, np.zeros(3), learning_rate=rate)
