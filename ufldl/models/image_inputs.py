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


def images_and_maps(images: Array, maps: Array) -> tuple[Array, Array]:
    """Both as floats, once some square filters could have made maps of this shape."""
    images, maps = images_and_size(images, 1), as_float(maps)
    m, H, W = images.shape
    if maps.ndim != 4 or len(maps) != m or not 0 <= H - maps.shape[2] == W - maps.shape[3]:
        raise ValueError(
            f"Shape {maps.shape} cannot be the maps of images of shape {images.shape}: "
            f"expected ({m}, F, {H + 1} - k, {W + 1} - k)."
        )
    return images, maps


def images_and_size(images: Array, k: int) -> Array:
    """The images as floats, once a k by k patch is known to fit in them."""
    images = as_float(images)
    if images.ndim != 3:
        hint = " Give flattened images their shape, or pass one image as image[None]."
        raise ValueError(
            f"images must have shape (m, H, W), but has shape {images.shape}."
            + hint * (images.ndim == 2)
        )
    _require_fit(images.shape[1:], k)
    return images


def maps_and_size(maps: Array, p: int) -> Array:
    """The maps as floats, once p by p regions are known to tile them."""
    maps = as_float(maps)
    if maps.ndim < 2:
        raise ValueError(f"maps must have shape (m, F, R, C), but has shape {maps.shape}.")
    _require_tiling(maps.shape[-2:], p)
    return maps


def features_for(W: Array, pooled: Array) -> Array:
    """The pooled maps with one example a row, once they are known to suit the weights W."""
    features = pooled.reshape(len(pooled), -1)
    if W.ndim != 2 or len(W) != features.shape[1]:
        raise ValueError(
            f"Pooling leaves {features.shape[1]} features, but W2 has shape {W.shape}. "
            "Was theta made for images of another size, or for another pool size?"
        )
    return features


def pooled_features(image_shape: tuple[int, ...], F: int, k: int, p: int) -> int:
    """How many numbers are left of an image after F filters of k by k, and pooling p by p."""
    _require_fit(image_shape, k)
    R, C = (side - k + 1 for side in image_shape)
    _require_tiling((R, C), p)
    return F * (R // p) * (C // p)


def _require_fit(image_shape: tuple[int, ...], k: int) -> None:
    if len(image_shape) != 2 or not 1 <= k <= min(image_shape):
        raise ValueError(f"A {k} by {k} patch does not fit in an image of shape {image_shape}.")


def _require_tiling(map_shape: tuple[int, ...], p: int) -> None:
    R, C = map_shape
    if p < 1 or R % p or C % p:
        raise ValueError(f"Regions of {p} by {p} do not tile a map of {R} by {C}.")
