"""EMNIST has MNIST's format, but stores each image transposed and counts its letters from 1."""

import re
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

from ufldl.arrays import Array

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
    (124_800, 26): "letters",
}


def subset(file: str, labels: Array) -> str | None:
    """Which of EMNIST's sets this training file belongs to, if any."""
    named = re.match(f"emnist[-_]({'|'.join(CLASS_NAMES)})", Path(file).name.lower())
    sized = (name for (m, last), name in SIZES.items() if len(labels) == m and labels.max() == last)
    return named[1] if named else next(sized, None)


def upright(subset: str, images: Array, labels: Array) -> tuple[Array, Array]:
    """The images as they were written, and labels that count from 0."""
    return images.reshape(-1, 28, 28).transpose(0, 2, 1), labels.astype(int) - (subset == "letters")
