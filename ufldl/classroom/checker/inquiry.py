"""Gathering the account of a failure, from the listed mistakes and from the search."""

import ast
import linecache
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ufldl.classroom.checker.attempt import quietly
from ufldl.classroom.checker.cases import SIZES, AnswerKey, Imitation
from ufldl.classroom.checker.describing import describe_error, own_frames
from ufldl.classroom.checker.diagnosis import Finding
from ufldl.classroom.checker.recognising import recognise
from ufldl.classroom.checker.results import agree
from ufldl.classroom.checker.search import errors, locating
from ufldl.classroom.checker.search.bench import Bench
from ufldl.classroom.checker.search.copying import harmlessly
from ufldl.classroom.checker.search.inspecting import Run
from ufldl.classroom.checker.search.program import Node, Program
from ufldl.classroom.checker.search.repairing import Repair, Search, Step
from ufldl.classroom.checker.trial import Trial
from ufldl.classroom.exercise import Function

MOST_LINES = 3


@dataclass(frozen=True)
class Spot:
    """A place in the learner's source. Its columns count bytes, as Python's do."""

    file: str
    function: str
    line: int
    columns: tuple[int, int | None] | None = None

    @classmethod
    def of(cls, node: Node, program: Program) -> "Spot":
        code = program.code_of(node)
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return cls(code.co_filename, code.co_name, node.lineno, (node.col_offset, end))

    def is_beside(self, other: "Spot | None") -> bool:
        return other is not None and (self.file, self.line) == (other.file, other.line)

    def where(self, checked: str) -> str:
        return f"line {self.line}" + f", in {self.function}" * (
            self.function not in (checked, "<lambda>")
        )

    def marked(self) -> str:
        """The line, with the place marked beneath it."""
        text = linecache.getline(self.file, self.line).rstrip()
        if not text or not self.columns:
            return f"    {text.strip()[:200]}" if text else ""
        start, end = (len(text.encode()[:c].decode(errors="ignore")) for c in self.columns)
        left = max(len(text) - len(text.lstrip()), start - 120)
        code, marks = (
            text[left : left + 200],
            (" " * start + "^" * (end - start))[left : left + 200],
        )
        return f"    {code}\n    {marks}"


@dataclass(frozen=True)
class Fault:
    spot: Spot | None
    cause: str


@dataclass
class Account:
    """All that has been found out about one failure."""

    mistake: str
    faults: list[Fault] = field(default_factory=list)
    error: Fault | None = None  # the line that raised, and its operands
    others: list[Spot] = field(default_factory=list)  # further lines that share the blame
    remark: str = ""
    repair: str = ""
    evidence: Trial | None = None

    @property
    def lines(self) -> list[int]:
        spots = [*(f.spot for f in self.faults), *self.others, self.error and self.error.spot]
        return list(dict.fromkeys(spot.line for spot in spots if spot))[:MOST_LINES]


