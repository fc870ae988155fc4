"""The look that every figure shares."""

import io
from base64 import b64encode
from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array

# Okabe and Ito's palette, whose colours stay distinct with any common colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
SIGNED = "RdBu_r"
"""The colour map for values of either sign: blue below zero, white at zero, red above."""


class NotebookFigure(Figure):
    """A figure that Jupyter can show without pyplot, so there is no window or global state."""

    def _repr_png_(self) -> str:
        png = io.BytesIO()
        self.savefig(png, format="png", metadata={"Software": None})
        return b64encode(png.getvalue()).decode()


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as from `pyplot.subplots`, which takes the same options.

    size: width and height in inches.
    """
    size = size or (min(3.0 + 3.0 * columns, 10.0), 0.6 + 3.0 * rows)
    figure = NotebookFigure(figsize=size, dpi=100, layout="constrained", facecolor="white")
    axes = figure.subplots(rows, columns, **options)
    for panel in np.ravel(axes):
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def titled_panels(titles: Collection[str], size: tuple[float, float], **options: Any) -> Figure:
    """A row of panels, `figure.axes`, one for each title. It is never wider than the page."""
    figure, _ = new_figure(1, len(titles), (min(size[0], 9.9), size[1]), **options)
    for axes, title in zip(figure.axes, titles, strict=True):
        axes.set_title(title, fontsize=11)
    return figure


def finished(axes: Any, legend: str = "best", grid: bool = False, **settings: Any) -> Figure:
    """The figure, once these axes have a legend at that place. The settings go to `axes.set`."""
    axes.set(**settings)
    axes.legend(frameon=False, loc=legend)
    if grid:
        axes.grid(color="0.92")
    return axes.figure


def signed_scale(values: Array) -> dict[str, Any]:
    """The options for `imshow` that make zero white, even if there is nothing else."""
    limit = np.abs(values).max() or 1
    return {"cmap": SIGNED, "vmin": -limit, "vmax": limit}


def legend_below(figure: Figure, columns: int) -> None:
    """One legend under all the panels, for the labels in the first."""
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
