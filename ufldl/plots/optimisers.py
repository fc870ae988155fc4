"""How quickly an optimiser closes in on a minimum."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, finished, legend_below, new_figure, titled_panels

DASHES = ("-", "--", "-.", ":")


def on_a_parabola(paths: Mapping[str, Array]) -> Figure:
    """A panel for each titled path of a single theta, drawn on the cost theta^2 / 2."""
    figure = titled_panels(paths, (2.0 + 2.4 * len(paths), 2.9), sharey=True)
    grid = np.linspace(-2, 2, 101)
    for axes, path in zip(figure.axes, paths.values(), strict=True):
        axes.plot(grid, grid**2 / 2, color="0.6")
        axes.plot(path, path**2 / 2, "o-", color=COLOURS[1], markersize=4, linewidth=1.1)
        axes.plot(path[0], path[0] ** 2 / 2, "s", color=COLOURS[0], label="start")
        axes.set(xlim=(-2, 2), ylim=(-0.1, 2), xlabel=r"$\theta$")
    return finished(figure.axes[0], "upper center", ylabel="cost $J$")


def race(histories: Mapping[str, ArrayLike], minimum: float) -> Figure:
    """How far each run's cost is above the minimum, as a fraction of it, at each iteration."""
    figure, axes = new_figure(size=(7.5, 4.4))
    for index, (label, costs) in enumerate(histories.items()):
        excess = np.asarray(costs) / minimum - 1
        label = f"{label} ({len(excess) - 1} iterations)"
        axes.plot(excess, DASHES[index % len(DASHES)], label=label)
    axes.set_yscale("log", nonpositive="mask")
    axes.set(xlabel="iteration", ylabel="cost above the minimum, as a fraction of it")
    axes.grid(color="0.92")
    legend_below(figure, columns=2)
    return figure
