"""Notebooks as plain JSON. Importing nbformat would take longer than most commands need in all."""

import json
from pathlib import Path
from typing import Any

from ufldl.translation import _

Notebook = Any
"""A notebook's JSON as dicts and lists, or nbformat's NotebookNode, which is such a dict."""


def notebook_json(path: Path) -> Notebook:
    """The notebook in a file, each cell's source as one string. Raises ValueError if it is none."""
    try:
        notebook = json.loads(path.read_bytes())
        for part in (notebook, *notebook["cells"]):
            part["metadata"] = dict(part.get("metadata", {}))
        for cell in notebook["cells"]:
            cell.update(cell_type=str(cell["cell_type"]), source="".join(cell["source"]))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        message = _("{path} is not a notebook that can be read.").format(path=path)
        raise ValueError(message) from error
    return notebook


def has_tag(cell: dict[str, Any], tag: str) -> bool:
    return tag in cell["metadata"].get("tags", ())


def blanks(edition: Notebook) -> dict[str, Any]:
    """The cells of an exercise edition that a learner fills in, by the exercise's name."""
    cells = (cell for cell in edition["cells"] if "exercise" in cell["metadata"])
    return {cell["metadata"]["exercise"]: cell for cell in cells}


def answer_id(exercise: str) -> str:
    """The nbgrader id of the cell that holds a function. Its test cell's id is the bare name."""
    return f"{exercise}-answer"
