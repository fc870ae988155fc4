"""Against the Stanford starter's layout, with values from GNU Octave and minFunc 2012."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ufldl import check_gradient, data, minfunc, stanford

X = np.array(
    [
        [1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
        [-1.04, 0.39, -1.15, 0.37, 1.35, 0.44],
        [-1.26, -0.6, 0.34, -0.59, 0.8, 0.34],
        [0.2, -0.66, -1.17, 1.03, 0.12, 1.14],
    ]
)
Y = np.array([1, 2, 1, 2, 3, 3])
THETA = np.array([0.69, -1.31, -1.69, 0.12, -1.34, 1.73, -0.83, 1.29])
F = 5.933538667303663
G = np.array(
    [
        1.205113740476515,
        0.8129731140705679,
        -0.6451704088147359,
        0.48911367775081244,
        -0.4083653981035372,
        0.44861354835716255,
        1.5622342560307247,
        0.6383814323463357,
    ]
)


@pytest.mark.parametrize("shape", [(8,), (8, 1), (4, 2)])
def test_softmax_matches_octave(shape):
    f, g = stanford.softmax_regression_vec(THETA.reshape(shape, order="F"), X, Y)
    assert abs(f - F) < 1e-12
    assert_allclose(g, G.reshape(shape, order="F"), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "at_zero"),
    [
        ("linear_regression", 2),
        ("linear_regression_vec", 2),
        ("logistic_regression", 6 * np.log(2)),
        ("logistic_regression_vec", 6 * np.log(2)),
    ],
)
def test_the_other_four_are_sums(name, at_zero):
    objective = getattr(stanford, name)
    assert objective(np.zeros(4), X, Y % 2)[0] == pytest.approx(at_zero)
    assert check_gradient(objective, THETA[:4], X, Y % 2).ok


def test_the_native_layout_is_named():
    with pytest.raises(ValueError, match=r"label 0.*y \+ 1"):
        stanford.softmax_regression_vec(THETA, X, Y - 1)
    with pytest.raises(ValueError, match=r"X\.T"):
        stanford.softmax_regression_vec(THETA, X.T, Y)


@pytest.mark.slow
def test_exercise_1c(mnist):
    pixels = np.round(mnist.train.X.astype(float) * 255) / 255
    X, y = data.add_intercept(data.standardize(pixels, pixels, 0.1)).T, mnist.train.y + 1
    start = np.zeros(785 * 9)
    f, g = stanford.softmax_regression_vec(start, X, y)
    assert (f, np.linalg.norm(g)) == pytest.approx((138155.1055797250, 127464.98538028), rel=1e-11)
    options = {"MaxIter": 200, "Display": "off"}
    _, f, exitflag, _ = minfunc(stanford.softmax_regression_vec, start, options, X.astype("f4"), y)
    assert (f, exitflag) == (pytest.approx(12173, rel=0.005), 0)
