"""Convolution and pooling: the same small detector at every position, then a summary of it.

As is usual for networks, "convolve" does not turn the filter round. Strictly it is a
correlation, and scipy.signal calls it correlate2d.

Every array has the examples on its first axis, as elsewhere. In memory they come last, so that
NumPy's innermost loop runs over the examples, not over a few pixels. Lesson 11 times this.

Lessons 11 and 12 use images of one channel, and a stride of 1. Lesson 18 gives the same functions
images of shape (m, channels, H, W) and filters of (F, channels, k, k), moved `stride` at a time.
"""

import math
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ufldl.arrays import Array
from ufldl.models._checks import (
    checked,
    filters_and_maps,
    images_and_filters,
    images_and_maps,
    images_and_size,
    maps_and_size,
    one_channel_filters,
    one_channel_maps,
    pooled_maps,
)
from ufldl.training.patch_blocks import blockwise, stacked, stacked_back, summed


@checked(one_channel_filters)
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
    """The same numbers with the first axis moved to the end, and stored in that order.

    images: (m, ...).  The result is (..., m). It is a copy, unless they are so stored already.
    """
    return np.ascontiguousarray(images.transpose(*range(1, images.ndim), 0))


def examples_first(images: Array) -> Array:
    """A view with the last axis moved to the front. Nothing moves in memory.

    images: (..., m).  The result is (m, ...).
    """
    return images.transpose(-1, *range(images.ndim - 1))


@checked(images_and_size)
def extract_patches(images: Array, k: int, stride: int = 1) -> Array:
    """Every k by k patch of each image, flattened into a row.

    images: (m, H, W).  The result is (m, (H - k + 1) * (W - k + 1), k * k).
    The patches, and the pixels within each, are in reading order: along a row, then down.
    There is no loop over the images. The exercise leaves out channels and stride (lesson 18).
    """
    m, (H, W) = len(images), images.shape[-2:]
    pixels = examples_last(images).reshape(math.prod(images.shape[1:-2]), H, W, m)
    windows = sliding_window_view(pixels, (k, k), axis=(1, 2))[:, ::stride, ::stride]
    channels, R, C = windows.shape[:3]  # and then m, k, k
    return windows.transpose(0, 4, 5, 1, 2, 3).reshape(channels * k * k, R * C, m).T


@checked(images_and_filters)
@blockwise(stacked)
def convolve(images: Array, filters: Array, stride: int = 1) -> Array:
    """Each filter's response at each position where it fits.

    images: (m, H, W).  filters: (F, k, k), used as they are, not turned round.
    The result is (m, F, H - k + 1, W - k + 1).
    There is no loop over the images. The exercise leaves out channels and stride (lesson 18).
    """
    m, F, k = len(images), len(filters), filters.shape[-1]
    R, C = ((side - k) // stride + 1 for side in images.shape[-2:])
    patches = extract_patches(images, k, stride).T  # (k * k, R * C, m)
    maps = filters.reshape(F, -1) @ patches.reshape(len(patches), R * C * m)
    return examples_first(maps.reshape(F, R, C, m))


@checked(one_channel_maps)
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
@blockwise(summed)
def filter_gradient(images: Array, delta: Array, stride: int = 1) -> Array:
    """The (F, k, k) gradient of a cost with respect to the filters of convolve(images, filters).

    images: (m, H, W).  delta: (m, F, H - k + 1, W - k + 1), its gradient with respect to the maps.
    There is no loop over the images. The exercise leaves out channels and stride (lesson 18).
    """
    m, F, R, C = delta.shape
    k = images.shape[-2] - stride * (R - 1)
    patches = extract_patches(images, k, stride).T  # (k * k, R * C, m)
    errors = examples_last(delta).reshape(F, R * C * m)
    gradient = patches.reshape(len(patches), R * C * m) @ errors.T  # (k * k, F)
    return gradient.T.reshape(F, *images.shape[1:-2], k, k)


@checked(filters_and_maps)
@blockwise(stacked_back)
def image_gradient(filters: Array, delta: Array, stride: int = 1) -> Array:
    """The gradient of a cost with respect to the images of convolve(images, filters, stride).

    filters: (F, channels, k, k).  delta: (m, F, R, C), its gradient with respect to the maps.
    The result is (m, channels, H, W), with H = stride * (R - 1) + k, and W likewise.
    There is no loop over the images.
    """
    (F, channels, k, _), (m, _, R, C) = filters.shape, delta.shape
    errors = examples_last(delta).reshape(F, R * C * m)
    patches = (filters.reshape(F, -1).T @ errors).reshape(channels, k, k, R, C, m)  # their gradient
    gradient = np.zeros((channels, stride * (R - 1) + k, stride * (C - 1) + k, m), delta.dtype)
    for a, b in np.ndindex(k, k):  # pixel (a, b) of every patch goes back where it came from
        gradient[:, a : a + stride * R : stride, b : b + stride * C : stride] += patches[:, a, b]
    return examples_first(gradient)


@checked(maps_and_size)
def mean_pool(maps: Array, p: int) -> Array:
    """The mean of each p by p region, the regions lying side by side.

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    There is no loop over the images.
    """
    return reduce(np.add, (maps[..., a::p, b::p] for a, b in np.ndindex(p, p))) / p**2


@checked(maps_and_size)
def max_pool(maps: Array, p: int) -> Array:
    """The largest entry of each p by p region, the regions lying side by side.

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    There is no loop over the images.
    """
    return reduce(np.maximum, (maps[..., a::p, b::p] for a, b in np.ndindex(p, p)))


def mean_pool_gradient(delta: Array, p: int) -> Array:
    """The (m, F, R, C) gradient of a cost with respect to the maps of mean_pool(maps, p).

    delta: (m, F, R / p, C / p), its gradient with respect to the pooled maps.
    There is no loop over the images.
    """
    return examples_first(examples_last(delta / p**2).repeat(p, axis=-2).repeat(p, axis=-3))


@checked(pooled_maps)
def max_pool_gradient(maps: Array, delta: Array, p: int) -> Array:
    """The (m, F, R, C) gradient of a cost with respect to the maps of max_pool(maps, p).

    maps: (m, F, R, C).  delta: (m, F, R / p, C / p), its gradient with respect to the pooled maps.
    If a region's largest entries tie, only the first of them in reading order counts as largest.
    There is no loop over the images.
    """
    largest = max_pool(maps, p)
    gradient = np.empty_like(maps)
    for a, b in np.ndindex(p, p):
        share = delta * (maps[..., a::p, b::p] == largest)
        gradient[..., a::p, b::p] = share
        delta = delta - share  # so that nothing is left for a later entry that ties
    return gradient
