"""Work on blocks of rows, on all cores, with answers that do not depend on how many there are."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from threading import Event
from typing import Any, TypeVar

import numpy as np

from ufldl.arrays import Theta, as_float, map_arrays

T = TypeVar("T")
Item = TypeVar("Item")

BUFFER_SIZE = 1024
"""NumPy copies shorter runs of numbers before it uses them. Its usual 8192 copies rows of maps."""

_pool: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("pool", default=None)
_within_block = ContextVar("within_block", default=False)  # where no core is free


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
    """The results of function(item), in order. No work on them outlives the `with` block.

    Waking a thread is slow, so the caller's own thread takes the first item, and takes more
    whenever it would have to wait for a result.
    """
    if len(items) == 1 or _blas() is None or _within_block.get():
        yield map(function, items)
        return
    context = copy_context()  # carries np.errstate into the threads
    context.run(_within_block.set, True)
    context.run(np.setbufsize, BUFFER_SIZE)
    futures: deque[Future[T]] = deque(Future() for _ in items)
    waiting = deque(zip(futures, items, strict=True))
    helpers: list[Future[None]] = []
    all_listed = Event()  # a Ctrl-C can come between starting a helper and adding it to `helpers`

    def work(future: Future[T], item: Item) -> None:
        try:
            future.set_result(context.copy().run(function, item))
        except BaseException as error:
            waiting.clear()
            future.set_exception(error)  # raised in its turn, so the earliest item's error wins
            if isinstance(error, KeyboardInterrupt):
                raise

    def work_while(wanted: Callable[[], bool]) -> None:
        with suppress(IndexError):  # no item is left
            while wanted():
                work(*waiting.popleft())

    def help_out() -> None:
        all_listed.wait()
        if waiting:
            # MKL and OpenMP keep a limit for each thread. With no `with`, it stays set in this one.
            blas_threads(1)
            work_while(lambda: True)

    def results() -> Iterator[T]:
        while futures:
            work_while(lambda: not futures[0].done())
            yield futures.popleft().result()

    with same_threads() as (pool, threads), blas_threads(1):  # BLAS's idle threads would spin
        try:
            first = waiting.popleft()
            helpers += (pool.submit(help_out) for _ in range(min(threads - 1, len(waiting))))
            all_listed.set()
            work(*first)
            yield results()
        finally:
            waiting.clear()
            all_listed.set()
            wait([helper for helper in helpers if not helper.cancel()])


@contextmanager
def same_threads() -> Iterator[tuple[ThreadPoolExecutor, int]]:
    """A pool, and the cores to use. Its threads last until the outermost `with` ends."""
    if shared := _pool.get():
        yield shared
        return
    threads = usual_threads()
    pool = ThreadPoolExecutor(max(threads - 1, 1))
    token = _pool.set((pool, threads))
    try:
        yield pool, threads
    finally:
        _pool.reset(token)
        pool.shutdown(cancel_futures=True)


def keep_freed_memory() -> None:
    """Make Linux's allocator keep each step's arrays for the next, and not clear new pages."""
    np.empty(32_000_000, np.uint8)  # it keeps blocks up to the size of the largest that was freed


def blas_threads(count: int) -> AbstractContextManager[Any]:
    """Give BLAS this many threads for a while."""
    return nullcontext() if _blas() is None else _blas().limit(limits=count)


def usual_threads() -> int:
    """BLAS's own choice, from OMP_NUM_THREADS and the like. Apple's Accelerate cannot be asked."""
    if _blas() is None:
        return 1
    counts = [library.num_threads for library in _blas().lib_controllers]
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(counts, default=0) or (int(asked) if asked.isdecimal() else 0) or os.cpu_count() or 1


@cache
def blas_kernels() -> set[str]:
    """The names of the processors that OpenBLAS has chosen its code for."""
    libraries = [] if _blas() is None else _blas().lib_controllers
    return {getattr(library, "architecture", "") for library in libraries}


@cache
def _blas() -> Any:
    """What controls the threads of BLAS, or None where all the work must stay in one thread."""
    if sys.platform == "emscripten":  # Python in a browser
        return None
    try:
        import scipy.linalg  # noqa: F401  # SciPy may bring a BLAS of its own
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return None
    return ThreadpoolController().select(user_api="blas")
