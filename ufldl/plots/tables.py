"""A first look at a table of labelled examples."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, new_figure

PANELS_IN_A_ROW = 4


def histograms(
    X: Array, y: Array, feature_names: Sequence[str], class_names: Sequence[str]
) -> Figure:
    """A panel for each column of X, with a histogram of its values in each class.

    X: (m, n).  y: (m,) labels, which index class_names.
    """
    n = X.shape[1]
    if len(feature_names) != n:
        raise ValueError(f"X has {n} columns, but there are {len(feature_names)} feature names.")
    columns = min(n, PANELS_IN_A_ROW)
    rows = -(-n // columns)
    size = (max(2.45 * columns, 5), 0.7 + 2.2 * rows)
    figure, panels = new_figure(rows, columns, size=size, squeeze=False)
    for axes, values, name in zip(panels.flat, X.T, feature_names, strict=False):
        bins = np.histogram_bin_edges(values, 20)
        for k in range(len(class_names)):
            axes.hist(values[y == k], bins, alpha=0.55, color=COLOURS[k % len(COLOURS)])
        axes.set_xlabel(name, parse_math=False)  # a name from a file may hold dollar signs
    for unused in panels.flat[n:]:
        unused.remove()
    for axes in panels[:, 0]:
        axes.set_ylabel("examples")
    names = [str(name) for name in class_names]
    bars = panels[0, 0].containers
    legend = figure.legend(bars, names, loc="outside upper center", ncols=5, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
