"""How the time of each feature grows when its input is ten times as large.

A use is a function use(scale, folder) in `uses/`. It makes an input of its usual size times
`scale`, and yields the work to be timed. Set USES to a word of their names to run only some.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Row, race
from benchmarks.uses import book, classroom, commands, functions, notebooks


def run() -> Iterator[Row]:
    for interface in functions, commands, classroom, notebooks, book:
        for use in interface.USES:
            if os.environ.get("USES", "") in f"{interface.__name__}.{use.__name__}":
                usual, large = seconds(use, 1), seconds(use, 10)
                times = {"ufldl": large, "at the usual size": usual}
                yield Row(use.__doc__.rstrip("."), times, 1 / 10, f"{large / usual:.1f} times")


def seconds(use: Callable, scale: int) -> float:
    """One run, since some work changes the files that it is given."""
    with tempfile.TemporaryDirectory() as folder, contextmanager(use)(scale, Path(folder)) as work:
        return race({"it": work}, repeats=1, warm_up=False)["it"]
