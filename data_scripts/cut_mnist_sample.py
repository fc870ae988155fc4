"""Cut the shipped mnist-sample from full MNIST: 500 training and 100 test images of each digit."""

import numpy as np

from ufldl import data
from ufldl.arrays import Array
from ufldl.data.catalogue import TEST_IMAGES, TEST_LABELS, TRAIN_IMAGES, TRAIN_LABELS
from ufldl.data.shipped import MNIST_SAMPLE


def stratified_rows(y: Array, per_class: int) -> Array:
    """Rows spread evenly through each class, so that many writers appear, in MNIST's order."""
    by_class = [np.flatnonzero(y == digit) for digit in range(10)]
    chosen = [rows[np.arange(per_class) * len(rows) // per_class] for rows in by_class]
    return np.sort(np.concatenate(chosen))


def save(split: data.Split, per_class: int, images: str, labels: str) -> None:
    sample = split[stratified_rows(split.y, per_class)]
    pixels = np.rint(255 * sample.X).astype(np.uint8).reshape(-1, 28, 28)
    data.write_idx(MNIST_SAMPLE / f"{images}.gz", pixels)
    data.write_idx(MNIST_SAMPLE / f"{labels}.gz", sample.y.astype(np.uint8))


if __name__ == "__main__":
    mnist = data.load("mnist")
    save(mnist.train, 500, TRAIN_IMAGES, TRAIN_LABELS)
    save(mnist.test, 100, TEST_IMAGES, TEST_LABELS)
