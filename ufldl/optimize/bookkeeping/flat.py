"""An objective as the tools see it: one float64 vector in, a cost and such a vector out."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ufldl.arrays import Array, Objective, Theta, as_float, map_arrays


class Point(NamedTuple):
    """Flattened parameters, with the cost and the flattened gradient there."""

    x: Array
    cost: float
    gradient: Array

    @property
    def finite(self) -> bool:
        return bool(np.isfinite(self.cost) and np.isfinite(self.gradient).all())

    @property
    def steepness(self) -> float:
        """The largest entry of the gradient, ignoring signs."""
        return float(np.abs(self.gradient).max())


class FlatObjective:
    """Translates between theta's own structure and a vector, and vets what comes back."""

    def __init__(self, objective: Objective, theta: Theta, data: Sequence[Any]) -> None:
        self.objective = objective
        self.data = [_read_only(item) for item in data]
        self.named = isinstance(theta, Mapping)
        self.arrays = self._by_name(map_arrays(as_float, theta))
        ends = np.cumsum([array.size for array in self.arrays.values()], dtype=int)
        self.spans = {
            name: slice(end - array.size, end)
            for (name, array), end in zip(self.arrays.items(), ends, strict=True)
        }
        if not ends.any():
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
        arrays = self._by_name(theta)
        return np.concatenate([np.ravel(arrays[name]) for name in self.arrays], dtype=float)

    def unflatten(self, x: Array) -> Theta:
        """A fresh theta, of the shapes and float types that the first one had."""
        arrays = {
            name: x[self.spans[name]].reshape(like.shape).astype(like.dtype)
            for name, like in self.arrays.items()
        }
        return arrays if self.named else arrays["theta"]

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


def _read_only(item: Any) -> Any:
    """A view through which an objective cannot change the caller's array."""
    if isinstance(item, np.ndarray):
        item = item.view()
        item.flags.writeable = False
    return item
