"""One call of a learner's function, beside the reference's answer to the same arguments."""

import inspect
import io
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from typing import Any

import numpy as np

from ufldl.classroom.checker.results import FormError, Parts, agree, parts_agree, take_apart
from ufldl.classroom.checker.watching import recording_calls, was_called
from ufldl.classroom.exercise import Call, Exercise, Function


class Trial:
    """All that was seen when `function` ran on a copy of the arguments for m examples."""

    def __init__(self, function: Function, exercise: Exercise, call: Call, m: int) -> None:
        self.exercise, self.call, self.m = exercise, call, m
        with quietly():
            self.answer = deepcopy(call).to(exercise.reference)
        self.expected = self.take_apart(self.answer)
        self.attempt = Attempt(function, call)
        self.actual: Parts = {}
        self.form_error = ""
        try:
            self.actual = self.take_apart(self.attempt.result)
        except FormError as error:
            self.form_error = str(error)

    def take_apart(self, result: Any) -> Parts:
        return take_apart(result, self.answer, self.exercise.parts)

    def is_right(self, part: str) -> bool:
        return part in self.actual and agree(
            self.actual[part], self.expected[part], self.exercise.tolerance
        )

    @property
    def passed(self) -> bool:
        right = parts_agree(self.actual, self.expected, self.exercise.tolerance)
        return right and not self.attempt.error

    @property
    def solutions_called(self) -> list[Function]:
        solutions = (self.exercise.reference, *self.exercise.twins)
        return [solution for solution in solutions if was_called(solution, self.attempt.called)]

    @property
    def changed_arguments(self) -> list[str]:
        before, after = self.named(self.call), self.named(self.attempt.call)
        return [name for name in before if not _same(before[name], after[name])]

    def named(self, call: Call) -> dict[str, Any]:
        """The arguments under the names that the reference gives them."""
        signature = inspect.signature(self.exercise.reference)
        return dict(call.to(signature.bind).arguments)


class Attempt:
    """What came of calling a function on a copy of some arguments."""

    def __init__(self, function: Function, call: Call) -> None:
        self.call = deepcopy(call)
        self.result: Any = None
        self.error: BaseException | None = None
        with quietly() as (printed, self.warnings), recording_calls() as self.called:
            try:
                self.result = self.call.to(function)
            except (Exception, SystemExit) as error:
                self.error = error
                traceback.clear_frames(error.__traceback__)  # they may hold all the memory
        self.printed = printed.getvalue()


@contextmanager
def quietly() -> Iterator[tuple[io.StringIO, list[warnings.WarningMessage]]]:
    """Collect what is printed and warned, whatever the caller has asked warnings to do."""
    printed = io.StringIO()
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        _displays_as_text(printed),
        np.errstate(all="warn", under="ignore"),
        warnings.catch_warnings(record=True) as warned,
    ):
        warnings.simplefilter("always")
        yield printed, warned


@contextmanager
def _displays_as_text(printed: io.StringIO) -> Iterator[None]:
    """In a notebook, `display` goes around stdout, and would show the secret inputs."""
    if "IPython" not in sys.modules:
        yield
        return
    from IPython.utils.capture import capture_output

    with capture_output(stdout=False, stderr=False) as captured:
        yield
    printed.writelines(f"{output.data.get('text/plain', '')}\n" for output in captured.outputs)


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, Mapping):
        return set(before) == set(after) and all(_same(before[k], after[k]) for k in before)
    if isinstance(before, tuple | list):
        return len(before) == len(after) and all(map(_same, before, after))
    if not isinstance(before, np.ndarray):
        return True
    if before.dtype.kind != "f" or not isinstance(after, np.ndarray):
        return np.array_equal(before, after)
    # Adding a step to an entry and taking it away again restores it, but for rounding.
    return agree(after, before, tolerance=1e-12)
