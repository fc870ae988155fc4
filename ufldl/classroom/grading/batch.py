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

from ufldl.classroom.grading import gradebook
from ufldl.classroom.grading.course import Assignment, Course
from ufldl.classroom.grading.downloads import Student, open_submissions
from ufldl.classroom.grading.feedback import feedback_page
from ufldl.classroom.grading.matching import choose_notebook, count_students, is_filed_elsewhere
from ufldl.classroom.grading.records import Record, load_records
from ufldl.classroom.grading.sandbox import Limits
from ufldl.classroom.grading.spreadsheet import make_row, write_marks
from ufldl.classroom.grading.submission import Submission
from ufldl.classroom.grading.uploads import RECEIPTS, Work, read_work
from ufldl.classroom.syllabus import match_name
from ufldl.files import write_whole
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
    course = Course(root)
    assignments = course.assignments()
    names = [assignment.name for assignment in assignments]
    if not assignments:
        raise ValueError(f"{root} has no released assignment. Run `ufldl assign`.")
    if course.root.is_relative_to(path.resolve()):
        raise ValueError(f"{path} holds the course itself. Give the folder of submissions.")
    with open_submissions(path, names, zip_encoding) as students, course.gradebook() as book:
        works = [read_work(student) for student in students]
        if not works:
            raise ValueError(f"There are no submissions in {path}.")
        counts = count_students(works, assignments)
        chosen = [match_name(only, names, "assignment")] if only else _main_ones(counts, names)
        for assignment in assignments:
            if assignment.name in chosen:
                batch = Batch(assignment, book, load_records(assignment), path.resolve())
                handed_in = [work for work in works if not is_filed_elsewhere(work, assignment)]
                if not handed_in:
                    raise ValueError(f"There are no submissions of {assignment.name} in {path}.")
                fresh = batch.grade(handed_in, assignments, limits, force)
                yield f"{assignment.name}: graded {fresh} new or changed, of {len(handed_in)}."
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
            record = self._record_so_far(work.student, doubts)
            self._pass_on_receipts(work)
            if notebook is None:
                self._store_without_notebook(record)
                continue
            submission = Submission(self.assignment, work, notebook, limits)
            self._keep_copy(record.student, notebook.file.read())
            fingerprint = submission.fingerprint()
            unchanged = record.fingerprint == fingerprint and self._shown(record).exists()
            record = replace(record, fingerprint=fingerprint, file=notebook.file.name)
            if unchanged and not force:
                self._store(record)
            else:
                due.append((submission, record))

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
        aside = write_marks(self.assignment, rows)
        for status, count in Counter(row["status"] for row in rows).most_common():
            yield f"  {count} {status}"
        for row in rows:
            if row["status"] == "not graded":
                yield f"  {row['student']} was not graded: {row['notes']}"
        if aside:
            yield f"  The last CSV had been edited, so it is kept as {aside}"
        yield f"  Marks: {self.assignment.marks_path}"
        yield f"  Feedback: {self.assignment.path('feedback', 'STUDENT', '.html')}"

    def _record_so_far(self, student: Student, doubts: list[str]) -> Record:
        first = Record(student.id, student.name, student.platform_id, student.late)
        record = self.records.get(student.id, first)
        late = student.late if student.platform_id else record.late
        return replace(record, late=late, file_doubts=doubts)

    def _shown(self, record: Record) -> Path:
        return self.assignment.path("autograded", record.student)

    def _store_without_notebook(self, record: Record) -> None:
        """Earlier marks stand. Failing those, formgrader gets a blank copy to mark by hand."""
        if record.fingerprint:
            record.file_doubts.append("The marks are of an earlier upload.")
        folder = self.assignment.path("submitted", record.student).parent
        if not folder.is_relative_to(self.origin):
            folder.mkdir(parents=True, exist_ok=True)
        self._store(record, None if self._shown(record).exists() else self.assignment.handout)

    def _store(self, record: Record, marked: NotebookNode | None = None) -> None:
        if marked:
            write_whole(self._shown(record), nbformat.writes(marked))
        before = self.records.get(record.student)
        is_new = marked or record != before
        if is_new or not gradebook.is_entered(self.book, self.assignment, record):
            gradebook.enter(self.book, self.assignment, record, before)
            record.save(self.assignment)
            self.records[record.student] = record

    def _pass_on_receipts(self, work: Work) -> None:
        for name, contents in work.files_in((self.assignment.name,), *RECEIPTS).items():
            for step in ("autograded", "feedback"):
                write_whole(self.assignment.path(step, work.student.id).with_name(name), contents)

    def _keep_copy(self, student: str, contents: bytes) -> None:
        """Put the notebook where nbgrader expects it, beside any earlier version."""
        copy = self.assignment.path("submitted", student)
        if copy.is_relative_to(self.origin) or (copy.exists() and copy.read_bytes() == contents):
            return
        if copy.exists():
            digest = hashlib.sha256(copy.read_bytes()).hexdigest()[:8]
            copy.replace(copy.with_suffix(f".{digest}.earlier"))
        write_whole(copy, contents)