def inquire(function: Function, key: AnswerKey, finding: Finding, search: bool) -> Account:
    """What the results alone say of a failure, and then what the learner's source adds."""
    account = Account(finding.mistake, [Fault(None, finding.cause)])
    failed = [t for t in finding.trials if not t.passed or t.outcome.changed]
    if finding.mistake in ("uses-reference", "not-implemented", "not-derived"):
        return account
    failed.sort(
        key=lambda t: (
            finding.mistake != "mutates-input" or not t.outcome.changed,
            not t.outcome.raised,
        )
    )
    known: Sequence[Imitation] = []
    if failed and finding.mistake != "mutates-input" and not failed[0].case.edge:
        known = recognise(function, finding.trials)
    if known:
        ids = [imitation.id for imitation in known if imitation.id != "unknown"]
        causes = ["Two mistakes together would give exactly this."] * (len(known) - 1)
        account.faults = [Fault(None, " ".join(causes + [imitation.cause for imitation in known]))]
        account.mistake = ids[0] if ids else finding.mistake
    if failed and failed[0].outcome.raised and finding.mistake != "mutates-input":
        frames = own_frames(failed[0].outcome.error)[-1:]
        spots = [Spot(f.f_code.co_filename, f.f_code.co_name, line) for f, line in frames]
        account.error = Fault(spots[0] if spots else None, "")
        if not account.faults[0].cause:
            account.faults = [Fault(None, errors.meaning(describe_error(failed[0])))]
    elif account.mistake == "unknown" or (
        failed and failed[0].case.edge and finding.mistake == "unknown"
    ):
        account.evidence = failed[0]
    if search:
        fuller = replace(account, faults=list(account.faults), others=[])
        try:
            with quietly(), harmlessly():
                _search(function, key, failed, fuller, bool(known))
            account = fuller
        except Exception as error:  # no code is so odd that it should lose its verdict
            warnings.warn(f"The search for the cause stopped: {error!r}", stacklevel=4)
    if account.mistake == "unknown" and (known or finding.cause):
        account.mistake = "wrong-idea"
    elif account.mistake == "unknown" and account.lines:
        account.mistake = "astray"
    return account


def _search(
    function: Function, key: AnswerKey, failed: Sequence[Trial], account: Account, is_known: bool
) -> None:
    try:
        program = Program.read(function)
    except Exception:  # it uses something that cannot be copied
        return
    bench = Bench(key, failed[0].case if failed else key.cases[0])
    if not failed:
        if program.trees:
            _add_place(account, locating.loop_over_examples(program, bench), program)
        return
    if not _behaves_alike(bench.trial(program.runnable()), failed[0]):
        return  # its source has changed since, or it needs what a copy may not touch
    repair = None
    if program.trees:
        run = Run(program, bench)
        if account.error and run.failure:
            account.error = Fault(Spot.of(run.failure, program), errors.operands(run))
        repair = Search(program, bench).best()
        if repair:
            _add_repair(account, repair, bench, is_known)
            if account.mistake == "mutates-input" and (
                place := locating.writes_into_arguments(run)
            ):
                account.others += [Spot.of(node, program) for node in place.nodes]
        elif account.mistake == "mutates-input":
            _add_place(account, locating.writes_into_arguments(run), program)
        elif run.trial.form_error and not account.error:
            _add_place(account, locating.returns(run), program)
        elif not account.error:
            _add_place(account, locating.departure(run), program)
    if account.evidence:
        account.evidence = _small_failure(program, repair, bench, failed[0]) or account.evidence


def _behaves_alike(copy: Trial, original: Trial) -> bool:
    return (
        copy.outcome.raised == original.outcome.raised
        and bool(copy.outcome.changed) == bool(original.outcome.changed)
        and copy.actual.keys() == original.actual.keys()
        and all(agree(copy.actual[name], part, 1e-9) for name, part in original.actual.items())
    )


def _add_place(account: Account, place: locating.Place | None, program: Program) -> None:
    if place:
        spots = [Spot.of(node, program) for node in place.nodes]
        known = account.faults.pop().cause if account.faults and not account.faults[-1].spot else ""
        if spots:
            account.faults.append(Fault(spots[0], f"{known} {place.cause}".strip()))
        else:
            account.faults.append(Fault(None, known))
            account.remark = place.cause
        account.others += spots[1:]


