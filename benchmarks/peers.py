"""scikit-learn and PyTorch on the problem that `fit` solves, each at its best."""

import contextlib
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from ufldl import data
from ufldl.models import logistic, softmax
from ufldl.optimize import blocked, minimize, with_weight_decay

GAP = 1e-4  # every contender must come this close to the minimum, relative to it


@dataclass
class Problem:
    """Mean cross-entropy plus (decay / 2) |W|^2. Two classes make it logistic regression."""

    X: np.ndarray
    y: np.ndarray
    decay: float

    @cached_property
    def binary(self):
        return self.y.max() == 1

    def fit(self):
        return (logistic if self.binary else softmax).fit(self.X, self.y, self.decay).theta

    @cached_property
    def objective(self):
        cost = logistic.logistic_cost if self.binary else softmax.softmax_cost
        objective = with_weight_decay(blocked(cost), self.decay)
        X = data.add_intercept(self.X.astype(float))
        return lambda theta: objective(theta, X, self.y)

    @cached_property
    def minimum(self):
        """From plain L-BFGS in float64, which goes on from where `fit` stopped."""
        return minimize(self.objective, self.fit(), gradient_tol=1e-8, max_iter=50).cost

    def gap(self, theta):
        return self.objective(np.asarray(theta, float))[0] / self.minimum - 1


def best_scikit_learn(problem: Problem, solvers: list[str], limit: float) -> dict[str, Callable]:
    """The fastest of the solvers, at the loosest tolerance that comes close enough.

    There is none if each has used half as much again as `limit` seconds and is still too far off.
    """
    best_seconds, best = 1.5 * limit, {}
    for solver in solvers:
        # Newton's method keeps nothing between steps, so it can go on from the last tolerance.
        resumes = solver == "newton-cg" and limit > 1
        model, spent = _scikit_learn(problem, solver, resumes), 0.0
        for tolerance in 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7, 1e-8:
            work = partial(_fit, problem, model, tolerance)
            seconds = _seconds(work)
            if seconds < 0.1 and not resumes:  # too short to judge by one run
                seconds = min(_seconds(work) for _ in range(5))
            spent = spent * resumes + seconds
            if spent > best_seconds:
                break
            theta = np.vstack([model.intercept_, model.coef_.T])
            if problem.gap(theta[:, 0] if problem.binary else theta) <= GAP:
                afresh = partial(_fit, problem, model.set_params(warm_start=False), tolerance)
                best_seconds, best = spent, {f"scikit-learn {solver}": afresh}
                break
    return best


def best_pytorch(problem: Problem) -> tuple[Callable, float]:
    """LBFGS and its time. It stops the moment that it is close enough: it is told the minimum."""
    work = partial(_pytorch, problem, problem.minimum * (1 + GAP))
    _pytorch(problem, goal=np.inf)  # warms it up
    started = time.perf_counter()
    theta = work()
    seconds = time.perf_counter() - started
    assert problem.gap(theta) <= 1.05 * GAP, "PyTorch stopped short of the minimum"
    return work, seconds


def _seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _scikit_learn(problem, solver, resumes):
    C = 1 / (problem.decay * len(problem.y))
    return LogisticRegression(C=C, solver=solver, warm_start=resumes, max_iter=5000)


def _fit(problem, model, tolerance):
    with warnings.catch_warnings(action="ignore"):
        model.set_params(tol=tolerance).fit(problem.X, problem.y)


def _pytorch(problem, goal):
    X, y = torch.from_numpy(problem.X), torch.from_numpy(problem.y)
    classes = () if problem.binary else (int(y.max()) + 1,)
    W = torch.zeros((*classes, X.shape[1]), dtype=X.dtype, requires_grad=True)
    b = torch.zeros(classes, dtype=X.dtype, requires_grad=True)
    loss = torch.nn.functional.cross_entropy
    if problem.binary:
        loss, y = torch.nn.functional.binary_cross_entropy_with_logits, y.to(X.dtype)
    optimiser = torch.optim.LBFGS(
        [W, b],
        max_iter=3000,
        history_size=100,
        line_search_fn="strong_wolfe",
        tolerance_grad=0,
        tolerance_change=0,
    )

    def closure():
        optimiser.zero_grad()
        cost = loss(X @ W.t() + b, y) + problem.decay / 2 * W.square().sum()
        if cost.item() <= goal:
            raise StopIteration
        cost.backward()
        return cost

    with contextlib.suppress(StopIteration):
        optimiser.step(closure)
    return np.concatenate([b.detach().numpy()[None], W.detach().numpy().T])
