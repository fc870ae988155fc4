"""How MNIST frames a digit: cropped, scaled to fit 20 pixels, and centred in 28 by its mass.

In these images 0 is paper and 1 is ink.
"""

import numpy as np

from ufldl.arrays import Array, checked

BOX = 20
SIDE = 28


def _inked(image: Array) -> Array:
    image = np.asarray(image)
    if image.ndim != 2 or not np.any(image > 0):
        raise ValueError("The image must have shape (H, W), and some ink: a value above 0.")
    return image


@checked(_inked)
def crop_to_ink(image: Array) -> Array:
    """The smallest rectangle of the image that holds all of its ink.

    image: (H, W), with ink wherever it is above 0. There is some.
    """
    rows = np.flatnonzero(image.max(axis=1) > 0)
    columns = np.flatnonzero(image.max(axis=0) > 0)
    return image[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def resizing_matrix(new: int, old: int) -> Array:
    """The (new, old) matrix A for which A @ x resizes a line x of `old` pixels to `new` pixels.

    Both lines span the same distance, so their pixels differ in width. A[i, j] is the fraction
    of new pixel i that old pixel j covers. No loop.
    """
    i = np.arange(new)[:, None]  # new pixel i runs from i to i + 1
    edges = np.arange(old + 1) * new / old  # old pixel j runs from edges[j] to edges[j + 1]
    overlap = np.minimum(i + 1, edges[1:]) - np.maximum(i, edges[:-1])  # (new, old)
    return np.maximum(overlap, 0)


def scale_to_fit(image: Array, box: int = BOX) -> Array:
    """The (H, W) image resized, in proportion, so that its longer side has `box` pixels."""
    H, W = image.shape
    h, w = (max(1, round(box * side / max(H, W))) for side in (H, W))
    return resizing_matrix(h, H) @ image @ resizing_matrix(w, W).T


def centres_of_mass(images: Array) -> Array:
    """The (m, 2) mean row and mean column of each image's ink, counting from 0.

    images: (m, H, W). Each pixel weighs as much as its value. No loop.
    """
    _, H, W = images.shape
    in_rows, in_columns = images.sum(axis=2), images.sum(axis=1)  # (m, H) and (m, W)
    moments = np.column_stack([in_rows @ np.arange(H), in_columns @ np.arange(W)])
    return moments / in_rows.sum(axis=1, keepdims=True)


def centre_in_frame(digit: Array) -> Array:
    """A 28 by 28 image of the digit, with its centre of mass nearest to row 14, column 14.

    digit: (h, w), at most 20 by 20. It moves by whole pixels. Ink that leaves the frame is lost.
    """
    row, column = np.rint(centres_of_mass(digit[None])[0]).astype(int)
    padded = np.pad(digit, 14)  # the centre of mass is now at (row + 14, column + 14)
    return padded[row : row + 28, column : column + 28]
