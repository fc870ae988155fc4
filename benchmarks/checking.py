"""How long `ufldl.check` takes to answer."""

import inspect
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from benchmarks.harness import Row, race
from ufldl import check
from ufldl.arrays import Array
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.registry import all_exercises

FIRST_CHECK = "import numpy, ufldl; ufldl.check(lambda z: 1 / (1 + numpy.exp(-z)), 'sigmoid')"


def run() -> Iterator[Row]:
    # The Stanford references are adaptors around native ones, so a copy is not a learner's answer.
    exercises = [e for e in all_exercises().values() if e.lesson]
    exercises = [e for e in exercises if not hasattr(e.reference, "seal")]  # they have no solution
    for work, secret in (
        ("a right answer", None),
        ("a right answer, with secret inputs", "secret"),
    ):
        checks = {e.name: partial(check, right_answer(e), e.name, secret=secret) for e in exercises}
        slowest = max(checks, key=lambda name: seconds_for(checks[name]))
        assert checks[slowest]().passed
        note = f"slowest of {len(checks)} exercises: {slowest}"
        yield Row(f"check {work}", race({"ufldl": checks[slowest]}), note=note)
    for work, answer in (("a slip", with_a_slip), ("a wrong idea", with_a_wrong_idea)):
        wrong = partial(check, answer, "linear_cost")
        yield Row(f"check {work}", race({"ufldl": wrong}), note=f"found: {wrong().mistake}")
    start = partial(subprocess.run, [sys.executable, "-c", FIRST_CHECK], check=True)
    yield Row("start Python, import ufldl and check once", race({"ufldl": start}))


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def right_answer(exercise: Exercise) -> Callable[..., Any]:
    """The reference as if it had been typed into a notebook."""
    original = inspect.unwrap(exercise.reference)
    code = original.__code__.replace(co_filename="<notebook>")
    copy = FunctionType(code, original.__globals__, argdefs=original.__defaults__)
    copy.__kwdefaults__ = original.__kwdefaults__
    return copy


def with_a_slip(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    residual = X @ theta - y
    return 1 / 2 * len(y) * np.sum(residual**2), X.T @ residual / len(y)


def with_a_wrong_idea(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """The slowest kind: no edit repairs it, so the search uses its whole budget."""
    residual = X @ theta - y
    return np.mean(residual**2) / 2, np.full(len(theta), np.mean(residual))
