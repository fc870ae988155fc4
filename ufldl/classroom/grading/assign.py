"""Adding lessons to a course as assignments."""

import io
import logging
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, NbGraderException

from ufldl.classroom.editions.assignment import source_notebook
from ufldl.classroom.editions.lesson import Lesson
from ufldl.classroom.grading.course import Assignment, Course
from ufldl.files import write_whole


def assign_lessons(paths: Sequence[Path], root: Path) -> Iterator[str]:
    """Make each lesson an assignment, and yield a line about it. An existing source is kept."""
    if re.search(r"[][*?]", str(root.resolve())):
        raise ValueError(f"nbgrader cannot work in {root.resolve()}: its path holds [, ], * or ?.")
    lessons = [_assignable(path) for path in paths]
    sources = [source_notebook(lesson) for lesson in lessons]  # any fault shows before any change
    course = Course.create(root)
    course.gradebook().close()  # makes it, if this is a new course
    for lesson, source in zip(lessons, sources, strict=True):
        assignment = Assignment(course, lesson.name)
        target = assignment.path("source")
        if target.exists():
            yield f"{target} exists, and was kept. The students' copy is made from it."
        else:
            for module in lesson.modules:
                file = f"{module}.py"
                write_whole(target.with_name(file), lesson.path.with_name(file).read_bytes())
            write_whole(target, nbformat.writes(source) + "\n")
        _release(assignment)
        yield str(assignment)


def _assignable(path: Path) -> Lesson:
    if not re.fullmatch(r"\w[\w .-]*", path.stem):
        raise ValueError(f"Rename {path.name}: use only letters, digits, spaces and _ . - in it.")
    lesson = Lesson(path)
    if not lesson.tasks:
        raise ValueError(
            f"{path.name} has no cell tagged `exercise`, so there is nothing to grade."
        )
    return lesson


def _release(assignment: Assignment) -> None:
    """What `nbgrader generate_assignment` does: fill the gradebook, and make the students' copy."""
    course, handout, errors = assignment.course, assignment.path("release").parent, io.StringIO()
    log = logging.Logger("nbgrader", logging.ERROR)
    log.addHandler(logging.StreamHandler(errors))
    course.folders.assignment_id = assignment.name
    converter = GenerateAssignment(coursedir=course.folders, config=course.config, log=log)
    converter.force = True
    with tempfile.TemporaryDirectory() as backup:  # on failure, nbgrader deletes the last release
        if handout.exists():
            shutil.copytree(handout, backup, dirs_exist_ok=True)
        try:
            converter.start()
        except NbGraderException as error:
            shutil.copytree(backup, handout, dirs_exist_ok=True)
            causes = re.findall(r"^[\w.]+Error: (.*)", errors.getvalue(), re.M) or [error]
            raise ValueError(f"nbgrader cannot release {assignment.name}: {causes[-1]}") from error
