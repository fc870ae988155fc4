"""The instructor's copy of an assignment, from which nbgrader makes the students'."""

import itertools
import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ufldl.classroom.editions.lesson import Cells, Lesson, Task

QUESTION_POINTS = 1

PREFACE = """\
**This is an assignment.** Write each function marked `YOUR CODE HERE`, and answer each question \
in the cell below it. The checkpoint after a function says whether it is right, and if not, why. \
*Run All* stops at the first one that does not pass, but you may do them in any order.

Your functions are marked on other inputs of the same kind, without running the rest of the \
notebook, so they must work from their arguments. You may add cells, imports and helper functions. \
Hand in this notebook, as an `.ipynb` file.\
"""

HIDDEN_TEST = """
### BEGIN HIDDEN TESTS
from ufldl.classroom.grading.course import hidden_test

hidden_test({name}, "{name}", "{assignment}")
### END HIDDEN TESTS"""


def answer_id(exercise: str) -> str:
    """The nbgrader id of the cell that holds a function. Its test cell's id is the bare name."""
    return f"{exercise}-answer"


def source_notebook(lesson: Lesson) -> NotebookNode:
    """The lesson with nbgrader's marks of solution, test and question on its cells."""
    numbers = itertools.count(1)

    def task_cells(task: Task) -> Cells:
        name, points = task.exercise.name, task.exercise.points
        test = task.checkpoint + HIDDEN_TEST.format(name=name, assignment=lesson.name)
        return [
            new_markdown_cell(f"**Exercise: `{name}`** ({_points(points)})"),
            new_code_cell(task.stub.filled, metadata=_marked(answer_id(name), solution=True)),
            *task.hint_cells(),
            new_code_cell(test, metadata=_marked(name, grade=True, locked=True, points=points)),
        ]

    def question_cells(question: str, answer: str) -> Cells:
        name = f"question_{next(numbers)}"
        marked = _marked(name, grade=True, solution=True, points=QUESTION_POINTS)
        return [
            new_markdown_cell(f"{question}\n\n({_points(QUESTION_POINTS)})"),
            new_markdown_cell(answer, metadata=marked),
        ]

    notebook = lesson.rewritten(PREFACE, task_cells, question_cells, _unlinked)
    notebook.metadata["ufldl"] = {
        "assignment": lesson.name,
        "exercises": [task.exercise.name for task in lesson.tasks.values()],
        "modules": lesson.modules,
    }
    return notebook


def _unlinked(match: re.Match[str]) -> str:
    """A link as its bare text: students get no other lesson, and no way to the worked one."""
    return match[0] if match[1] else match[2]


def _points(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def _marked(grade_id: str, **kinds: Any) -> dict[str, Any]:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, **plain, **kinds}}
