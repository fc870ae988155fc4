"""Watching a learner's function run: what it calls, and how many lines it takes."""

import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ufldl.classroom.exercise import Function

LIBRARIES = (
    str(Path(__file__).parents[2]) + os.sep,
    str(Path(np.__file__).parents[1]) + os.sep,
    str(Path(os.__file__).parent) + os.sep,
    "<frozen",
)


@cache
def is_own(filename: str) -> bool:
    """Whether code from this file is the learner's, and not Python's or a library's."""
    return not filename.startswith(LIBRARIES) and "site-packages" not in filename


class LineLimitReached(BaseException):
    """Stops a traced function. It is not an Exception, so the function will not catch it."""


@contextmanager
def recording_calls() -> Iterator[dict[int, CodeType]]:
    """The code of each Python function called inside the block, or on a thread that it starts."""
    called: dict[int, CodeType] = {}

    def record(frame: FrameType, event: str, argument: Any) -> None:
        called[id(frame.f_code)] = frame.f_code

    with tracing(record):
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

    with suppress(LineLimitReached, Exception, SystemExit), tracing(count):
        run()
    return lines


def values_on_the_way(run: Callable[[], object], most: int = 400) -> list[Any]:
    """The first distinct arrays of floats that any function holds or returns during run()."""
    values: dict[tuple[Any, bytes], Any] = {}

    def look(frame: FrameType, event: str, returned: Any) -> Any:
        for value in (*frame.f_locals.values(), returned):
            if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype == float):
                array = np.array(value)
                values.setdefault((array.shape, array.tobytes()), array)
        if len(values) >= most:
            raise LineLimitReached
        return look

    with suppress(LineLimitReached), tracing(look):
        run()
    return list(values.values())


def was_called(function: Function, called: Mapping[int, CodeType]) -> bool:
    """Whether this very function ran, under any name or wrapper. A copy of its text is not it."""
    own = getattr(inspect.unwrap(function), "__code__", None)
    return any(
        code == own and code.co_filename == own.co_filename for code in called.values() if own
    )


@contextmanager
def tracing(tracer: Any) -> Iterator[None]:
    """Have Python report to the tracer inside the block, on any thread that it starts too."""
    before, before_on_threads = sys.gettrace(), threading.gettrace()  # a debugger's, perhaps
    threading.settrace(tracer)
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(before)
        threading.settrace(before_on_threads)
