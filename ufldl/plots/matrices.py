"""Small arrays, drawn with their numbers in view."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import new_figure

HIGHLIGHT = LinearSegmentedColormap.from_list("highlight", ["#F2F2F2", "#9FD3F2"])


def pixel_values(image: Array) -> Figure:
    """An image with values from 0 to 1, each inked pixel showing its own."""
    figure, axes = new_figure(size=(6.4, 6.4))
    axes.imshow(image, cmap="gray_r", vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(image):
        if value > 0:
            text = "1" if value >= 0.95 else f"{value:.1f}".removeprefix("0")
            colour = "white" if value > 0.5 else "black"
            axes.text(column, row, text, ha="center", va="center", size=7, color=colour)
    axes.set(xlabel="column", ylabel="row")
    return figure


def product(A: Array, B: Array, names: tuple[str, str], row: int, column: int = 0) -> Figure:
    """A @ B, with one entry of it highlighted, and the row and column which make that entry."""
    left, right = np.asarray(A), np.reshape(B, (len(B), -1))
    result = left @ right
    in_row = np.arange(len(left))[:, None] == row
    in_column = np.arange(right.shape[1]) == column
    widths = [matrix.shape[1] + 1 for matrix in (left, right, result)]
    height = max(len(left), len(right))
    size = (0.55 * sum(widths) + 1.5, 0.45 * height + 0.9)
    figure, panels = new_figure(1, 3, size, width_ratios=widths)
    _draw(panels[0], left, in_row, f"{names[0]}\n{np.shape(A)}", height)
    _draw(panels[1], right, in_column, f"{names[1]}\n{np.shape(B)}", height)
    _draw(panels[2], result, in_row & in_column, f"{' @ '.join(names)}\n{(A @ B).shape}", height)
    terms = (f"({a:g})({b:g})" for a, b in zip(left[row], right[:, column], strict=True))
    figure.supxlabel(f"{' + '.join(terms)} = {result[row, column]:g}", fontsize=10)
    return figure


def _draw(axes: Axes, matrix: Array, chosen: Array, title: str, height: int) -> None:
    shading = np.broadcast_to(chosen, matrix.shape).astype(float)
    axes.pcolormesh(shading, cmap=HIGHLIGHT, vmin=0, vmax=1, edgecolors="white", linewidth=2)
    for (row, column), value in np.ndenumerate(matrix):
        axes.text(column + 0.5, row + 0.5, f"{value:g}", ha="center", va="center")
    axes.set(xlim=(-0.5, matrix.shape[1] + 0.5), ylim=(height, 0))
    axes.set_title(title, fontsize=10, family="monospace")
    axes.set_axis_off()
