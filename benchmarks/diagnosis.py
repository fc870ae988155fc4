"""python -m benchmarks.diagnosis FILE.jsonl: how well `check` explains labelled answers."""

import difflib
import json
import linecache
import math
import time
from dataclasses import dataclass
from typing import IO, Any

import click
import numpy as np

from ufldl import check
from ufldl.classroom.checker.report import Report
from ufldl.classroom.checker.search.errors import meaning

DEFINITIONS = """\
A line is at fault if the labelled repair changes or removes it. Where the repair only adds lines,
those on either side of the addition count. Comments and blank lines never do.
Right line: `report.lines` holds a line at fault. Wrong line: it holds some, but none at fault.
Cause named: the message gives a reason, from an edit that mends the answer, a listed mistake, an
awkward input or the kind of exception. A place alone is no cause. Whether the reason is the
labelled one takes a reader: --messages prints them side by side.
Time: processor time for one check of a wrong answer, in a process that has checked before."""


@dataclass(frozen=True)
class Checked:
    answer: dict[str, Any]
    report: Report
    seconds: float

    @property
    def at_fault(self) -> set[int]:
        before, after = (_code_lines(self.answer[name]) for name in ("source", "fixed"))
        numbers, lines = list(before), set()
        matcher = difflib.SequenceMatcher(None, list(before.values()), list(after.values()), False)
        for change, start, end, _, _ in matcher.get_opcodes():
            if change != "equal":
                lines.update(numbers[start:end] or numbers[max(start - 1, 0) : start + 1])
        return lines

    @property
    def has_right_line(self) -> bool:
        return bool(self.at_fault & set(self.report.lines))

    @property
    def names_a_cause(self) -> bool:
        report = self.report
        if report.mistake == "raises":
            return bool(report.repair or meaning(report.message))
        return bool(report.repair) or report.mistake not in (None, "unknown", "shape", "astray")


def _code_lines(source: str) -> dict[int, str]:
    lines = (line.partition("#")[0].rstrip() for line in source.splitlines())
    return {number: line for number, line in enumerate(lines, 1) if line}


def checked(answer: dict[str, Any], number: int) -> Checked:
    """Run the answer as a notebook runs a cell, and check its function."""
    source, file = answer["source"], f"<answer {number}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace = {"np": np, "__name__": "__main__"}
    exec(compile(source, file, "exec"), namespace)
    started = time.process_time()
    report = check(namespace[answer["exercise"]], answer["exercise"])
    return Checked(answer, report, time.process_time() - started)


@click.command()
@click.argument("file", type=click.File(encoding="utf-8"))
@click.option("--messages", is_flag=True, help="Print each message beside the labelled fault.")
def main(file: IO[str], messages: bool) -> None:
    """Check each answer in FILE, and print how often the line and the cause were found.

    Each line of FILE is JSON with `exercise`, `source` and `right`. A wrong answer also has
    `fault`, in words, and `fixed`, its source after the smallest repair. The answers are run.
    """
    check(lambda z: z, "sigmoid")
    results = [checked(json.loads(line), n) for n, line in enumerate(file, 1) if line.strip()]
    for number, result in enumerate(results, 1):
        answer, report = result.answer, result.report
        if messages and not (answer["right"] and report.passed):
            at_fault = [] if answer["right"] else sorted(result.at_fault)
            print(f"=== {number}. {answer.get('fault', 'A right answer.')}")
            print(f"At fault {at_fault}, reported {list(report.lines)} as {report.mistake}.\n")
            print(f"{report.message}\n\nExact edit: {report.repair or 'none'}\n")
    wrong = [result for result in results if not result.answer["right"]]
    counts = {
        "Right line": sum(r.has_right_line for r in wrong),
        "Right line first": sum(bool(r.at_fault & set(r.report.lines[:1])) for r in wrong),
        "Wrong line": sum(bool(r.report.lines) and not r.has_right_line for r in wrong),
        "Cause named": sum(r.names_a_cause for r in wrong),
        "Exact edit found": sum(bool(r.report.repair) for r in wrong),
    }
    print(f"{len(wrong)} wrong answers and {len(results) - len(wrong)} right ones")
    for name, count in counts.items():
        print(f"{name:<18}{count:4}  {count / len(wrong):.0%}")
    print(f"Wrong verdicts    {sum(r.report.passed != r.answer['right'] for r in results):4}")
    seconds = sorted(result.seconds for result in wrong)
    slow = seconds[math.ceil(0.95 * len(seconds)) - 1]
    print(f"Time              mean {np.mean(seconds):.2f} s, 95% within {slow:.2f} s")
    print(f"Longest message   {max(r.report.message.count(chr(10)) + 1 for r in results):4} lines")
    print(f"\n{DEFINITIONS}")


if __name__ == "__main__":
    main()
