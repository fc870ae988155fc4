"""Fitting a straight line: the data, the contours of the cost, and an optimiser's path."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, finished, new_figure, titled_panels


def line_fit(X: Array, y: Array, theta: Array, xlabel: str, ylabel: str) -> Figure:
    """The examples, the line that theta draws, and each example's residual.

    X: (m, 2), ones and then the feature.  y: (m,).  theta: (2,).
    """
    _, axes = new_figure(size=(6.5, 4))
    axes.vlines(X[:, 1], y, X @ theta, color="0.8", linewidth=0.6, label="residuals", zorder=0)
    _draw_examples(axes, X, y, xlabel, ylabel)
    _draw_line(axes, X, theta, color=COLOURS[1], label="predictions")
    return finished(axes)


def lines_and_path(X: Array, y: Array, path: Array, xlabel: str, ylabel: str) -> Figure:
    """One run seen twice: as a line moving through the data, and as a point moving downhill.

    X: (m, 2).  y: (m,).  path: (steps + 1, 2), one theta a row.
    """
    bold = f"the line at each step; step {len(path) - 1} in bold"
    figure = titled_panels([bold, r"$\theta$ at each step, on the contours of $J$"], (9.5, 4.3))
    left, right = figure.axes
    _draw_examples(left, X, y, xlabel, ylabel)
    left.set_ylim(min(0, y.min()) - 0.1 * np.ptp(y), y.max() + 0.1 * np.ptp(y))
    for theta in path[:-1]:
        _draw_line(left, X, theta, color=COLOURS[1], linewidth=0.7, alpha=0.4)
    _draw_line(left, X, path[-1], color=COLOURS[1], linewidth=2.2)
    _draw_path(right, X, y, path)
    right.legend(loc="lower right", fontsize=9)
    return figure


def paths(runs: Mapping[str, tuple[Array, Array]], y: Array) -> Figure:
    """A panel for each titled run (X, path): the path on the contours of its own cost."""
    width = min(4.7, 9.9 / len(runs))
    figure = titled_panels(runs, (width * len(runs), 0.4 + 0.8 * width))
    for axes, (X, path) in zip(figure.axes, runs.values(), strict=True):
        _draw_path(axes, X, y, path)
    figure.axes[0].legend(loc="lower right", fontsize=8)
    return figure


def _draw_examples(axes: Axes, X: Array, y: Array, xlabel: str, ylabel: str) -> None:
    axes.scatter(X[:, 1], y, s=9, color=COLOURS[0], alpha=0.7, linewidths=0, label="examples")
    axes.set(xlabel=xlabel, ylabel=ylabel)


def _draw_line(axes: Axes, X: Array, theta: Array, **style: Any) -> None:
    ends = X[[X[:, 1].argmin(), X[:, 1].argmax()]]
    axes.plot(ends[:, 1], ends @ theta, **style)


def _draw_path(axes: Axes, X: Array, y: Array, path: Array) -> None:
    path = np.asarray(path)  # a learner's loop may give a list
    best = np.linalg.lstsq(X, y)[0]
    # The window depends on the start alone, so it holds still while a slider moves.
    reach = np.linalg.norm(path[0] - best) or 1.0
    middle = 0.35 * path[0] + 0.65 * best
    axes.set(xlim=middle[0] + reach * np.array([-0.8, 0.8]), xlabel=r"intercept $\theta_0$")
    axes.set(ylim=middle[1] + reach * np.array([-0.65, 0.65]), ylabel=r"slope $\theta_1$")
    axes.set_aspect("equal")  # so that right angles look like right angles

    # The contours are exact ellipses: a grid of costs would break up in a narrow valley.
    _, stretches, directions = np.linalg.svd(X, full_matrices=False)
    angles = np.linspace(0, 2 * np.pi, 400)
    ellipse = (np.column_stack([np.cos(angles), np.sin(angles)]) / stretches) @ directions
    for size in np.linspace(0.2, 1, 11) ** 2 * reach * stretches[0]:
        axes.plot(*(best + size * ellipse).T, color="0.78", linewidth=0.8)

    axes.plot(*path.T, color=COLOURS[1], marker="o", markersize=3.5, linewidth=1.1)
    axes.plot(*path[0], "s", color=COLOURS[0], label="start")
    axes.plot(*best, "+", color="black", markersize=11, label="minimum")
