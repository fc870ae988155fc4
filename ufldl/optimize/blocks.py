"""`blocked`: the same objective, faster, by working on a few rows at a time on every core."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ufldl.arrays import Array, Objective, Theta, as_float, map_arrays
from ufldl.optimize.bookkeeping.flat import FlatObjective
from ufldl.optimize.bookkeeping.parallel import mean_over_blocks, on_all_cores, split
from ufldl.optimize.differences import relative_error

BLOCK_BYTES = 6_000_000  # still in the cache when the gradient needs the rows again
PROBE_ROWS = 61  # a prime, so that it splits unevenly


def blocked(objective: Objective, rows: int | None = None) -> Objective:
    """An objective with the same values, evaluated in blocks of rows on all cores.

    The cost must be a mean over rows; a sum, say, is refused. Each argument that has as many rows
    as the first is split. Float32 data is worked on in float32, even if theta is float64.
    `rows` sets the size of a block, for models whose work is not in proportion to their data.
    """
    if rows is not None and rows < 1:
        raise ValueError(f"A block needs at least 1 row, not {rows}.")
    vetted: set[tuple[Any, ...]] = set()

    def blocked_objective(theta: Theta, *data: Any) -> tuple[float, Theta]:
        arrays = as_rows(data)
        X, shapes = arrays[0], tuple(map(np.shape, arrays))
        block_rows = rows or rows_per_block(X[:1].nbytes)
        if len(X) > block_rows and shapes not in vetted:
            _require_mean_over_rows(objective, theta, arrays)
            vetted.add(shapes)
        single = X.dtype == np.float32
        working = map_arrays(lambda a: np.asarray(a, np.float32), theta) if single else theta
        if len(X) <= block_rows:
            cost, gradient = objective(working, *arrays)
        else:
            cost, gradient = mean_over_blocks(
                lambda block: objective(working, *take_rows(arrays, block)), len(X), block_rows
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
    blocks = split(len(X), rows or rows_per_block(8 * X[:1].size, least=32))
    with on_all_cores(lambda block: function(X[block]), blocks) as parts:
        for block, part in zip(blocks, parts, strict=True):
            if block.start == 0:
                answer = np.empty((len(X), *part.shape[1:]), part.dtype)
            answer[block] = part
    return answer


def rows_per_block(row_bytes: int, least: int = 256) -> int:
    # Too few rows, and adding up the blocks' gradients costs more than finding them.
    return min(max(BLOCK_BYTES // max(row_bytes, 1), least), 8192)


def as_rows(data: Sequence[Any]) -> list[Any]:
    """The data, with each item that has a row for each example as an array."""
    lengths = [np.shape(item)[:1] for item in data]
    if not data or lengths[0] in ((), (0,)):
        raise ValueError("This needs examples to work on: pass them after theta, as X, y.")
    if len(data) == 2 and lengths[1] not in ((), lengths[0]):
        raise ValueError(f"X has {len(data[0])} rows, but y has {len(data[1])}.")
    return [np.asarray(item) if np.shape(item)[:1] == lengths[0] else item for item in data]


def take_rows(data: Sequence[Any], rows: slice | Array) -> list[Any]:
    m = len(data[0])
    return [item[rows] if np.shape(item)[:1] == (m,) else item for item in data]


def _require_mean_over_rows(objective: Objective, theta: Theta, data: Sequence[Any]) -> None:
    """Compare the objective on a few rows with the mean of its values on parts of them."""
    rng = np.random.default_rng(0)
    m = len(data[0])
    rows = np.sort(rng.choice(m, min(m, PROBE_ROWS), replace=False))
    sample = [
        item.astype(float) if getattr(item, "dtype", None) == np.float32 else item
        for item in take_rows(data, rows)
    ]
    # Away from zero, where a penalty that depends on m would hide.
    moved = map_arrays(lambda a: a + rng.uniform(0.01, 0.1, np.shape(a)), theta)
    for point in map_arrays(lambda a: np.asarray(a, float), theta), moved:
        flat = FlatObjective(objective, point, sample)
        whole = flat(flat.start)
        if not whole.finite:
            continue
        cost, gradient = mean_over_blocks(
            lambda block, flat=flat, point=point: flat.call(point, *take_rows(sample, block)),  # type: ignore[misc]
            len(rows),
            -(-len(rows) // 3),
        )
        same_cost = abs(cost - whole.cost) <= 1e-6 * abs(whole.cost) + 1e-15
        same_gradient = relative_error(flat.flatten(gradient), whole.gradient) <= 1e-5
        if not (same_cost and (same_gradient or whole.steepness < 1e-10)):
            raise ValueError(
                "blocked needs a cost that is a mean over the rows, and this one is not: its value "
                "on some rows differs from the mean of its values on parts of them. Is it a sum, "
                "or does a term depend on m or on all the rows together? Add any penalty outside: "
                "with_weight_decay(blocked(objective), decay)."
            )
