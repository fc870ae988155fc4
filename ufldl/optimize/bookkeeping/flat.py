"""An objective as the tools see it: one float64 vector in, a cost and such a vector out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from ufldl.arrays import Array, Objective, Theta, as_float, map_arrays

SHORT_FLOATS = np.float16, np.float32


class Point(NamedTuple):
    """Parameters, with the cost and the gradient there. Both are vectors, or both are bundles."""

    x: Array
    cost: float
    gradient: Array

    @property
    def finite(self) -> bool:
        return math.isfinite(self.cost) and all(np.isfinite(g).all() for g in _parts(self.gradient))

    @property
    def steepness(self) -> float:
        """The largest entry of the gradient, ignoring signs."""
        return float(np.abs(_joined(_parts(self.gradient))).max())

    def flattened(self) -> "Point":
        return Point(_joined(_parts(self.x)), self.cost, _joined(_parts(self.gradient)))


class FlatObjective:
    """Translates between theta's own structure and a vector, and vets what comes back."""

    def __init__(self, objective: Objective, theta: Theta, data: Sequence[Any]) -> None:
        self.objective = objective
        self.data = [_read_only(plain(item)) for item in data]
        self.named = isinstance(theta, Mapping)
        self.arrays = self._by_name(map_arrays(as_float, theta))
        self.single = any(array.dtype == np.float32 for array in self.arrays.values())
        ends = [0, *accumulate(array.size for array in self.arrays.values())]
        self.spans = dict(zip(self.arrays, starmap(slice, pairwise(ends)), strict=True))
        if not ends[-1]:
            raise ValueError("theta is empty: there are no parameters.")
        self.start = self.flatten(theta)
        if not np.isfinite(self.start).all():
            raise ValueError("The starting theta holds NaN or infinity.")

    def __call__(self, x: Array) -> Point:
        cost, gradient = self.call(self.unflatten(x), *self.data)
        return Point(x, cost, self.flatten(gradient))

    def call(self, theta: Theta, *data: Any) -> tuple[float, Theta]:
        """objective(theta, *data), with an error that names any fault in the form of its answer."""
        try:
            # A trial step may overflow. The caller sees that in the value, and steps back.
            with np.errstate(all="ignore"):
                answer = self.objective(theta, *data)
        except ValueError as error:
            if "read-only" in str(error):
                error.add_note("An objective must not change its data: y = y - 1, not y -= 1.")
            raise
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TypeError(
                "The objective must return a pair, (cost, gradient), "
                f"but returned {'None' if answer is None else type(answer).__name__}."
            )
        cost, gradient = answer
        if cost is None or isinstance(cost, Mapping) or np.size(cost) != 1:
            found = "is None" if cost is None else f"has shape {np.shape(cost)}"
            raise ValueError(
                f"The cost must be one number, but {found}. The order is (cost, gradient)."
            )
        self._require_shapes_of_theta(gradient)
        return float(np.asarray(cost).item()), gradient

    def flatten(self, theta: Theta) -> Array:
        return _joined(self._by_name(theta)[name] for name in self.arrays)

    def bundle(self, theta: Theta) -> Array:
        """theta's arrays as the entries of one, so that a formula acts on each."""
        named = self._by_name(theta)
        parts = (np.asarray(named[name], like.dtype) for name, like in self.arrays.items())
        return np.fromiter(parts, dtype=object)

    def unflatten(self, x: Array) -> Theta:
        """From a vector or a bundle, a fresh theta of the first one's shapes and float types."""
        parts = x if x.dtype == object else [x[span] for span in self.spans.values()]
        arrays = {
            name: np.array(part, like.dtype).reshape(like.shape)
            for (name, like), part in zip(self.arrays.items(), parts, strict=True)
        }
        return arrays if self.named else arrays["theta"]

    def nearby(self, distance: float) -> Array:
        """The start, with entries moved by this fraction of themselves, or of 0.1 if zero."""
        rng = np.random.default_rng(0)
        size = np.where(np.abs(self.start) > 1e-8, np.abs(self.start), 0.1)
        return self.start + distance * size * rng.uniform(0.5, 1, size.size) * rng.choice(
            [-1, 1], size.size
        )

    def locate(self, position: int) -> tuple[str, tuple[int, ...]]:
        """The name of the array that holds this entry of the vector, and its index there."""
        name, span = next(item for item in self.spans.items() if position < item[1].stop)
        index = np.unravel_index(position - span.start, self.arrays[name].shape)
        return name, tuple(map(int, index))

    def _by_name(self, theta: Theta) -> Mapping[str, Array]:
        return theta if self.named else {"theta": theta}

    def _require_shapes_of_theta(self, gradient: Theta) -> None:
        if self.named and (not isinstance(gradient, Mapping) or set(gradient) != set(self.arrays)):
            found = list(gradient) if isinstance(gradient, Mapping) else type(gradient).__name__
            raise ValueError(
                f"The gradient must be a dict with theta's keys, {list(self.arrays)}, not {found}."
            )
        for name, entries in self._by_name(gradient).items():
            if entries is None:
                raise ValueError(f"The gradient for {name} is None.")
            shape, expected = np.shape(entries), self.arrays[name].shape
            if shape != expected:
                hint = " It looks transposed." * (shape[::-1] == expected)
                raise ValueError(
                    f"The gradient has shape {shape}, but {name} has shape {expected}.{hint}"
                )


def plain(item: Any) -> Any:
    """A frame, a series or a masked array as an ordinary array, with NaN for what is missing."""
    if isinstance(item, np.ma.MaskedArray):
        return np.where(item.mask, np.nan, item.data) if item.mask.any() else item.data
    if not hasattr(item, "to_numpy"):
        return item
    array = np.asarray(item)
    if array.dtype == object and array.ndim == 2:  # numbers beside booleans, or nullable columns
        with suppress(TypeError, ValueError):
            return item.to_numpy(float, na_value=np.nan)
    return array


def in_float64(item: Any) -> Any:
    """An array of shorter floats as float64. Anything else is left as it is."""
    return item.astype(float) if getattr(item, "dtype", None) in SHORT_FLOATS else item


def _parts(x: Array) -> Iterable[Array]:
    return x if x.dtype == object else [x]


def _joined(parts: Iterable[Array]) -> Array:
    return np.concatenate([np.ravel(part) for part in parts], dtype=float)


def _read_only(item: Any) -> Any:
    """A view through which an objective cannot change the caller's array."""
    if isinstance(item, np.ndarray):
        item = item.view()
        item.flags.writeable = False
    return item
