"""Classes in the plane of two features, and the regions into which a classifier cuts it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ufldl.arrays import Array
from ufldl.plots.style import COLOURS, MARKERS, new_figure

Model = Callable[[Array], Array]
"""From (q, 2) points to (q, K) probabilities, or to the (q,) probabilities of class 1 of two."""


@dataclass(frozen=True)
class Plane:
    """Labelled examples with two features.  points: (m, 2).  y: (m,) labels, 0 to K - 1."""

    points: Array
    y: Array
    class_names: Sequence[str]
    feature_names: Sequence[str]

    def scatter(self) -> Figure:
        """The examples alone."""
        figure, axes = new_figure(size=(6.2, 4.0))
        self._draw_examples(axes)
        self._add_legend(figure, axes)
        return figure

    def regions(self, models: Mapping[str, Model]) -> Figure:
        """A titled panel for each model: its boundaries, with deeper colour where it is surer."""
        size = (6.2, 4.0) if len(models) == 1 else (10.0, 3.6)
        figure, panels = new_figure(1, len(models), size, squeeze=False, sharey=True)
        for axes, (title, model) in zip(panels[0], models.items(), strict=True):
            self._draw_regions(axes, model)
            self._draw_examples(axes)
            axes.set_title(title, fontsize=10)
            axes.label_outer()
        self._add_legend(figure, panels[0, 0])
        return figure

    def _draw_examples(self, axes: Axes) -> None:
        for k, name in enumerate(self.class_names):
            across, up = self.points[self.y == k].T
            label = f"{k}: {name}"
            axes.plot(across, up, MARKERS[k], color=COLOURS[k], mec="white", mew=0.4, label=label)
        axes.set(xlabel=self.feature_names[0], ylabel=self.feature_names[1])

    def _draw_regions(self, axes: Axes, model: Model) -> None:
        margin = 0.08 * np.ptp(self.points, axis=0)
        edges = np.linspace(self.points.min(axis=0) - margin, self.points.max(axis=0) + margin, 200)
        across, up = np.meshgrid(*edges.T)
        P = model(np.column_stack([across.ravel(), up.ravel()]))
        P = (np.column_stack([1 - P, P]) if P.ndim == 1 else P).reshape(*across.shape, -1)
        K = P.shape[-1]

        sureness = (P.max(axis=-1, keepdims=True) - 1 / K) / (1 - 1 / K)
        winner = np.array([to_rgb(colour) for colour in COLOURS])[P.argmax(axis=-1)]
        tint = 1 - 0.35 * sureness * (1 - winner)
        axes.imshow(tint.clip(0, 1), extent=tuple(edges[[0, -1]].T.flat), origin="lower")
        axes.set_aspect("auto")
        for k in range(K):
            lead = P[..., k] - np.delete(P, k, axis=-1).max(axis=-1)
            if lead.min() < 0 < lead.max():
                axes.contour(across, up, lead, levels=[0], colors="black", linewidths=1)

    @staticmethod
    def _add_legend(figure: Figure, axes: Axes) -> None:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
