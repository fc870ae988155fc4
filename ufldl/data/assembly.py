"""From four IDX files to a Dataset, checking that they belong together."""

import numpy as np

from ufldl.arrays import Array
from ufldl.data.catalogue import SOURCES, TEST_IMAGES, TEST_LABELS, TRAIN_IMAGES, TRAIN_LABELS
from ufldl.data.dataset import Dataset, Split
from ufldl.data.errors import DataError
from ufldl.data.idx import IdxFile

MAX_CLASSES = 10_000


def assemble(files: dict[str, IdxFile], name: str) -> Dataset:
    """A published set is recognised by its content, and then has its own name and class names.

    `files` is emptied on the way, so that each file's bytes are freed once they are converted.
    """
    digests = {file: content.digest for file, content in files.items()}
    _check_pair(files[TRAIN_IMAGES], files[TRAIN_LABELS])
    _check_pair(files[TEST_IMAGES], files[TEST_LABELS])
    image_shape, other = (files[file].array.shape[1:] for file in (TRAIN_IMAGES, TEST_IMAGES))
    if image_shape != other:
        raise DataError(f"{name} has images of {image_shape} to train on, but {other} to test on.")
    train = Split(_pixels(files.pop(TRAIN_IMAGES)), _labels(files.pop(TRAIN_LABELS)))
    test = Split(_pixels(files.pop(TEST_IMAGES)), _labels(files.pop(TEST_LABELS)))

    for source in SOURCES.values():
        if digests == source.digests:
            return Dataset(source.name, train, test, source.class_names, image_shape)
    K = max(train.y.max(), test.y.max()) + 1
    return Dataset(name, train, test, tuple(map(str, range(K))), image_shape)


def _check_pair(images: IdxFile, labels: IdxFile) -> None:
    X, y = images.array, labels.array
    if X.ndim == 1 and y.ndim > 1:
        raise DataError(f"{images.name} holds labels and {labels.name} images: they are swapped.")
    if X.ndim < 2 or X.size == 0:
        raise DataError(f"{images.name} should hold images, but has the shape {X.shape}.")
    if y.ndim != 1:
        raise DataError(f"{labels.name} should hold a list of labels, but has the shape {y.shape}.")
    if len(X) != len(y):
        raise DataError(
            f"{images.name} holds {len(X):,} images, but {labels.name} holds {len(y):,} labels."
        )


def _pixels(images: IdxFile) -> Array:
    X = images.array.reshape(len(images.array), -1)
    white = 1 if X.dtype.kind == "f" else 255
    if not 0 <= X.min() <= X.max() <= white:
        raise DataError(
            f"{images.name} has pixels from {X.min()} to {X.max()}, but {X.dtype} pixels"
            f" must lie between 0 and {white}. `read_idx` gives the values as they are."
        )
    return np.divide(X, white, dtype=np.float32)


def _labels(labels: IdxFile) -> Array:
    y = labels.array
    bad = y[~np.isin(y, np.arange(MAX_CLASSES))]
    if len(bad):
        raise DataError(
            f"{labels.name} has the label {bad[0]}."
            f" Labels must be whole numbers from 0 to {MAX_CLASSES - 1:,}."
        )
    return y.astype(np.int64)
