"""The report on a wrong answer: what was seen, at which line, why, and an input that shows it."""

from ufldl.classroom.checker.account import Account, Fault
from ufldl.classroom.checker.cases import AnswerKey
from ufldl.classroom.checker.describing import (
    describe_arguments,
    describe_error,
    quoted,
    show_failure,
)
from ufldl.classroom.checker.diagnosis import Finding
from ufldl.classroom.checker.inquiry import inquire
from ufldl.classroom.checker.report import Report
from ufldl.classroom.exercise import Function

LONGEST_MESSAGE, LONGEST_EVIDENCE = 25, 14  # in lines


def explain(
    function: Function, key: AnswerKey, finding: Finding, advice: str, search: bool
) -> Report:
    """Put a finding into words. `advice` comes after the causes."""
    account = inquire(function, key, finding, search)
    ending = [*account.remarks, advice, _pointer(key, finding, account.mistake)]
    message = f"{key.name}: {_story(key, finding, account, ' '.join(filter(None, ending)))}"

    printed = finding.trials[0].outcome.printed
    printed = f"\n\nOn its first call it printed:\n\n{quoted(printed)}" if printed.strip() else ""
    if (message + printed).count("\n") >= LONGEST_MESSAGE:
        printed = ""
    room = min(LONGEST_MESSAGE - (message + printed).count("\n") - 2, LONGEST_EVIDENCE)
    if account.evidence and (evidence := show_failure(account.evidence, room)):
        message += f"\n\n{evidence}"
    repair = "\n".join(account.edits)
    hints = [*key.hints, repair] if repair else key.hints
    lines = list(dict.fromkeys(spot.line for spot in account.spots))
    return Report(key.name, account.mistake, message + printed, hints, lines, repair)


def _story(key: AnswerKey, finding: Finding, account: Account, ending: str) -> str:
    """What was seen, and then each fault: its line, unless that has just been shown, and why."""
    text = _exception(finding, account.error) if account.error else finding.seen
    shown = account.error.spot if account.error else None
    for number, fault in enumerate(account.faults):
        if fault.spot and fault.spot != shown:
            start = "\nThere is another slip. Look" if number else " Look"
            text += f"{start} at {fault.spot.where(key.name)}:\n\n{fault.spot.marked()}\n"
            shown = fault.spot
        elif number:
            text += "\nThere is another slip on that line."
        text += f"\n{fault.cause}"
    return f"{text}{' ' if account.faults[-1].cause else ''}{ending}".rstrip()


def _exception(finding: Finding, error: Fault) -> str:
    """The line that raised, the exception's own words, and the shapes that met there."""
    trial = next(trial for trial in finding.trials if trial.outcome.raised)
    seen, quotation = finding.seen, quoted(describe_error(trial), lines=2)
    if error.spot:
        seen = f"{seen.removesuffix('.')} at line {error.spot.line}, in {error.spot.function}."
        quotation = "\n".join(filter(None, [error.spot.marked(), quotation]))
    shapes = " ".join(filter(None, [describe_arguments(trial), error.cause]))
    return f"{seen}\n\n{quotation}\n\n{shapes or 'It was given no arrays.'}"


def _pointer(key: AnswerKey, finding: Finding, mistake: str) -> str:
    """The section on the one part of the result that is wrong, or else on this mistake."""
    wrong = {part.partition("[")[0] for t in finding.trials if t.actual for part in t.wrong}
    section = key.sections.get(mistake, key.section)
    if mistake not in key.sections and len(wrong) == 1:
        section = key.sections.get(min(wrong), section)
    if wrong == {"cost"} and "gradient" in section.lower() and "cost" not in section.lower():
        section = key.sections.get("cost", "")
    places = [f'"{section}"' if section else "", key.lesson]
    return f"See {' in '.join(filter(None, places))}." if any(places) else ""
