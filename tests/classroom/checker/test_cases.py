"""Checking from recorded cases, and judging apart from running."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.classroom.checker.solutions import written
from ufldl import check
from ufldl.classroom.checker.attempt import observe
from ufldl.classroom.checker.cases import AnswerKey, record
from ufldl.classroom.checker.diagnosis import verdict
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.mistakes import SIGN_MISTAKES
from ufldl.classroom.registry import find_exercise

RIDGE = """
def ridge_cost(theta, X, y, decay):
    error = X @ theta - y
    return (np.mean(error**2) + decay * theta @ theta) / 2, X.T @ error / len(y) + decay * theta
"""


@pytest.fixture(scope="module")
def recorded():
    def inputs(rng, m):
        return rng.normal(size=3), rng.normal(size=(m, 3)), rng.normal(size=m), rng.uniform(0.1, 1)

    # Neither a function from a cell nor a local one can be pickled, so none is left in the key.
    exercise = Exercise(written(RIDGE), inputs, mistakes=SIGN_MISTAKES, vectorized=True)
    return pickle.loads(pickle.dumps(record(exercise)))


@pytest.mark.parametrize(
    ("old", "new", "mistake", "lines"),
    [
        ("", "", None, []),
        ("/ len(y)", "/ len(theta)", "wrong-variable", [3]),
        ("return (", "return -(", "cost-sign", [3]),
        ("X @ theta - y", "np.array([x @ theta for x in X]) - y", "not-vectorized", [2]),
    ],
)
def test_a_recorded_exercise_is_diagnosed_with_its_solution_absent(
    recorded, old, new, mistake, lines
):
    report = check(written(RIDGE.replace(old, new)), recorded)
    assert (report.mistake, list(report.lines)) == (mistake, lines)


def test_a_recorded_exercise_takes_no_secret(recorded):
    with pytest.raises(ValueError, match="no secret"):
        check(written(RIDGE), recorded, secret=1)


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("return np.sqrt(np.mean((predicted - y) ** 2))", None),
        ("return np.mean(predicted - y)", "unknown"),
        ("predicted -= y; return np.sqrt(np.mean(predicted**2))", "mutates-input"),
        ("return np.mean([(a - b) ** 2 for a, b in zip(predicted, y)]) ** 0.5", "not-vectorized"),
        (
            "from ufldl.models import metrics; return metrics.rms_error(predicted, y)",
            "uses-reference",
        ),
        ("raise NotImplementedError", "not-implemented"),
        ("return 1 / 0", "raises"),
    ],
)
def test_the_verdict_is_reached_from_plain_data(body, mistake):
    key = AnswerKey(find_exercise("rms_error"), "the secret")
    sent = pickle.dumps(key.questions)
    assert b"the secret" not in sent
    observed = observe(written(f"def rms_error(predicted, y): {body}"), pickle.loads(sent))
    assert verdict(key, json.loads(json.dumps(observed))) == mistake


def test_a_cost_of_one_entry_passes_as_it_does_in_the_optimisers():
    def linear_cost(theta, X, y):
        error = X @ theta - y
        return np.array([error @ error / (2 * len(y))]), X.T @ error / len(y)

    assert check(linear_cost)


def test_the_fault_of_a_debugging_exercise_is_not_given_away():
    def faulty(z):
        return 1 / 1 + np.exp(-z)

    exercise = replace(find_exercise("sigmoid"), starter=faulty)
    untouched = check(written("def sigmoid(z): return 1 / 1 + np.exp(-z)"), exercise)
    assert (untouched.mistake, untouched.lines, untouched.repair) == ("not-repaired", [], "")
    assert check(written("def sigmoid(z): return 1 / (1 - np.exp(-z))"), exercise).mistake == "sign"
