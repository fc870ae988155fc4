import sys

import pytest

from tests.optimize.problems import bowl
from ufldl import minimize, progress


@pytest.mark.parametrize(
    ("max_iter", "words"), [(500, "Converged: this is a minimum"), (2, "Reached the limit of 2")]
)
def test_a_finished_bar_in_a_notebook_says_how_the_run_ended(monkeypatch, capsys, max_iter, words):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr(progress, "DELAY", 0)
    result = minimize(bowl, [0, 0, 0], max_iter=max_iter)
    left_on_show = capsys.readouterr().err.split("\r")[-1]
    assert left_on_show.startswith(words)
    assert f"after {result.iterations} iterations, in " in left_on_show
    assert "%" not in left_on_show
