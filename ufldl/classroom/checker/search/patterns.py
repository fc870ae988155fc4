"""Finding where the patterns of slips.toml occur in a program, and making the edits they give."""

import ast
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.resources import files
from itertools import product
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ufldl.classroom.checker.search.bench import is_real
from ufldl.classroom.checker.search.inspecting import UNKNOWN, Run, stored_by
from ufldl.classroom.checker.search.program import Edit, Node, Slip, named

UNUSED_BONUS = 1.0
"""How much likelier an edit is if it brings in a variable that nothing reads."""


def is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def axes(value: Any) -> int:
    return value.ndim if isinstance(value, np.ndarray) else 0


def is_quantity(value: Any) -> bool:
    return isinstance(value, float | np.ndarray)


FITS: dict[str, Callable[[Node, Any], bool]] = {
    **dict.fromkeys("ABCD", lambda node, value: True),
    **dict.fromkeys("XY", lambda node, value: is_quantity(value)),
    "I": lambda node, value: is_whole(value),
    "R": lambda node, value: axes(value) >= 1,
    "M": lambda node, value: axes(value) >= 2,
    "T": lambda node, value: axes(value) >= 3,
    "L": lambda node, value: isinstance(node, ast.Name) and not callable(value),
    "K": lambda node, value: isinstance(node, ast.Constant) and type(node.value) in (int, float),
}


@dataclass(frozen=True, eq=False)
class Rule:
    """Code of the form `wrong` may be a slip for `right`. Both are expressions, or statements."""

    slip: Slip
    cost: float
    wrong: str
    right: str

    @cached_property
    def _trees(self) -> tuple[Node, Node]:
        wrong, right = (ast.parse(code).body[0] for code in (self.wrong, self.right))
        if isinstance(wrong, ast.Expr) and isinstance(right, ast.Expr):
            return wrong.value, right.value
        return wrong, right

    @cached_property
    def _free(self) -> list[str]:
        names = {node.id for node in ast.walk(self._trees[1]) if isinstance(node, ast.Name)}
        return sorted(names & set("VWSJNUF"))

    @cached_property
    def _preview(self) -> CodeType | None:
        """The replacement, to be worked out by itself if that calls nothing of the learner's."""
        calls = [node.func for node in ast.walk(self._trees[1]) if isinstance(node, ast.Call)]
        is_safe = not any(isinstance(call, ast.Name) and call.id.isupper() for call in calls)
        is_expression = isinstance(self._trees[1], ast.expr) and " for " not in self.right
        return compile(self.right, "<rule>", "eval") if is_safe and is_expression else None

    def __call__(self, run: Run) -> Iterator[Edit]:
        pattern, replacement = self._trees
        is_anywhere = self.wrong in ("X", "R", "M", "T", "I")
        for node in run.reached if isinstance(pattern, ast.expr) else run.statements:
            found: dict[str, Node] = {}
            if not _match(pattern, node, found, run):
                continue
            cost = self.cost + (_obscurity(node, run) if is_anywhere else 0)
            if cost > self.cost + (0.3 if len(self._free) > 1 else 1.2):
                continue
            values = {letter: run.value(piece) for letter, piece in found.items()}
            for chosen in product(*(_at_hand(letter, node, run) for letter in self._free)):
                free = dict(zip(self._free, chosen, strict=True))
                doubt = self._doubt(node, values | {k: v for k, (_, v) in free.items()}, run)
                if doubt is not None:
                    codes = [code for code, _ in chosen]
                    pieces = found | {letter: code for letter, (code, _) in free.items()}
                    bonus = UNUSED_BONUS * any(code in run.unused for code in codes)
                    change = partial(_filled, replacement, pieces)
                    changes = {node: lambda _, change=change: change()}
                    likeness = self, *codes
                    yield Edit(
                        self.slip, cost + doubt - bonus, node, changes, pieces, likeness=likeness
                    )

    def _doubt(self, node: Node, values: Mapping[str, Any], run: Run) -> float | None:
        """What the new value alone says against the edit, or None if the edit cannot help."""
        run.bench.spent += 3
        if not self._preview or any(value is UNKNOWN for value in values.values()):
            return 0
        try:
            new = eval(self._preview, {"np": np}, values)
        except Exception:
            return None
        old = run.value(node)
        if not (is_quantity(old) and is_quantity(new)):
            return (
                None
                if is_whole(new) and is_whole(old) and new == old and run.counts[node] == 1
                else 0
            )
        same_shape = np.shape(new) == np.shape(old)
        is_equal = np.result_type(new) == np.result_type(old) and np.array_equal(new, old)
        if is_equal and run.counts[node] == 1 and "copy" not in self.right:
            return None
        if run.trial.outcome.raised or run.trial.form_error:  # other floats will not get it further
            return 3 if same_shape and is_real(old) and is_real(new) else 0
        trial = run.trial
        shapes_are_right = all(a.shape == trial.expected[n].shape for n, a in trial.actual.items())
        return 0 if same_shape != (not shapes_are_right) else 1.5 if self._free else 0.8


