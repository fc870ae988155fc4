import base64
import io
from pathlib import Path

import ipywidgets
import numpy as np
import pytest
from matplotlib.image import imread

from ufldl import notebook, plots
from ufldl.models import softmax


@pytest.fixture
def shown(monkeypatch):
    """The bundles that would have gone to the page."""
    bundles = []
    monkeypatch.setattr(notebook, "display", lambda bundle, raw: bundles.append(bundle))
    return bundles


def parts_of(bundle):
    identity = bundle["application/vnd.jupyter.widget-view+json"]["model_id"]
    return ipywidgets.widget_serialization["from_json"](f"IPY_MODEL_{identity}", None).children


def test_the_source_shown_is_the_files_and_not_the_decorators(shown):
    notebook.show_source(softmax.softmax_cost)
    (bundle,) = shown
    assert "def softmax_cost(" in bundle["text/plain"]
    assert bundle["text/plain"] in Path(softmax.__file__).read_text(encoding="utf-8")
    assert f"```python\n{bundle['text/plain']}```" in bundle["text/markdown"]


def test_a_slider_starts_at_the_default_and_redraws_in_its_own_frame(shown, capsys):
    def area(width=3, height=99):
        print("width", width)
        return int(width * height)

    notebook.slider(area, width=np.arange(1, 5), height=[10, 20])
    width, height, frame = parts_of(shown[0])
    assert frame.outputs[0]["text"] == "width 3\n"
    assert frame.outputs[1]["data"]["text/plain"] == "30"

    width.value, height.value = 4, 20
    assert len(frame.outputs) == 2 and frame.outputs[1]["data"]["text/plain"] == "80"
    assert len(shown) == 2 and "width" not in capsys.readouterr().out


def test_a_slider_with_no_values_is_refused_by_name():
    with pytest.raises(ValueError, match="rate"):
        notebook.slider(lambda rate: rate, rate=[])


def test_an_error_takes_the_figures_place_until_the_next_move(shown):
    notebook.slider(lambda a: 6 // a, a=[1, 0, 0.0, 2])
    control, frame = parts_of(shown[0])
    for index in 1, 2:
        control.index = index
        (error,) = frame.outputs
        assert "ZeroDivisionError" in error["text"] and "redraw" not in error["text"]
    control.index = 3
    assert [output["data"]["text/plain"] for output in frame.outputs] == ["3"]


def picture(bundle):
    return imread(io.BytesIO(base64.b64decode(bundle["image/png"])))


def test_the_still_is_the_starting_figure_with_what_was_printed_under_it(shown):
    def draw(lines=1, a=2):
        print("cost $1_$\n" * lines, end="")
        return plots.curves([0, 1], {"line": [0, a]})

    notebook.slider(draw, a=[1, 2])
    notebook.slider(draw, lines=[5])
    short, understudy, tall, _ = shown
    assert short["text/plain"] == "a = 2" and short["image/png"] in understudy["text/html"]
    assert len(picture(tall)) > len(picture(short)) + 40
    assert picture(parts_of(short)[-1].outputs[1]["data"]).shape[:2] == (360, 600)  # no caption


def test_without_ipywidgets_there_is_the_still_alone(shown, monkeypatch):
    monkeypatch.setattr(notebook, "find_spec", lambda name: None)
    notebook.slider(lambda a: 2 * a, a=[3, 4])
    assert shown == [{"text/plain": "a = 3\n6"}]
