"""How a finite difference estimates a slope, and how the step size spoils it."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, finished, new_figure


def chord(J: Callable[[Array], Array], theta: float, slope: float, step: float) -> Figure:
    """J near theta, with its tangent of the true slope and the chord from -step to +step.

    Both axes show changes from the point itself, so that a tiny step stays readable.
    """
    offsets = np.linspace(-1.5 * step, 1.5 * step, 601)
    ends = np.array([-step, step])
    here = J(np.array(theta))
    rises = J(theta + ends) - here
    estimate = (rises[1] - rises[0]) / (2 * step)

    _, axes = new_figure(size=(6.5, 3.8))
    axes.plot(offsets, J(theta + offsets) - here, linewidth=2.5, label="$J$, as computed")
    axes.plot(offsets, slope * offsets, "k--", linewidth=1, label=f"tangent: slope {slope:.12g}")
    axes.plot(ends, rises, "o-", color=COLOURS[1], label=f"chord: slope {estimate:.12g}")
    axes.set_title(f"step {step:g}: the slopes differ by {abs(estimate - slope):.2g}", fontsize=11)
    return finished(axes, "upper left", xlabel=r"change in $\theta$", ylabel="change in $J$")


def error_against_step(steps: Array, errors: Mapping[str, Array]) -> Figure:
    """Each labelled curve of relative errors on logarithmic axes, with its lowest point ringed."""
    _, axes = new_figure(size=(7, 4.2))
    for (label, error), dashes in zip(errors.items(), ["-", "--", ":", "-."], strict=False):
        axes.loglog(steps, error, linestyle=dashes, marker=".", label=label)
        best = np.argmin(error)
        axes.plot(steps[best], error[best], "o", color="black", markersize=11, fillstyle="none")
    axes.set(xlabel=r"step $\varepsilon$", ylabel="relative error of the numerical gradient")
    axes.set_title("too small: rounding error", loc="left", fontsize=10)
    axes.set_title("too large: truncation error", loc="right", fontsize=10)
    return finished(axes, "lower left", grid=True)
