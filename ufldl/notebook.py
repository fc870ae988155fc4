"""What a lesson needs from Jupyter: a function's source on the page, and sliders."""

import inspect
import io
import re
import textwrap
import traceback
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from html import escape
from importlib.util import find_spec
from numbers import Real
from typing import Any

import numpy as np
from IPython.core.formatters import format_display_data
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

# JupyterLab prefers a widget to the picture stored with it, even once its kernel has gone, and
# then says "model not found". This hidden output takes the place of a widget that is not there.
UNDERSTUDY = """<div class="ufldl-still" style="display:none">{still}</div><style>
.jp-OutputArea-child:not(:has(.widget-vbox)):has(+ * .ufldl-still) {{display: none}}
.jp-OutputArea-child:not(:has(.widget-vbox)) + * .ufldl-still {{display: block !important}}
</style>"""


def show_source(function: Callable[..., Any]) -> None:
    """Display a function's source, as it is in the package now, without its argument checks."""
    source = function.seal.source if hasattr(function, "seal") else inspect.getsource(function)
    source = re.sub(r"(?m)^ *@(checked|blockwise)\(.*\n", "", source)
    # Each viewer highlights a Markdown code block in its own theme; HTML would fix the colours.
    # JupyterLab breaks lines anywhere, so the block gets room for its longest, and scrolls.
    width = 0.6 * max(map(len, source.splitlines())) + 6
    box = f'<div style="overflow:auto"><div style="min-width:{width:.0f}em">'
    listing = f"{box}\n\n````python\n{source}````\n\n</div></div>"
    display({"text/markdown": listing, "text/plain": source}, raw=True)


def slider(function: Callable[..., Any], /, **choices: Iterable[Any]) -> None:
    """Show what the function prints and returns, with a slider for each named argument.

        slider(draw, learning_rate=[0.01, 0.1, 1], steps=range(50))

    choices: for each argument, the values that its slider steps through. It starts at the
    argument's default if that is one of them, and otherwise at the first. Where sliders cannot
    work, as in a saved notebook or without ipywidgets, there is a still picture of that start.
    """
    options = {name: list(values) for name, values in choices.items()}
    start = {name: _first_value(function, name, values) for name, values in options.items()}

    def sliders() -> dict[str, Any]:
        import ipywidgets

        return {
            name: ipywidgets.SelectionSlider(
                description=name,
                options=[(_label(value), value) for value in values],
                index=values.index(start[name]),
                continuous_update=False,
                style={"description_width": "initial"},
                layout={"width": "32em"},
            )
            for name, values in options.items()
        }

    settings = ", ".join(f"{name} = {_label(value)}" for name, value in start.items())
    interactive(function, start, sliders, "ipywidgets", settings)


def interactive(
    function: Callable[..., Any],
    start: Mapping[str, Any],
    controls: Callable[[], Mapping[str, Any]],
    package: str,
    caption: str,
) -> None:
    """Show function(**start), and call it again whenever the value of a control changes.

    controls: makes a widget for each argument.  package: the one that those widgets need.
    caption: for the still picture.
    """
    printed, result = _call(function, start)  # an error here fails the cell
    outputs = _as_outputs(printed, result)
    still = _still(caption, printed, result)
    if not find_spec(package):
        display(still, raw=True)
        return
    # Written out, since ipywidgets 7 cannot give its part of a bundle without displaying it.
    view = {"version_major": 2, "version_minor": 0}
    view["model_id"] = _panel(function, controls(), outputs).model_id
    display({WIDGET_VIEW: view, **still}, raw=True)
    display({"text/html": UNDERSTUDY.format(still=_as_html(still))}, raw=True)


def _first_value(function: Callable[..., Any], name: str, values: list[Any]) -> Any:
    if not values:
        raise ValueError(f"The slider for {name} has no values to choose from.")
    parameter = inspect.signature(function).parameters.get(name)
    return parameter.default if parameter and parameter.default in values else values[0]


def _panel(
    function: Callable[..., Any], controls: Mapping[str, Any], outputs: list[dict[str, Any]]
) -> Any:
    """The controls, above a frame that holds the outputs of the latest call and no others."""
    import ipywidgets

    frame = ipywidgets.Output(outputs=outputs)

    def redraw(_change: object) -> None:
        try:
            values = {name: control.value for name, control in controls.items()}
            frame.outputs = _as_outputs(*_call(function, values))
        except Exception as error:
            frames = error.__traceback__.tb_next.tb_next  # type: ignore[union-attr]
            text = "".join(traceback.format_exception(type(error), error, frames))
            frame.outputs = [{"output_type": "stream", "name": "stderr", "text": text}]

    for control in controls.values():
        control.observe(redraw, names="value")
    return ipywidgets.VBox([*controls.values(), frame])


def _call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> tuple[str, Any]:
    with redirect_stdout(io.StringIO()) as printed:
        result = function(**arguments)
    return printed.getvalue(), result


def _as_outputs(printed: str, result: Any) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = []
    if printed:
        outputs.append({"output_type": "stream", "name": "stdout", "text": printed})
    if result is not None:
        bundle, metadata = format_display_data(result)
        outputs.append({"output_type": "display_data", "data": bundle, "metadata": metadata})
    return outputs


def _still(settings: str, printed: str, result: Any) -> dict[str, str]:
    """One call as one output. A figure gets the settings and the printed text as its caption."""
    caption = f"{settings}\n{printed}".rstrip()
    if not isinstance(result, Figure):
        return {"text/plain": caption if result is None else f"{caption}\n{result!r}"}
    png = io.BytesIO()
    _captioned(result, caption).savefig(png, format="png", metadata={"Software": None})
    return {"text/plain": settings, "image/png": b64encode(png.getvalue()).decode()}


def _captioned(figure: Figure, caption: str) -> Figure:
    """The figure's pixels on a taller sheet, so that the caption cannot disturb its layout."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = np.asarray(canvas.buffer_rgba())
    width = max(picture.shape[1], 400)
    lines = [part for line in caption.splitlines() for part in textwrap.wrap(line, width // 9)]
    below = 18 * len(lines) + 12  # pixels
    sheet = Figure(figsize=(width / 100, (len(picture) + below) / 100), dpi=100)
    sheet.figimage(picture, yo=below)
    style: dict[str, Any] = {"family": "monospace", "parse_math": False, "transform": None}
    sheet.text(6, below - 4, "\n".join(lines), va="top", **style)
    return sheet


def _as_html(still: Mapping[str, str]) -> str:
    text = escape(still["text/plain"])
    if "image/png" in still:
        return f'<img alt="{text}" src="data:image/png;base64,{still["image/png"]}">'
    return f"<pre>{text}</pre>"


def _label(value: Any) -> str:
    return f"{value:g}" if isinstance(value, Real) else str(value)
