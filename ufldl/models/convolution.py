"""Convolution and pooling: the same small detector at every position, then a summary of it.

As is usual for networks, "convolve" does not turn the filter round. Strictly it is a
correlation, and scipy.signal calls it correlate2d.

Every array has the examples on its first axis, as elsewhere. In memory they come last, so that
NumPy's innermost loop runs over the examples, not over a few pixels. Lesson 11 times this.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ufldl.arrays import Array
from ufldl.models._checks import (
    checked,
    images_and_filters,
    images_and_maps,
    images_and_size,
    maps_and_size,
)


@checked(images_and_filters)
def convolve_loop(images: Array, filters: Array) -> Array:
    """Each filter's response at each position where it fits, one response at a time.

    images: (m, H, W).  filters: (F, k, k), used as they are, not turned round.
    The result is (m, F, H - k + 1, W - k + 1).
    """
    (m, H, W), (F, k, _) = images.shape, filters.shape
    maps = np.zeros((m, F, H - k + 1, W - k + 1), images.dtype)
    for i, f, r, c in np.ndindex(maps.shape):
        maps[i, f, r, c] = np.sum(images[i, r : r + k, c : c + k] * filters[f])
    return maps


def examples_last(images: Array) -> Array:
    """The same numbers with the first axis moved to the end, and stored in that order."""
    return np.ascontiguousarray(images.transpose(*range(1, images.ndim), 0))


def examples_first(images: Array) -> Array:
    """A view with the last axis moved to the front. Nothing moves in memory."""
    return images.transpose(-1, *range(images.ndim - 1))


@checked(images_and_size)
def extract_patches(images: Array, k: int) -> Array:
    """Every k by k patch of each image, flattened into a row.

    images: (m, H, W).  The result is (m, (H - k + 1) * (W - k + 1), k * k).
    The patches, and the pixels within each, are in reading order: along a row, then down.
    There is no loop over the images.
    """
    windows = sliding_window_view(examples_last(images), (k, k), axis=(0, 1))  # (R, C, m, k, k)
    R, C, m = windows.shape[:3]
    return windows.transpose(3, 4, 0, 1, 2).reshape(k * k, R * C, m).T


@checked(images_and_filters)
def convolve(images: Array, filters: Array) -> Array:
    """Each filter's response at each position where it fits.

    images: (m, H, W).  filters: (F, k, k), used as they are, not turned round.
    The result is (m, F, H - k + 1, W - k + 1).
    There is no loop over the images.
    """
    (m, H, W), (F, k, _) = images.shape, filters.shape
    patches = extract_patches(images, k).T.reshape(k * k, -1)  # one patch a column
    maps = filters.reshape(F, k * k) @ patches  # (F, R * C * m)
    return examples_first(maps.reshape(F, H - k + 1, W - k + 1, m))


@checked(images_and_maps)
def filter_gradient_loop(images: Array, delta: Array) -> Array:
    """The (F, k, k) gradient with respect to the filters, one response at a time.

    images: (m, H, W).  delta: (m, F, H - k + 1, W - k + 1), the cost's gradient with respect to
    the maps that convolve(images, filters) returns.
    """
    _, F, R, _ = delta.shape
    k = images.shape[1] - R + 1
    gradient = np.zeros((F, k, k), np.result_type(images, delta))
    for i, f, r, c in np.ndindex(delta.shape):
        gradient[f] += delta[i, f, r, c] * images[i, r : r + k, c : c + k]
    return gradient


@checked(images_and_maps)
def filter_gradient(images: Array, delta: Array) -> Array:
    """The (F, k, k) gradient of a cost with respect to the filters of convolve(images, filters).

    images: (m, H, W).  delta: (m, F, H - k + 1, W - k + 1), its gradient with respect to the maps.
    There is no loop over the images.
    """
    _, F, R, _ = delta.shape
    k = images.shape[1] - R + 1
    patches = extract_patches(images, k).T.reshape(k * k, -1)  # one patch a column
    return (examples_last(delta).reshape(F, -1) @ patches.T).reshape(F, k, k)


@checked(maps_and_size)
def mean_pool(maps: Array, p: int) -> Array:
    """The mean of each p by p region, the regions lying side by side.

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    There is no loop over the images.
    """
    *others, R, C = maps.shape
    return maps.reshape(*others, R // p, p, C // p, p).mean(axis=(-3, -1))


@checked(maps_and_size)
def max_pool(maps: Array, p: int) -> Array:
    """The largest entry of each p by p region, the regions lying side by side.

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    There is no loop over the images.
    """
    *others, R, C = maps.shape
    return maps.reshape(*others, R // p, p, C // p, p).max(axis=(-3, -1))


def mean_pool_gradient(delta: Array, p: int) -> Array:
    """The (m, F, R, C) gradient of a cost with respect to the maps of mean_pool(maps, p).

    delta: (m, F, R / p, C / p), its gradient with respect to the pooled maps.
    There is no loop over the images.
    """
    return examples_first(examples_last(delta / p**2).repeat(p, axis=-2).repeat(p, axis=-3))
