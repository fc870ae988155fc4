"""Watching a learner's function run: what it calls, and how many lines it takes."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FrameType
from typing import Any

from ufldl.classroom.exercise import Function


class LineLimitReached(BaseException):
    """Stops a traced function. It is not an Exception, so the function will not catch it."""


@contextmanager
def recording_calls() -> Iterator[dict[int, CodeType]]:
    """The code of each Python function called inside the block, or on a thread that it starts."""
    called: dict[int, CodeType] = {}

    def record(frame: FrameType, event: str, argument: Any) -> None:
        called[id(frame.f_code)] = frame.f_code

    with _tracing(record):
        yield called


def count_lines(run: Callable[[], object], limit: float) -> int:
    """How many lines of Python run() takes. It is cut short at the limit."""
    lines = 0

    def count(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += event == "line"
        if lines >= limit:
            raise LineLimitReached
        return count

    with suppress(LineLimitReached, Exception, SystemExit), _tracing(count):
        run()
    return lines


def was_called(function: Function, called: dict[int, CodeType]) -> bool:
    """Whether this very function ran, under any name or wrapper. A copy of its text is not it."""
    own = getattr(inspect.unwrap(function), "__code__", None)
    return any(
        code == own and code.co_filename == own.co_filename for code in called.values() if own
    )


@contextmanager
def _tracing(tracer: Any) -> Iterator[None]:
    before, before_on_threads = sys.gettrace(), threading.gettrace()  # a debugger's, perhaps
    threading.settrace(tracer)
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(before)
        threading.settrace(before_on_threads)
