"""How results are shown: each student's page, formgrader's copy, and the class's mistakes."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache, lru_cache

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode
from nbformat.v4 import new_output

from ufldl.classroom.editions.assignment import POINTS, answer_id, cells_by_id
from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.gradebook import Result
from ufldl.classroom.grading.markup import as_html, for_formgrader
from ufldl.classroom.grading.records import Record


def feedback_page(assignment: Assignment, result: Result, name: str) -> str:
    """A page that stands alone: it loads nothing, and runs no script."""
    questions = {cell: _question(text) for cell, text in assignment.questions.items()}
    template = _templates().get_template("feedback.html")
    return template.render(
        title=assignment.name, name=name, result=result, record=result.record, questions=questions
    )


def mistakes_page(assignment: Assignment, records: Sequence[Record]) -> str:
    """For each exercise, the mistakes from the commonest down, each with one student's message."""
    exercises = {}
    for name in assignment.exercises:
        verdicts = [record.verdicts[name] for record in records if name in record.verdicts]
        examples = {verdict.mistake: verdict for verdict in verdicts}
        counts = Counter(verdict.mistake for verdict in verdicts)
        passed = counts.pop(None, 0)
        exercises[name] = passed, len(verdicts), [(examples[m], n) for m, n in counts.most_common()]
    return (
        _templates()
        .get_template("mistakes.html")
        .render(title=assignment.name, exercises=exercises)
    )


def formgrader_notebook(
    assignment: Assignment, record: Record, subject: Callable[[str], str]
) -> NotebookNode:
    """Built from the handout, so that no cell is missing or doubled, and no output is forged."""
    notebook = deepcopy(assignment.handout)
    cells = cells_by_id(notebook)
    for name in assignment.points:
        cell, answer, verdict = cells[name], record.answers.get(name), record.verdicts.get(name)
        doubts = [f"To review: {doubt}" for doubt in record.raised if subject(doubt) == name]
        if verdict and answer and answer_id(name) in cells:
            cells[answer_id(name)].source = verdict.code or answer
        if cell.cell_type == "markdown" and (answer or doubts):
            cell.attachments = record.pictures.get(name, {})
            text = "\n\n".join([*(f"**{doubt}**" for doubt in doubts), answer or ""])
            cell.source = for_formgrader(text, cell.attachments)
        elif cell.cell_type == "code":
            cell.source = cell.source if verdict else answer or cell.source
            if text := "\n\n".join(doubts + ([verdict.message] if verdict else [])):
                stream = "stdout" if verdict and verdict.passed else "stderr"
                cell.outputs = [new_output("stream", name=stream, text=text)]
    return notebook


@lru_cache(maxsize=100)
def _question(text: str) -> Markup:
    return Markup(as_html(POINTS.sub("", text), {}))


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("ufldl.classroom.grading", "pages")
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["markdown"] = lambda text, pictures=None: Markup(
        as_html(text, pictures or {})
    )
    templates.filters["short"] = lambda number: f"{round(number, 2):g}"
    return templates
