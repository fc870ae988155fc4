"""`ufldl grade` against plain `nbgrader autograde`, on one class's softmax assignment.

Both run the same checks on the same seed, and must give every student the expected marks.
The class holds only what plain nbgrader also marks rightly: no crash, hog or deleted cell.
nbgrader runs whole notebooks, so it gets the small sample of MNIST to train on.

It takes many minutes on a class of 100. UFLDL_CLASS_SIZE sets another size.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from benchmarks.harness import Row, race
from tests.classroom.grading.students import RIGHT, WRONG_SIGN, Copy
from ufldl.classroom.grading.assign import assign_lessons
from ufldl.classroom.syllabus import find_lesson

LESSON = find_lesson("softmax_regression")
NAME = LESSON.stem

COSTS = [RIGHT["softmax_cost"]] * 3 + [WRONG_SIGN]
"""Students take these answers to the last exercise in turn. Their other answers are right."""

UFLDL = [sys.executable, "-c", "from ufldl.cli import main; main()"]
COMMANDS = {
    "ufldl": [*UFLDL, "grade", "submitted", "--course", "."],
    "nbgrader autograde": [sys.executable, "-m", "nbgrader", "autograde", NAME],
}


def run() -> Iterator[Row]:
    size = int(os.environ.get("UFLDL_CLASS_SIZE", 100))
    note = "one run each; ufldl also writes the CSV and the feedback"
    yield Row(f"Grade {size} softmax assignments", compare(size, training=True), 2, note)
    size = min(size, 20)
    note = "nbgrader's best case: every cell that is not marked has been deleted"
    yield Row(f"Grade {size} with no training cells", compare(size, training=False), None, note)


def compare(size: int, training: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as dead_mirror:
        dead_mirror.bind(("127.0.0.1", 0))
        environment = os.environ | {
            "PYTHONPATH": str(Path(__file__).resolve().parents[1]),
            "UFLDL_DATA": str(Path(scratch, "no-data")),
            "UFLDL_MIRROR": f"http://127.0.0.1:{dead_mirror.getsockname()[1]}",
        }
        course = make_class(Path(scratch, "course"), size, training)
        copies = {name: shutil.copytree(course, Path(scratch, name)) for name in COMMANDS}

        def grader(name: str):
            options = {"cwd": copies[name], "env": environment, "capture_output": True}
            return lambda: subprocess.run(COMMANDS[name], check=True, **options)

        seconds = race({name: grader(name) for name in COMMANDS}, repeats=1, warm_up=False)
        for copy in copies.values():
            require_right_marks(copy, size)
        return seconds


def make_class(course: Path, size: int, training: bool) -> Path:
    """A course whose submissions carry their outputs and figures, as real ones do."""
    list(assign_lessons([LESSON], course))
    lesson = nbformat.read(LESSON, as_version=4).cells
    outputs = {cell.source: cell.outputs for cell in lesson if cell.cell_type == "code"}
    setup = next(cell.source for cell in lesson if cell.cell_type == "code")
    for number in range(size):
        copy = Copy(course / "release" / NAME / f"{NAME}.ipynb")
        copy.answer("softmax_cost", f"{COSTS[number % len(COSTS)]}  # by s{number}")
        for cell in [cell for cell in copy.cells if cell["cell_type"] == "code"]:
            source = "".join(cell["source"])
            cell["outputs"] = outputs.get(source, [])
            if not (training or source == setup or "nbgrader" in cell["metadata"]):
                copy.cells.remove(cell)
        folder = course / "submitted" / f"s{number}" / NAME
        folder.mkdir(parents=True)
        (folder / f"{NAME}.ipynb").write_bytes(copy.bytes())
    return course


def require_right_marks(course: Path, size: int) -> None:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        for number in range(size):
            for name in RIGHT:
                grade = book.find_grade(name, NAME, NAME, f"s{number}")
                wrong = name == "softmax_cost" and COSTS[number % len(COSTS)] == WRONG_SIGN
                if grade.auto_score != (0 if wrong else grade.max_score):
                    raise AssertionError(f"{course.name} gave s{number} a wrong mark for {name}.")
