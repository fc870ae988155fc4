import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ufldl import data
from ufldl.cli import main
from ufldl.experiments import least_squares
from ufldl.models.metrics import rms_error

# Read now: the tests run with UFLDL_DATA replaced. The table has no licence, so we do not ship it.
HOUSING = Path(os.environ.get("UFLDL_DATA", "."), "housing", "housing.data").resolve()


def ufldl(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def results(*arguments):
    outcome = ufldl("run", "--json", *arguments)
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size", "train", "test"),
    [
        ("logistic", 12_665, (0.999, 1), (0.998, 1)),
        ("softmax", 60_000, (0.943, 0.945), (0.920, 0.924)),
        ("softmax-decay", 60_000, (0.93, 0.94), (0.925, 0.928)),
    ],
)
def test_the_tutorials_results(mnist, name, size, train, test):
    found = results(name)
    assert (found["dataset"], found["train_size"]) == ("mnist", size)
    assert train[0] <= found["train_accuracy"] <= train[1]
    assert test[0] <= found["test_accuracy"] <= test[1]


def test_linear_equals_least_squares():
    table = least_squares.load_table("penguins")
    train = np.random.default_rng(0).permutation(333)[:263]
    X, y = data.add_intercept(table.X[train]), table.y[train]
    expected = rms_error(X @ np.linalg.lstsq(X, y)[0], y)
    assert results("linear")["train_rms"] == pytest.approx(expected, rel=1e-10)


@pytest.mark.skipif(not HOUSING.exists(), reason="needs the tutorial's housing table")
def test_linear_on_the_tutorials_housing_table():
    table = least_squares.load_table(str(HOUSING))
    errors = [least_squares.linear(table, seed).results["test_rms"] for seed in range(20)]
    assert 4.3 < np.mean(errors) < 5.3


def test_without_mnist_a_plain_run_says_that_it_used_the_sample(monkeypatch, tmp_path):
    monkeypatch.setenv("UFLDL_DATA", str(tmp_path))
    outcome = ufldl("run", "logistic", "--json")
    assert json.loads(outcome.stdout)["dataset"] == "mnist-sample"
    assert "ufldl download" in outcome.stderr
    outcome = ufldl("run", "logistic", "--data", "mnist")
    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert "Error: Could not" in outcome.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", ["linear", "logistic", "softmax-decay"])
def test_figures_are_saved_beside_earlier_ones(name, tmp_path):
    source = "penguins" if name == "linear" else "mnist-sample"
    ufldl("run", name, "--data", source, "--figures", tmp_path)
    first = list(tmp_path.iterdir())
    first[0].write_bytes(b"mine")
    assert "train size" in ufldl("run", name, "--data", source, "--figures", tmp_path).stdout
    assert len(list(tmp_path.iterdir())) == 2 * len(first)
    assert first[0].read_bytes() == b"mine"


def test_ctrl_c_prints_no_result(monkeypatch):
    monkeypatch.setattr(least_squares, "linear_cost", lambda *_: signal.raise_signal(signal.SIGINT))
    outcome = ufldl("run", "linear")
    assert (outcome.exit_code, outcome.stdout) == (130, "")


def test_a_bad_table_is_named(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    outcome = ufldl("run", "linear", "--data", tmp_path / "table.csv")
    assert outcome.exit_code == 1
    assert "no header" in outcome.stderr


def test_init_copies_the_course_and_overwrites_nothing(tmp_path):
    assert ufldl("init", tmp_path).exit_code == 0
    mine, lost = tmp_path / "exercises/00_start_here.ipynb", tmp_path / "00_start_here.ipynb"
    assert mine.exists()
    mine.write_text("my work")
    first = lost.read_bytes()
    lost.unlink()
    assert "Copied 1 " in ufldl("init", tmp_path).stdout
    assert mine.read_text() == "my work"
    assert lost.read_bytes() == first
