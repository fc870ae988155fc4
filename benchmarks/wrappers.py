"""What `blocked` and `minimize` do for a plain function, and what it costs to start up."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy.optimize

from benchmarks.harness import Row, race
from ufldl import data, minfunc, stanford
from ufldl.experiments.classification import softmax
from ufldl.optimize import blocked


def learners_softmax(theta, X, y):
    scores = X @ theta
    scores = scores - scores.max(axis=1, keepdims=True)
    P = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    cost = -np.log(P[np.arange(len(y)), y]).mean()
    P[np.arange(len(y)), y] -= 1
    return cost, X.T @ P / len(y)


def run() -> Iterator[Row]:
    mnist = data.load("mnist")
    yield from exercise_1c(mnist)
    X, y = data.add_intercept(mnist.train.X), mnist.train.y
    theta = np.random.default_rng(0).normal(0, 0.01, (785, 10))
    for m, dtype, target in (
        (60_000, np.float32, 2.5),
        (60_000, np.float64, None),
        (2000, np.float32, 1),
        (100, np.float32, 1),
        (100, np.float64, None),
    ):
        calls = min(2000, 600_000 // m)
        contenders = {
            "ufldl": partial(
                repeat, calls, blocked(learners_softmax), theta, X[:m].astype(dtype), y[:m]
            ),
            "direct, float64": partial(
                repeat, calls, learners_softmax, theta, X[:m].astype(float), y[:m]
            ),
        }
        seconds = {name: total / calls for name, total in race(contenders).items()}
        yield Row(f"blocked, a learner's softmax, {m:,} rows of {dtype.__name__}", seconds, target)
    for work, arguments in (
        ("import ufldl", ["-c", "import ufldl"]),
        ("ufldl --help", ["-m", "ufldl", "--help"]),
    ):
        contenders = {
            "ufldl": partial(python, *arguments),
            "import scipy.optimize": partial(python, "-c", "import scipy.optimize"),
        }
        yield Row(work, race(contenders, repeats=7), 1 / 1.3)


def exercise_1c(mnist):
    def prepared(dtype):
        X = mnist.train.X.astype(dtype, copy=False)
        return data.add_intercept(data.standardize(X, X, 0.1))

    def plain():
        X = prepared(float)

        def objective(flat):
            theta = np.pad(flat.reshape(785, 9), [(0, 0), (0, 1)])
            cost, gradient = learners_softmax(theta, X, mnist.train.y)
            return cost, gradient[:, :-1].ravel()

        options = {"maxiter": 200, "maxcor": 100, "ftol": 0, "gtol": 0}
        scipy.optimize.minimize(
            objective, np.zeros(785 * 9), jac=True, method="L-BFGS-B", options=options
        )

    def stanford_way():
        options = {"MaxIter": 200, "Display": "off"}
        X, y = prepared(np.float32).T, mnist.train.y + 1
        minfunc(stanford.softmax_regression_vec, np.zeros(785 * 9), options, X, y)

    peer = "float64 NumPy with SciPy"
    contenders = {"ufldl": partial(softmax, mnist), "minfunc": stanford_way, peer: plain}
    seconds = race(contenders, warm_up=False)
    yield Row("Exercise 1c, 200 iterations", {"ufldl": seconds["ufldl"], peer: seconds[peer]}, 3)
    yield Row("Exercise 1c through minfunc", {"ufldl": seconds["minfunc"], peer: seconds[peer]})


def repeat(times, function, *arguments):
    for _ in range(times):
        function(*arguments)


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
