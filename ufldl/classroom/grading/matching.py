"""Which assignment a notebook answers, and which of a student's notebooks to grade."""

import re
from collections import Counter
from collections.abc import Sequence

from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.downloads import File
from ufldl.classroom.grading.programs import Code
from ufldl.classroom.grading.uploads import Notebook, Work, age


def assignment_of(notebook: Notebook, assignments: Sequence[Assignment]) -> str | None:
    """What the metadata says. Some editors drop it, so else the one whose functions it defines."""
    if notebook.assignment in [assignment.name for assignment in assignments]:
        return notebook.assignment
    defined = {name for cell in notebook.cells for name in re.findall(r"def\s+(\w+)", cell.source)}
    sources = {cell.source for cell in notebook.cells}

    def likeness(assignment: Assignment) -> tuple[int, int]:
        same_cells = sum(cell.source in sources for cell in assignment.handout.cells)
        return len(defined.intersection(assignment.exercises)), same_cells

    best = max(assignments, key=likeness)
    return best.name if likeness(best)[0] else None


def count_students(works: Sequence[Work], assignments: Sequence[Assignment]) -> Counter[str]:
    """How many students handed in a notebook for each assignment."""
    answered = ({assignment_of(n, assignments) for n in work.notebooks} for work in works)
    return Counter(name for names in answered for name in names if name)


def is_filed_elsewhere(files: Sequence[File], assignment: Assignment) -> bool:
    """Whether all of them are in other assignments' folders, as `nbgrader collect` files them."""
    folders = {file.parts[0] for file in files}
    others = {path.name for path in assignment.course.folder("source", ".").iterdir()}
    return bool(folders) and folders <= others - {assignment.name}


def choose_notebook(work: Work, assignment: Assignment) -> tuple[Notebook | None, list[str]]:
    """In the last attempt, the notebook with the most exercises tried; and what is doubtful."""
    owners = [
        (notebook, assignment_of(notebook, assignment.siblings)) for notebook in work.notebooks
    ]
    candidates = [notebook for notebook, owner in owners if owner == assignment.name]
    if not candidates:
        strays = [f"{n.file.name} is not this assignment." for n, _ in owners]
        return None, work.problems + strays or ["No file was handed in."]
    newest = max(age(notebook.file) for notebook in candidates)
    candidates = [notebook for notebook in candidates if age(notebook.file) == newest]

    def effort(notebook: Notebook) -> tuple[int, bool]:
        code = code_of(notebook, assignment)
        attempted = sum(bool(code.answer(name)) for name in assignment.exercises)
        return attempted, notebook.file.name == f"{assignment.name}.ipynb"

    chosen = max(candidates, key=effort) if len(candidates) > 1 else candidates[0]
    others = [notebook.file.name for notebook in candidates if notebook.cells != chosen.cells]
    doubts = [problem for problem in work.problems if ".ipynb" in problem or ".zip" in problem]
    files = [*work.others, *(notebook.file for notebook in work.notebooks)]
    if later := [file.name for file in files if age(file) > newest]:
        doubts.append(f"Graded an earlier attempt, since the last has only {', '.join(later)}.")
    if others:
        doubts.append(f"Graded {chosen.file.name}, and not {', '.join(others)}.")
    return chosen, doubts


def code_of(notebook: Notebook, assignment: Assignment) -> Code:
    handed_out = [cell.source for cell in assignment.handout.cells if cell.cell_type == "code"]
    return Code(notebook.cells, handed_out, assignment.exercises)
