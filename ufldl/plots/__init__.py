"""The lessons' figures. Each function returns a Figure, which a cell shows as its last value.

Figures that belong to one topic are in that topic's module: `from ufldl.plots import descent`.
"""

from ufldl.plots import style
from ufldl.plots.images import confusion, image_grid, mistakes
from ufldl.plots.training import curves, history

__all__ = ["confusion", "curves", "history", "image_grid", "mistakes", "style"]
