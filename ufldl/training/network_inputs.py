"""Examples as users hold them, put into the shape and the units in which a network trains well."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.bookkeeping.parallel import map_blocks
from ufldl.training.tables import as_features, refuse_non_finite

MOST_COLOURS = 4
FURTHEST = 4  # no standardised value is larger, so a pixel that is rarely lit cannot dominate


@dataclass(frozen=True, eq=False)
class Inputs:
    """The `shape` of one example as it was given, and how it is standardised.

    The network sees (X - centre) * gain, with a value of each for every column or channel.
    """

    shape: tuple[int, ...]
    centre: Any = 0.0
    gain: Any = 1.0

    @staticmethod
    def measured(X: Array) -> "Inputs":
        plain = Inputs(X.shape[1:])
        arranged = plain.arranged(X)
        over: dict[str, Any] = {"axis": (0, *range(2, arranged.ndim)), "keepdims": True}
        centre = arranged.mean(dtype=float, **over)
        high, low = arranged.max(**over).astype(float), arranged.min(**over).astype(float)

        def squares(rows: slice) -> Array:
            return np.square(arranged[rows] - centre).sum(**over)

        total = sum(map_blocks(squares, len(X), max(1, 200_000 // X[0].size)))
        deviation = np.sqrt(total * centre.size / X.size)
        spread = np.maximum(deviation, np.maximum(high - centre, centre - low) / FURTHEST)
        # The weights of a constant are never trained, so it must stay silent.
        return Inputs(plain.shape, centre, 1 / np.where(high > low, spread, np.inf))

    def arranged(self, X: Array) -> Array:
        """X as (m, n) or (m, channels, H, W)."""
        X = X.reshape(len(X), *self.shape)
        if X.ndim == 4 and X.shape[3] <= MOST_COLOURS < min(X.shape[1:3]):
            return X.transpose(0, 3, 1, 2)  # a picture, with its colours last
        return X[:, None] if X.ndim == 3 else X

    def standardised(self, X: Array) -> Array:
        return ((self.arranged(X) - self.centre) * self.gain).astype(np.float32)

    def matching(self, X: Array) -> Array:
        """X, once it is known to hold such examples, whole or flattened into rows."""
        given, size = X.shape[1:], math.prod(self.shape)
        sides = [[side for side in shape if side > 1] for shape in (given, self.shape)]
        if math.prod(given) != size or (sides[0] != sides[1] and min(map(len, sides)) > 1):
            raise ValueError(
                f"X has shape {X.shape}, but the model takes examples of shape {self.shape}."
                + " For one example, pass X[None]." * (X.size == size)
            )
        return X


def as_examples(X: Any) -> Array:
    """An array of finite numbers: rows, or images with or without an axis of colours."""
    if isinstance(X, list | tuple) and len(shapes := {np.shape(x) for x in X}) > 1:
        raise ValueError(f"The examples must have one shape, but have {sorted(shapes)[:3]}.")
    shape = np.shape(X)
    is_images = len(shape) in (3, 4)
    rows = as_features(np.reshape(X, (shape[0], math.prod(shape[1:]))) if is_images else X)
    if not np.isfinite([rows.min(), rows.max()]).all():
        refuse_non_finite(rows, None)
    return rows.reshape(shape)
