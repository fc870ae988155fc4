"""Pictures of examples, of weights and of a classifier's errors."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ufldl.arrays import Array
from ufldl.plots.style import NotebookFigure, new_figure, signed_scale


def image_grid(
    images: ArrayLike,
    titles: Sequence[Any] | Array | None = None,
    shape: tuple[int, ...] | None = None,
    signed: bool = False,
    columns: int | None = None,
    title: str | None = None,
) -> Figure:
    """Images side by side, each on its own scale. Larger values are darker, like ink.

    images: (count, height, width), or (count, pixels) with a `shape` unless they are square.
    signed: for weights. Red is positive, white is zero and blue is negative.
    titles: one over each image.  title: one over them all.  columns: how many to a row.
    """
    stack = _as_pictures(np.asarray(images), shape)
    if titles is not None and len(titles) != len(stack):
        raise ValueError(f"There are {len(stack)} images, but {len(titles)} titles.")
    columns = columns or min(len(stack), max(10, math.ceil(math.sqrt(len(stack)))))
    rows = math.ceil(len(stack) / columns)
    captions = [""] * len(stack) if titles is None else [str(text) for text in titles]

    # The sizes are in inches. A layout engine would take seconds over a hundred panels.
    side = min(2.2, 9.0 / columns)
    caption = 0.17 * max(len(text.splitlines()) for text in captions) + 0.08 * any(captions)
    width, height = columns * side, rows * (side + caption) + (0.35 if title else 0)
    margin = max(0.0, 0.095 * len(title or "") - width) / 2
    width += 2 * margin
    figure = NotebookFigure(figsize=(width, height), dpi=100, facecolor="white")
    for index, (picture, text) in enumerate(zip(stack, captions, strict=True)):
        row, column = divmod(index, columns)
        left = margin + (column + 0.04) * side
        bottom = (rows - 1 - row) * (side + caption) + 0.04 * side
        box = left / width, bottom / height, 0.92 * side / width, 0.92 * side / height
        axes = figure.add_axes(box, xticks=[], yticks=[])
        scale = signed_scale(picture) if signed else {"cmap": "gray_r"}
        axes.imshow(picture, interpolation="nearest", **scale)
        axes.spines[:].set_color("0.8")
        axes.set_title(text, fontsize=9, pad=3, y=1)
    if title:
        figure.suptitle(title, y=1 - 0.06 / height, fontsize=11)
    return figure


def confusion(counts: Array, class_names: Sequence[Any]) -> Figure:
    """A confusion matrix, with the true class down the side. Only the errors are shaded.

    counts: (K, K), from `confusion_matrix`.  class_names: the K labels of the axes.
    """
    K = len(class_names)
    if np.shape(counts) != (K, K):
        raise ValueError(f"There are {K} class names, but the counts are {np.shape(counts)}.")
    errors = np.where(np.eye(K, dtype=bool), 0, counts)
    shade = PowerNorm(0.7, vmin=0, vmax=max(errors.max(), 1))
    figure, axes = new_figure(size=(2.6 + 0.36 * K, 2.2 + 0.32 * K))
    axes.imshow(errors, cmap="Oranges", norm=shade, aspect="auto")
    for (j, k), count in np.ndenumerate(counts):
        colour = "white" if shade(errors[j, k]) > 0.65 else "black"
        weight = "bold" if j == k else "normal"
        axes.text(k, j, count, ha="center", va="center", size=8, color=colour, weight=weight)
    names = [str(name) for name in class_names]
    slant = {"rotation": 45, "ha": "right"} if max(map(len, names)) > 3 else {}
    axes.set_xticks(range(K), names, **slant)
    axes.set_yticks(range(K), names)
    axes.set(xlabel="predicted class", ylabel="true class")
    return figure


def mistakes(
    X: Array,
    y: Array,
    probabilities: Array,
    class_names: Sequence[Any],
    shape: tuple[int, ...] | None = None,
) -> Figure:
    """The sixteen errors of which the classifier was surest, the surest first.

    X: (m, pixels), with no column of ones.  y: (m,) labels.  probabilities: (m, K).
    class_names: K names, for the captions.  shape: an image's, if it is not square.
    """
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(predicted != y)
    if len(wrong) == 0:
        figure = NotebookFigure(figsize=(4, 0.5), dpi=100, facecolor="white")
        figure.suptitle(f"No mistakes in {len(y):,} examples", y=0.7)
        return figure
    worst = wrong[np.argsort(-confidence[wrong], kind="stable")[:16]]
    titles = [
        f"is {class_names[y[i]]}\ncalled {class_names[predicted[i]]}\np = {confidence[i]:.3f}"
        for i in worst
    ]
    return image_grid(X[worst], titles, shape, columns=min(len(worst), 8))


def _as_pictures(images: Array, shape: tuple[int, ...] | None) -> Array:
    if images.ndim < 2 or len(images) == 0:
        raise ValueError(f"Expected one or more images, one a row, but got shape {images.shape}.")
    if images.ndim > 2 and shape is None:
        return images
    pixels = images[0].size
    shape = shape or (math.isqrt(pixels),) * 2
    if math.prod(shape) != pixels:
        hint = "Drop the intercept." if math.prod(shape) == pixels - 1 else "Give their shape."
        raise ValueError(f"Images of {pixels} values do not have shape {shape}. {hint}")
    return images.reshape(len(images), *shape)
