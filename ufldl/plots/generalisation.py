"""Fits to many training sets, and the gap between training error and validation error."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, legend_below, titled_panels

FITS_SHOWN = 30


def many_fits(
    grid: Array, truth: Array, fits: Mapping[str, Array], example: tuple[Array, Array]
) -> Figure:
    """A panel for each model: some of its fits, the average of them all, and the true curve.

    grid, truth: (points,).  Each fit: (points, training sets).  example: one training set's x, y.
    """
    figure = titled_panels(fits, (2.5 + 3.5 * len(fits), 3.7), sharey=True)
    for axes, curves in zip(figure.axes, fits.values(), strict=True):
        lines = axes.plot(grid, curves[:, :FITS_SHOWN], color=COLOURS[5], linewidth=0.6, alpha=0.6)
        lines[0].set_label("single fits")
        axes.plot(grid, curves.mean(axis=1), color=COLOURS[1], linewidth=2.5, label="average fit")
        axes.plot(grid, truth, "k--", linewidth=1.3, label="truth")
        axes.plot(*example, "ko", markersize=3.5, label="one training set")
        axes.set(xlabel="$x$", ylim=(truth.min() - 1, truth.max() + 1))
    figure.axes[0].set_ylabel("$y$")
    legend_below(figure, columns=4)
    return figure


def training_and_validation(
    x: Sequence[float], errors: Mapping[str, Sequence[tuple[float, float]]], xlabel: str
) -> Figure:
    """A panel for each title: its (training, validation) error rates against x, as percentages."""
    figure = titled_panels(errors, (2.0 + 4.0 * len(errors), 3.7), sharey=True)
    for axes, pairs in zip(figure.axes, errors.values(), strict=True):
        training, validation = 100 * np.transpose(pairs)
        axes.fill_between(x, training, validation, color="0.93")
        axes.plot(x, validation, "^-", color=COLOURS[1], label="validation")
        axes.plot(x, training, "o-", color=COLOURS[0], label="training", clip_on=False)
        for place, value, top in zip(x, validation, np.maximum(training, validation), strict=True):
            text = axes.annotate(f"{value:.1f}", (place, top), (0, 7), textcoords="offset points")
            text.set(size=9, color=COLOURS[1], ha="center")
        axes.set(xlabel=xlabel, xscale="log", ymargin=0.12)
    figure.axes[0].set(ylabel="examples misclassified (%)", ylim=(0, None))
    legend_below(figure, columns=2)
    return figure


def weights_found(truth: Array, found: Mapping[str, Array]) -> Figure:
    """A panel for each title: its weights as bars, with the true ones that are not 0 as dots.

    truth, and each theta found: (n,), with the intercept first, which is not drawn.
    """
    figure = titled_panels(found, (9.0, 3.2))
    for axes, theta in zip(figure.axes, found.values(), strict=True):
        axes.bar(range(1, len(theta)), theta[1:], label="found")
        axes.plot(np.flatnonzero(truth), truth[truth != 0], "ko", label="true")
        axes.set(xlabel="feature")
    figure.axes[0].set_ylabel("weight")
    legend_below(figure, 2)
    return figure
