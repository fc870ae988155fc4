"""Faults that no small edit repairs still get a place, and evidence that can be worked by hand."""

import re

import numpy as np
import pytest

from tests.classroom.checker.solutions import written
from ufldl import check
from ufldl.classroom.checker.search import bench

AVERAGE_ERROR = """
def linear_cost(theta, X, y):
    errors = X @ theta - y
    cost = np.mean(errors**2) / 2
    gradient = np.full(len(theta), np.mean(errors))
    return cost, gradient
"""


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(bench, "BUDGET", 30_000)


def test_a_wrong_idea_is_placed_after_the_last_right_value():
    report = check(written(AVERAGE_ERROR))
    assert (report.mistake, report.lines, report.repair) == ("astray", [4], "")
    assert "Your `errors` is right" in report.message


@pytest.mark.parametrize("has_source", [True, False])
def test_the_evidence_is_in_small_whole_numbers(has_source):
    namespace = {"np": np}
    exec(AVERAGE_ERROR, namespace)
    report = check(written(AVERAGE_ERROR) if has_source else namespace["linear_cost"])
    arguments = " ".join(re.findall(r"    (?:theta|X|y) = (.*)", report.message))
    assert set(re.findall(r"[\d.]+", arguments)) == {"1", "2", "4"}
    assert bool(report.lines) == has_source and (report.mistake == "unknown") != has_source


def test_an_overflow_is_placed_where_it_begins():
    source = """
    def softmax_probabilities(scores):
        top = np.exp(scores)
        bottom = top.sum(axis=-1, keepdims=True)
        return top / bottom
    """
    report = check(written(source))
    assert (report.mistake, report.lines[0]) == ("unstable", 2)


def test_an_overflow_that_does_no_harm_is_not_blamed():
    source = """
    def logistic_cost(theta, X, y):
        h = 1 / (1 + np.exp(-X @ theta))
        cost = -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))
        return cost, X.T @ (h - y) / len(y)
    """
    assert check(written(source)).lines == [3]


def test_a_loop_over_the_examples_is_shown():
    source = """
    def one_hot(y, K):
        Y = np.zeros((len(y), K))
        for k in range(K):
            Y[:, k] = 0
        for i, label in enumerate(y):
            Y[i, label] = 1
        return Y
    """
    report = check(written(source))
    assert (report.mistake, report.lines) == ("not-vectorized", [5])


def test_an_exception_that_nothing_repairs_gets_its_operands_and_its_meaning():
    report = check(written("def covariance(X):\n    return np.ones((5, 7)) @ np.ones(9) @ X"))
    assert report.lines == [2] and not report.repair
    assert "`np.ones((5, 7))` has shape (5, 7) and `np.ones(9)` has shape (9,)" in report.message
    assert "In a matrix product" in report.message


def test_a_large_result_is_not_dumped():
    report = check(written("def extract_patches(images, k):\n    return np.ones((4, 10, 4))"))
    assert not report.passed and len(report.message.splitlines()) <= 25
