"""Gathering the account of a failure: first from the results alone, and then from the source."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ufldl.classroom.checker.account import MOST_LINES, Account, Fault, Spot
from ufldl.classroom.checker.attempt import quietly
from ufldl.classroom.checker.cases import SIZES, AnswerKey, Case
from ufldl.classroom.checker.describing import describe_error, own_frames
from ufldl.classroom.checker.diagnosis import Finding
from ufldl.classroom.checker.recognising import is_still_the_starter, recognise
from ufldl.classroom.checker.results import agree
from ufldl.classroom.checker.search import errors, locating
from ufldl.classroom.checker.search.bench import Bench, is_real
from ufldl.classroom.checker.search.copying import harmlessly
from ufldl.classroom.checker.search.inspecting import Run
from ufldl.classroom.checker.search.program import Program
from ufldl.classroom.checker.search.repairing import Repair, Search, Step
from ufldl.classroom.checker.trial import Trial
from ufldl.classroom.exercise import Function

UNNAMED = ("unknown", "wrong-idea")
"""Ids that give way to any that says more."""


def inquire(function: Function, key: AnswerKey, finding: Finding, search: bool) -> Account:
    """All that can be said of a finding. Without `search`, the source is not looked at."""
    if finding.mistake in ("uses-reference", "not-implemented", "not-derived"):
        return Account(finding.mistake, [Fault(finding.cause)])
    if finding.failure and is_still_the_starter(finding.last_trials):
        cause = (
            "That is the fault that it came with. Finding it is the exercise, so no line is marked."
        )
        return Account("not-repaired", [Fault(cause)])
    account = _from_results(function, finding)
    if search:
        try:
            with quietly(), harmlessly():
                account = Inquiry(Program.read(function), key, finding, account).conclude()
        except Exception as error:  # no code is so odd that it should lose its report
            warnings.warn(f"The search for the cause stopped: {error!r}", RuntimeWarning, 4)
    if account.mistake == "unknown" and account.spots:
        return replace(account, mistake="astray")
    return account


def _from_results(function: Function, finding: Finding) -> Account:
    mistake, cause, failed = finding.mistake, finding.cause, finding.failure
    if not failed or mistake == "mutates-input":
        return Account(mistake, [Fault(cause)])
    if not failed.case.edge and (known := recognise(function, finding.trials)):
        both = ["Two mistakes together would give exactly this."] * (len(known) - 1)
        cause = " ".join([*both, *(imitation.cause for imitation in known)])
        mistake = next(
            (imitation.id for imitation in known if imitation.id not in UNNAMED), mistake
        )
    is_open = mistake in UNNAMED
    account = Account(mistake, [Fault(cause)], evidence=failed if is_open else None)
    if failed.outcome.raised:
        frames = own_frames(failed.outcome.error)
        spots = [Spot(f.f_code.co_filename, line, f.f_code.co_name) for f, line in frames]
        account.error = Fault("", spots[-1] if spots else None)
        account.faults = [Fault(cause or errors.meaning(describe_error(failed)))]
    if mistake == "unknown" and cause:
        account.mistake = "wrong-idea"
    return account


class Inquiry:
    """Adds to an account what the learner's source shows."""

    def __init__(self, program: Program, key: AnswerKey, finding: Finding, so_far: Account) -> None:
        self.program, self.key, self.so_far = program, key, so_far
        self.failed = finding.failure
        self.bench = Bench(key, self.failed.case if self.failed else key.cases[0])
        self.account = replace(so_far, faults=[], others=[], remarks=[], edits=[])
        # What is known from the results, as against said of any such exception or change.
        is_general = so_far.mistake in ("raises", "mutates-input") and not self.bench.case.edge
        self.known = "" if is_general else so_far.faults[0].cause

    def conclude(self) -> Account:
        account, repair = self.account, None
        if self.failed and not self._copy_behaves_alike(self.failed):
            return self.so_far  # its source has changed, or it needs what a copy may not touch
        if not self.program.trees:
            self._add_place(None)
        elif not self.failed:
            self._add_place(locating.loop_over_examples(self.program, self.bench))
        else:
            run = Run(self.program, self.bench)
            if account.error and run.failure:
                account.error = Fault(errors.operands(run), Spot.of(run.failure, self.program))
            if repair := Search(self.program, self.bench).best():
                self._add_repair(repair)
            else:
                self._add_place(None if account.error else locating.locate(run))
        if account.evidence:
            account.evidence = self._small_failure(account.evidence, repair) or account.evidence
        return account

    def _copy_behaves_alike(self, original: Trial) -> bool:
        copy = self.bench.trial(self.program.runnable())
        return (
            copy.outcome.raised == original.outcome.raised
            and bool(copy.outcome.changed) == bool(original.outcome.changed)
            and copy.actual.keys() == original.actual.keys()
            and all(agree(copy.actual[name], part, 1e-9) for name, part in original.actual.items())
        )

    def _add_place(self, place: locating.Place | None) -> None:
        """No edit was found, so there is at most a place to add to the cause."""
        causes = [self.so_far.faults[0].cause]
        if place and not (place.vague and causes[0]):
            causes.append(place.cause)
        spots = [Spot.of(node, self.program) for node in place.nodes] if place else []
        self.account.faults = [Fault(" ".join(filter(None, causes)), next(iter(spots), None))]
        self.account.others = spots[1:]

    def _add_repair(self, repair: Repair) -> None:
        """A fault for each edit. A listed mistake keeps its id, and adds what it knows."""
        account, steps = self.account, repair.steps
        known = {0: self.known} if len(steps) == 1 else {}
        named = [] if account.mistake in UNNAMED else [account.mistake]
        if len(steps) > 1 and repair.complete and not self.bench.case.edge:
            for number, alone in _each_slip_alone(steps):
                trials = [self.bench.trial(alone, case) for case in self.key.cases[: len(SIZES)]]
                for imitation in recognise(alone, trials)[:1]:
                    known[number] = imitation.cause
                    named += [imitation.id] * (imitation.id not in UNNAMED)
        account.mistake = named[0] if named else steps[0].edit.slip.id
        for number, step in enumerate(steps):
            self._add_step(step, known.get(number, ""))
        rest = next(self._remaining_failures(repair.program), None)
        if rest:
            self._add_second_fault(repair, rest)
        rivals = dict.fromkeys(Spot.of(step.edit.node, step.program) for step in repair.rivals)
        fresh = [spot for spot in rivals if spot not in account.spots]
        if not rest and (fresh := fresh[: MOST_LINES - len(account.spots)]):
            account.others += fresh
            places = " or ".join(spot.where(self.key.name) for spot in fresh)
            account.remarks.append(f"A change on {places} would do as well.")

    def _add_step(self, step: Step, known: str = "") -> None:
        edit, cause = step.edit, step.edit.cause
        if known and (edit.slip.vague or edit.cost > 2.5):
            cause = known
        elif known:  # its questions are guesses at the code, and give way to what is there
            facts = [sentence for sentence in re.split(r"(?<=[.?]) ", known) if sentence[-1] != "?"]
            cause = " ".join([*facts[:1], cause])
        self.account.faults.append(Fault(cause, Spot.of(edit.node, step.program)))
        self.account.others += [Spot.of(node, step.program) for node in edit.also]
        for new in _in_words(step):  # a second edit to a line shows the first one too
            start = new.partition(":")[0] + ":"
            self.account.edits = [old for old in self.account.edits if not old.startswith(start)]
            self.account.edits.append(new)

    def _remaining_failures(self, program: Program) -> Iterator[Case]:
        return (c for c in self.key.cases if not self.bench.trial(program.runnable(), c).passed)

    def _add_second_fault(self, repair: Repair, case: Case) -> None:
        """What is still wrong after a repair, on the same input or on an awkward one."""
        faults, when = self.account.faults, f" {case.edge.when}" if case.edge else ""
        bench = Bench(self.key, case, self.bench.spent)
        second = Search(repair.program, bench).best() if repair.complete else None
        if second and second.complete and len(faults) + len(second.steps) <= MOST_LINES:
            for step in second.steps:
                self._add_step(step)
            return
        place = locating.locate(Run(repair.program, bench))
        if place and place.nodes and place.cause and len(faults) < MOST_LINES:
            cause = f"It would still fail{when}. " * bool(when)
            cause += case.edge.cause if case.edge and case.edge.cause else place.cause
            faults.append(Fault(cause, Spot.of(place.nodes[0], repair.program)))
        else:
            self.account.remarks.append(f"With that mended, it would still fail{when}.")

    def _small_failure(self, failed: Trial, repair: Repair | None) -> Trial | None:
        """The smallest case in whole numbers that shows the same fault, and no other."""
        repaired = repair.program if repair and repair.complete else None
        for case in self.key.small_cases:
            if case.edge == failed.case.edge:
                trial = self.bench.trial(self.program.runnable(), case)
                is_alike = _symptoms(trial) == _symptoms(failed)
                if is_alike and (not repaired or self.bench.holds(repaired, (), [case])):
                    return trial
        return None


def _symptoms(trial: Trial) -> object:
    parts = trial.actual.items()
    return trial.wrong, {name: is_real(a) and bool(np.isfinite(a).all()) for name, a in parts}


def _each_slip_alone(steps: Sequence[Step]) -> Iterator[tuple[int, Function]]:
    """The function with all its slips mended but one, where the edits do not overlap."""
    first, last = steps[0], steps[-1]
    if len(steps) == 2 and all(node in first.program.parents for node in last.edit.changes):
        yield 0, first.program.changed(last.edit.changes).runnable()
    yield len(steps) - 1, last.program.runnable()


def _in_words(step: Step) -> Iterator[str]:
    """The exact edit: each changed line as it should be."""
    program, changes = step.program, step.edit.changes
    if step.edit.how:
        yield step.edit.how
        return
    for statement in dict.fromkeys(map(program.statement, changes)):
        code = ast.unparse(program.rewritten(statement, changes)).splitlines()[0]
        yield f"Line {statement.lineno} of {program.code_of(statement).co_name}: {code}"
