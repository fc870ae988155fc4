"""What a classifier's probabilities and predictions look like."""

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, new_figure


def from_scores(scores: Array, probabilities: Array) -> Figure:
    """One example's K scores as bars, beside its K probabilities."""
    figure, (left, right) = new_figure(1, 2, size=(7.0, 2.8))
    classes = range(len(scores))
    for axes, values in (left, scores), (right, probabilities):
        axes.bar_label(axes.bar(classes, values, color=COLOURS), fmt="%.3f", padding=2)
        axes.set(xlabel="class $k$", xticks=classes)
    left.axhline(0, color="black", linewidth=0.8)
    left.margins(y=0.2)
    left.set(ylabel="score $z_k$")
    right.set(ylabel="probability $p_k$", ylim=(0, 1.1))
    return figure


def class_counts(predicted: Array, y: Array, K: int) -> Figure:
    """How often each class is predicted, beside how often it occurs."""
    figure, axes = new_figure()
    for offset, label, labels in (-0.2, "true", y), (0.2, "predicted", predicted):
        axes.bar(np.arange(K) + offset, np.bincount(labels, minlength=K), width=0.4, label=label)
    axes.set(xlabel="class", ylabel="examples", xticks=range(K))
    axes.legend(frameon=False)
    return figure


def totals(P: Array, title: str) -> Figure:
    """A histogram of the sums of the rows of P, which are all 1 if each is a distribution."""
    sums = P.sum(axis=1)
    figure, axes = new_figure()
    axes.hist(sums, bins=np.arange(-0.025, max(sums.max(), 2) + 0.05, 0.05))
    axes.set(xlabel="sum of an example's probabilities", ylabel="examples")
    axes.set_title(title, fontsize=10)
    return figure
