"""nbgrader's gradebook: reading the marker's decisions from it, and putting our marks in it.

A reason for review sets nbgrader's own "needs manual grade" on the cell that it is about. Whatever
clears that in formgrader settles the reason.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from nbgrader.api import Grade, Gradebook, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties

from ufldl.classroom.grading.collecting.platforms import Upload
from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.deadlines import record_extension
from ufldl.classroom.grading.history import Version
from ufldl.classroom.grading.marking.written_answers import Answer
from ufldl.classroom.grading.records import CellState, Record, load_record, work_digest
from ufldl.classroom.parsing.notebooks import answer_id

CHANGED = "{} changed after it was marked."


@dataclass(frozen=True)
class Mark:
    """One exercise or question. `score` is None until someone has marked it."""

    score: float | None
    automatic: float | None
    points: float
    by_hand: bool
    review_reasons: list[str]
    open_reasons: list[str]
    """The reasons for review that the marker has not settled."""
    comment: str = ""


@dataclass
class Result:
    """One student's work, or one group's, with its marks in the notebook's order."""

    record: Record
    name: str
    platform_upload: Upload | None
    """The last one that came through a platform, which feedback answers."""
    version: Version
    answers: dict[str, Answer]
    extension: datetime | None
    review_reasons: dict[str, list[str]] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    seconds_late: float = 0
    penalty: float = 0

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
        if any(mark.open_reasons for mark in self.marks.values()):
            return "review"
        return "to mark" if self.waiting else "done"


class AssignmentBook:
    """One assignment's part of the gradebook."""

    def __init__(self, book: Gradebook, assignment: Assignment) -> None:
        self.book, self.assignment, self.name = book, assignment, assignment.name
        quiet = logging.Logger("nbgrader", logging.ERROR)
        penalties = AssignLatePenalties(config=assignment.course.config)
        self.policy = penalties.plugin_class(parent=penalties, log=quiet)

    @property
    def due(self) -> datetime | None:
        return self.book.find_assignment(self.name).duedate

    def notebooks(self) -> dict[str, SubmittedNotebook]:
        submitted = self.book.notebook_submissions(self.name, self.name)
        return {notebook.assignment.student_id: notebook for notebook in submitted}

    def read_decisions(self) -> dict[str, Record]:
        """Save what the marker has done since we last looked, and return everyone's record."""
        records = {}
        for student, notebook in self.notebooks().items():
            record = records[student] = load_record(self.assignment, student)
            _note_decisions(record, notebook)
            extension = notebook.assignment.extension  # nbgrader can grant one too
            seconds = extension.total_seconds() if extension else 0
            if seconds != record.shown_extension and self.due:
                due = notebook.assignment.duedate.replace(tzinfo=UTC)
                record_extension(self.assignment, student, due)
                record.shown_extension = seconds
            record.save(self.assignment)
        return records

    def enter(self, results: Sequence[Result]) -> None:
        """Work out each result's marks and penalty, and put them in the gradebook."""
        self.book.db.expire_all()
        with self.book.db.no_autoflush:  # or SQLAlchemy warns of nbgrader's half-built submission
            entered = self.notebooks()
            for result in results:
                if result.record.student not in entered:
                    self.book.add_submission(self.name, result.record.student)
                    result.record.shown = {}  # they may have been removed, and added again
            notebooks, due = self.notebooks(), self.due
            for result in results:
                self._enter(result, notebooks[result.record.student], due)
        self.book.db.commit()
        for result in results:
            result.record.save(self.assignment)

    def _enter(self, result: Result, notebook: SubmittedNotebook, due: datetime | None) -> None:
        record, submission = result.record, notebook.assignment
        _note_decisions(record, notebook)  # the marker may have gone on while the code ran
        extension = max(result.extension, due) - due if result.extension and due else None
        submission.timestamp, submission.extension = result.version.time, extension or None
        record.shown_extension = extension.total_seconds() if extension else 0
        grades = {grade.name: grade for grade in notebook.grades}
        comments = {comment.name: comment.manual_comment for comment in notebook.comments}
        for cell in self.assignment.points:
            comment = comments.get(cell) or comments.get(answer_id(cell)) or ""
            mark = _enter_mark(grades[cell], result, list(result.review_reasons.get(cell, ())))
            result.marks[cell] = replace(mark, comment=comment)
        result.seconds_late = submission.total_seconds_late
        result.penalty = self.penalty(record.student, result.total, result.seconds_late)
        notebook.late_submission_penalty = result.penalty  # where `nbgrader export` finds it

    def penalty(self, student: str, score: float, seconds_late: float) -> float:
        if not seconds_late:
            return 0
        penalty = self.policy.late_submission_penalty(student, score, seconds_late)
        return min(max(penalty or 0, 0), score)


def _note_decisions(record: Record, notebook: SubmittedNotebook) -> None:
    for grade in notebook.grades:
        shown = record.shown.get(grade.name, CellState(None, 0, "", []))
        is_resolved = shown.in_review and not grade.needs_manual_grade
        if is_resolved or grade.manual_score != shown.score:
            state = replace(
                shown, score=grade.manual_score, points=grade.max_score, in_review=False
            )
            record.decisions[grade.name] = record.shown[grade.name] = state


def _enter_mark(grade: Grade, result: Result, reasons: list[str]) -> Mark:
    """A decision holds for the work that the marker saw, and for the same share of the points."""
    record, cell, points = result.record, grade.name, grade.max_score
    verdict, answer = record.verdicts.get(cell), result.answers.get(cell, Answer(None))
    work = work_digest(record.functions.get(cell, answer.text), verdict, answer.pictures)
    automatic = points * verdict.share if verdict else 0 if answer.text == "" else None
    manual, settled = None, []
    if decision := record.decisions.get(cell):
        manual, settled = decision.score, decision.review_reasons if decision.work == work else []
        if manual is not None:
            if decision.points not in (0, points):
                manual = manual * points / decision.points
            if decision.work != work or decision.points == 0 < points:
                reasons, settled = [*reasons, CHANGED.format(cell)], []
            if manual > points:
                reasons.append(f"{cell} has a mark that is more than its points.")
    open_reasons = [reason for reason in reasons if reason not in settled]
    score = automatic if manual is None else manual
    grade.auto_score, grade.manual_score = automatic, manual
    grade.needs_manual_grade = bool(open_reasons) or score is None
    record.shown[cell] = CellState(manual, points, work, reasons, bool(open_reasons))
    if score is not None:
        score += grade.extra_credit or 0
    return Mark(score, automatic, points, manual is not None, reasons, open_reasons)
