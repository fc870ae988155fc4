"""What a classifier's probabilities and predictions look like."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, finished, new_figure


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
    _, axes = new_figure()
    for offset, label, labels in (-0.2, "true", y), (0.2, "predicted", predicted):
        axes.bar(np.arange(K) + offset, np.bincount(labels, minlength=K), width=0.4, label=label)
    return finished(axes, xlabel="class", ylabel="examples", xticks=range(K))


def totals(P: Array, title: str) -> Figure:
    """A histogram of the sums of the rows of P, which are all 1 if each is a distribution."""
    sums = P.sum(axis=1)
    figure, axes = new_figure()
    axes.hist(sums, bins=np.arange(-0.025, max(sums.max(), 2) + 0.05, 0.05))
    axes.set(xlabel="sum of an example's probabilities", ylabel="examples")
    axes.set_title(title, fontsize=10)
    return figure


def readings(digits: Array, P: Array, classes: Sequence[Any]) -> Figure:
    """Each of the (k, 784) digits as a classifier sees it, beside its row of probabilities P."""
    size = (6.0, 0.5 + 1.4 * len(digits))
    figure, rows = new_figure(len(digits), 2, size, width_ratios=[1, 3], squeeze=False)
    for (left, right), digit, p in zip(rows, digits, P, strict=True):
        left.imshow(digit.reshape(28, 28), cmap="gray_r", interpolation="nearest")
        left.set(xticks=[], yticks=[])
        left.spines[:].set(visible=True, color="0.8")
        left.set_title(f"read as {classes[p.argmax()]}", fontsize=10)
        bars = right.bar(range(len(p)), p, tick_label=[str(name) for name in classes])
        right.bar_label(bars, [f"{value:.0%}" * int(value >= 0.02) for value in p], fontsize=8)
        right.set(ylabel="probability", ylim=(0, 1.15), yticks=[0, 0.5, 1])
    rows[-1, 1].set_xlabel("class")
    return figure
