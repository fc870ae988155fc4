"""The course folder: nbgrader's usual layout, and one file of ours with the secret seed."""

import hmac
import json
import os
import re
import secrets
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

from ufldl.classroom.checker.checking import check
from ufldl.classroom.exercise import Function
from ufldl.files import write_whole

FORMAT = 1
"""The version of ufldl.json, of the records in grades/, and of our metadata in the notebooks."""

SETTINGS, CONFIG = "ufldl.json", "nbgrader_config.py"
NBGRADER_CONFIG = """\
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = {course_id!r}

# Without this, `nbgrader autograde` gives a silent 0 to a student who deletes a test cell.
c.OverwriteCells.add_missing_cells = True
"""


class Course:
    """Follows the course's nbgrader_config.py, so that both tools use the same files."""

    def __init__(self, root: Path) -> None:
        self.root, self.seed = root.resolve(), _read_seed(root)
        if not (root / CONFIG).is_file():
            raise ValueError(f"{root} has lost {CONFIG}. Run `ufldl assign` again.")
        self.config = PyFileConfigLoader(CONFIG, str(self.root)).load_config()
        self.config.CourseDirectory.root = str(self.root)
        self.folders = CourseDirectory(config=self.config)

    @classmethod
    def create(cls, root: Path) -> "Course":
        """Open the course, first adding whichever of its two settings files it lacks."""
        if not (root / SETTINGS).exists():
            settings = {"format": FORMAT, "seed": secrets.token_hex(32)}
            write_whole(root / SETTINGS, json.dumps(settings, indent=2) + "\n")
            (root / SETTINGS).chmod(0o600)
        if not (root / CONFIG).exists():
            course_id = re.sub(r"[^\w-]", "_", root.resolve().name)
            write_whole(root / CONFIG, NBGRADER_CONFIG.format(course_id=course_id))
        return cls(root)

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

    course: Course
    name: str

    def path(self, step: str, student: str = ".", suffix: str = ".ipynb") -> Path:
        return self.course.folder(step, self.name, student) / f"{self.name}{suffix}"

    @property
    def secret(self) -> str:
        """This assignment's seed, which gives away neither the course's nor the next one's."""
        return hmac.new(self.course.seed.encode(), self.name.encode(), "sha256").hexdigest()

    @property
    def marks_path(self) -> Path:
        return self.course.root / "grades" / f"{self.name}.csv"

    @property
    def records_folder(self) -> Path:
        return self.course.root / "grades" / "records" / self.name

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


def _read_seed(root: Path) -> str:
    path = root / SETTINGS
    if not path.is_file():
        raise ValueError(f"{root} is not a course: it has no {SETTINGS}. Run `ufldl assign`.")
    try:
        settings = json.loads(path.read_bytes())
        if (version := settings["format"]) == FORMAT:
            return str(settings["seed"])
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Restore it from a backup.") from error
    raise ValueError(
        f"{root} is a course of format {version}, and this ufldl reads format {FORMAT}. "
        "Install the version that made it."
    )


def hidden_test(function: Function, name: str, assignment: str) -> None:
    """The test that plain `nbgrader autograde` runs, in a folder somewhere inside the course.

    It fetches the seed itself because nbgrader's feedback pages show the text of hidden tests.
    """
    root = next((folder for folder in Path.cwd().parents if (folder / SETTINGS).is_file()), None)
    if root is None:
        raise FileNotFoundError(f"Hidden tests run only inside a course, where {SETTINGS} is.")
    report = check(function, name, secret=Assignment(Course(root), assignment).secret)
    if not report.passed:
        raise AssertionError(report.message)
