"""Classes in the plane of two features, and the regions into which a classifier cuts it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, MARKERS, legend_below, titled_panels

Model = Callable[[Array], Array]
"""From (q, 2) points to (q, K) probabilities, (q,) probabilities of class 1, or (q,) labels."""


@dataclass(frozen=True)
class Plane:
    """Labelled examples with two features.  points: (m, 2).  y: (m,) labels, 0 to K - 1."""

    points: Array
    y: Array
    class_names: Sequence[str]
    feature_names: Sequence[str]

    def scatter(self) -> Figure:
        """The examples alone."""
        return self.regions({"": None})

    def regions(self, models: Mapping[str, Model | None], aspect: Any = "auto") -> Figure:
        """A titled panel for each model: its boundaries, with deeper colour where it is surer."""
        figure = titled_panels(models, (6.2 * len(models), 4.0), sharey=True)
        for axes, model in zip(figure.axes, models.values(), strict=True):
            if model:
                self._draw_regions(axes, model)
            for k, name in enumerate(self.class_names):
                label = name if str(k) in name else f"{k}: {name}"
                style: dict[str, Any] = {"color": COLOURS[k], "mec": "white", "mew": 0.4}
                axes.plot(*self.points[self.y == k].T, MARKERS[k], label=label, **style)
            axes.set(xlabel=self.feature_names[0], ylabel=self.feature_names[1], aspect=aspect)
            axes.label_outer()
        legend_below(figure, len(self.class_names))
        return figure

    def _draw_regions(self, axes: Axes, model: Model) -> None:
        margin = 0.08 * np.ptp(self.points, axis=0)
        edges = np.linspace(self.points.min(axis=0) - margin, self.points.max(axis=0) + margin, 200)
        across, up = np.meshgrid(*edges.T)
        P = model(np.column_stack([across.ravel(), up.ravel()]))
        P = np.eye(len(self.class_names))[P] if P.dtype.kind == "i" else P
        P = (np.column_stack([1 - P, P]) if P.ndim == 1 else P).reshape(*across.shape, -1)
        K = P.shape[-1]

        sureness = (P.max(axis=-1, keepdims=True) - 1 / K) / (1 - 1 / K)
        winner = np.array([to_rgb(colour) for colour in COLOURS])[P.argmax(axis=-1)]
        tint = 1 - 0.35 * sureness * (1 - winner)
        axes.imshow(tint.clip(0, 1), extent=tuple(edges[[0, -1]].T.flat), origin="lower")
        for k in range(K):
            lead = P[..., k] - np.delete(P, k, axis=-1).max(axis=-1)
            if lead.min() < 0 < lead.max():
                axes.contour(across, up, lead, levels=[0], colors="black", linewidths=1)
