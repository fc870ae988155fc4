"""Grading one student's notebook: from its cells to a record, and a copy for formgrader."""

import hashlib
import re
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from ufldl.classroom.editions.assignment import answer_id
from ufldl.classroom.grading.answers import as_safe_markdown, written_answer
from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.marking import Marking
from ufldl.classroom.grading.matching import code_of
from ufldl.classroom.grading.programs import Code
from ufldl.classroom.grading.records import Record
from ufldl.classroom.grading.sandbox import Limits, Sandbox
from ufldl.classroom.grading.uploads import Notebook, Work


@dataclass(frozen=True)
class Submission:
    assignment: Assignment
    work: Work
    notebook: Notebook
    limits: Limits

    def fingerprint(self) -> str:
        """Differs whenever grading again could give another result."""
        handout = [cell.source for cell in self.assignment.handout.cells]
        inputs = (self.notebook.cells, sorted(self._modules().items()), handout)
        rules = (self.assignment.secret, self.limits, _checker_version())
        return hashlib.sha256(ascii((inputs, rules)).encode()).hexdigest()

    def grade(self, record: Record) -> tuple[Record, NotebookNode]:
        """The record with this submission's results, and the notebook that formgrader shows."""
        assignment, code = self.assignment, code_of(self.notebook, self.assignment)
        modules = assignment.handout.metadata.ufldl.modules
        with closing(Sandbox(self._modules(), modules, self.limits)) as sandbox:
            verdicts = Marking(code, sandbox).run(self.assignment.secret)
        record = replace(record, verdicts=verdicts, answers={}, doubts=[])

        # Built from the handout, so that no cell is missing or doubled, and no output is forged.
        marked = deepcopy(assignment.handout)
        cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in marked.cells}
        for name, verdict in verdicts.items():
            record.answers[name] = _shown_code(code, name)
            if record.answers[name] and answer_id(name) in cells:
                cells[answer_id(name)].source = record.answers[name]
            stream = "stdout" if verdict.passed else "stderr"
            cells[name].outputs = [new_output("stream", name=stream, text=verdict.message)]
            if code.versions(name) > 1:
                record.doubts.append(f"{name} has {code.versions(name)} versions: the last counts.")
        for name, number in assignment.questions.items():
            answer = written_answer(self.notebook.cells, assignment.handout, number)
            record.answers[name] = None if answer is None else "\n\n".join(c.source for c in answer)
            if answer is None:
                record.doubts.append(f"The answer cell of {name} is missing.")
            elif answer and cells[name].cell_type == "markdown":
                cells[name].source, cells[name].attachments = as_safe_markdown(answer)
            elif answer:
                cells[name].source = record.answers[name]
        return record, marked

    def _modules(self) -> dict[str, bytes]:
        """The Python files that the notebook may import. The instructor's replace the student's."""
        own = self.work.files_in(self.notebook.file.parts[:-1], ".py")
        importable = {n: text for n, text in own.items() if re.fullmatch(r"\w{1,56}\.py", n)}
        return importable | self.assignment.modules


@cache
def _checker_version() -> str:
    """A digest of the checker's source, so that a correction to it reaches marks already given."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _shown_code(code: Code, name: str) -> str | None:
    """The function with its helpers, but without the other exercises."""
    if code.answer(name):
        others = [other for other in code.exercises if other != name]
        return "\n\n".join(code.program(name, others).statements)
    unreadable = code.syntax_error(name)
    return unreadable[0][:10_000] if unreadable else None
