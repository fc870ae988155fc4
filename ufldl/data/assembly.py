"""From arrays, whatever file they were in, to a Dataset, checking that they belong together."""

import math
from typing import NamedTuple

import numpy as np

from ufldl.arrays import Array
from ufldl.data import emnist
from ufldl.data.dataset import Dataset, Split
from ufldl.data.errors import DataError, tell

MAX_CLASSES = 10_000
FEW_SHADES = 16  # pixels that go no higher are not bytes: scikit-learn's digits run from 0 to 16


class Part(NamedTuple):
    """Images and labels as they were stored. The origin names their file, for messages."""

    origin: str
    images: Array
    labels: Array


def assemble(name: str, parts: list[Part], class_names: tuple[str, ...] = ()) -> Dataset:
    """parts: the training part, and the test part if there is one.

    The list is emptied on the way, so that each part's bytes are freed once they are converted.
    """
    shape, *others = [_image_shape(part) for part in parts]
    if others and others[0] != shape:
        raise DataError(f"{name} has images of {shape} to train on, but {others[0]} to test on.")
    if shape == (28, 28) and (subset := emnist.subset(*parts[0])):
        class_names = emnist.CLASS_NAMES[subset]
        parts[:] = [Part(p.origin, *emnist.upright(subset, p.images, p.labels)) for p in parts]

    # Only pictures and published sets name their classes, and those are known to be bytes.
    brightest = 255 if class_names else max(float(part.images.max()) for part in parts)
    white = brightest if brightest <= FEW_SHADES else 255
    splits = []
    while parts:
        splits.append(_split(parts.pop(0), len(class_names) or MAX_CLASSES, white))
    if 1 < white < 255:
        tell(f"The pixels in {name} go no higher than {white:g}, so they are divided by that.")
    if np.ptp(splits[0].y) == 0:
        raise DataError(f"Every image in {name} has the same label. Is that the labels' column?")
    K = max(split.y.max() for split in splits) + 1
    train, test = splits if others else _hold_out(splits[0], name)
    return Dataset(name, train, test, class_names or tuple(map(str, range(K))), shape)


def _image_shape(part: Part) -> tuple[int, ...]:
    """(H, W), or (H, W, 3) in colour. Images stored as rows are square if they can be."""
    origin, X, y = part
    if X.ndim == 1 and y.ndim > 1:
        raise DataError(f"In {origin} the images and the labels are swapped.")
    shape = X.shape[1:3] if X.shape[3:] == (1,) else X.shape[1:]
    if X.size == 0 or X.dtype.kind not in "biuf" or not shape or shape[2:] not in [(), (3,)]:
        raise DataError(
            f"{origin} should hold images as numbers of shape (m, pixels), (m, H, W) or"
            f" (m, H, W, 3), but they are {X.dtype} of shape {X.shape}."
        )
    if y.ndim == 0 or y.size != len(y):
        raise DataError(f"{origin} should hold a list of labels, but they have shape {y.shape}.")
    if len(X) != len(y):
        raise DataError(f"{origin} holds {len(X):,} images, but {len(y):,} labels.")
    if len(shape) > 1:
        return shape
    side = math.isqrt(shape[0])
    return (side, side) if side**2 == shape[0] else (1, *shape)


def _split(part: Part, K: int, white: float) -> Split:
    origin, X, y = part
    low, high = X.min(), X.max()
    fractions = X.dtype.kind == "f" and high > 1 and np.any(np.rint(X) != X)
    if not 0 <= low <= high <= 255 or fractions:
        raise DataError(
            f"{origin} has pixels from {low:g} to {high:g}. They must lie between 0 and 1, or be"
            " whole numbers from 0 to 255."
        )
    strays = y[~np.isin(y, np.arange(K))]
    if len(strays):
        raise DataError(
            f"{origin} has the label {strays[0]}. Labels must be whole numbers from 0 to {K - 1:,}."
        )
    pixels = np.divide(X, white if high > 1 else 1, dtype=np.float32, order="C")
    return Split(pixels.reshape(len(X), -1), y.ravel().astype(np.int64))


def _hold_out(examples: Split, name: str) -> list[Split]:
    """A seeded fifth of each class for testing, and the rest for training."""
    rng = np.random.default_rng(0)
    held_out = np.zeros(len(examples), dtype=bool)
    for k in np.unique(examples.y):
        rows = rng.permutation(np.flatnonzero(examples.y == k))
        held_out[rows[: (len(rows) + 3) // 5]] = True  # a class of one stays in training
    if not held_out.any():
        raise DataError(f"{name} has only one image of each class: too few to train and to test.")
    tell(
        f"{name} has no test part, so a random fifth of each class is held out"
        f" ({held_out.sum():,} of {len(examples):,} images, the same ones every time)."
    )
    # Shuffled, since a file may be sorted by class, and train[:1000] should be a fair sample.
    return [examples[rng.permutation(np.flatnonzero(rows))] for rows in (~held_out, held_out)]
