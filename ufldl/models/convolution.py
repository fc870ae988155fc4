"""Convolution and pooling: the same small detector at every position, then a summary of it.

As is usual for networks, "convolve" does not turn the filter round. Strictly it is a
correlation, and scipy.signal calls it correlate2d.
"""

from functools import reduce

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


@checked(images_and_size)
def extract_patches(images: Array, k: int) -> Array:
    """Every k by k patch of each image, flattened into a row.

    images: (m, H, W).  The result is (m, (H - k + 1) * (W - k + 1), k * k).
    The patches, and the pixels within each, are in reading order: along a row, then down.
    There is no loop over the images.
    """
    m, H, W = images.shape
    R, C = H - k + 1, W - k + 1
    # Pixel (a, b) of all the patches is the image shifted by (a, b). Shifting across and then
    # down copies long runs of memory, which is quicker than copying the patches one by one.
    across = sliding_window_view(images, k, axis=2).transpose(0, 3, 1, 2).copy()  # (m, b, H, C)
    shifted = sliding_window_view(across, k, axis=2).transpose(0, 4, 1, 2, 3)  # (m, a, b, R, C)
    return shifted.reshape(m, k * k, R * C).mT


@checked(images_and_filters)
def convolve(images: Array, filters: Array) -> Array:
    """Each filter's response at each position where it fits.

    images: (m, H, W).  filters: (F, k, k), used as they are, not turned round.
    The result is (m, F, H - k + 1, W - k + 1).
    There is no loop over the images.
    """
    (m, H, W), (F, k, _) = images.shape, filters.shape
    patches = extract_patches(images, k)  # (m, positions, k * k)
    maps = filters.reshape(F, k * k) @ patches.mT  # (m, F, positions)
    return maps.reshape(m, F, H - k + 1, W - k + 1)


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
    m, F, R, C = delta.shape
    k = images.shape[1] - R + 1
    per_image = delta.reshape(m, F, R * C) @ extract_patches(images, k)  # (m, F, k * k)
    return per_image.sum(axis=0).reshape(F, k, k)


@checked(maps_and_size)
def mean_pool(maps: Array, p: int) -> Array:
    """The mean of each p by p region, the regions lying side by side.

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    There is no loop over the images.
    """
    rows = reduce(np.add, (maps[..., a::p, :] for a in range(p)))  # (m, F, R / p, C)
    return reduce(np.add, (rows[..., b::p] for b in range(p))) / p**2


@checked(maps_and_size)
def max_pool(maps: Array, p: int) -> Array:
    """The largest entry of each p by p region, the regions lying side by side.

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    There is no loop over the images.
    """
    rows = reduce(np.maximum, (maps[..., a::p, :] for a in range(p)))  # (m, F, R / p, C)
    return reduce(np.maximum, (rows[..., b::p] for b in range(p)))


def mean_pool_gradient(delta: Array, p: int) -> Array:
    """The (m, F, R, C) gradient of a cost with respect to the maps of mean_pool(maps, p).

    delta: (m, F, R / p, C / p), its gradient with respect to the pooled maps.
    There is no loop over the images.
    """
    return (delta / p**2).repeat(p, axis=-1).repeat(p, axis=-2)
