"""The CSV of an assignment's marks."""

import csv
import hashlib
import io
import itertools
from pathlib import Path

from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.gradebook import Mark
from ufldl.classroom.grading.records import Record
from ufldl.files import write_whole

NOT_THE_MATHS = ("missing", "syntax-error", "time-limit", "memory-limit", "crash")
SUSPECT = ("uses-reference", "hidden-inputs")

Row = dict[str, str]


def make_row(record: Record, marks: dict[str, Mark]) -> Row:
    """One student's line. A mark that nobody has given is blank, and every 0 has its reason."""
    failed = {n: v.mistake for n, v in record.verdicts.items() if not v.passed}
    doubts = record.file_doubts + record.doubts
    doubts += [f"{n} changed after it was marked." for n, m in marks.items() if m.needs_review]
    waiting = [name for name, mark in marks.items() if mark.score is None]
    unusual = [n for n in failed if failed[n] in NOT_THE_MATHS + SUSPECT and not marks[n].by_hand]
    graded = any(mark.score is not None for mark in marks.values())
    if not graded:
        status = "not graded"
    elif doubts or unusual:
        status = "review"
    else:
        status = "to mark" if waiting else "done"
    notes = doubts + [f"{name}: {mistake}." for name, mistake in failed.items()]
    notes += [f"{name}: blank." for name, answer in record.answers.items() if answer == ""]
    return {
        "student": as_text(record.student),
        "name": as_text(record.name),
        "platform_id": record.platform_id,
        "late": "yes" if record.late else "",
        "status": status,
        **{name: "" if mark.score is None else f"{mark.score:g}" for name, mark in marks.items()},
        "total": f"{sum(mark.score or 0 for mark in marks.values()):g}" if graded else "",
        "out_of": f"{sum(mark.points for mark in marks.values()):g}",
        "notes": as_text(" ".join(notes)),
    }


def as_text(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_marks(assignment: Assignment, rows: list[Row]) -> Path | None:
    """Write the CSV. If the last one was edited, set it aside first and return its new path."""
    table = io.StringIO()
    writer = csv.DictWriter(table, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    contents = table.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents

    path, receipt, aside = assignment.marks_path, assignment.records_folder / "csv.sha256", None
    written = receipt.read_text() if receipt.exists() else ""
    if path.exists() and path.read_bytes() != contents and _digest(path.read_bytes()) != written:
        names = (path.with_suffix(f".edited-{number}.csv") for number in itertools.count(1))
        aside = path.rename(next(name for name in names if not name.exists()))
    write_whole(path, contents)
    write_whole(receipt, _digest(contents))
    return aside


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()
