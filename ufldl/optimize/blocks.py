"""`blocked`: the same objective, faster, by working on a few rows at a time on every core."""

import math
import zlib
from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, Theta, as_float, map_arrays
from ufldl.optimize.bookkeeping.flat import FlatObjective, in_float64, plain
from ufldl.optimize.differences import nudged, relative_error
from ufldl.optimize.parallel import mean_over_blocks, on_all_cores, split

BLOCK_BYTES = 6_000_000  # still in the cache when the gradient needs the rows again
MOST_ROWS = 8192  # so that narrow data is also shared among the cores
REGISTER = 16  # numbers that a processor works on at once, so a multiple of it wastes nothing


def rows_per_block(row_bytes: int, least: int = 32) -> int:
    """How many rows to work on at a time. They should fit in the cache.

    row_bytes: the memory that the work takes for one row, with its intermediate results.
    least: the fewest rows that are worth a block, since each block has a fixed cost.
    """
    return max(min(BLOCK_BYTES // max(row_bytes, 1), MOST_ROWS), least)


def blocked(objective: Objective, rows: int | None = None, check: bool = True) -> Objective:
    """An objective with the same values, evaluated in blocks of rows on all cores.

    objective: its cost must be a mean over rows. Each argument that has as many rows as the first
    is split. Float32 data is worked on in float32, even if theta is float64.
    rows: the size of a block, for models whose work is not in proportion to their data.
    check: whether to try each new data set in two different sets of blocks, and refuse a cost on
    which they disagree, such as a sum or a weighted mean. That takes two evaluations in float64.
    """
    if rows is not None and rows < 1:
        raise ValueError(f"A block needs at least 1 row, not {rows}.")
    checked: set[int] = set()

    def blocked_objective(theta: Theta, *data: Any) -> tuple[float, Theta]:
        arrays = as_rows(data)
        m, single = len(arrays[0]), arrays[0].dtype == np.float32
        block_rows = rows or rows_per_block(arrays[0][:1].nbytes, least=256)
        working = map_arrays(lambda a: np.asarray(a, np.float32), theta) if single else theta
        if m <= block_rows:
            cost, gradient = objective(working, *arrays)
        else:
            if check and (mark := hash(tuple(map(_fingerprint, arrays)))) not in checked:
                _require_mean_over_rows(objective, theta, arrays, block_rows)
                checked.add(mark)
            cost, gradient = mean_over_blocks(
                lambda block: objective(working, *take_rows(arrays, block)), m, block_rows
            )
        if single:
            gradient = map_arrays(lambda g, t: np.asarray(g, as_float(t).dtype), gradient, theta)
        return cost, gradient

    return blocked_objective


def in_blocks(function: Callable[[Array], Array], X: Array, rows: int | None = None) -> Array:
    """function(X), worked out a few rows at a time on all cores, so that it needs little memory.

    function: gives one row of its answer for each row that it is given.
    X: the examples, one a row.  rows: the most in a block; about 6 MB of them by default.
    """
    X = plain(X)
    rows = rows or rows_per_block(8 * X[:1].size)
    unit = REGISTER if rows >= 2 * REGISTER else 1
    units = split(math.ceil(len(X) / unit), rows // unit)
    blocks = [slice(unit * block.start, unit * block.stop) for block in units]
    answer: list[Array] = []
    allocating = Lock()

    def fill(block: slice) -> None:  # in its own thread, so that finished parts cannot pile up
        part = function(X[block])
        with allocating:
            if not answer:
                answer.append(np.empty((len(X), *part.shape[1:]), part.dtype))
        answer[0][block] = part

    with on_all_cores(fill, blocks) as filling:
        list(filling)
    return answer[0]


def as_rows(data: Sequence[Any]) -> list[Any]:
    """The data, with each item that has a row for each example as an array."""
    data = [plain(item) for item in data]
    lengths = [np.shape(item)[:1] for item in data]
    if not data or lengths[0] in ((), (0,)):
        raise ValueError("This needs examples to work on: pass them after theta, as X, y.")
    if len(data) == 2 and lengths[1] not in ((), lengths[0]):
        raise ValueError(f"X has {len(data[0])} rows, but y has {len(data[1])}.")
    return [np.asarray(item) if np.shape(item)[:1] == lengths[0] else item for item in data]


def take_rows(data: Sequence[Any], rows: slice | Array) -> list[Any]:
    m = len(data[0])
    return [item[rows] if np.shape(item)[:1] == (m,) else item for item in data]


def _fingerprint(item: Any) -> Any:
    """Enough to tell data sets apart: all of a column of labels or weights, some rows of X."""
    if not isinstance(item, np.ndarray) or not item.ndim:
        return repr(item) if np.isscalar(item) else None
    stride = 1 if item.size == len(item) else 1 + item.nbytes // 250_000
    return item.shape, zlib.crc32(item[::stride].tobytes())


def _require_mean_over_rows(objective: Objective, theta: Theta, data: list[Any], rows: int) -> None:
    """A mean over rows is the same however all the rows are dealt into blocks. Little else is."""
    m = len(data[0])
    order = np.random.default_rng(0).permutation(m)
    flat = FlatObjective(objective, map_arrays(lambda a: np.asarray(a, float), theta), ())

    def on_rows(chosen: slice | Array) -> tuple[float, Array]:
        point = flat(x, *map(in_float64, take_rows(data, chosen)))
        return point.cost, point.gradient

    # Away from theta if we can, since a penalty that depends on m would hide at zero.
    for distance in 1, 1e-3, 0:
        x = nudged(flat.start, distance)
        cost, gradient = mean_over_blocks(on_rows, m, rows)
        if np.isfinite(cost):
            break
    other_cost, other_gradient = mean_over_blocks(lambda block: on_rows(order[block]), m, 2 * rows)
    if abs(cost - other_cost) > 1e-6 * abs(cost) + 1e-15 or (
        relative_error(gradient, other_gradient) > 1e-5 and np.abs(gradient).max() > 1e-10
    ):
        raise ValueError(
            "blocked needs a cost that is a mean over the rows, and this one is not: it changes "
            "with how the rows are cut into blocks. Is it a sum, or does a term depend on m or on "
            "all the rows together? For a weighted mean, pass w / w.mean() and divide by len(w), "
            "not by w.sum(). Add any penalty outside: with_weight_decay(blocked(objective), decay)."
        )
