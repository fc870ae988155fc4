"""The instructor's copy of an assignment, from which nbgrader makes the students'."""

import itertools
import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ufldl.classroom.editions.lesson import Cells, Lesson, Task
from ufldl.classroom.exercise import Exercise

QUESTION_POINTS = 1
POINTS = re.compile(r"\([\d.]+ points?\)")
SOLUTION = re.compile(r"^ *### BEGIN SOLUTION\n.*?### END SOLUTION", re.M | re.S)

PREFACE = """\
**This is an assignment.** Write each function marked `YOUR CODE HERE`, and answer each question \
in the cell below it. The checkpoint after a function says whether it is right, and if not, why. \
*Run All* stops at the first one that does not pass, but you may do them in any order.

Your functions are marked on other inputs of the same kind, without running the rest of the \
notebook, so they must work from their arguments. You may add cells, imports and helper functions. \
Hand in this notebook, as an `.ipynb` file.\
"""

THIS_FORM = """\
from ufldl.classroom.handout import use_form

use_form("{name}", "{seed}")  # the cost that this assignment states
checkpoint({name})"""

HIDDEN_TEST = """
### BEGIN HIDDEN TESTS
from ufldl.classroom.grading.course import hidden_test

hidden_test({name}, "{name}", "{assignment}")
### END HIDDEN TESTS"""


def answer_id(exercise: str) -> str:
    """The nbgrader id of the cell that holds a function. Its test cell's id is the bare name."""
    return f"{exercise}-answer"


def source_notebook(lesson: Lesson, seed: str = "") -> NotebookNode:
    """The lesson with nbgrader's marks of solution, test and question on its cells.

    seed: the one with which the lesson's exercises were varied, if they were.
    """
    numbers = itertools.count(1)
    exercises = [task.exercise for task in lesson.tasks.values()]
    forms = {e.name: form for e in exercises if seed and (form := form_of(e, seed))}

    def task_cells(task: Task) -> Cells:
        name, points = task.exercise.name, task.exercise.points
        test = task.checkpoint + HIDDEN_TEST.format(name=name, assignment=lesson.name)
        if name in forms:
            test = test.replace(f"\ncheckpoint({name})", THIS_FORM.format(name=name, seed=seed))
        answer = _marked(answer_id(name), solution=True)
        if task.exercise.starter:
            answer["ufldl"] = {"starter": task.stub.start}
        return [
            new_markdown_cell(f"**Exercise: `{name}`** {_label(points)}"),
            new_code_cell(task.stub.filled, metadata=answer),
            *task.hint_cells(),
            new_code_cell(test, metadata=_marked(name, grade=True, locked=True, points=points)),
        ]

    def question_cells(question: str, answer: str) -> Cells:
        name = f"question_{next(numbers)}"
        marked = _marked(name, grade=True, solution=True, points=QUESTION_POINTS)
        return [
            new_markdown_cell(f"{question}\n\n{_label(QUESTION_POINTS)}"),
            new_markdown_cell(answer, metadata=marked),
        ]

    notebook = lesson.rewritten(PREFACE, task_cells, question_cells, _unlinked, {"self-study"})
    notebook.metadata["ufldl"] = {
        "assignment": lesson.name,
        "exercises": [exercise.name for exercise in exercises],
        "modules": lesson.modules,
        "forms": forms,
    }
    return notebook


def finish_handout(handout: NotebookNode, source: NotebookNode) -> NotebookNode:
    """What nbgrader made of the source, with the code to debug, and the points as they now are."""
    for name, cell in cells_by_id(handout).items():
        if starter := cell.metadata.pop("ufldl", {}).get("starter"):
            before, *after = SOLUTION.split(cells_by_id(source)[name].source)
            cell.source = before + starter + after[-1] if after else cell.source
        if "points" in cell.metadata.nbgrader:
            above = reversed(handout.cells[: handout.cells.index(cell)])
            is_exercise = name in source.metadata.ufldl.exercises
            heading = f"`{name}`**" if is_exercise else ""
            if label := next((other for other in above if heading in other.source), None):
                label.source = _relabelled(label.source, cell.metadata.nbgrader.points)
    return handout


def cells_by_id(notebook: NotebookNode) -> dict[str, NotebookNode]:
    """The cells that nbgrader knows, in order."""
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    return {name: cell for name, cell in cells.items() if name}


def form_of(exercise: Exercise, seed: str) -> dict[str, Any] | None:
    """Which cost a Derive exercise states, once the seed has varied it."""
    if not (seal := getattr(exercise.reference, "seal", None)):
        return None
    return {"seed": seed, "cost": seal.form.__name__, "constants": dict(seal.constants)}


def _unlinked(match: re.Match[str]) -> str:
    """A link as its bare text: students get no other lesson, and no way to the worked one."""
    return match[0] if match[1] else match[2]


def _label(points: float) -> str:
    return f"({points:g} point{'s' * (points != 1)})"


def _relabelled(text: str, points: float) -> str:
    """Only the last label is ours: a question may give points to its parts."""
    return re.sub(rf"{POINTS.pattern}(?!.*{POINTS.pattern})", _label(points), text, flags=re.S)


def _marked(grade_id: str, **kinds: Any) -> dict[str, Any]:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, **plain, **kinds}}
