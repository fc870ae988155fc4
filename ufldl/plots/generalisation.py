"""Fits to many training sets, and the gap between training error and validation error."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, new_figure

FITS_SHOWN = 30


def many_fits(
    grid: Array, truth: Array, fits: Mapping[str, Array], example: tuple[Array, Array]
) -> Figure:
    """A panel for each model: some of its fits, the average of them all, and the true curve.

    grid, truth: (points,).  Each fit: (points, training sets).  example: one training set's x, y.
    """
    size = (min(2.5 + 3.5 * len(fits), 9.9), 3.7)
    figure, panels = new_figure(1, len(fits), size=size, sharey=True, squeeze=False)
    for axes, (title, curves) in zip(panels[0], fits.items(), strict=True):
        lines = axes.plot(grid, curves[:, :FITS_SHOWN], color=COLOURS[5], linewidth=0.6, alpha=0.6)
        lines[0].set_label("single fits")
        axes.plot(grid, curves.mean(axis=1), color=COLOURS[1], linewidth=2.5, label="average fit")
        axes.plot(grid, truth, "k--", linewidth=1.3, label="truth")
        axes.plot(*example, "ko", markersize=3.5, label="one training set")
        axes.set(xlabel="$x$", ylim=(truth.min() - 1, truth.max() + 1))
        axes.set_title(title, fontsize=11)
    panels[0, 0].set_ylabel("$y$")
    entries = panels[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure


def training_and_validation(
    x: Sequence[float], errors: Mapping[str, Sequence[tuple[float, float]]], xlabel: str
) -> Figure:
    """A panel for each title: its (training, validation) error rates against x, as percentages."""
    size = (min(2.0 + 4.0 * len(errors), 9.9), 3.7)
    figure, panels = new_figure(1, len(errors), size=size, sharey=True, squeeze=False)
    for axes, (title, pairs) in zip(panels[0], errors.items(), strict=True):
        training, validation = 100 * np.transpose(pairs)
        axes.fill_between(x, training, validation, color="0.93")
        axes.plot(x, validation, "^-", color=COLOURS[1], label="validation")
        axes.plot(x, training, "o-", color=COLOURS[0], label="training", clip_on=False)
        for place, value, top in zip(x, validation, np.maximum(training, validation), strict=True):
            above = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center"}
            axes.annotate(f"{value:.1f}", (place, top), size=9, color=COLOURS[1], **above)
        axes.set(xlabel=xlabel, xscale="log", ymargin=0.12)
        axes.set_title(title, fontsize=11)
    panels[0, 0].set_ylabel("examples misclassified (%)")
    panels[0, 0].set_ylim(bottom=0)
    entries = panels[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=2, frameon=False)
    return figure
