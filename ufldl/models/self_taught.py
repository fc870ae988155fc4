"""Self-taught learning: filters learned without labels make the features for a classifier."""

import math

import numpy as np

from ufldl.arrays import Array, as_float
from ufldl.models.convolution import convolve, mean_pool
from ufldl.optimize import in_blocks


def pixel_filters(W: Array, V: Array) -> Array:
    """Filters that give on a raw patch the responses that W gives on the whitened patch.

    W: (F, k * k), one filter a row.  V: (k * k, k * k), symmetric; patches, one a row, are
    whitened by patches @ V.  The result is (F, k, k), ready for convolve.
    """
    F, n = W.shape
    k = math.isqrt(n)
    if k * k != n:
        raise ValueError(f"A filter of {n} weights does not cover a square patch.")
    return (W @ V).reshape(F, k, k)  # (patches V) W' = patches (W V)', as V' = V


def root_square_pool(maps: Array, p: int, epsilon: float = 1e-2) -> Array:
    """For each p by p region, the square root of (the sum of its squared entries + epsilon).

    maps: (m, F, R, C), with R and C multiples of p.  The result is (m, F, R / p, C / p).
    No loop over the examples.
    """
    sum_of_squares = p**2 * mean_pool(as_float(maps) ** 2, p)
    return np.sqrt(sum_of_squares + epsilon)


def pooled_features(images: Array, filters: Array, p: int, epsilon: float = 1e-2) -> Array:
    """One row for each image: its responses to the filters, pooled by root_square_pool.

    images: (m, H, W).  filters: (F, k, k).  No loop over the images.
    The result is (m, F * R * C), where (m, F, R, C) is the shape of the pooled maps.
    """
    pooled = root_square_pool(convolve(images, filters), p, epsilon)
    return pooled.reshape(len(pooled), -1)


def extract_features(images: Array, filters: Array, p: int, epsilon: float = 1e-2) -> Array:
    """pooled_features for any number of images, whose maps together might not fit in memory."""
    images = as_float(images)
    filters = np.asarray(filters, dtype=images.dtype)
    return in_blocks(lambda few: pooled_features(few, filters, p, epsilon), images, rows=32)
