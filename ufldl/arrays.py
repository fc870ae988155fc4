"""The types that the whole package shares, and the two ways it handles parameters."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Parameters = dict[str, Array]
"""A network's named arrays, such as {"W1": ..., "b1": ...}."""

Theta = Any
"""An array of any shape, or a dict of arrays. A gradient has the structure of its theta."""

Objective = Callable[..., tuple[float, Theta]]
"""objective(theta, *data) -> (cost, gradient)"""


def as_float(values: ArrayLike) -> Array:
    """Values as a floating-point array: float32 stays float32, and the rest becomes float64."""
    array = np.asarray(values)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def map_arrays(function: Callable[..., Array], theta: Theta, *others: Theta) -> Theta:
    """function(theta, *others), applied name by name if they are dicts of arrays."""
    if isinstance(theta, Mapping):
        return {name: function(theta[name], *(other[name] for other in others)) for name in theta}
    return function(theta, *others)
