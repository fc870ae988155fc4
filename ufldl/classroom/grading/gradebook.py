"""Entering results in nbgrader's gradebook, and reading back marks, comments and penalties.

A doubt sets nbgrader's own "needs manual grade" on the cell that it is about, and whatever clears
that in formgrader settles the doubt.
"""

import logging
from dataclasses import dataclass

from nbgrader.api import Gradebook, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties

from ufldl.classroom.editions.assignment import answer_id
from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.records import Record


@dataclass(frozen=True)
class Mark:
    """One exercise or question. `score` is None until someone has marked it."""

    score: float | None
    automatic: float | None
    points: float
    comment: str
    by_hand: bool
    needs_review: bool


@dataclass(frozen=True)
class Result:
    """One student's marks, in the notebook's order."""

    record: Record
    marks: dict[str, Mark]
    seconds_late: float
    penalty: float

    @property
    def total(self) -> float:
        return max(0, sum(mark.score or 0 for mark in self.marks.values()) - self.penalty)

    @property
    def out_of(self) -> float:
        return sum(mark.points for mark in self.marks.values())

    @property
    def waiting(self) -> list[Mark]:
        return [mark for mark in self.marks.values() if mark.score is None]

    @property
    def status(self) -> str:
        if len(self.waiting) == len(self.marks):
            return "not graded"
        if any(mark.needs_review for mark in self.marks.values()):
            return "review"
        return "to mark" if self.waiting else "done"


class Marks:
    """One assignment's part of the gradebook."""

    def __init__(self, book: Gradebook, assignment: Assignment) -> None:
        self.book, self.assignment = book, assignment
        quiet = logging.Logger("nbgrader", logging.ERROR)
        penalties = AssignLatePenalties(config=assignment.course.config)
        self.policy = penalties.plugin_class(parent=penalties, log=quiet)

    def enter(self, record: Record, before: Record | None, doubts: list[str]) -> None:
        """Set the automatic marks. Manual ones stay, and are flagged if their answer changed."""
        name, time = self.assignment.name, self.assignment.time_of(record.student)
        with self.book.db.no_autoflush:  # or SQLAlchemy warns of nbgrader's half-built submission
            self.book.update_or_create_submission(name, record.student, timestamp=time)
        doubted = set(map(self.assignment.subject, doubts))
        newly = set(map(self.assignment.subject, set(doubts) - set(record.raised)))
        for grade in self._notebook(record).grades:
            cell, answer, was = grade.name, record.answers.get(grade.name), grade.auto_score
            if cell in record.verdicts:
                grade.auto_score = grade.max_score * record.verdicts[cell].share
            else:
                grade.auto_score = 0 if answer == "" else None
            if grade.manual_score is None:
                stands = cell in newly or (cell in doubted and grade.needs_manual_grade)
                grade.needs_manual_grade = stands or grade.auto_score is None
            elif (before and (before.answers.get(cell) != answer or was != grade.auto_score)) or (
                cell in newly and before and before.limits
            ):
                grade.needs_manual_grade = True
        self.book.db.commit()
        record.raised = doubts

    def result(self, record: Record) -> Result:
        """The marks as they stand. The penalty follows them, and `nbgrader export` finds it."""
        notebook = self._notebook(record)
        comments = {comment.name: comment.manual_comment for comment in notebook.comments}
        doubted = set(map(self.assignment.subject, record.raised))
        marks = {}
        for grade in notebook.grades:
            by_hand = grade.manual_score is not None
            marks[grade.name] = Mark(
                score=grade.score if by_hand or grade.auto_score is not None else None,
                automatic=grade.auto_score,
                points=grade.max_score,
                comment=comments.get(grade.name) or comments.get(answer_id(grade.name)) or "",
                by_hand=by_hand,
                needs_review=grade.needs_manual_grade and (by_hand or grade.name in doubted),
            )
        score, late = notebook.score, notebook.assignment.total_seconds_late
        penalty = self.policy.late_submission_penalty(record.student, score, late) if late else 0
        notebook.late_submission_penalty = penalty = min(max(penalty or 0, 0), score)
        self.book.db.commit()
        return Result(record, {name: marks[name] for name in self.assignment.points}, late, penalty)

    def penalises_lateness(self) -> bool:
        due, year = self.book.find_assignment(self.assignment.name).duedate, 365 * 24 * 3600
        return bool(due and self.policy.late_submission_penalty("", 1, year))

    def _notebook(self, record: Record) -> SubmittedNotebook:
        name = self.assignment.name
        return self.book.find_submission_notebook(name, name, record.student)
