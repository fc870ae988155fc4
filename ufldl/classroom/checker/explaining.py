"""The report on a wrong answer: what was seen, at which line, why, and an input that shows it."""

import re

from ufldl.classroom.checker.cases import AnswerKey
from ufldl.classroom.checker.describing import (
    describe_arguments,
    describe_error,
    quoted,
    show_failure,
)
from ufldl.classroom.checker.diagnosis import Diagnosis, Finding
from ufldl.classroom.checker.inquiry import Account, inquire
from ufldl.classroom.checker.report import Report
from ufldl.classroom.exercise import Function

LONGEST_MESSAGE = 25
"""In lines."""


def explain(
    function: Function, key: AnswerKey, diagnosis: Diagnosis, advice: str, search: bool
) -> Report:
    """Put a finding into words. `advice` comes after the causes."""
    finding = diagnosis.finding
    assert finding
    account = inquire(function, key, finding, search)
    paragraphs = [f"{key.name}: {finding.seen}"]
    if account.error:
        paragraphs = _exception(key, finding, account)
    shown = [account.error.spot] if account.error else []
    for number, fault in enumerate(account.faults):
        if fault.spot and (not shown or not fault.spot.is_beside(shown[-1])):
            start = "Look" if number == 0 else "There is another slip. Look"
            paragraphs[-1] += f" {start} at {fault.spot.where(key.name)}:"
            paragraphs += [fault.spot.marked(), fault.cause]
            shown.append(fault.spot)
        elif fault.cause:
            paragraphs[-1] += (
                f"{' Besides that: ' if number and fault.spot else chr(10)}{fault.cause}"
            )
    ending = [account.remark, advice, _pointer(key, finding, account.mistake)]
    has_cause = account.error or any(fault.cause for fault in account.faults)
    paragraphs[-1] += (" " if has_cause else "\n") + " ".join(filter(None, ending))
    message = "\n\n".join(filter(None, map(str.rstrip, paragraphs))).replace("\n\n\n", "\n\n")
    message = re.sub(r"\n (?=\S)", "\n", message)

    printed = diagnosis.trials[0].outcome.printed
    printed = f"\n\nOn its first call it printed:\n\n{quoted(printed)}" if printed.strip() else ""
    if (message + printed).count("\n") >= LONGEST_MESSAGE:
        printed = ""
    room = LONGEST_MESSAGE - (message + printed).count("\n") - 2
    evidence = show_failure(account.evidence, min(room, 14)) if account.evidence else ""
    message += f"\n\n{evidence}" * bool(evidence) + printed
    hints = [*key.hints, account.repair] if account.repair else key.hints
    return Report(key.name, account.mistake, message, hints, account.lines, account.repair)


def _exception(key: AnswerKey, finding: Finding, account: Account) -> list[str]:
    """The line that raised, the exception's own words, and the shapes that met there."""
    assert account.error
    trial = next(trial for trial in finding.trials if trial.outcome.raised)
    spot, words = account.error.spot, quoted(describe_error(trial), lines=2)
    start = f"{key.name}: {finding.seen}"
    if spot:
        start = f"{start.removesuffix('.')} at line {spot.line}, in {spot.function}."
        words = "\n".join(filter(None, [spot.marked(), words]))
    return [start, words, " ".join(filter(None, [describe_arguments(trial), account.error.cause]))]


def _pointer(key: AnswerKey, finding: Finding, mistake: str) -> str:
    """The section on this mistake, or else on the first part of the result that is wrong."""
    wrong = {part.partition("[")[0] for t in finding.trials if t.actual for part in t.wrong}
    section = key.sections.get(mistake, key.section)
    if wrong == {"cost"} and "gradient" in section.lower() and "cost" not in section.lower():
        section = key.sections.get("cost", "")
    elif mistake not in key.sections and len(wrong) == 1:
        section = key.sections.get(*wrong, section)
    places = [f'"{section}"' if section else "", key.lesson]
    return f"See {' in '.join(filter(None, places))}." if any(places) else ""
