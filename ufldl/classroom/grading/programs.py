"""The part of a submitted notebook that one exercise needs: its function, and what that uses.

Nothing else is run. So training cells cost no time, test cells cannot be edited to any effect,
and a fault in one cell harms only the functions that depend on it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ufldl.classroom.editions.assignment import answer_id
from ufldl.classroom.editions.statements import Statement, statements_of
from ufldl.classroom.grading.uploads import Cell

Placed = tuple[int, Statement]
"""A statement and the number of its cell."""


@dataclass(frozen=True)
class Program:
    statements: list[str]
    names: frozenset[str]
    """Every global name that it uses."""
    unset: frozenset[str]
    """Those of them that none of its statements sets."""


class Code:
    """The code of a submission, beside the code that was handed out."""

    def __init__(self, cells: Sequence[Cell], handed_out: Sequence[str], exercises: Sequence[str]):
        self.exercises = exercises
        self.unreadable: list[tuple[str, SyntaxError]] = []
        given = [statement for cell in handed_out for statement in self._read(cell)]
        computations = {s.meaning for s in given if s.computes}
        self.withheld = {name for s in given if s.computes for name in s.sets}

        # The assignment's own imports come first, in case their cell was deleted.
        self.statements: list[Placed] = [(-1, s) for s in given if s.is_import]
        self.stubs: set[str] = set()
        answer_ids = {answer_id(name) for name in exercises}
        for number, cell in enumerate(cells):
            if cell.kind == "code" or cell.grade_id in answer_ids:
                for statement in self._read(cell.source):
                    if statement.is_stub:
                        self.stubs |= statement.sets
                    elif statement.meaning not in computations:
                        self.statements.append((number, statement))
        self.setters: dict[str, list[Placed]] = defaultdict(list)
        for placed in self.statements:
            for name in placed[1].sets:
                self.setters[name].append(placed)

    def answer(self, exercise: str) -> list[Placed]:
        """What sets this name in the last cell to define it. A `def` counts before an import."""
        setters = self.setters[exercise]
        own = [(n, s) for n, s in setters if not s.is_import]
        candidates = [(n, s) for n, s in own if s.is_definition] or own or setters
        return [(n, s) for n, s in own or setters if n == candidates[-1][0]]

    def versions(self, exercise: str) -> int:
        """How many different definitions of the function the notebook holds."""
        return len({s.meaning for _, s in self.setters[exercise] if s.is_definition})

    def syntax_error(self, exercise: str) -> tuple[str, SyntaxError] | None:
        """The last cell that tries to define the function and cannot be read, with the reason."""
        defining = [item for item in self.unreadable if re.search(rf"def\s+{exercise}\b", item[0])]
        return defining[-1] if defining else None

    def program(self, exercise: str, supplied: Collection[str] = ()) -> Program:
        """The statements that define the function, less those for the names in `supplied`."""
        place = self.answer(exercise)[0][0]
        chosen: set[Placed] = set()
        names, waiting = {exercise}, {exercise}
        while waiting:
            if (name := waiting.pop()) not in supplied:
                found = self.answer(name) if name in self.exercises else self._helper(name, place)
                chosen.update(found)
                new = {need for _, s in found for need in s.needs} - names
                names |= new
                waiting |= new
        needed = [s for n, s in self.statements if (n, s) in chosen]
        stars = [s for _, s in self.statements if s.is_import and s.source.endswith("*")]
        sources = [s.source for s in stars + needed]
        unset = frozenset(names).difference(*(s.sets for s in needed))
        return Program(sources, frozenset(names), unset)

    def _helper(self, name: str, place: int) -> list[Placed]:
        """What sets the name by the time of that cell, or else what sets it later."""
        setters = self.setters[name]
        submitted = [(n, s) for n, s in setters if n >= 0]
        return [(n, s) for n, s in submitted if n <= place] or submitted or setters

    def _read(self, source: str) -> tuple[Statement, ...]:
        try:
            return statements_of(source)
        except SyntaxError as error:
            self.unreadable.append((source, error))
            return ()
