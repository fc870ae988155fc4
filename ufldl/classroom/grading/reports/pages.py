"""How results are shown: each student's page, formgrader's copy, and the class's mistakes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache

import jinja2
from markupsafe import Markup
from nbformat.v4 import new_output

from ufldl.classroom.editions.assignment import cells_by_id, points_pattern
from ufldl.classroom.grading.collecting.files import zipped
from ufldl.classroom.grading.collecting.notebooks import RECEIPTS
from ufldl.classroom.grading.collecting.students import Students
from ufldl.classroom.grading.course import Assignment, write_if_changed
from ufldl.classroom.grading.gradebook import Result
from ufldl.classroom.grading.marking.verdict import Verdict
from ufldl.classroom.grading.reports.markup import as_html, for_formgrader
from ufldl.classroom.parsing.notebooks import answer_id
from ufldl.translation import _

SENTENCE_END = re.compile(r"(?<=[.?])\s+|(?<=[\u3002\uff1f])")  # also in Chinese
POINTER = re.compile(r"[:\uff1a]$|\d\d_[a-z]")

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ufldl.classroom.grading.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["_"] = _
TEMPLATES.filters["markdown"] = lambda text, pictures=None: Markup(as_html(text, pictures or {}))
TEMPLATES.filters["question"] = cache(lambda q: Markup(as_html(points_pattern().sub("", q), {})))
TEMPLATES.filters["short"] = lambda number: f"{round(number, 2):g}"


def write_pages(
    assignment: Assignment, results: Sequence[Result], students: Students
) -> Iterator[str]:
    """Write each student's files where nbgrader keeps them, and the class's. Yields lines."""
    platforms = {r.platform_upload.person.platform for r in results if r.platform_upload}
    needs_address = bool(platforms & {"Canvas", "anonymous", "Moodle"})
    on_moodle = {s: row for row, s in students.listed.items() if row.platform == "Moodle"}
    pages, left_out = {}, []
    for result in results:
        student, upload = result.record.student, result.platform_upload
        page = TEMPLATES.get_template("feedback.html").render(assignment=assignment, result=result)
        path, shown = (
            assignment.path("feedback", student, ".html"),
            assignment.path("autograded", student),
        )
        write_if_changed(path, page)
        write_if_changed(shown, _formgrader_notebook(assignment, result))
        for receipt in (assignment.path("submitted", student).with_name(name) for name in RECEIPTS):
            for beside in (path, shown) if receipt.exists() else ():
                write_if_changed(beside.with_name(receipt.name), receipt.read_bytes())
        start = upload.reply_to if upload else ""
        if not start and (row := on_moodle.get(student)):
            start = f"{re.sub(r'[_/]', ' ', row.name)}_{row.number}_assignsubmission_file_/"
        if start or not needs_address:
            pages[f"{start or student + '_'}feedback.html"] = page.encode()
        else:
            left_out.append(path)
    write_if_changed(assignment.output("-feedback.zip"), zipped(pages))
    yield f"  Feedback: {assignment.output('-feedback.zip')}"
    for path in left_out:
        yield f"    Send this one by hand. The platform has no file to tie it to: {path}"
    write_if_changed(assignment.output("-mistakes.html"), _mistakes_page(assignment, results))
    yield f"  Commonest mistakes: {assignment.output('-mistakes.html')}"
    folder = assignment.output("-code")
    code = {folder / f"{r.record.student}.py": r.record.code for r in results if r.record.verdicts}
    for old in set(folder.glob("*.py")) - code.keys():
        old.unlink()
    for path, text in code.items():
        write_if_changed(path, text + "\n")
    yield f"  Code, for MOSS or JPlag: {folder}"


def _mistakes_page(assignment: Assignment, results: Sequence[Result]) -> str:
    """For each exercise, the students who were told the same thing, from the largest group down."""
    exercises = {}
    for name in assignment.exercises:
        marked = [(r.name, r.record.verdicts[name]) for r in results if name in r.record.verdicts]
        groups = defaultdict(list)
        for student, verdict in marked:
            if not verdict.passed:
                account = _account(name, verdict)
                groups[re.sub("`.*?`", "", account)].append((student, account, verdict))
        passed = sum(verdict.passed for _student, verdict in marked)
        exercises[name] = passed, len(marked), sorted(groups.values(), key=len, reverse=True)
    return TEMPLATES.get_template("mistakes.html").render(
        assignment=assignment, exercises=exercises
    )


def _account(name: str, verdict: Verdict) -> str:
    """What went wrong and why, without the student's code or the pointers to a line or a lesson."""
    paragraphs = verdict.message.removeprefix(f"{name}: ").split("\n\n")
    prose = [text for text in paragraphs if not text.startswith(" ")]
    sentences = [sentence for text in prose for sentence in SENTENCE_END.split(text)]
    return " ".join(s for s in sentences if not POINTER.search(s)).strip() or paragraphs[0]


def _formgrader_notebook(assignment: Assignment, result: Result) -> str:
    """Built from the handout, so that no cell is missing or doubled, and no output is forged."""
    notebook, record = copy(assignment.handout), result.record
    notebook.cells = [copy(cell) for cell in notebook.cells]
    cells = cells_by_id(notebook)
    for name, mark in result.marks.items():
        cell, answer, verdict = cells[name], result.answers.get(name), record.verdicts.get(name)
        reasons, written = [f"To review: {d}" for d in mark.open_reasons], answer and answer.text
        if verdict and answer_id(name) in cells and (function := record.functions[name]):
            cells[answer_id(name)].source = verdict.code or function
        if cell.cell_type == "markdown" and (written or reasons):
            cell.attachments = answer.pictures if answer else {}
            text = "\n\n".join([*(f"**{reason}**" for reason in reasons), written or ""])
            cell.source = for_formgrader(text, cell.attachments)
        elif cell.cell_type == "code":
            cell.source = written or cell.source
            if text := "\n\n".join(reasons + ([verdict.message] if verdict else [])):
                stream = "stdout" if verdict and verdict.passed else "stderr"
                cell.outputs = [new_output("stream", name=stream, text=text)]
    return json.dumps(notebook)
