"""Checks on the arguments of convolution and pooling, kept apart so the formulas stay short."""

import numpy as np

from ufldl.arrays import Array, as_float


def images_and_filters(images: Array, filters: Array) -> tuple[Array, Array]:
    """Both with one float type, once the filters are known to be square and to fit."""
    filters = as_float(filters)
    if filters.ndim != 3 or filters.shape[1] != filters.shape[2]:
        hint = " For one filter, pass filter[None]." * (filters.ndim == 2)
        raise ValueError(f"filters must have shape (F, k, k), but has shape {filters.shape}.{hint}")
    images = images_and_size(images, filters.shape[1])
    dtype = np.result_type(images, filters)
    return images.astype(dtype, copy=False), filters.astype(dtype, copy=False)


def images_and_size(images: Array, k: int) -> Array:
    """The images as floats, once a k by k patch is known to fit in them."""
    images = as_float(images)
    if images.ndim != 3:
        hint = " Give flattened images their shape, or pass one image as image[None]."
        raise ValueError(
            f"images must have shape (m, H, W), but has shape {images.shape}."
            + hint * (images.ndim == 2)
        )
    _, H, W = images.shape
    if not 1 <= k <= min(H, W):
        raise ValueError(f"A {k} by {k} patch does not fit in a {H} by {W} image.")
    return images


def maps_and_size(maps: Array, p: int) -> Array:
    """The maps as floats, once p by p regions are known to tile them."""
    maps = as_float(maps)
    if maps.ndim < 2:
        raise ValueError(f"maps must have shape (m, F, R, C), but has shape {maps.shape}.")
    R, C = maps.shape[-2:]
    if p < 1 or R % p or C % p:
        raise ValueError(f"Regions of {p} by {p} do not tile a map of {R} by {C}.")
    return maps
