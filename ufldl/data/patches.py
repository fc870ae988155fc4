"""Small squares cut from images: the examples from which filters are learned."""

from collections.abc import Iterable

import numpy as np

from ufldl.arrays import Array, as_float


def sample_patches(images: Iterable[Array], size: int, count: int, seed: int = 0) -> Array:
    """Square patches, each from a random place in a random image, flattened into rows.

    images: grey (H, W) or colour (H, W, 3) arrays, whose heights and widths may differ.
    The result is (count, size * size), or (count, size * size * 3) for colour.
    """
    pictures = [as_float(image) for image in images]
    _require_room(pictures, size, count)
    rng = np.random.default_rng(seed)
    source = rng.integers(len(pictures), size=count)
    room = np.array([image.shape[:2] for image in pictures]) - size + 1
    top, left = rng.integers(room[source]).T
    cuts = zip(source.tolist(), top.tolist(), left.tolist(), strict=True)
    patches = [pictures[i][r : r + size, c : c + size] for i, r, c in cuts]
    return np.reshape(patches, (count, -1))


def to_grey(image: Array) -> Array:
    """An (H, W, 3) image as the (H, W) mean of its colours. A grey image stays as it is."""
    return np.atleast_3d(as_float(image)).mean(axis=2)


def remove_brightness(X: Array) -> Array:
    """Each patch less its own mean pixel value, so that only its pattern is left.

    X: (m, n) patches, one a row.  The result has the same shape.  No loop over the patches.
    """
    X = as_float(X)
    return X - X.mean(axis=1, keepdims=True)  # (m, n) - (m, 1)


def unit_length(X: Array) -> Array:
    """Each row of X divided by its length, so that contrast is lost. A blank row stays blank."""
    X = as_float(X)
    return X / np.sqrt(np.sum(X**2, axis=1, keepdims=True) + 1e-8)


def squash(X: Array) -> Array:
    """Zero-mean values mapped into [0.1, 0.9], which a sigmoid can reach.

    Values beyond three standard deviations are clipped.
    """
    X = as_float(X)
    return 0.5 + 0.4 * np.clip(X / (3 * X.std() or 1), -1, 1)


def _require_room(pictures: list[Array], size: int, count: int) -> None:
    if not pictures:
        raise ValueError("There are no images to cut patches from.")
    if size < 1 or count < 1:
        raise ValueError(f"size and count must be at least 1, but are {size} and {count}.")
    for shape in dict.fromkeys(image.shape for image in pictures):
        if len(shape) not in (2, 3):
            raise ValueError(
                f"Each image must have shape (H, W) or (H, W, 3), but one has shape {shape}. "
                "Reshape flattened rows to (m, H, W), and put a single image in a list."
            )
        if shape[2:] != pictures[0].shape[2:]:
            raise ValueError("Some images are grey and some are in colour. Try to_grey on each.")
        if min(shape[:2]) < size:
            raise ValueError(f"A {size} by {size} patch does not fit in an image of shape {shape}.")
