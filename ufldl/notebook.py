"""What a lesson needs from Jupyter: a function's source on the page, and sliders."""

import inspect
import io
import re
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from numbers import Real
from typing import Any

from IPython.core.formatters import format_display_data
from IPython.display import display


def show_source(function: Callable[..., Any]) -> None:
    """Display a function's source, as it is in the package now, without its argument checks."""
    source = re.sub(r"(?m)^ *@checked\(.*\n", "", inspect.getsource(function))
    # Each viewer highlights a Markdown code block in its own theme; HTML would fix the colours.
    display({"text/markdown": f"````python\n{source}````", "text/plain": source}, raw=True)


def slider(function: Callable[..., Any], /, **choices: Iterable[Any]) -> None:
    """Show what the function prints and returns, with a slider for each named argument.

        slider(draw, learning_rate=[0.01, 0.1, 1], steps=range(50))

    A slider steps through the values given. It starts at the argument's default if that is
    one of them, and otherwise at the first.
    """
    import ipywidgets  # here, so that the exercises work in a Jupyter that lacks it

    parameters = inspect.signature(function).parameters
    sliders = {
        name: ipywidgets.SelectionSlider(**_settings(name, list(values), parameters.get(name)))
        for name, values in choices.items()
    }
    frame = ipywidgets.Output()

    def redraw(_change: object = None) -> None:
        frame.outputs = _outputs_of(function, {name: s.value for name, s in sliders.items()})

    redraw()  # not captured by the frame, so that an error here fails the cell
    for control in sliders.values():
        control.observe(frame.capture()(redraw), names="value")

    bundle, _ = format_display_data(ipywidgets.VBox([*sliders.values(), frame]))
    bundle["text/plain"] = f"Run this cell in Jupyter to get a slider for {' and '.join(choices)}."
    display(bundle, raw=True)


def _settings(name: str, values: list[Any], parameter: inspect.Parameter | None) -> dict[str, Any]:
    if not values:
        raise ValueError(f"The slider for {name} has no values to choose from.")
    return {
        "description": name,
        "options": [(f"{v:g}" if isinstance(v, Real) else str(v), v) for v in values],
        "index": values.index(parameter.default)
        if parameter and parameter.default in values
        else 0,
        "continuous_update": False,
        "style": {"description_width": "initial"},
        "layout": {"width": "32em"},
    }


def _outputs_of(function: Callable[..., Any], arguments: dict[str, Any]) -> list[dict[str, Any]]:
    """A call's printed text and result, as notebook outputs that bypass the cell's own."""
    with redirect_stdout(io.StringIO()) as printed:
        result = function(**arguments)
    outputs: list[dict[str, Any]] = []
    if printed.getvalue():
        outputs.append({"output_type": "stream", "name": "stdout", "text": printed.getvalue()})
    if result is not None:
        bundle, metadata = format_display_data(result)
        outputs.append({"output_type": "display_data", "data": bundle, "metadata": metadata})
    return outputs
