"""The lessons, and the parts of them that the tests look at."""

import re
from functools import cache
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
MATHS = re.compile(r"\$\$.+?\$\$|\$[^$\n]+\$", re.DOTALL)


@cache
def read(path):
    return nbformat.read(path, as_version=4)


def cells(path, kind):
    return [cell for cell in read(path).cells if cell.cell_type == kind]


def tags(cell):
    return set(cell.metadata.get("tags", []))


def prose(path):
    """Each Markdown cell's text, without the code that it quotes."""
    return [CODE.sub("CODE", cell.source) for cell in cells(path, "markdown")]


def links(path):
    text = MATHS.sub("", "\n\n".join(prose(path)))
    return re.findall(r"\]\(([^)\s]+)\)", text)


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


def printed(output):
    return output.get("text") or output.get("data", {}).get("text/plain", "")
