"""How images and maps are arranged in memory, so that convolution and pooling are fast.

The examples are on the first axis of every array, but in memory they come last. NumPy's innermost
loop then runs over the examples, and not over a few pixels. Lesson 11 times this.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from ufldl.arrays import Array, Shape
from ufldl.training.slabs import PatchesInSlabs


def patches_by_row(images: Array, k: int, stride: int = 1) -> Array:
    """The patches as R matrices, one for each row of positions, with a patch in each column.

    images: (m, H, W) or (m, channels, H, W).  k, stride: the patches' size, and how far apart.
    The result is (R, k * channels * k, C * m). Only strips of 1 by k are copied. A patch is k
    strips, one below another, so the matrices are overlapping views of the same strips.
    """
    m, channels, (H, W) = len(images), math.prod(images.shape[1:-2]), images.shape[-2:]
    pixels = images.reshape(m, channels, H, W).transpose(2, 1, 3, 0)  # (H, channels, W, m)
    columns = np.arange(k)[:, None] + np.arange(0, W - k + 1, stride)  # (k, C), of each strip
    strips = pixels.take(columns, axis=2)  # (H, channels, k, C, m)
    R, C, (down, _, along, _, across) = (H - k) // stride + 1, columns.shape[1], strips.strides
    shape = R, k * channels * k, C * m
    patches = as_strided(strips, shape, (stride * down, along, across), writeable=False)
    return patches.view(PatchesInSlabs)  # the same numbers, but quicker to multiply


def filters_as_rows(filters: Array) -> Array:
    """Each of the (F, k, k) or (F, channels, k, k) filters as a row, in the order of a patch."""
    return filters.swapaxes(1, -2).reshape(len(filters), -1)


def maps_by_row(maps: Array) -> Array:
    """The (m, F, R, C) maps as (R, F, C * m), to match `patches_by_row`."""
    m, F, R, C = maps.shape
    return maps.transpose(2, 1, 3, 0).reshape(R, F, C * m)


def filters_from_rows(rows: Array, shape: Shape) -> Array:
    """The filters of this shape that `filters_as_rows` turns into these rows."""
    F, *channels, k, _ = shape
    return rows.reshape(F, k, *channels, k).swapaxes(1, -2)


def maps_from_rows(rows: Array, shape: Shape) -> Array:
    """The maps of shape (m, F, R, C) that `maps_by_row` turns into these rows."""
    m, F, R, C = shape
    return rows.reshape(R, F, C, m).transpose(3, 1, 0, 2)


def empty_maps(shape: Shape, dtype: DTypeLike) -> Array:
    """np.empty(shape, dtype) for maps of shape (m, F, R, C), with the examples last in memory."""
    return maps_from_rows(np.empty(math.prod(shape), dtype), shape)


def zero_maps(shape: Shape, dtype: DTypeLike) -> Array:
    """np.zeros(shape, dtype) for maps of shape (m, F, R, C), with the examples last in memory."""
    return maps_from_rows(np.zeros(math.prod(shape), dtype), shape)


def mix_maps(maps: Array, weights: Array) -> Array:
    """np.einsum("ifrc,fh->ihrc", maps, weights): each new map is a weighted sum of the old ones."""
    m, _, R, C = maps.shape
    mixed = np.ascontiguousarray(weights.T) @ maps_by_row(maps)
    return maps_from_rows(mixed, (m, weights.shape[1], R, C))