@cache
def rules() -> list[Rule]:
    """The rules of slips.toml."""
    text = files(__package__).joinpath("slips.toml").read_text(encoding="utf-8")
    return [
        Rule(Slip(slip["id"], slip["cause"], slip.get("vague", False)), cost, *edit.split(" -> "))
        for slip in tomllib.loads(text)["slips"]
        for edit, cost in slip["edits"].items()
    ]


def _match(pattern: Any, node: Any, found: dict[str, Node], run: Run) -> bool:
    """Whether the node has the pattern's form. What each letter stands for is put in `found`."""
    if isinstance(pattern, ast.Name) and pattern.id in FITS:
        if pattern.id in found:
            return ast.unparse(found[pattern.id]) == ast.unparse(node)
        found[pattern.id] = node
        is_whole_expression = isinstance(node, ast.expr) and not isinstance(node, ast.Starred)
        return is_whole_expression and FITS[pattern.id](node, run.value(node))
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_match(p, n, found, run) for p, n in pairs)
    if not isinstance(pattern, ast.AST):
        return bool(pattern == node)
    fields = (name for name in pattern._fields if name != "ctx")
    return all(_match(getattr(pattern, f), getattr(node, f, None), found, run) for f in fields)


def _filled(template: Any, pieces: Mapping[str, Any]) -> Any:
    """The replacement, with each letter's piece of code in its place."""
    if isinstance(template, list):
        return [_filled(item, pieces) for item in template]
    if not isinstance(template, ast.AST):
        return template
    if isinstance(template, ast.Name) and template.id in pieces:
        piece = pieces[template.id]
        if isinstance(piece, str):
            return (
                named(piece)
                if piece.isidentifier()
                else _filled(ast.parse(piece).body[0].value, {})
            )
        if type(getattr(piece, "ctx", template.ctx)) is type(template.ctx):
            return piece
        return type(piece)(**dict(ast.iter_fields(piece), ctx=template.ctx))
    return type(template)(**{name: _filled(old, pieces) for name, old in ast.iter_fields(template)})


def _obscurity(node: Node, run: Run) -> float:
    """A missing step is likelier around a whole right-hand side than deep inside one."""
    statement = run.program.statement(node)
    tops, depth = stored_by(statement), 0
    for above in run.program.ancestors(node):
        if above in tops or above is statement:
            break
        depth += 1
    is_plain = isinstance(node, ast.Name | ast.Constant)
    return 0.1 if is_whole(run.value(node)) else 0.25 * depth + 0.25 * is_plain


def _at_hand(letter: str, node: Node, run: Run) -> list[tuple[str, Any]]:
    """The code and the value of all that a free letter can stand for at this place."""
    scope = run.scope(node)
    if letter == "F":
        used = {ast.unparse(n): v for n, v in run.first.items() if isinstance(n, ast.Name)}
        members = {
            f"{name}.{member}": value
            for name, holder in scope.items()
            for member, value in getattr(holder, "__dict__", {}).items()
            if callable(value) and not callable(holder)
        }
        helpers = {name: v for name, v in (used | scope).items() if isinstance(v, FunctionType)}
        return list((helpers | members).items())
    if letter == "U":
        old = run.value(node)
        return [(name, value) for name, value in scope.items() if _is_alike(value, old)]
    fits = {"S": lambda v: isinstance(v, float), "J": is_whole, "N": is_whole}.get(
        letter, is_quantity
    )
    choices = {name: value for name, value in scope.items() if fits(value)}
    if letter == "N":
        for name, value in scope.items():
            for axis, size in enumerate(np.shape(value) if axes(value) else ()):
                if size not in choices.values():
                    choices[f"{name}.shape[{axis}]" if axis else f"len({name})"] = size
    return list(choices.items())


def _is_alike(value: Any, old: Any) -> bool:
    if old is UNKNOWN or (is_quantity(value) and is_quantity(old)):
        return True
    is_number = [is_whole(v) or isinstance(v, float) for v in (value, old)]
    return all(is_number) or type(value) is type(old)
