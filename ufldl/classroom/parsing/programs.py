"""The part of a submitted notebook that one exercise needs: its function, and what that uses.

Nothing else is run. So training cells cost no time, test cells cannot be edited to any effect,
and a fault in one cell harms only the functions that depend on it.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ufldl.classroom.parsing.notebooks import answer_id
from ufldl.classroom.parsing.statements import Statement, statements_of

MAX_UNREADABLE_LINES = 20
WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +(-a +|--append +)?[\"']?(?:\./)?(.+?)[\"']? *\n")

Placed = tuple[int, Statement]
"""A statement and the number of its cell."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    grade_id: str | None = None
    attachments: Any = None
    id: str | None = None


@dataclass(frozen=True)
class Program:
    statements: tuple[str, ...]
    supplied: tuple[str, ...]
    """The exercises that it takes from the references."""
    names: frozenset[str]
    """Every global name that it uses."""
    unset: frozenset[str]
    """Those of them that none of its statements sets."""
    last: bool = field(compare=False)
    placed: tuple[Placed, ...] = field(compare=False, default=())
    """The statements again, each with its place in the notebook."""

    @property
    def source(self) -> str:
        return "\n\n".join(self.statements)


class Code:
    """The code of a submission, beside the code that was handed out."""

    def __init__(self, cells: Sequence[Cell], handed_out: Sequence[str], exercises: Sequence[str]):
        self.exercises = exercises
        self.unreadable: dict[int, tuple[str, SyntaxError]] = {}
        self.written: dict[str, bytes] = {}
        """The files that its %%writefile cells make."""
        given = [statement for cell in handed_out for statement in self._read(-1, cell)]
        computations = {s.meaning for s in given if s.computes}
        unsolved = {s.meaning for s in given if s.sets & set(exercises)}
        self.withheld = {name for s in given if s.computes for name in s.sets}

        # The assignment's own imports come first, in case their cell was deleted.
        self.statements: list[Placed] = [
            (-1, s) for s in given if s.is_import and s.meaning not in unsolved
        ]
        self.stubs: set[str] = set()
        answer_ids = {answer_id(name) for name in exercises}
        for number, cell in enumerate(cells):
            if cell.kind == "code" and (magic := WRITEFILE.match(cell.source)):
                before = self.written.get(magic[2], b"") if magic[1] else b""
                self.written[magic[2]] = before + f"{cell.source[magic.end() :]}\n".encode()
            elif cell.kind == "code" or cell.grade_id in answer_ids:
                for statement in self._read(number, cell.source):
                    if statement.is_stub or statement.meaning in unsolved:
                        self.stubs |= statement.sets
                    elif statement.meaning not in computations:
                        self.statements.append((number, statement))
        self.setters: dict[str, list[Placed]] = defaultdict(list)
        self.changers: dict[str, list[Placed]] = defaultdict(list)
        for placed in self.statements:
            for name in placed[1].sets:
                self.setters[name].append(placed)
            if isinstance(placed[1].node, ast.Expr | ast.Assign):
                owner = re.match(r"sys\.path\b|\w+(?=\.)|", placed[1].source)
                self.changers[owner[0] if owner else ""].append(placed)

    def answer(self, exercise: str) -> list[Placed]:
        """What sets this name in the last cell to define it. A `def` counts before an import."""
        setters = self.setters[exercise]
        own = [(n, s) for n, s in setters if not s.is_import]
        candidates = [(n, s) for n, s in own if s.is_definition] or own or setters
        return [(n, s) for n, s in own or setters if n == candidates[-1][0]]

    def versions(self, exercise: str) -> int:
        """How many different definitions of the function the notebook holds."""
        return len({s.meaning for _, s in self.setters[exercise] if s.is_definition})

    def syntax_error(
        self, exercise: str, program: Program | None = None
    ) -> tuple[str, SyntaxError] | None:
        """The last cell that cannot be read whole and is, or would be, part of the program."""
        names, cells = exercise, set()
        if program:
            names = "|".join(program.unset - set(program.supplied))
            used = [(n, s) for n, s in self.statements if s.source in program.statements]
            cells = {n for n, s in used if not s.is_import}
        for number, (source, error) in reversed(self.unreadable.items()):
            if number in cells or (names and re.search(rf"def\s+({names})\b", source)):
                return source, error
        return None

    def program(self, exercise: str, supplied: Collection[str] = (), last: bool = False) -> Program:
        """The statements that define the function, less those for the names in `supplied`.

        Its helpers are as they stand when its cell is run, or with `last`, at the notebook's end.
        """
        place = self.answer(exercise)[0][0]
        chosen: set[Placed] = set()
        names = {exercise, "sys.path"} if last else {exercise}
        waiting = set(names)
        while waiting:
            if (name := waiting.pop()) not in supplied:
                is_exercise = name in self.exercises
                found = self.answer(name) if is_exercise else self._helper(name, place, last)
                chosen.update(found)
                new = {need for _, s in found for need in s.needs} - names
                names |= new
                waiting |= new
        names.discard("sys.path")
        stars = {(n, s) for n, s in self.statements if s.is_import and s.source.endswith("*")}
        stars = {(n, s) for n, s in stars if last or n <= place}  # a later one may hide the answer
        needed = tuple(placed for placed in self.statements if placed in chosen or placed in stars)
        sources = _without_repeated_imports([s for _, s in needed])
        unset = frozenset(names).difference(*(s.sets for _, s in needed))
        borrowed = tuple(name for name in supplied if name in names)
        return Program(sources, borrowed, frozenset(names), unset, last, needed)

    def alone(self, exercise: str) -> Program:
        """The function with its helpers, but without the other exercises."""
        return self.program(exercise, [other for other in self.exercises if other != exercise])

    def _helper(self, name: str, place: int, last: bool) -> list[Placed]:
        """What sets the name by the time of that cell, or else what sets it later."""
        setters = self.setters[name]
        submitted = [(n, s) for n, s in setters if n >= 0]
        if last:  # table.update(...) is part of table, but plt.show() is no part of plt
            is_module = any(s.is_import for _, s in setters)
            return (submitted or setters) + ([] if is_module else self.changers[name])
        return [(n, s) for n, s in submitted if n <= place] or submitted or setters

    def _read(self, number: int, source: str) -> tuple[Statement, ...]:
        """The cell's statements, without any line that is not Python, or is of a newer Python."""
        source = re.sub(r"(?m)^%run +(?:-i +)?(?:\./)?(\w+)(\.py)? *$", r"from \1 import *", source)
        source = re.sub(r"\A\s*\n", "", source)
        lines = source.split("\n")
        with suppress(IndexError, TypeError):  # the error is on no line
            for _ in range(MAX_UNREADABLE_LINES):
                try:
                    return statements_of("\n".join(lines))
                except SyntaxError as error:
                    self.unreadable.setdefault(number, (source, error))
                    at: Any = error.lineno
                    indent = re.sub(r"\S.*", "", lines[at - 1])
                    is_second_try = lines[at - 1].endswith("# unreadable")
                    lines[at - 1] = indent if is_second_try else f"{indent}pass  # unreadable"
        return ()


def _without_repeated_imports(statements: Sequence[Statement]) -> tuple[str, ...]:
    """Their sources. An import is left out if its name already stands for the same thing."""
    kept = []
    set_by: dict[str, str] = {}
    for s in statements:
        is_repeat = s.sets and all(set_by.get(n) == s.source for n in s.sets)
        if not (s.is_import and is_repeat):
            kept.append(s.source)
        set_by.update(dict.fromkeys(s.sets, s.source))
    return tuple(kept)
