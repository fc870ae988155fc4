"""The page that tells one student their marks, and why."""

from functools import cache
from importlib.resources import files

import jinja2

from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.gradebook import Mark
from ufldl.classroom.grading.records import Record


def feedback_page(assignment: Assignment, record: Record, marks: dict[str, Mark]) -> str:
    """A page that stands alone: it loads nothing, and runs no script."""
    return _template().render(
        title=assignment.name,
        record=record,
        marks=marks,
        total=sum(mark.score or 0 for mark in marks.values()),
        out_of=sum(mark.points for mark in marks.values()),
        waiting=sum(mark.points for mark in marks.values() if mark.score is None),
    )


@cache
def _template() -> jinja2.Template:
    text = (files("ufldl.classroom.grading") / "feedback.html").read_text(encoding="utf-8")
    return jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)