def _add_repair(account: Account, repair: Repair, bench: Bench, is_known: bool) -> None:
    """A fault for each edit. A listed mistake keeps its id, and adds what it knows."""
    key, steps = bench.key, list(repair.steps)
    general = (
        account.faults.pop().cause
        if is_known or bench.case.edge or account.mistake == "shape"
        else ""
    )
    account.faults = [Fault(Spot.of(s.edit.node, s.program), s.edit.cause) for s in steps]
    if len(steps) > 1 and repair.complete and not bench.case.edge:
        for number, alone in _each_slip_alone(steps):
            trials = [bench.trial(alone, case) for case in key.cases[: len(SIZES)]]
            for known in recognise(alone, trials)[:1]:
                fault = account.faults[number]
                account.faults[number] = _with_general(fault, known.cause, steps[number])
                account.mistake = known.id if account.mistake == "unknown" else account.mistake
    elif len(steps) == 1:
        account.faults[0] = _with_general(account.faults[0], general, steps[0])
    if account.mistake == "unknown":
        account.mistake = steps[0].edit.slip.id
    account.others += [Spot.of(node, step.program) for step in steps for node in step.edit.also]
    named = {spot.line for spot in account.others} | set(account.lines)
    rivals = [Spot.of(step.edit.node, step.program) for step in repair.rivals]
    rivals = list({s.line: s for s in rivals if s.line not in named}.values())[
        : max(MOST_LINES - len(named), 0)
    ]
    if rivals:
        account.others += rivals
        account.remark = (
            f"A change on {' or '.join(s.where(key.name) for s in rivals)} would do as well."
        )
    account.repair = "\n".join(map(_in_words, steps))

    # Whatever is still wrong is a second fault: on this input, or on an awkward one.
    for case in key.cases:
        trial = bench.trial(repair.program.runnable(), case)
        if not trial.passed:
            when = f" {case.edge.when}" if case.edge else ""
            rest = Bench(key, case, bench.spent)
            second = Search(repair.program, rest).best() if repair.complete else None
            if second and second.complete and len(steps) + len(second.steps) <= MOST_LINES:
                account.faults += [
                    Fault(Spot.of(s.edit.node, s.program), s.edit.cause) for s in second.steps
                ]
                account.repair += "\n" + "\n".join(map(_in_words, second.steps))
                return
            run = Run(repair.program, rest)
            place = None if trial.outcome.raised or trial.form_error else locating.departure(run)
            if place and place.nodes and len(account.faults) < MOST_LINES:
                cause = case.edge.cause if case.edge and case.edge.cause else place.cause
                start = f"It would still fail{when}. " if when else ""
                account.faults.append(Fault(Spot.of(place.nodes[0], repair.program), start + cause))
            else:
                account.remark = f"With that mended, it would still fail{when}."
            return


def _each_slip_alone(steps: Sequence[Step]) -> Iterator[tuple[int, Function]]:
    """The function with all its slips mended but one, where the edits do not overlap."""
    first, last = steps[0], steps[-1]
    if len(steps) == 2 and all(node in first.program.parents for node in last.edit.changes):
        yield 0, first.program.changed(last.edit.changes).runnable()
    yield len(steps) - 1, last.program.runnable()


def _with_general(fault: Fault, general: str, step: Step) -> Fault:
    """The search's cause, after a listed one. A guess at the code gives way to what is there."""
    if not general:
        return fault
    if step.edit.slip.vague:
        return Fault(fault.spot, general)
    facts = [
        sentence for sentence in re.split(r"(?<=[.?]) ", general) if not sentence.endswith("?")
    ]
    return Fault(fault.spot, " ".join([*facts, fault.cause]))


def _in_words(step: Step) -> str:
    """The exact edit: each changed line as it should be."""
    if step.edit.how:
        return step.edit.how
    program, changes = step.program, step.edit.changes
    lines = []
    for statement in dict.fromkeys(map(program.statement, changes)):
        code = ast.unparse(program.rewritten(statement, changes)).splitlines()[0]
        lines.append(f"Line {statement.lineno}: {code}")
    return "\n".join(lines)


def _small_failure(
    program: Program, repair: Repair | None, bench: Bench, failed: Trial
) -> Trial | None:
    """The smallest case in whole numbers that shows the same fault, and no other."""
    for case in bench.key.small_cases:
        if case.edge == failed.case.edge:
            trial = bench.trial(program.runnable(), case)
            is_alike = trial.wrong == failed.wrong and trial.actual.keys() == failed.actual.keys()
            is_mended = not repair or not repair.complete or bench.holds(repair.program, (), [case])
            if is_alike and is_mended:
                return trial
    return None
