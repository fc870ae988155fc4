"""Figures for learning without labels: point clouds, covariances and banks of filters."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, SIGNED, NotebookFigure, finished, new_figure, signed_scale


def clouds(panels: Mapping[str, tuple[Array, str, str]], arrows: Array | None = None) -> Figure:
    """Views of the same points side by side. A point has one colour in all of them.

    panels: for each title, the (m, 2) points and the two axis labels.
    arrows: vectors, one a row, drawn on the first panel.
    """
    figure, axes = new_figure(1, len(panels), size=(0.6 + 3.1 * len(panels), 3.5), squeeze=False)
    first, _, _ = next(iter(panels.values()))
    for panel, (title, (points, xlabel, ylabel)) in zip(axes[0], panels.items(), strict=True):
        panel.scatter(*points.T, c=first.sum(axis=1), cmap="viridis", s=9, linewidths=0)
        reach = 1.05 * np.abs(points).max()
        panel.set(title=title, xlabel=xlabel, ylabel=ylabel, aspect="equal")
        panel.set(xlim=(-reach, reach), ylim=(-reach, reach))
    for j, tip in enumerate([] if arrows is None else arrows, start=1):
        axes[0, 0].annotate("", tip, (0, 0), arrowprops={"arrowstyle": "-|>", "linewidth": 2})
        axes[0, 0].annotate(f"$u_{j}$", tip, (2, 2), textcoords="offset points")
    return figure


def matrices(panels: Mapping[str, Array]) -> Figure:
    """Covariance matrices side by side, each with its own colour scale."""
    figure, axes = new_figure(1, len(panels), size=(3.3 * len(panels), 2.9), squeeze=False)
    for panel, (title, matrix) in zip(axes[0], panels.items(), strict=True):
        picture = panel.imshow(matrix, interpolation="nearest", **signed_scale(matrix))
        panel.set(title=title, xlabel="feature", ylabel="feature")
        figure.colorbar(picture, shrink=0.8)
    return figure


def spectrum(variances: Array, marks: Mapping[str, int]) -> Figure:
    """Each component's variance, and the share of the total in the first k. Some k are marked."""
    figure, (each, total) = new_figure(1, 2)
    k, kept = np.arange(1, len(variances) + 1), np.cumsum(variances) / np.sum(variances)
    each.semilogy(k, variances)
    each.set(xlabel="component $j$", ylabel=r"variance $\lambda_j$")
    each.set_ylim(1e-7 * variances[0], 2 * variances[0])
    total.plot(k, kept)
    total.set(xlabel="components kept, $k$", ylabel="share of the variance kept", ylim=(0, 1.03))
    for label, count in marks.items():
        point = count, kept[count - 1]
        total.plot(*point, "o", color=COLOURS[1])
        total.annotate(f"{label}: $k$ = {count}", point, (5, -13), textcoords="offset points")
    return figure


def histograms(samples: Mapping[str, Array], xlabel: str, reach: tuple[float, float]) -> Figure:
    """How often each value occurs, on a log scale so that the rare ones show."""
    _, axes = new_figure()
    for label, values in samples.items():
        counts, edges = np.histogram(values, bins=61, range=reach)
        axes.stairs(counts / np.size(values), edges, label=label, linewidth=1.5, baseline=None)
    return finished(axes, xlabel=xlabel, ylabel="share of the values", yscale="log")


def image_rows(
    rows: Mapping[str, Array], shape: tuple[int, ...] | None = None, signed: bool = False
) -> Figure:
    """A labelled row of images for each entry. Larger values are darker, or red if signed."""
    count = len(next(iter(rows.values())))
    side, margin = 0.7, 1.5  # in inches; set by hand, so that the columns line up
    width = margin + side * count
    figure = NotebookFigure(figsize=(width, side * len(rows)), dpi=100, facecolor="white")
    figure.subplots_adjust(left=margin / width, right=1, bottom=0, top=1, hspace=0.03)
    axes = figure.subplots(len(rows), squeeze=False)
    for panel, (label, images) in zip(axes[:, 0], rows.items(), strict=True):
        mosaic = _mosaic(images, shape, count, SIGNED if signed else "gray_r")
        panel.imshow(mosaic, aspect="auto", interpolation="nearest")
        panel.set_ylabel(label, rotation=0, ha="right", va="center")
        panel.set(xticks=[], yticks=[], frame_on=False)
    return figure


def banks(
    panels: Mapping[str, Array],
    shape: tuple[int, ...] | None = None,
    columns: int | None = None,
    width: float = 6.0,
) -> Figure:
    """Banks of filters side by side. Each filter is a row, and is drawn on its own scale.

    shape: of one filter, if it is not square and grey.  width: of the figure, in inches.
    Red is positive and blue is negative, unless the filters have colours of their own.
    """
    mosaics = [_mosaic(W, shape, columns, SIGNED) for W in panels.values()]
    aspect = max(len(mosaic) / mosaic.shape[1] for mosaic in mosaics)
    size = width, aspect * width / len(panels) + 0.35
    figure, axes = new_figure(1, len(panels), size=size, squeeze=False)
    for panel, title, mosaic in zip(axes[0], panels, mosaics, strict=True):
        panel.imshow(mosaic, interpolation="nearest")
        panel.set_title(title, fontsize=11)
        panel.set_axis_off()
    return figure


def _mosaic(
    images: Array, shape: tuple[int, ...] | None, columns: int | None, colours: str
) -> Array:
    """One RGB picture of them all, as hundreds of separate panels would be slow to draw."""
    flat = np.reshape(images, (len(images), -1))
    shape = shape or (math.isqrt(flat.shape[1]),) * 2
    columns = columns or math.ceil(math.sqrt(len(flat)))
    largest = np.abs(flat).max(axis=1, keepdims=True)
    scaled = (flat / np.where(largest > 0, largest, 1)).reshape(-1, *shape)
    level = scaled if colours == "gray_r" else (1 + scaled) / 2  # ink starts from 0, not from -1
    tiles = level if len(shape) == 3 else colormaps[colours](level)[..., :3]
    zoom = max(1, 28 // max(shape))  # so that the lines between small tiles stay thin
    tiles = tiles.repeat(zoom, axis=1).repeat(zoom, axis=2)
    spare = [np.ones_like(tiles[0])] * (-len(tiles) % columns)
    framed = np.pad([*tiles, *spare], [(0, 0), (1, 0), (1, 0), (0, 0)], constant_values=0.55)
    mosaic = np.vstack([np.hstack(row) for row in framed.reshape(-1, columns, *framed.shape[1:])])
    return np.pad(mosaic, [(0, 1), (0, 1), (0, 0)], constant_values=0.55)
