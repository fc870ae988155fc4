"""Work on blocks of rows, on all cores, with answers that do not depend on how many there are."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from ufldl.arrays import Theta, as_float, map_arrays

T = TypeVar("T")
Item = TypeVar("Item")

_cores: ContextVar[int | None] = ContextVar("cores", default=None)


def map_blocks(function: Callable[[slice], T], m: int, rows: int) -> list[T]:
    """function(block) for each block of at most `rows` of the m rows, in order."""
    with on_all_cores(function, split(m, rows)) as results:
        return list(results)


def mean_over_blocks(
    function: Callable[[slice], tuple[float, Theta]], m: int, rows: int
) -> tuple[float, Theta]:
    """The cost and gradient of all m rows, from function(block) -> that block's mean of each."""
    blocks = split(m, rows)

    def share(block: slice) -> tuple[float, Theta]:
        cost, gradient = function(block)
        weight = (block.stop - block.start) / m
        return weight * float(cost), map_arrays(lambda part: weight * as_float(part), gradient)

    with on_all_cores(share, blocks) as shares:
        cost, gradient = next(shares)
        for more_cost, more_gradient in shares:  # always in order, so rounding repeats exactly
            cost += more_cost
            gradient = map_arrays(np.add, gradient, more_gradient)
    return cost, gradient


def split(m: int, rows: int) -> list[slice]:
    """Nearly equal blocks of at most `rows` rows."""
    count = max(1, -(-m // rows))
    return [slice(*ends) for ends in pairwise(i * m // count for i in range(count + 1))]


@contextmanager
def on_all_cores(function: Callable[[Item], T], items: Sequence[Item]) -> Iterator[Iterator[T]]:
    """The results of function(item), in order. No thread outlives the `with` block."""
    if len(items) == 1:
        yield map(function, items)
        return
    with cores_to_ourselves() as cores:
        context = copy_context()  # carries np.errstate into the threads
        context.run(_cores.set, 1)  # which must not start crowds of their own
        # MKL, and OpenBLAS built on OpenMP, keep a separate limit for each thread.
        pool = ThreadPoolExecutor(cores, initializer=lambda: _blas().limit(limits=1))
        try:
            yield pool.map(lambda item: context.copy().run(function, item), items)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def cores_to_ourselves() -> Iterator[int]:
    """Hold BLAS to one thread, since its idle threads spin. Yields the cores that we may use."""
    with blas_threads(1) as usual_threads:
        # BLAS has already worked that out, from OMP_NUM_THREADS and the like.
        cores = _cores.get() or usual_threads
        token = _cores.set(cores)
        try:
            yield cores
        finally:
            _cores.reset(token)


@contextmanager
def blas_threads(count: int) -> Iterator[int]:
    """Give BLAS this many threads for a while. Yields the number that it had."""
    counts = [library.num_threads for library in _blas().lib_controllers]
    with _blas().limit(limits=count):
        yield max(counts, default=0) or _threads_asked_for()


def _threads_asked_for() -> int:
    """For a BLAS that cannot be asked, such as Apple's Accelerate."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return (int(asked) if asked.isdecimal() else 0) or os.cpu_count() or 1


@cache
def _blas() -> Any:
    import_module("scipy.linalg")  # SciPy may bring a BLAS of its own
    return ThreadpoolController().select(user_api="blas")
