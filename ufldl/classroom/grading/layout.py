"""A course as nbgrader sees it: its configuration, its folders and its gradebook."""

import os
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_grade, is_solution
from traitlets.config import PyFileConfigLoader

from ufldl.classroom.grading.course import Course


class Layout:
    """Follows the course's nbgrader_config.py, so that both tools use the same files."""

    def __init__(self, course: Course) -> None:
        self.course = course
        if not (course.root / "nbgrader_config.py").is_file():
            raise ValueError(
                f"{course.root} has lost nbgrader_config.py. Run `ufldl assign` again."
            )
        self.config = PyFileConfigLoader("nbgrader_config.py", str(course.root)).load_config()
        self.config.CourseDirectory.root = str(course.root)
        self.folders = CourseDirectory(config=self.config)

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        step_folder = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(step_folder, student, assignment))

    def gradebook(self) -> Gradebook:
        # To make a new one nbgrader runs `alembic`, which is off the PATH unless the environment
        # has been activated.
        scripts = sysconfig.get_path("scripts")
        if scripts not in os.get_exec_path():
            os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
        return Gradebook(self.folders.db_url, self.folders.course_id or "default_course")

    def assignments(self) -> list["Assignment"]:
        """The assignments that came from lessons. A course may hold others too."""
        sources = sorted(self.folder("source", ".").glob("*"))
        candidates = [Assignment(self, folder.name) for folder in sources]
        return [
            a for a in candidates if a.path("release").is_file() and "ufldl" in a.handout.metadata
        ]


@dataclass(frozen=True)
class Assignment:
    """One lesson as an assignment. Its only notebook has the same name."""

    layout: Layout
    name: str

    def path(self, step: str, student: str = ".", suffix: str = ".ipynb") -> Path:
        return self.layout.folder(step, self.name, student) / f"{self.name}{suffix}"

    @property
    def marks_path(self) -> Path:
        return self.layout.course.root / "grades" / f"{self.name}.csv"

    @property
    def records_folder(self) -> Path:
        return self.layout.course.root / "grades" / "records" / self.name

    @cached_property
    def handout(self) -> NotebookNode:
        """The notebook as students received it."""
        return nbformat.read(self.path("release"), as_version=4)

    @cached_property
    def graded_ids(self) -> list[str]:
        """Everything that carries points, in the notebook's order."""
        marks = [cell.metadata.get("nbgrader", {}) for cell in self.handout.cells]
        return [mark["grade_id"] for mark in marks if mark.get("grade") or mark.get("task")]

    @property
    def exercises(self) -> list[str]:
        return [name for name in self.handout.metadata.ufldl.exercises if name in self.graded_ids]

    @property
    def questions(self) -> dict[str, int]:
        """The cell number of each answer that is marked by hand."""
        cells = enumerate(self.handout.cells)
        return {c.metadata.nbgrader.grade_id: n for n, c in cells if is_grade(c) and is_solution(c)}

    @cached_property
    def modules(self) -> dict[str, bytes]:
        """The instructor's own Python files, from source/ so that no student can alter them."""
        return {path.name: path.read_bytes() for path in self.path("source").parent.glob("*.py")}

    def __str__(self) -> str:
        marks = [cell.metadata.get("nbgrader", {}) for cell in self.handout.cells]
        points = sum(mark.get("points", 0) for mark in marks)
        handout = self.path("release").parent if self.modules else self.path("release")
        return (
            f"{self.name}: {points:g} points, from {len(self.exercises)} exercise(s) "
            f"and {len(self.questions)} written question(s).\n  Hand out: {handout}"
        )
