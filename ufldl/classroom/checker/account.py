"""What has been found out about one failure, before it is put into a message."""

import linecache
from dataclasses import dataclass, field

from ufldl.classroom.checker.search.program import Node, Program
from ufldl.classroom.checker.trial import Trial

MOST_LINES = 3


@dataclass(frozen=True)
class Spot:
    """A place in the learner's source. Two on one line are equal."""

    file: str
    line: int
    function: str = field(compare=False)
    columns: tuple[int, int | None] | None = field(default=None, compare=False)  # in bytes

    @classmethod
    def of(cls, node: Node, program: Program) -> "Spot":
        code = program.code_of(node)
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return cls(code.co_filename, node.lineno, code.co_name, (node.col_offset, end))

    def where(self, checked: str) -> str:
        """The line's number, and its function if that is not the one being checked."""
        is_helper = self.function not in (checked, "<lambda>")
        return f"line {self.line}, in {self.function}" if is_helper else f"line {self.line}"

    def marked(self) -> str:
        """The line, with the place marked beneath it."""
        text = linecache.getline(self.file, self.line).rstrip()
        if not text or not self.columns:
            return f"    {text.strip()[:200]}" if text else ""
        start, end = (len(text.encode()[:at].decode(errors="ignore")) for at in self.columns)
        left = max(len(text) - len(text.lstrip()), start - 120)
        rows = text, " " * start + "^" * (end - start)
        return "\n".join(f"    {row[left : left + 200]}" for row in rows)


@dataclass(frozen=True)
class Fault:
    """A cause, a place, or both."""

    cause: str
    spot: Spot | None = None


@dataclass
class Account:
    """The faults, and what backs them up."""

    mistake: str
    faults: list[Fault]
    error: Fault | None = None  # the line that raised, and what its operands were
    others: list[Spot] = field(default_factory=list)  # further lines that share the blame
    remarks: list[str] = field(default_factory=list)
    edits: list[str] = field(default_factory=list)
    evidence: Trial | None = None

    @property
    def spots(self) -> list[Spot]:
        spots = [*(f.spot for f in self.faults), *self.others, self.error and self.error.spot]
        return list(dict.fromkeys(spot for spot in spots if spot))[:MOST_LINES]
