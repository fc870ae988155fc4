"""A formula drawn as the graph of its steps."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from ufldl.plots.style import COLOURS, new_figure


def computation(names: Sequence[str], tape: Sequence[Sequence[tuple[int, float]]]) -> Figure:
    """A box for each named value, with an arrow and a local slope from each value that it uses.

    tape: for each value, the pairs (number of an earlier value, slope).
    """
    figure, axes = new_figure(size=(8.5, 2.4))
    places: list[tuple[int, int]] = []
    for parents in tape:
        column = max((places[parent][0] + 1 for parent, _ in parents), default=0)
        places.append((column, -sum(x == column for x, _ in places)))
    box = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": COLOURS[0]}
    boxes = [
        axes.text(*place, name, ha="center", va="center", bbox=box)
        for place, name in zip(places, names, strict=True)
    ]
    for (x, y), parents, end in zip(places, tape, boxes, strict=True):
        for parent, slope in parents:
            (x0, y0), start = places[parent], boxes[parent]
            ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
            axes.annotate("", (x, y), (x0, y0), arrowprops={"arrowstyle": "->", **ends})
            middle = (x + x0) / 2, (y + y0) / 2 + 0.07
            axes.text(*middle, f"{slope:g}", color=COLOURS[1], ha="center", weight="bold")
    columns, rows = zip(*places, strict=True)
    axes.set(xlim=(-0.3, max(columns) + 0.4), ylim=(min(rows) - 0.3, 0.3))
    axes.set_axis_off()
    return figure
