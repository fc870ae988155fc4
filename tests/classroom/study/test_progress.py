"""What `progress` and `use_your_own` make of a learner's saved notebooks."""

import json
import os
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from tests.classroom.derived import filled_edition
from tests.classroom.study.learner import (
    ACCURACY,
    LOGISTIC,
    START,
    answer,
    standings,
    states,
    ufldl,
)
from ufldl import check
from ufldl.classroom.editions.exercise_edition import exercise_edition
from ufldl.classroom.editions.lesson_files import find_lesson
from ufldl.classroom.saved_work import use_your_own
from ufldl.models.logistic import sigmoid


@pytest.mark.slow
def test_progress_sorts_every_exercise_and_names_the_next(exercises):
    answer(exercises, START, add_intercept="def add_intercept(X):\n    return X", accuracy=ACCURACY)
    for folder in exercises, exercises.parent, exercises.parents[1]:
        found = json.loads(ufldl("progress", folder, "--json").stdout)
        assert (found["passed"], found["failed"]) == (["accuracy"], ["add_intercept"])
    assert found["to_do"][0] == "linear_cost_loop" and "brier_cost" in found["to_do"]
    shown = ufldl("progress", exercises.parent).stdout
    assert f"Next: add_intercept, in {exercises.as_posix()}/00_start_here.ipynb" in shown
    assert "failing: add_intercept" in shown


def test_progress_refuses_a_folder_with_no_exercises(tmp_path):
    result = ufldl("progress", tmp_path)
    assert result.exit_code == 1 and "no exercise notebooks" in result.output


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def accuracy(predicted, y)\n    return 1", "cannot read"),
        ("from ufldl.models.metrics import accuracy", "solution"),
        ("def accuracy(predicted, y):\n    while True:\n        pass", "finish|loop"),
        ("n = 0\nwhile n < 1:\n    n *= 2\n" + ACCURACY + " + n", "line 2"),
        ("def accuracy(predicted, y):\n    return len(mnist.test)", "mnist"),
        ("import no_such_module as m\n" + ACCURACY.replace("np.", "m."), "no_such_module"),
    ],
)
def test_an_answer_that_cannot_be_run_fails_with_the_reason(exercises, source, reason):
    answer(exercises, START, accuracy=source)
    standing = standings(exercises, START)["accuracy"]
    assert standing.state == "failed" and any(word in standing.reason for word in reason.split("|"))


def test_a_damaged_notebook_fails_and_a_missing_one_is_to_do(exercises):
    (exercises / f"{START}.ipynb").write_text("<<<<<<< HEAD")
    (exercises / f"{LOGISTIC}.ipynb").unlink()
    assert set(states(exercises, START).values()) == {"failed"}
    assert set(states(exercises, LOGISTIC).values()) == {"to_do"}


def test_only_passing_functions_replace_ours_and_each_choice_is_told(
    exercises, monkeypatch, capsys
):
    monkeypatch.chdir(exercises)
    answer(exercises, START, accuracy=ACCURACY)
    answer(exercises, LOGISTIC, sigmoid="def sigmoid(z):\n    return z")
    namespace = {"accuracy": "ours", "sigmoid": sigmoid, "add_intercept": "ours"}
    use_your_own(namespace, *namespace)
    assert namespace["accuracy"].__module__ == "__main__"
    assert namespace["sigmoid"] is sigmoid and namespace["add_intercept"] == "ours"
    assert capsys.readouterr().out.splitlines() == [
        f"Using your accuracy, from {START}.",
        f"Using our sigmoid: yours, as saved in {LOGISTIC}, does not pass yet.",
        f"Using our add_intercept: yours, as saved in {START}, is not written yet.",
    ]


def test_the_network_runs_on_the_learners_softmax(exercises, monkeypatch):
    monkeypatch.chdir(exercises)
    nbformat.write(filled_edition(find_lesson("5")), exercises / find_lesson("5").name)
    cells = [c.source for c in exercise_edition(find_lesson("9")).cells if c.cell_type == "code"]
    exec(cells[0], namespace := {})
    for name in "log_softmax", "cross_entropy":
        assert namespace[name].__module__ == "__main__"
    np.testing.assert_allclose(namespace["log_softmax"](np.zeros((1, 2))), -np.log([[2, 2]]))


def one_character_less(source):
    return [source[:i] + source[i + 1 :] for i, c in enumerate(source) if c in "():=/,"]


SIGMOID = """
# A blank line and a comment come first, so that the lines are easy to number wrongly.
ONE = 1


def sigmoid(z):
    e = np.exp(-np.abs(z))
    return np.where(z >= 0, ONE, e) / (ONE + e)
"""


@pytest.mark.slow
def test_progress_says_what_the_checkpoint_says_whichever_character_is_lost(exercises):
    shell, verdicts = InteractiveShell(), set()
    for source in [SIGMOID, SIGMOID.replace("+ e", "- e"), *one_character_less(SIGMOID)]:
        answer(exercises, LOGISTIC, sigmoid=source)
        status = standings(exercises, LOGISTIC)["sigmoid"]
        shell.reset()
        shell.run_cell("import numpy as np")
        ran = shell.run_cell(source)
        if ran.error_before_exec:
            assert status.state == "failed", source
            assert f"line {ran.error_before_exec.lineno} " in status.reason, source
        else:
            report = check(shell.user_ns["sigmoid"])
            assert (status.state == "passed") == report.passed, source
            assert report.passed or status.reason == report.message
        verdicts.add((status.state, bool(ran.error_before_exec)))
    assert verdicts == {("passed", False), ("failed", False), ("failed", True)}


def test_a_downloaded_notebook_counts_and_the_copy_saved_last_wins(exercises, tmp_path):
    downloads = tmp_path / "Downloads"
    downloads.mkdir()
    right = shutil.copy(answer(exercises, START, accuracy=ACCURACY), downloads)
    assert states(downloads, START)["accuracy"] == "passed"
    wrong = answer(exercises, START, accuracy="def accuracy(predicted, y):\n    return 0")
    second = shutil.copy(wrong, downloads / f"{START} (1).ipynb")
    for older, state in ((right, "failed"), (second, "passed")):
        os.utime(older, (0, 0) if older == second else (9, 9))
        assert states(downloads, START)["accuracy"] == state


def modules_loaded_by(*command):
    script = "import sys, ufldl.cli; ufldl.cli.main(standalone_mode=False); print(*sys.modules)"
    run = [sys.executable, "-c", script, *command]
    subprocess.check_output(run)  # makes the cache again, if another version has replaced it
    return set(subprocess.check_output(run, text=True).split())


@pytest.mark.slow
@pytest.mark.parametrize("command", ["init", "progress"])
def test_an_untouched_copy_needs_no_heavy_library(untouched, command):
    assert not {"numpy", "nbformat"} & modules_loaded_by(command, untouched)


@pytest.mark.slow
def test_checking_saved_answers_needs_only_numpy(untouched, tmp_path):
    folder = shutil.copytree(untouched, tmp_path / "copy")
    answer(folder / "exercises", START, accuracy=ACCURACY)
    assert {"numpy", "nbformat", "scipy"} & modules_loaded_by("progress", folder) == {"numpy"}
