"""Running copies of a program for a bounded amount of work, and scoring what they return.

Work is counted in lines run, not in seconds, so a busy machine gives the same message.
"""

import sys
import time
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np

from ufldl.classroom.checker.attempt import Outcome, same
from ufldl.classroom.checker.cases import AnswerKey, Case
from ufldl.classroom.checker.search.program import Program
from ufldl.classroom.checker.trial import Trial
from ufldl.classroom.checker.watching import LineLimitReached, is_own
from ufldl.classroom.exercise import Function

BUDGET = 500_000
"""The work of one search: about a second."""
OVERHEAD = 120
"""What it takes to make, copy and compare one try, in the same units."""
LAST_RESORT = 15
"""Seconds of processor time, for code whose single lines are very slow."""
LONGEST_RUN, LARGEST_VALUE = 100_000, 4_000_000  # in lines, and in bytes

UNCHANGED = "arguments"
"""Leaving the arguments as they were counts as one more part of a right result."""


@dataclass(frozen=True)
class Score:
    """How near one run came to the right result."""

    right: frozenset[str]  # the parts that are right
    solved: bool
    stage: int  # 0 if it raised, 1 if the result has the wrong form or shape, and otherwise 2
    reach: int  # how many different lines it ran
    steps: int  # how many of the reference's values it holds, whatever their scale
    fingerprint: object  # equal for runs that end alike


class Bench:
    """The case on which edits are tried, and the cases on which a repair must hold as well."""

    def __init__(self, key: AnswerKey, case: Case, spent: float = 0) -> None:
        self.key, self.case, self.spent = key, case, spent
        self._deadline = time.process_time() + LAST_RESORT
        self._limits = LONGEST_RUN, LARGEST_VALUE
        self._held: list[Any] = []
        self._reached: set[int] = set()
        self._lines = self._largest = 0

    @property
    def exhausted(self) -> bool:
        return self.spent > BUDGET or time.process_time() > self._deadline

    @cached_property
    def steps(self) -> list[Any]:
        """The reference's values in this case, its arguments and results among them."""
        expected = self.key.take_apart(self.case.answer, self.case).values()
        return [*self.key.steps(self.case), *filter(is_real, expected)]

    def trial(self, function: Function, case: Case | None = None, tight: bool = False) -> Trial:
        """One run, which is stopped if it goes on too long or holds too much."""
        case = case or self.case
        lines, size = self._limits if case is self.case else (LONGEST_RUN, LARGEST_VALUE)
        lines *= 1 if tight else 20  # a run that is watched takes more
        call, result, error = deepcopy(case.call), None, None
        before = sys.gettrace()
        sys.settrace(self._tracer(lines, size))
        try:
            result = call.to(function)
        except (Exception, SystemExit, LineLimitReached) as raised:
            error = raised
        finally:
            sys.settrace(before)
        self.spent += OVERHEAD + self._lines + self._largest / 1000
        intact = same((case.call.args, case.call.kwargs), (call.args, call.kwargs))
        raised_name = type(error).__name__ if error else ""
        outcome = Outcome(result, raised_name, [] if intact else [UNCHANGED], error=error)
        return Trial(self.key, case, outcome)

    def fit_limits_to(self, program: Program) -> None:
        """Allow edits a few times what the program takes. One that raised may need more."""
        raised = self.trial(program.runnable()).outcome.raised
        self._limits = 4 * self._lines + (12_000 if raised else 2000), 4 * self._largest + 16_000

    def score(self, program: Program) -> Score:
        trial = self.trial(program.runnable(_modest=_modest), tight=True)
        self.spent += program.heft / 500
        right = right_parts(trial)
        shapes = [array.shape for array in trial.expected.values()]
        stage = 1 + ([array.shape for array in trial.actual.values()] == shapes)
        held = frozenset(
            map(likeness, filter(is_small_real, [*self._held[-60:], *trial.actual.values()]))
        )
        ending = [f"{a.sum():.9g}{a.shape}" for a in trial.actual.values() if is_real(a)]
        return Score(
            right,
            len(right) > len(trial.expected),
            0 if trial.outcome.raised else stage,
            0 if isinstance(trial.outcome.error, LineLimitReached) else len(self._reached),
            len(held & self.likenesses),
            (*ending, len(right)) if ending else (str(trial.outcome.error), held),
        )

    def holds(self, program: Program, parts: Collection[str], cases: Sequence[Case]) -> bool:
        """Whether these parts, or else all parts, are right in each of these cases."""
        for case in cases:
            trial = self.trial(program.runnable(_modest=_modest), case)
            wrong = {*trial.wrong, *trial.outcome.changed}
            if trial.outcome.raised or (wrong.intersection(parts) if parts else wrong):
                return False
        return True

    @cached_property
    def likenesses(self) -> set[object]:
        """Those of the reference's values, of their first rows, and of simple multiples."""
        m, steps = self.case.m, self.steps
        steps = [*steps, *(step[0] for step in steps if step.ndim > 1 and len(step) == m)]
        numbers = [step for step in steps if step.size == 1]
        factors = 2, 1 / 2, m, 1 / m, 2 * m
        return {
            *map(likeness, steps),
            *(likeness(f * number) for f in factors for number in numbers),
        }

    def _tracer(self, most_lines: int, most_bytes: int) -> Any:
        self._held, self._reached, self._lines, self._largest = [], set(), 0, 0
        last = 0

        def on_call(frame: FrameType, event: str, argument: Any) -> Any:
            self._lines += 1
            if self._lines > most_lines:
                raise LineLimitReached
            return on_line if is_own(frame.f_code.co_filename) else None

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal last
            self._lines += 1
            if event == "return":
                self._held += frame.f_locals.values()
            elif event == "line":
                # Before each new line, and each time round a loop, where a value can double.
                if frame.f_lineno <= last or frame.f_lineno not in self._reached:
                    self._reached.add(frame.f_lineno)
                    self._lines += 2
                    self._largest = max(self._largest, 0, *map(_bytes, frame.f_locals.values()))
                    if self._lines > most_lines or self._largest > most_bytes:
                        raise LineLimitReached
                last = frame.f_lineno
            return on_line

        return on_call


def right_parts(trial: Trial) -> frozenset[str]:
    if trial.outcome.raised:
        return frozenset()
    return frozenset({UNCHANGED, *trial.expected}).difference(trial.wrong, trial.outcome.changed)


def is_real(value: Any) -> bool:
    """Whether a value is a float or an array of floats: a quantity, and not a size or an index."""
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def is_small_real(value: Any) -> bool:
    return is_real(value) and not is_large(value)


def is_large(value: Any) -> bool:
    """Whether this is too much to copy or compare, as a data set from the notebook would be."""
    return _bytes(value) > LARGEST_VALUE


def likeness(value: Any) -> object:
    """What stays the same when an array is rearranged or scaled, or a number's sign is changed."""
    sizes = np.abs(np.asarray(value)).ravel()
    total = sizes.sum()
    return sizes.size, f"{total * total / sizes.dot(sizes) if sizes.size > 1 else total:.7g}"


def _bytes(value: Any) -> int:
    return value.nbytes if type(value) is np.ndarray else sys.getsizeof(value)


def _modest(value: Any) -> Any:
    """Stops an edit that makes a large whole number, which could become the size of an array."""
    if isinstance(value, int | np.integer) and abs(int(value)) > 2000:
        raise LineLimitReached
    return value
