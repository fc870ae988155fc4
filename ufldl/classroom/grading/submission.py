"""Grading one student's notebook: from its cells to a record."""

import hashlib
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

from ufldl.classroom.grading.answers import written_answers
from ufldl.classroom.grading.course import Assignment
from ufldl.classroom.grading.downloads import File
from ufldl.classroom.grading.marking import Marking
from ufldl.classroom.grading.matching import choose_notebook, code_of
from ufldl.classroom.grading.programs import Code
from ufldl.classroom.grading.records import Record
from ufldl.classroom.grading.sandbox import Limits, Sandbox
from ufldl.classroom.grading.scheme import Scheme, digest
from ufldl.classroom.grading.uploads import Notebook, Work
from ufldl.classroom.grading.verdict import Verdict


@dataclass(frozen=True)
class Submission:
    """A notebook, and the files that were handed in beside it."""

    notebook: Notebook
    files: dict[str, File]

    @cached_property
    def digest(self) -> str:
        files = [(name, hashlib.sha256(f.read()).digest()) for name, f in self.files.items()]
        return digest(self.notebook.cells, sorted(files))

    def fingerprint(self, scheme: Scheme, limits: Limits) -> str:
        """Differs whenever grading again could give another result."""
        return digest(self.digest, scheme.version, float(limits.seconds), float(limits.megabytes))

    def grade(
        self, record: Record, assignment: Assignment, scheme: Scheme, limits: Limits
    ) -> Record:
        """The record with this submission's results."""
        code = code_of(self.notebook, assignment)
        files = scheme.files | {name: f.read() for name, f in self.files.items()} | code.written
        with closing(Sandbox(files, scheme, limits)) as sandbox:
            marking = Marking(code, sandbox)
            verdicts = marking.run()
        written = written_answers(self.notebook.cells, assignment)
        doubts = [self._doubt(name, verdict, code) for name, verdict in verdicts.items()]
        statements = dict.fromkeys(s for p in marking.programs.values() for s in p.statements)
        own = [
            data for n, data in files.items() if n.endswith(".py") and data != scheme.files.get(n)
        ]
        modules = dict.fromkeys(data.decode(errors="replace") for data in own)
        return replace(
            record,
            fingerprint=self.fingerprint(scheme, limits),
            limits=[limits.seconds, limits.megabytes],
            verdicts=verdicts,
            answers={name: _own_code(code, name) for name in verdicts}
            | {name: answer.text for name, answer in written.items()},
            pictures={name: answer.pictures for name, answer in written.items()},
            code="\n\n".join([*statements, *modules]),
            doubts=list(filter(None, doubts + [answer.doubt for answer in written.values()])),
        )

    def _doubt(self, name: str, verdict: Verdict, code: Code) -> str:
        """Why this exercise's mark may not be the one that the student has earned."""
        if code.versions(name) > 1:
            return f"{name} has {code.versions(name)} versions: the last counts."
        if verdict.passed:
            others = [other for other in code.exercises if other != name]
            is_cut = bool(code.syntax_error(name, code.program(name, others)))
            return f"{name} passes without a line that this Python cannot read." * is_cut
        if name in self.notebook.passed and not verdict.doubt:
            return f"{name} had passed its checkpoint when the notebook was saved."
        return verdict.doubt


def submission_in(work: Work, assignment: Assignment) -> tuple[Submission | None, list[str]]:
    """What is to be graded of a student's files, if anything, and what is doubtful about them."""
    notebook, doubts = choose_notebook(work, assignment)
    return Submission(notebook, work.beside(notebook)) if notebook else None, doubts


def _own_code(code: Code, name: str) -> str | None:
    """The function with its helpers, but without the other exercises."""
    if code.answer(name):
        return code.program(name, [other for other in code.exercises if other != name]).source
    unreadable = code.syntax_error(name)
    return unreadable[0][:10_000] if unreadable else None
