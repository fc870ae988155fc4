"""Grading a class: who needs it, running them side by side, and writing up the results."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from ufldl.classroom.files import write_whole
from ufldl.classroom.grading import gradebook
from ufldl.classroom.grading.course import Course
from ufldl.classroom.grading.feedback import feedback_page
from ufldl.classroom.grading.layout import Assignment, Layout
from ufldl.classroom.grading.matching import choose_notebook, count_students
from ufldl.classroom.grading.records import Record, load_records
from ufldl.classroom.grading.sandbox import Limits
from ufldl.classroom.grading.spreadsheet import make_row, write_marks
from ufldl.classroom.grading.submission import Submission
from ufldl.classroom.grading.submissions import open_submissions
from ufldl.classroom.grading.work import RECEIPTS, Work, read_work
from ufldl.classroom.lessons import match_name
from ufldl.progress import progress_bar

WORKERS = min(os.cpu_count() or 1, 8)


def grade_batch(
    path: Path,
    root: Path,
    limits: Limits,
    only: str | None = None,
    zip_encoding: str = "utf-8",
    force: bool = False,
) -> Iterator[str]:
    """Grade the submissions at `path` into the course, and yield lines that say how it went."""
    layout = Layout(Course.open(root))
    assignments = layout.assignments()
    names = [assignment.name for assignment in assignments]
    if not assignments:
        raise ValueError(f"{root} has no released assignment. Run `ufldl assign`.")
    if layout.course.root.is_relative_to(path.resolve()):
        raise ValueError(f"{path} holds the course itself. Give the folder of submissions.")
    with open_submissions(path, names, zip_encoding) as students, layout.gradebook() as book:
        works = [read_work(student) for student in students]
        if not works:
            raise ValueError(f"There are no submissions in {path}.")
        counts = count_students(works, assignments)
        chosen = [match_name(only, names, "assignment")] if only else _main_ones(counts, names)
        for assignment in assignments:
            if assignment.name in chosen:
                batch = Batch(assignment, book, load_records(assignment), path.resolve())
                fresh = batch.grade(works, assignments, limits, force)
                yield f"{assignment.name}: graded {fresh} new or changed, of {len(works)}."
                yield from batch.publish()
            elif count := counts[assignment.name]:
                yield f"{assignment.name}: {count} left alone. Add --assignment to grade them."


def _main_ones(counts: Counter[str], names: list[str]) -> list[str]:
    """What the class was handing in. One student's wrong upload must not replace an old mark."""
    if not counts and len(names) > 1:
        raise ValueError(
            "No file answers any assignment of the course. Name one with --assignment."
        )
    return [name for name in names if counts[name] >= max(counts.values(), default=0) / 2]


@dataclass
class Batch:
    """One assignment's grading. A record is saved last, so an interrupted student is redone."""

    assignment: Assignment
    book: Gradebook
    records: dict[str, Record]
    origin: Path

    def grade(
        self, works: Sequence[Work], assignments: Sequence[Assignment], limits: Limits, force: bool
    ) -> int:
        """Bring every student's record up to date, and return how many had to be run."""
        due = []
        for work in works:
            notebook, doubts = choose_notebook(work, self.assignment, assignments)
            student, before = work.student, self.records.get(work.student.id)
            heading = Record(student.id, student.name, student.platform_id, student.late)
            if notebook is None:
                if before and before.fingerprint:
                    heading, doubts = before, [*doubts, "The marks are of an earlier upload."]
                self._store(replace(heading, file_doubts=doubts))
                continue
            submission = Submission(self.assignment, work, notebook, limits)
            heading.fingerprint = submission.fingerprint()
            heading.file, heading.file_doubts = notebook.file.name, doubts
            self._keep_copy(submission)
            if force or not (before and self._is_current(before, heading.fingerprint)):
                due.append((submission, heading))
            else:
                found = {key: getattr(before, key) for key in ("verdicts", "answers", "doubts")}
                self._store(replace(heading, **found))

        pool = ThreadPoolExecutor(WORKERS)  # each thread only waits on a process
        try:
            with progress_bar(len(due), self.assignment.name) as bar:
                for done in as_completed(pool.submit(Submission.grade, *job) for job in due):
                    self._store(*done.result())
                    bar.update()
        finally:
            pool.shutdown(cancel_futures=True)
        return len(due)

    def publish(self) -> Iterator[str]:
        """Write the feedback pages and the CSV from the gradebook, manual marks included."""
        rows = []
        for student, record in sorted(self.records.items()):
            if marks := gradebook.read_marks(self.book, self.assignment, record):
                page = feedback_page(self.assignment, record, marks)
                write_whole(self.assignment.path("feedback", student, ".html"), page)
                rows.append(make_row(record, marks))
        for status, count in Counter(row["status"] for row in rows).most_common():
            yield f"  {count} {status}"
        for row in rows:
            if row["status"] == "not graded":
                yield f"  {row['student']} was not graded: {row['notes']}"
        if aside := write_marks(self.assignment, rows):
            yield f"  The last CSV had been edited, so it is kept as {aside}"
        yield f"  Marks: {self.assignment.marks_path}"
        yield f"  Feedback: {self.assignment.path('feedback', 'STUDENT', '.html')}"

    def _is_current(self, record: Record, fingerprint: str) -> bool:
        shown = self.assignment.path("autograded", record.student)
        return record.fingerprint == fingerprint and shown.exists()

    def _store(self, record: Record, marked: NotebookNode | None = None) -> None:
        if marked:
            write_whole(self.assignment.path("autograded", record.student), nbformat.writes(marked))
        before = self.records.get(record.student)
        if (
            marked
            or record != before
            or not gradebook.is_entered(self.book, self.assignment, record)
        ):
            gradebook.enter(self.book, self.assignment, record, before)
            record.save(self.assignment)
            self.records[record.student] = record

    def _keep_copy(self, submission: Submission) -> None:
        """Put the notebook where nbgrader expects it, beside any earlier version."""
        student, notebook = submission.work.student.id, submission.notebook
        for name, contents in submission.work.beside(notebook, *RECEIPTS).items():
            for step in ("autograded", "feedback") if name in RECEIPTS else ():
                write_whole(self.assignment.path(step, student).with_name(name), contents)
        copy, contents = self.assignment.path("submitted", student), notebook.file.read()
        if copy.is_relative_to(self.origin) or (copy.exists() and copy.read_bytes() == contents):
            return
        if copy.exists():
            digest = hashlib.sha256(copy.read_bytes()).hexdigest()[:8]
            copy.replace(copy.with_suffix(f".{digest}.earlier"))
        write_whole(copy, contents)
