"""Every tool gives a frame the result that it gives the same numbers as an array."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ufldl import check_gradient, minfunc, minimize
from ufldl.optimize import adam, blocked, gradient_descent, in_blocks, sgd

pd = pytest.importorskip("pandas")

rng = np.random.default_rng(0)
X = np.column_stack([np.ones(50), rng.normal(size=50), rng.integers(2, size=50)])
y = X @ [1, 2, 3] + rng.normal(size=50)
FRAME = pd.DataFrame(X, columns=["one", "size", "flag"], index=rng.permutation(50))


def written_for_arrays(theta, X, y):
    residual = np.sum(X[:, :] * theta, axis=1) - y
    return np.mean(np.cosh(residual / 9)), X.T @ np.sinh(residual / 9) / (9 * len(y))


def ends_at(optimiser):
    return lambda *problem: optimiser(*problem).theta


@pytest.mark.parametrize(
    "tool",
    [
        *map(ends_at, [minimize, gradient_descent, partial(sgd, batch_size=8), adam]),
        lambda f, theta, *data: minfunc(f, theta, {"Display": "off"}, *data)[0],
        lambda f, *problem: blocked(f, rows=8)(*problem)[1],
        lambda f, theta, X, y: in_blocks(lambda rows: np.exp(rows[:, 1:]), X, rows=8),
        lambda *problem: [entry.numerical for entry in check_gradient(*problem).entries],
    ],
)
@pytest.mark.parametrize("frame", [FRAME, FRAME.astype({"flag": bool}), FRAME.convert_dtypes()])
def test_a_frame_works_as_its_array_does(tool, frame):
    expected = tool(written_for_arrays, np.zeros(3), X, y)
    assert_allclose(tool(written_for_arrays, np.zeros(3), frame, pd.Series(y)), expected, 1e-6)


@pytest.mark.parametrize("tool", [minimize, sgd, check_gradient])
def test_a_masked_value_is_missing(tool):
    with pytest.raises(ValueError, match="NaN in the data"):
        tool(written_for_arrays, np.zeros(3), np.ma.masked_greater(X, 1.5), y)
