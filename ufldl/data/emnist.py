"""EMNIST has MNIST's format, but stores each image transposed and counts its letters from 1."""

import re
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from ufldl.arrays import Array
from ufldl.data.errors import tell

_MERGED = digits + ascii_uppercase + "abdefghnqrt"  # the other small letters look like capitals
CLASS_NAMES = {
    "balanced": tuple(_MERGED),
    "byclass": tuple(digits + ascii_uppercase + ascii_lowercase),
    "bymerge": tuple(_MERGED),
    "digits": tuple(digits),
    "letters": tuple(ascii_uppercase),
    "mnist": tuple(digits),
}
# For files that were given MNIST's names: the number of training images, and the last label.
SIZES = {
    (112_800, 46): "balanced",
    (697_932, 61): "byclass",
    (697_932, 46): "bymerge",
    (240_000, 9): "digits",
    (124_800, 26): "letters",
}


def subset(file: str, images: Array, labels: Array) -> str | None:
    """Which of EMNIST's sets this training file belongs to, if any."""
    if named := re.match(f"emnist[-_]({'|'.join(CLASS_NAMES)})", Path(file).name.lower()):
        return named[1]
    for (m, last), name in SIZES.items():
        # Four copies of MNIST have the size of "digits", but their 1s are upright.
        fits = len(labels) == m and labels.max() == last
        if fits and (name != "digits" or _lie_flat(images[labels.ravel() == 1])):
            tell(f"{file} is taken for EMNIST {name}, so its images are transposed.")
            return name
    return None


def _lie_flat(images: Array) -> bool:
    """Whether their ink gathers in a few rows far more than in a few columns."""
    ink = images.reshape(-1, 28, 28).sum(axis=0, dtype=float)
    return bool(np.var(ink.sum(axis=1)) > 2 * np.var(ink.sum(axis=0)))


def upright(subset: str, images: Array, labels: Array) -> tuple[Array, Array]:
    """The images as they were written, and labels that count from 0."""
    return images.reshape(-1, 28, 28).transpose(0, 2, 1), labels.astype(int) - (subset == "letters")
