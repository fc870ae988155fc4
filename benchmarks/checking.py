"""How long `ufldl.check` takes to answer. The aim is under a second for every exercise."""

import inspect
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType
from typing import Any

from benchmarks.harness import Row, race
from ufldl import check
from ufldl.arrays import map_arrays
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.registry import all_exercises

FIRST_CHECK = "import numpy, ufldl; ufldl.check(lambda z: 1 / (1 + numpy.exp(-z)), 'sigmoid')"


def run() -> Iterator[Row]:
    # The Stanford references are adaptors around native ones, so a copy is not a learner's answer.
    exercises = [e for e in all_exercises().values() if e.lesson]
    for work, answer, secret in (
        ("a right answer", right_answer, None),
        ("a right answer, with secret inputs", right_answer, "secret"),
        ("a wrong answer that fits no known mistake", wrong_answer, None),
    ):
        checks = {e.name: partial(check, answer(e), e.name, secret=secret) for e in exercises}
        slowest = max(checks, key=lambda name: seconds_for(checks[name]))
        assert checks[slowest]().passed == (answer is right_answer)
        note = f"slowest of {len(checks)} exercises: {slowest}"
        yield Row(f"check {work}", race({"ufldl": checks[slowest]}), note=note)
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


def wrong_answer(exercise: Exercise) -> Callable[..., Any]:
    """The slowest kind to diagnose: every mistake, and every pair, is tried in vain."""
    right = right_answer(exercise)

    def spoil(result: Any) -> Any:
        if isinstance(result, tuple | list):
            return [spoil(part) for part in result]
        return map_arrays(lambda array: array + 0.123, result)

    return lambda *args, **kwargs: spoil(right(*args, **kwargs))
