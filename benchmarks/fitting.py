"""`fit` against scikit-learn and PyTorch, to the same objective value."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import load_iris

from benchmarks.harness import Row, race
from benchmarks.peers import GAP, Problem, best_pytorch, best_scikit_learn
from ufldl import data
from ufldl.models import softmax

# Likeliest winner first: the search drops a solver once it is slower than the best so far.
SOLVERS = ["newton-cg", "lbfgs"]
NEWTON = SOLVERS[:1]  # on ten classes of images, its lbfgs is slower still


def run() -> Iterator[Row]:
    digits = data.load("mnist").train
    yield compare(
        "softmax.fit, MNIST, decay 1e-4", Problem(digits.X, digits.y, 1e-4), 8, NEWTON, once=True
    )
    yield from bytes_against_floats(digits)
    clothes = data.load("fashion-mnist").train
    problem = Problem(clothes.X, clothes.y, 3e-4)
    yield compare("softmax.fit, Fashion-MNIST, decay 3e-4", problem, 6, NEWTON, once=True)
    problem = Problem(digits.X, digits.y, 1e-6)
    # scikit-learn's newton-cg takes over 1.5 times as long as PyTorch: too long to repeat.
    yield compare("softmax.fit, MNIST, decay 1e-6", problem, 4, solvers=[], once=True)
    problem = random_problem(m=50_000, n=200, K=100)
    yield compare("softmax.fit, random, 50,000 by 200, 100 classes", problem, 2.5)
    problem, solvers = Problem(digits.X, digits.y % 2, 1e-4), ["newton-cholesky", *SOLVERS]
    yield compare("logistic.fit, odd against even", problem, 2, solvers, once=True)
    problem = Problem(*load_iris(return_X_y=True), 1e-4)
    yield compare("softmax.fit, iris, 150 by 4", problem, 1, solvers, repeats=15)


def compare(work, problem, target, solvers=SOLVERS, repeats=3, once=False):
    """With `once`, the peers are slow enough to be timed by a single run."""
    gap = problem.gap(problem.fit())
    assert gap <= GAP, f"{work}: fit stopped {gap:.1e} above the minimum"
    pytorch, pytorch_seconds = best_pytorch(problem)
    peers = best_scikit_learn(problem, solvers, pytorch_seconds)  # which also warms it up
    note = f"we end {gap:.0e} above the minimum"
    if solvers and not peers:
        note += "; scikit-learn was stopped at 1.5 times PyTorch's time"
    if once:
        seconds = race({"ufldl": problem.fit}, 3, False) | race(peers, 1, False)
        return Row(work, seconds | {"PyTorch": pytorch_seconds}, target, note)
    contenders = {"ufldl": problem.fit, **peers, "PyTorch": pytorch}
    return Row(work, race(contenders, repeats, warm_up=False), target, note)


def bytes_against_floats(digits):
    pixels = (255 * digits.X).round().astype(np.uint8)
    for name, decay in ("default decay", None), ("decay 1e-4 on the floats' scale", 1e-4):
        contenders = {
            "ufldl": partial(softmax.fit, pixels, digits.y, decay and decay * 255**2),
            "ufldl on floats": partial(softmax.fit, digits.X, digits.y, decay),
        }
        yield Row(f"softmax.fit, MNIST as bytes, {name}", race(contenders), 1 / 1.4)


def random_problem(m, n, K):
    """Independent normal features, and labels drawn from a softmax model of them."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((m, n), dtype=np.float32)
    scores = X @ rng.standard_normal((n, K)) * 3 / np.sqrt(n)
    return Problem(X, np.argmax(scores + rng.gumbel(size=(m, K)), axis=1), 1e-4)
