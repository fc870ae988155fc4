"""Validation must bite. Each test runs pytest on a copy of the set-up, with its own notebooks."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbval.plugin import get_sanitize_patterns

from tests.lessons.reading import LESSONS, ROOT

SANITISE = "tests/lessons/sanitise.cfg"


@pytest.fixture
def project(tmp_path):
    for name in "conftest.py", "pyproject.toml", SANITISE:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, tmp_path / name)
    (tmp_path / "notebooks" / "exercises").mkdir(parents=True)
    return tmp_path


def validate(project, *options, **environment):
    """pytest's exit code and report, and the numbers of the cells that failed."""
    inherited = {name: value for name, value in os.environ.items() if name != "CI"}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "--color=no", *options],
        cwd=project,
        env=inherited | environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    failed = re.findall(r"^FAILED .*::Cell (\d+)", run.stdout, re.MULTILINE)
    return run.returncode, run.stdout, [int(number) for number in failed]


def write(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)


def cell(source, stdout=None, shown=None, **metadata):
    outputs = [new_output("stream", text=stdout)] if stdout else []
    outputs += [new_output("display_data", data=shown)] if shown else []
    return new_code_cell(source, execution_count=1, outputs=outputs, metadata=metadata)


@pytest.mark.slow
def test_changing_one_stored_accuracy_fails_that_cell_alone(project, mnist):
    text = LESSONS[0].read_text(encoding="utf-8")
    assert text.count("mnist: 82.0%") == 1
    edited = text.replace("mnist: 82.0%", "mnist: 82.1%")
    (project / "notebooks" / LESSONS[0].name).write_text(edited, encoding="utf-8")

    code, report, failed = validate(project)
    assert code == 1 and len(failed) == 1
    assert "82.1%" in report and "not compared" not in report


@pytest.mark.slow
def test_times_figures_and_progress_are_ignored_and_nothing_else(project, mnist):
    invitation = {"text/plain": "a = 1\n1"}
    old_figure = {"text/plain": "<Figure size 1x1 with 1 Axes>", "image/png": "AAAA"}
    old_source = {"text/markdown": "a listing", "text/plain": "def f():\n    return 1\n"}
    imports = "import sys, numpy as np\nfrom ufldl import plots\nfrom ufldl.notebook import *"
    passing = [
        cell(imports),
        cell("print('took 1.25 s, 3.0x faster')", "took 980 ms, 12x slower\n"),
        cell("plots.curves([1, 2], {'a': [3, 4]})", shown=old_figure),
        cell("print('50%|#####', file=sys.stderr)"),
        cell("slider(lambda a: print(a), a=[1, 2])", shown=invitation),
        cell("def f():\n    return 1\nshow_source(f)", shown=old_source),
        cell("print('≈92.9%, ≈-1,003 and ≈9.9e-05')", "≈92.6%, ≈-1,000 and ≈1.0e-04\n"),
        cell("print('≈0.35')", "≈0.25\n", drift=10),
        cell("print('x', file=sys.stderr)\n'≈ 9.9'", shown={"text/plain": "'≈10.1'"}),
    ]
    failing = [
        cell("print('≈93.0%')", "≈92.6%\n"),
        cell("print('≈0.36')", "≈0.25\n", drift=10),
        cell("print('≈92.6% in 21 steps')", "≈92.6% in 20 steps\n"),
        cell("print('≈0.9 ≈0.1')", "≈0.1 ≈0.9\n"),
        cell("print('≈nan')", "≈0.1\n"),
        cell("def f():\n    return 2\nshow_source(f)", shown=old_source),
        cell("print('cost 0.25 in 2 s')", "cost 0.26 in 2 s\n"),
        cell("print('something new')"),
        cell("_ = np.exp(1000)"),
        cell("slider(lambda a: 1 / a, a=[0, 1])", shown=invitation),
    ]
    write(project / "notebooks" / "lesson.ipynb", *passing, *failing)
    write(project / "notebooks" / "exercises" / "lesson.ipynb", cell("raise NotImplementedError"))

    _, report, failed = validate(project)
    assert failed == list(range(len(passing), len(passing) + len(failing))), report


@pytest.fixture
def without_mnist(project):
    load = "from ufldl import data\nmnist = data.load_or_sample()\nprint(mnist.name)"
    check = "assert mnist.name == 'mnist-sample'"
    write(project / "notebooks" / "lesson.ipynb", cell(load, "mnist\n"), cell(check))
    return {"UFLDL_DATA": str(project / "empty")}


@pytest.mark.slow
def test_without_mnist_lessons_run_on_the_sample_and_the_run_says_so(project, without_mnist):
    write(
        project / "notebooks" / "wrong.ipynb", cell("pass"), cell("pass"), cell("assert 0.1 > 0.9")
    )
    _, report, failed = validate(project, **without_mnist)
    assert failed == [2], report
    assert "4 passed" in report and "comparison with their stored outputs was left out" in report


@pytest.mark.slow
def test_without_mnist_ci_fails(project, without_mnist):
    code, report, failed = validate(project, CI="true", **without_mnist)
    assert code == 1 and failed == [0]
    assert "In CI that is a failure" in report


@pytest.mark.slow
def test_lesson_cells_are_marked_slow(project, without_mnist):
    assert "2 deselected" in validate(project, "-m", "not slow", **without_mnist)[1]


def sanitised(text):
    for pattern, replacement in get_sanitize_patterns((ROOT / SANITISE).read_text()):
        text = re.sub(pattern, replacement, text)
    return text


@pytest.mark.parametrize(
    "result",
    [
        "accuracy 92.6%",
        "cost 0.259",
        "200 steps",
        "7 samples",
        "28x28 pixels",
        "3x larger",
        "1e-04",
    ],
)
def test_results_are_not_sanitised_away(result):
    assert sanitised(f"took 1,234.5 ms: {result}") == f"took TIME: {result}"


@pytest.mark.slow
def test_the_manuals_recipe_validates_an_instructors_own_notebook(tmp_path):
    manual = (ROOT / "docs" / "validation.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(ini|py)\n(.*?)```", manual, re.DOTALL))
    assert blocks["ini"] in (ROOT / SANITISE).read_text()
    (tmp_path / "sanitise.cfg").write_text(blocks["ini"])
    (tmp_path / "conftest.py").write_text(blocks["py"])
    noisy = "import sys\nprint('50%', file=sys.stderr)\nprint('in 2.0 s')"
    write(tmp_path / "mine.ipynb", cell(noisy, "in 1.5 s\n"), cell("print(0.93)", "0.92\n"))

    options = re.search(r"^    pytest (--nbval .*)", manual, re.MULTILINE)[1].split()
    assert validate(tmp_path, *options)[2] == [1]
