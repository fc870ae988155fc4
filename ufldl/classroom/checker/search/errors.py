"""What an exception means, and what the operands were on the line that raised it."""

import ast
import re
from typing import Any

import numpy as np

from ufldl.classroom.checker.describing import listed
from ufldl.classroom.checker.search.inspecting import UNKNOWN, Run
from ufldl.classroom.checker.search.program import Node, brief

MEANINGS = {
    "xor": "In Python, ^ is not a power: it is the exclusive or of bits.",
    "truth value of an array": (
        "`if`, `and`, `or`, max and chained comparisons need one truth value, and got an array of"
        " them. Work entry by entry, with brackets around each comparison."
    ),
    "bitwise_(and|or)": "`&` and `|` bind more tightly than comparisons, which then need brackets.",
    "converted to Python scalars": "Something here takes one number only, as the math module does.",
    "could not be broadcast|non-broadcastable": (
        "Entry by entry, shapes must match from the right, unless a length is 1."
    ),
    "could not broadcast input|with a sequence": (
        "The value does not fit the place it is stored in."
    ),
    "matmul|not aligned": (
        "In a matrix product, the last axis on the left must be as long as the first on the right."
    ),
    "cannot reshape": "A reshape must keep the number of entries.",
    "axis -?\\d+ is out of bounds": (
        "Axes count from 0, and a sum or a maximum removes one of them."
    ),
    "out of (bounds|range)": "Indices run from 0 to one less than the length.",
    "too many indices|invalid index to scalar": "There are more indices than the array has axes.",
    "list indices.*tuple": "A list of lists takes one index at a time.",
    "has no attribute": "There is nothing of that name on this value. Check the spelling.",
    "as an integer|must be (of )?integer|valid indices": (
        "A size, an axis or an index must be an int."
    ),
    "as a data type": "A shape is one argument, in brackets. The second argument is the type.",
    "same number of dimensions|must match exactly": (
        "Arrays to be joined must agree in every other axis, and a vector of shape (m,) is not a "
        "column."
    ),
    "values to unpack|cannot unpack": (
        "There are not as many names on the left as values on the right."
    ),
    "not callable": (
        "Round brackets call a function. Indexing takes square ones, and a product a `*`."
    ),
    "'tuple'|'list'|multiply sequence": (
        "A tuple or a list is not an array: arithmetic does not reach its entries."
    ),
    "NoneType": "Something is None. A method that works in place returns nothing.",
    "Cannot cast ufunc": "An array of whole numbers cannot take floats in place.",
    "UnboundLocalError|NameError": "That name has no value yet when this line runs.",
    "KeyError": "The dict has no such key. Check its spelling, and where the numbering starts.",
    "ZeroDivisionError": "The divisor is 0 here.",
    "positional argument|keyword argument": "The call does not match the function's arguments.",
}


def meaning(error_text: str) -> str:
    """What this kind of exception says about the code, in general."""
    return next((words for sign, words in MEANINGS.items() if re.search(sign, error_text)), "")


def operands(run: Run) -> str:
    """What went into the operation that raised."""
    node = run.failure
    inside = [getattr(getattr(node, "func", None), "value", None), *ast.iter_child_nodes(node)]
    parts = [part for child in inside for part in _opened(child, run)]
    scope = run.scope(node)
    values = {brief(p): run.last.get(p, scope.get(getattr(p, "id", ""), UNKNOWN)) for p in parts}
    facts = [f"{code} {fact}" for code, value in values.items() if (fact := _fact(value))]
    return f"Here {listed(facts[:6])}." if facts else ""


def _opened(node: Node, run: Run) -> list[Node]:
    """An operand, or its own operands if it is only a grouping or a place to store into."""
    is_target = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    if is_target or isinstance(node, ast.Tuple | ast.List | ast.keyword | ast.Compare):
        return [part for child in ast.iter_child_nodes(node) for part in _opened(child, run)]
    is_new = (
        isinstance(node, ast.Name)
        and isinstance(run.failure, ast.Assign | ast.For)
        and node not in run.last
    )
    return (
        [node]
        if isinstance(node, ast.expr) and not isinstance(node, ast.Constant) and not is_new
        else []
    )


def _fact(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"has shape {value.shape}"
    if isinstance(value, float):
        return f"is the float {float(value):.4}"
    if isinstance(value, int | np.integer | None) or (isinstance(value, str) and len(value) < 20):
        return f"is {value}"
    if isinstance(value, dict):
        return f"has the keys {list(value)[:8]}"
    return f"is a {type(value).__name__} of {len(value)}" if isinstance(value, tuple | list) else ""
