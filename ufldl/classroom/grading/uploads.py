"""Reading what one student handed in, however much the notebook has been through."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ufldl.classroom.grading.downloads import File, Student, unzipped

MAX_CELLS = 2000

RECEIPTS = ("timestamp.txt", "submission_secret.txt")
"""What `nbgrader collect` adds to a submission, and `nbgrader release_feedback` needs back."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    grade_id: str | None = None
    attachments: Any = None


@dataclass(frozen=True)
class Notebook:
    """A submitted notebook. `assignment` is what its metadata claims, if anything."""

    file: File
    assignment: str | None
    cells: list[Cell]


@dataclass
class Work:
    """A student's notebooks, their other files, and why any of them could not be read."""

    student: Student
    notebooks: list[Notebook] = field(default_factory=list)
    others: list[File] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def files_in(self, folder: tuple[str, ...], *endings: str) -> dict[str, bytes]:
        """The contents of that folder's other files whose names have these endings."""
        files = [f for f in self.others if f.parts[:-1] == folder and f.name.endswith(endings)]
        return {file.name: file.read() for file in files}

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except ValueError as problem:
            self.problems.append(str(problem))


def read_work(student: Student) -> Work:
    work = Work(student)
    for upload in student.files:
        with work.noting_problems():
            for file in unzipped(upload):
                with work.noting_problems():
                    if file.name.endswith((".py", *RECEIPTS)):
                        file.read()
                        work.others.append(file)
                    if file.name not in RECEIPTS:
                        work.notebooks.append(read_notebook(file))
    return work


def read_notebook(file: File) -> Notebook:
    """The cells of a notebook, whatever its name. nbformat is too strict for this."""
    contents = file.read()
    if not contents.strip():
        raise ValueError(f"{file.name} is empty.")
    try:
        document = json.loads(contents)
        cells = [_cell(cell) for cell in document["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        damaged = b'"cells"' in contents[:2000]
        fault = "is a damaged notebook, perhaps cut short" if damaged else "is not a notebook"
        raise ValueError(f"{file.name} {fault}.") from error
    if len(cells) > MAX_CELLS:
        raise ValueError(f"{file.name} has more than {MAX_CELLS} cells.")
    return Notebook(file, _text_at(document, "metadata", "ufldl", "assignment"), cells)


def _cell(cell: Any) -> Cell:
    source = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    grade_id = _text_at(cell, "metadata", "nbgrader", "grade_id")
    return Cell(str(cell["cell_type"]), source, grade_id, cell.get("attachments"))


def _text_at(value: Any, *keys: str) -> str | None:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else None
