"""Line charts: a cost as training goes on, and any quantity against any other."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ufldl.plots.style import MARKERS, finished, new_figure


def history(
    runs: Mapping[str, Any],
    against: Literal["iteration", "seconds"] = "iteration",
    log: bool = False,
) -> Figure:
    """The cost during each run.

    runs: by label, each an optimiser's result or just its costs.
    against: what the horizontal axis counts.  log: whether the cost's axis is logarithmic.
    """
    _, axes = new_figure()
    for label, run in runs.items():
        costs = getattr(run, "history", run)
        axes.plot(run.seconds if against == "seconds" else range(len(costs)), costs, label=label)
    if against == "iteration":
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    scale = "log" if log else "linear"
    return finished(axes, grid=True, xlabel=against, ylabel="cost $J$", yscale=scale)


def curves(
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    xlabel: str = "",
    ylabel: str = "",
    logx: bool = False,
    logy: bool = False,
) -> Figure:
    """Each labelled line against x. If there are only a few points, they are marked.

    lines: by label, one value for each x.  xlabel, ylabel: the names of the axes.
    logx, logy: whether those axes are logarithmic.
    """
    _, axes = new_figure()
    for index, (label, y) in enumerate(lines.items()):
        marker = MARKERS[index % len(MARKERS)] if np.size(x) <= 25 else ""
        axes.plot(x, y, label=label, marker=marker, markersize=5)
    axes.set(xscale="log" if logx else "linear", yscale="log" if logy else "linear")
    return finished(axes, grid=True, xlabel=xlabel, ylabel=ylabel)
