import numpy as np
import pytest

from ufldl import pad
from ufldl.models import softmax


@pytest.fixture
def shown(monkeypatch):
    """The function behind the pad, and its controls."""
    calls = []
    monkeypatch.setattr(pad, "interactive", lambda read, _, make, *__: calls.extend([read, make()]))
    return calls


def titles(figure):
    return [axes.get_title() for axes in figure.axes[::2]]


def test_the_pad_reads_its_example_and_what_is_drawn_next(shown, sample, capsys):
    model = softmax.fit(sample.train.X, sample.train.y, weight_decay=1e-3)
    pad.drawing_pad(model.predict_proba)
    read, controls = shown
    strokes = controls["strokes"].value
    figure = read([*strokes, [[330, 0], [310, 200]]])
    assert titles(figure) == ["read as 3", "read as 1"]
    assert sum(bar.get_height() for bar in figure.axes[1].patches) == pytest.approx(1)
    assert read([]) is None and read([[[5, 5]]]) is None
    assert "Draw a digit" in capsys.readouterr().out


@pytest.mark.parametrize("classify", [lambda X: np.zeros(len(X)), lambda X: X[:, 400:410]])
def test_labels_and_scores_are_not_taken_for_probabilities(classify):
    with pytest.raises(ValueError, match="predict_proba"):
        pad.drawing_pad(classify)
