from pathlib import Path

import ipywidgets
import numpy as np
import pytest

from ufldl import notebook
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
    assert len(shown) == 1 and "width" not in capsys.readouterr().out


def test_a_slider_with_no_values_is_refused_by_name():
    with pytest.raises(ValueError, match="rate"):
        notebook.slider(lambda rate: rate, rate=[])
