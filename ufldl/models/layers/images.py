"""Layers for images: convolution, pooling, and flattening into rows."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models._checks import checked, image_input, tiled_maps, whole_numbers
from ufldl.models.convolution import (
    convolve,
    filter_gradient,
    flatten,
    image_gradient,
    max_pool,
    max_pool_gradient,
    mean_pool,
    mean_pool_gradient,
)
from ufldl.models.layers.base import Backward, Layer, Shape, he_weights


@dataclass(frozen=True)
class Flatten(Layer):
    """Each example as one row: (m, channels, H, W) to (m, channels * H * W)."""

    takes = "images"

    def forward(self, X: Array) -> tuple[Array, Backward]:
        # On the way back the examples go last in memory again, as in lesson 11.
        return flatten(X), {"X": lambda delta: np.asfortranarray(delta).reshape(X.shape)}


def reframe(X: Array, offset: int, H: int, W: int) -> Array:
    """The images X on a blank page of H by W, moved down and right by `offset`, and cut to fit.

    Its gradient is the way back: the opposite offset, and the size that X had.
    """
    if (offset, H, W) == (0, *X.shape[2:]):
        return X
    page = np.zeros_like(X, shape=(*X.shape[:2], H, W))
    cut, margin = max(-offset, 0), max(offset, 0)
    kept = X[..., cut:, cut:][..., : max(H - margin, 0), : max(W - margin, 0)]
    page[..., margin : margin + kept.shape[2], margin : margin + kept.shape[3]] = kept
    return page


def covered(X: Array, k: int, stride: int, padding: int = 0) -> Array:
    """The images X with `padding` zeros all round, less what k by k patches `stride` apart miss."""
    (H, W), _, _ = tiled_maps((X.shape[2] + 2 * padding, X.shape[3] + 2 * padding), k, 1)
    return reframe(X, padding, H - (H - k) % stride, W - (W - k) % stride)


@dataclass(frozen=True)
class Convolution(Layer):
    """`filters` filters of `size` by `size`: (m, channels, H, W) to (m, filters, R, C).

    They move `stride` pixels at a time, over images that have `padding` zeros on each side.
    So R is (H + 2 * padding - size) // stride + 1, and C likewise.
    initial_scale: as in Dense.
    """

    filters: int
    size: int
    stride: int = 1
    padding: int = 0
    initial_scale: float = field(default=1.0, repr=False, kw_only=True)
    takes = "images"

    def __post_init__(self) -> None:
        whole_numbers(1, filters=self.filters, size=self.size, stride=self.stride)
        whole_numbers(0, padding=self.padding)

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        F, channels, k = self.filters, shape[0], self.size
        W = he_weights((F, channels, k, k), channels * k * k, rng)
        return {"W": self.initial_scale * W, "b": np.zeros(F)}

    @checked(image_input)
    def forward(self, X: Array, W: Array, b: Array) -> tuple[Array, Backward]:
        stride, padding, sides = self.stride, self.padding, X.shape[2:]
        images = covered(X, self.size, stride, padding)
        maps = convolve(images, W, stride)
        maps += b[:, None, None]

        def to_images(delta: Array) -> Array:
            return reframe(image_gradient(W, delta, stride), -padding, *sides)

        return maps, {
            "X": to_images,
            "W": lambda delta: filter_gradient(images, delta, stride),
            "b": lambda delta: np.einsum("ifrc->f", delta),  # the sum over all but f
        }


@dataclass(frozen=True)
class Pool(Layer):
    """Regions of `size` by `size`, side by side. Rows and columns left over are dropped."""

    size: int
    takes = "images"

    def __post_init__(self) -> None:
        whole_numbers(1, size=self.size)


class MaxPool(Pool):
    """The largest entry of each region: (m, F, R, C) to (m, F, R // size, C // size)."""

    @checked(image_input)
    def forward(self, X: Array) -> tuple[Array, Backward]:
        p, sides = self.size, X.shape[2:]
        maps = covered(X, p, stride=p)
        pooled = max_pool(maps, p)
        return pooled, {
            "X": lambda delta: reframe(max_pool_gradient(maps, delta, p, pooled), 0, *sides)
        }


class MeanPool(Pool):
    """The mean of each region: (m, F, R, C) to (m, F, R // size, C // size)."""

    @checked(image_input)
    def forward(self, X: Array) -> tuple[Array, Backward]:
        p, sides = self.size, X.shape[2:]
        return mean_pool(covered(X, p, stride=p), p), {
            "X": lambda delta: reframe(mean_pool_gradient(delta, p), 0, *sides)
        }
