"""The instructor's copy of an assignment, from which nbgrader makes the students'."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ufldl.classroom.editions.lesson import Cells, Lesson, Task
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.parsing.notebooks import answer_id
from ufldl.translation import N_, _, current_language

QUESTION_POINTS = 1
ONE_POINT, POINTS = N_("(1 point)"), N_("({points} points)")
SOLUTION = re.compile(r"^ *### BEGIN SOLUTION\n.*?### END SOLUTION", re.M | re.S)

PREFACE = N_("""\
**This is an assignment.** Write each function marked `YOUR CODE HERE`, and answer each question \
in the cell below it. The checkpoint after a function says whether it is right, and if not, why. \
*Run All* stops at the first one that does not pass, but you may do them in any order.

Your functions are marked on other inputs of the same kind, without running the rest of the \
notebook, so they must work from their arguments. You may add cells, imports and helper functions. \
Hand in this notebook, as an `.ipynb` file.\
""")

THIS_FORM = """\
from ufldl.classroom.handout import use_form

use_form("{name}", "{seed}")  # the cost that this assignment states
checkpoint({name})"""

HIDDEN_TEST = """
### BEGIN HIDDEN TESTS
from ufldl.classroom.grading.course import hidden_test

hidden_test({name}, "{name}", "{assignment}")
### END HIDDEN TESTS"""


def source_notebook(
    lessons: Sequence[Lesson], name: str, only: Collection[str] = (), seed: str = ""
) -> NotebookNode:
    """The lessons in one notebook, with nbgrader's marks of solution, test and question.

    only: the exercises and questions to set, if not all. The other exercises are imported.
    seed: the one with which the lessons' exercises were varied, if they were.
    """
    exercises = _chosen_exercises(lessons, only)
    forms = {e.name: form for e in exercises.values() if seed and (form := form_of(e, seed))}
    numbers = itertools.count(1)

    def task_cells(task: Task) -> Cells:
        exercise = task.exercise
        if exercises.get(exercise.name) is not exercise:
            return _given(exercise, lessons)
        test = task.checkpoint + HIDDEN_TEST.format(name=exercise.name, assignment=name)
        if exercise.name in forms:
            this_form = THIS_FORM.format(name=exercise.name, seed=seed)
            test = test.replace(f"\ncheckpoint({exercise.name})", this_form)
        answer = _marked(answer_id(exercise.name), solution=True)
        if exercise.starter:
            answer["ufldl"] = {"starter": task.stub.start}
        heading = _("**Exercise: `{name}`**").format(name=exercise.name)
        graded = _marked(exercise.name, grade=True, locked=True, points=exercise.points)
        return [
            new_markdown_cell(f"{heading} {_label(exercise.points)}"),
            new_code_cell(task.stub.filled, metadata=answer),
            *task.hint_cells(),
            new_code_cell(test, metadata=graded),
        ]

    def question_cells(question: str, answer: str) -> Cells:
        grade_id = f"question_{next(numbers)}"
        if only and grade_id not in only:
            return []
        marked = _marked(grade_id, grade=True, solution=True, points=QUESTION_POINTS)
        return [
            new_markdown_cell(f"{question}\n\n{_label(QUESTION_POINTS)}"),
            new_markdown_cell(answer, metadata=marked),
        ]

    notebook, *others = (
        lesson.rewritten(_(PREFACE), task_cells, question_cells, _unlinked, {"self-study"})
        for lesson in lessons
    )
    notebook.cells += [c for other in others for c in other.cells if c.source != _(PREFACE)]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    if unknown := [choice for choice in only if choice not in cells_by_id(notebook)]:
        known = [task.exercise.name for lesson in lessons for task in lesson.tasks.values()]
        known += [f"question_{number}" for number in range(1, next(numbers))]
        raise ValueError(f"--only cannot be {unknown[0]}. Choose from: {', '.join(known)}.")
    notebook.metadata["ufldl"] = {
        "assignment": name,
        "exercises": list(exercises),
        "modules": sorted({module for lesson in lessons for module in lesson.modules}),
        "forms": forms,
        "language": current_language(),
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


def points_pattern() -> re.Pattern[str]:
    """Matches a label such as (2 points), in English or the reader's language."""
    labels = "|".join(map(re.escape, (ONE_POINT, POINTS, _(ONE_POINT), _(POINTS))))
    return re.compile("(?:" + labels.replace(re.escape("{points}"), r"[\d.]+") + ")")


def cells_by_id(notebook: NotebookNode) -> dict[str, NotebookNode]:
    """The cells that nbgrader knows, in order."""
    cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
    return {name: cell for name, cell in cells.items() if name}


def form_of(exercise: Exercise, seed: str) -> dict[str, Any] | None:
    """Which cost a Derive exercise states, once the seed has varied it."""
    if not (seal := getattr(exercise.reference, "seal", None)):
        return None
    return {"seed": seed, "cost": seal.form.__name__, "constants": dict(seal.constants)}


def _chosen_exercises(lessons: Sequence[Lesson], only: Collection[str]) -> dict[str, Exercise]:
    """Those to set. A Debug exercise is left out if its faulty code solves another of them."""
    offered = [task.exercise for lesson in lessons for task in lesson.tasks.values()]
    chosen = {e.name: e for e in offered if not only or e.name in only}
    for debug, other in itertools.permutations(list(chosen.values()), 2):
        if debug.starter in other.twins:
            if only:
                raise ValueError(
                    f"The code to debug in {debug.name} gives away {other.name}. "
                    "Leave one of them out of --only."
                )
            chosen.pop(debug.name, None)
    return chosen


def _given(exercise: Exercise, lessons: Sequence[Lesson]) -> Cells:
    """An exercise that is not set is imported, so that the cells after it still run."""
    module = exercise.reference.__module__
    if any(module in lesson.modules for lesson in lessons):  # students never get that module
        cells = [cell for lesson in lessons for cell in lesson.statements]
        users = [s for cell in cells for s in cell if exercise.name in s.needs]
        if all(s.source.startswith("show_source(") for s in users):
            return []
    note = _("`{name}` is not an exercise in this assignment. The next cell imports it.")
    return [
        new_markdown_cell(note.format(name=exercise.name)),
        new_code_cell(f"from {module} import {exercise.name}"),
    ]


def _unlinked(match: re.Match[str]) -> str:
    """A link as its bare text: students get no other lesson, and no way to the worked one."""
    return match[0] if match[1] else match[2]


def _label(points: float) -> str:
    return _(ONE_POINT) if points == 1 else _(POINTS).format(points=f"{points:g}")


def _relabelled(text: str, points: float) -> str:
    """Only the last label is ours: a question may give points to its parts."""
    label = points_pattern().pattern
    return re.sub(f"{label}(?!.*{label})", _label(points), text, flags=re.S)


def _marked(grade_id: str, **kinds: Any) -> dict[str, Any]:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, **plain, **kinds}}
