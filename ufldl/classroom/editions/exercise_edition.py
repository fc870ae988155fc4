"""The exercise edition: a lesson with blanks, hints and checkpoints, for working alone."""

import hashlib
import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ufldl.classroom.editions.lesson import Cells, Lesson, Task
from ufldl.files import write_whole

PREFACE = """\
**This is the exercise edition.** Write each function marked `YOUR CODE HERE`, then run the \
checkpoint below it, which names any mistake that it finds. *Run All* stops at the first exercise \
that does not pass, and the cells after it use your function. Open the hints one at a time. \
[The worked lesson](../{name}.ipynb) has the solutions, and answers the questions.\
"""


def exercise_edition(path: Path, filled: bool = False) -> NotebookNode:
    """The edition of a lesson. `filled` puts the references in the blanks, to test the rest."""
    lesson = Lesson(path)

    def task_cells(task: Task) -> Cells:
        stub = new_code_cell(task.stub.filled if filled else task.stub.blank)
        return [stub, *task.hint_cells(), new_code_cell(task.checkpoint)]

    def link(match: re.Match[str]) -> str:
        """Other lessons have editions beside this one. All else is now one folder further up."""
        mark, text, target = match.groups()
        is_lesson = re.match(r"[^/]+\.ipynb", target)
        return f"{mark}[{text}]({target if is_lesson else '../' + target})"

    preface = PREFACE.format(name=lesson.name)
    notebook = lesson.rewritten(preface, task_cells, lambda ask, _: [new_markdown_cell(ask)], link)
    notebook.metadata["ufldl"] = {"generated": _digest(notebook)}
    return notebook


def write_edition(path: Path) -> str:
    """Bring the lesson's edition in exercises/ up to date, unless someone has edited it.

    Returns "written", "unchanged" or "edited".
    """
    edition, target = exercise_edition(path), path.parent / "exercises" / path.name
    if target.exists():
        try:
            existing = nbformat.read(target, as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError):
            return "edited"
        if _digest(existing) != existing.metadata.get("ufldl", {}).get("generated"):
            return "edited"
        if _digest(existing) == _digest(edition):
            return "unchanged"
    write_whole(target, nbformat.writes(edition) + "\n")
    return "written"


def _digest(notebook: NotebookNode) -> str:
    """Changes with any edit to a cell, but not with running the notebook."""
    cells = [(cell.cell_type, cell.source) for cell in notebook.cells]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]
