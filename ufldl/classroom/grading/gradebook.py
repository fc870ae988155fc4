"""Entering results in nbgrader's gradebook, and reading back marks and comments."""

from dataclasses import dataclass

from nbgrader.api import Gradebook, MissingEntry, SubmittedNotebook

from ufldl.classroom.editions.assignment import answer_id
from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.records import Record


@dataclass(frozen=True)
class Mark:
    """One exercise or question. `score` is None until someone has marked it."""

    score: float | None
    points: float
    comment: str
    by_hand: bool
    needs_review: bool


def enter(book: Gradebook, assignment: Assignment, record: Record, before: Record | None) -> None:
    """Set the automatic marks. Manual ones stay, and are flagged if their answer has changed."""
    submitted = assignment.path("submitted", record.student).parent
    timestamp = assignment.course.folders.get_existing_timestamp(str(submitted))
    book.update_or_create_student(record.student)
    when = {"timestamp": timestamp} if timestamp else {}
    with book.db.no_autoflush:  # or SQLAlchemy warns of nbgrader's half-built submission
        book.update_or_create_submission(assignment.name, record.student, **when)
    for grade in book.find_submission_notebook(
        assignment.name, assignment.name, record.student
    ).grades:
        name, answer = grade.name, record.answers.get(grade.name)
        if name in record.verdicts:
            grade.auto_score = grade.max_score if record.verdicts[name].passed else 0
        else:
            grade.auto_score = 0 if answer == "" else None
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif before and before.answers.get(name) != answer:
            grade.needs_manual_grade = True
    book.db.commit()


def is_entered(book: Gradebook, assignment: Assignment, record: Record) -> bool:
    """Whether the gradebook holds these verdicts. Points may have changed, or nbgrader regraded."""
    notebook = _find(book, assignment, record)
    return notebook is not None and all(
        grade.auto_score == grade.max_score * record.verdicts[grade.name].passed
        for grade in notebook.grades
        if grade.name in record.verdicts
    )


def read_marks(book: Gradebook, assignment: Assignment, record: Record) -> dict[str, Mark]:
    """The student's marks in the notebook's order; none if they were removed from the gradebook."""
    if (notebook := _find(book, assignment, record)) is None:
        return {}
    comments = {comment.name: comment.manual_comment for comment in notebook.comments}
    marks = {}
    for grade in notebook.grades:
        by_hand = grade.manual_score is not None
        marks[grade.name] = Mark(
            score=grade.score if by_hand or grade.auto_score is not None else None,
            points=grade.max_score,
            comment=comments.get(grade.name) or comments.get(answer_id(grade.name)) or "",
            by_hand=by_hand,
            needs_review=by_hand and grade.needs_manual_grade,
        )
    return {name: marks[name] for name in assignment.graded_ids}


def _find(book: Gradebook, assignment: Assignment, record: Record) -> SubmittedNotebook | None:
    try:
        return book.find_submission_notebook(assignment.name, assignment.name, record.student)
    except MissingEntry:
        return None
