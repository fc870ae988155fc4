"""The verdict on each exercise of one submission."""

import builtins
from dataclasses import dataclass, field

from ufldl.classroom.grading.programs import Code
from ufldl.classroom.grading.sandbox import Sandbox
from ufldl.classroom.grading.verdict import Verdict

NOT_ON_GRADED_INPUTS = (
    "It passes on the practice inputs, but not on the graded ones, which are of the same kind. "
    "It must work out its answer from its arguments."
)


@dataclass
class Marking:
    """Marks a submission's exercises in order. `supplied` is what each was allowed to borrow."""

    code: Code
    sandbox: Sandbox
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    supplied: dict[str, list[str]] = field(default_factory=dict)

    def run(self, secret: str) -> dict[str, Verdict]:
        # Every word of feedback is settled before student code has seen a hidden input.
        for name in self.code.exercises:
            self.verdicts[name] = self._absence(name) or self._practice(name)
        for name in [name for name, verdict in self.verdicts.items() if verdict.passed]:
            hidden = self._check(name, self.supplied.get(name, []), secret)
            if hidden.was_stopped:
                self.verdicts[name] = hidden
            elif not hidden.passed:
                self.verdicts[name] = Verdict("hidden-inputs", NOT_ON_GRADED_INPUTS)
        return self.verdicts

    def _absence(self, name: str) -> Verdict | None:
        """Why there is no function to run, if there is none."""
        if self.code.answer(name):
            return None
        if unreadable := self.code.syntax_error(name):
            error = unreadable[1]
            line = f"\n\n    {error.text.strip()[:200]}" if error.text else ""
            return Verdict("syntax-error", f"Python cannot read this cell: {error.msg}.{line}")
        if name in self.code.stubs:
            return Verdict("not-implemented", f"{name} was not attempted.")
        return Verdict("missing", f"No cell defines {name}. Was it deleted or renamed?")

    def _practice(self, name: str) -> Verdict:
        """The verdict on the public inputs. A failure is not charged again to its callers."""
        names = self.code.program(name).names
        failed = [other for other, v in self.verdicts.items() if other in names and not v.passed]
        if not failed:
            return self._explained(name, self._check(name, []))
        helped = self._check(name, failed)
        if helped.passed:
            self.supplied[name] = failed
            borrowed = f"It was marked with a right {' and '.join(failed)} in place of yours."
            return Verdict(None, f"{helped.message} {borrowed}")
        if helped.was_stopped or any(self.verdicts[other].was_stopped for other in failed):
            if helped.mistake == "uses-reference":  # a twin, which was our own substitution
                return Verdict("unknown", f"It needs {' and '.join(failed)}, which did not pass.")
            return helped
        own = self._check(name, [])  # it may make up for a helper that returns something else
        return self._explained(
            name, own if own.passed or helped.mistake == "uses-reference" else helped
        )

    def _explained(self, name: str, verdict: Verdict) -> Verdict:
        """The verdict, with a word on any variable that only the lesson's own cells would set."""
        program = self.code.program(name)
        absent = sorted((program.unset & self.code.withheld) - set(vars(builtins)))
        if verdict.passed or not absent:
            return verdict
        note = f"It uses {', '.join(absent)} from a cell that is not run in marking."
        return Verdict(verdict.mistake, f"{verdict.message}\n\n{note} Use only the arguments.")

    def _check(self, name: str, supplied: list[str], secret: str | None = None) -> Verdict:
        statements = self.code.program(name, supplied).statements
        return self.sandbox.check(
            name=name, statements=statements, supplied=supplied, secret=secret
        )
