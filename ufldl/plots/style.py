"""The look that every figure shares."""

import io
from base64 import b64encode
from typing import Any

import numpy as np
from matplotlib.figure import Figure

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
