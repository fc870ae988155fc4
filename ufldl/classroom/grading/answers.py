"""Finding a student's written answers, and making them safe for formgrader to show."""

import base64
import re
from collections.abc import Sequence
from typing import Any

from nbformat import NotebookNode

from ufldl.classroom.grading.uploads import Cell

PICTURES = ("image/png", "image/jpeg")


def written_answer(cells: Sequence[Cell], handout: NotebookNode, number: int) -> list[Cell] | None:
    """The cells that answer the question whose blank is cell `number` of the handout.

    They are the blank's own cell, any copies of it, and any that were added below the question.
    An empty list means that the blank was left blank; None, that it cannot be found.
    """
    blank, question = handout.cells[number], handout.cells[number - 1].source.strip()
    grade_id, placeholder = blank.metadata.nbgrader.grade_id, blank.source.strip()
    given = {cell.source.strip() for cell in handout.cells} - {placeholder}
    found, below_question = [], False
    for cell in cells:
        if cell.grade_id == grade_id:
            below_question = True
        elif cell.grade_id or cell.source.strip() in given:
            below_question = cell.source.strip() == question
            continue
        if below_question:
            found.append(cell)
    if not found:
        return None
    written = {cell.source: cell for cell in found if cell.source.strip() not in ("", placeholder)}
    return list(written.values())


def as_safe_markdown(cells: Sequence[Cell]) -> tuple[str, dict[str, Any]]:
    """The cells as one text with its pasted pictures. Maths still renders, but HTML is text."""
    pictures = {name: picture for cell in cells for name, picture in _pictures(cell).items()}
    texts = [f"```python\n{c.source}\n```" if c.kind == "code" else c.source for c in cells]
    text = re.sub(r"<(?=[A-Za-z/!?])", "< ", "\n\n".join(texts))

    def picture(match: re.Match[str]) -> str:  # one that is not attached would break the page
        return f"![picture](attachment:{match[1]})" if match[1] in pictures else "!\u200b["

    return re.sub(r"!\[(?:[^\[\]]*\]\(attachment:([\w.%-]+)\))?", picture, text), pictures


def _pictures(cell: Cell) -> dict[str, Any]:
    pictures = {}
    try:
        for name, bundle in (cell.attachments or {}).items():
            for kind in set(bundle) & set(PICTURES) if name.isprintable() else ():
                content = base64.b64decode("".join(bundle[kind]))
                pictures[name] = {kind: base64.b64encode(content).decode()}
    except (ValueError, TypeError, AttributeError):
        return {}
    return pictures
