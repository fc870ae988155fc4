"""Where a program goes astray when no small edit repairs it, judged from its values."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ufldl.classroom.checker.cases import Case
from ufldl.classroom.checker.describing import listed
from ufldl.classroom.checker.search.bench import Bench, is_real, likeness, right_parts
from ufldl.classroom.checker.search.inspecting import Run, stored_by, targets_of
from ufldl.classroom.checker.search.program import Node, Program, brief, last_name, names_in


@dataclass(frozen=True)
class Place:
    """Nodes at fault, the likeliest first, and what can be said of them."""

    nodes: Sequence[Node]
    cause: str = ""
    vague: bool = False  # whether a mistake that the exercise lists would say it better


def locate(run: Run) -> Place | None:
    """Where a run that failed without an exception went wrong."""
    if run.trial.outcome.raised:
        return None
    if run.trial.outcome.changed:
        return _write_into_arguments(run)
    if run.trial.form_error:
        return _last_return(run)
    return _first_infinity(run) or _departure(run)


def _departure(run: Run) -> Place | None:
    """The first of the learner's values that is not on the way to the right result."""
    wrong = set(run.trial.wrong)
    feeding = [node for node in run.quantities if run.influence[node] & wrong]
    right = [node for node in run.quantities if run.is_right(node) and not _is_trivial(node, run)]
    cleared = {source for node in right for source in _sources(node, run)}
    suspects = [
        node
        for node in feeding
        if run.influence[node] <= wrong
        and node not in cleared
        and not _is_trivial(node, run)
        and not _is_right_but_for_scale(node, run)
    ]
    if not suspects:
        return None
    # If the reference's value at some line makes all the rest right, the fault is no later.
    if turning := next((node for node in suspects if _can_be_mended(node, run)), None):
        suspects = [node for node in suspects if node in _sources(turning, run)]
    match suspects:
        case [ast.Call(_, [ast.Name(name) as made])] if isinstance(run.value(made), list):
            # Making an array of a list changes nothing: the fault is in what the list was given.
            suspects = [*(node for node in feeding if _is_appended(node, name, run)), *suspects]
    function = run.program.code_of(suspects[0])
    nearby = [node for node in right if node in feeding and run.program.code_of(node) is function]
    names = [name for node in nearby if (name := _name(node, run))]
    names = [name for name in dict.fromkeys(names) if name not in {_name(n, run) for n in suspects}]
    good = f"Your {listed(names[-4:])} {'are' if names[1:] else 'is'} right. " if names else ""
    lines = sorted({node.lineno for node in suspects})
    if turning and len(lines) == 1:
        verdict = "This line leaves the derivation: given the right value here, all the rest works."
    elif turning:
        verdict = (
            f"The work leaves the derivation between here and line {turning.lineno}: given the "
            "right value there, all the rest works."
        )
        suspects = [*suspects[:1], turning, *suspects[-2:0:-1]]
    elif len(lines) <= 4:
        verdict = "From this line on, the values are not those of the derivation."
    else:
        return Place([], good.strip())
    return Place(
        suspects, f"{good}{verdict} Compare it with the formula, term by term.", vague=True
    )


def _first_infinity(run: Run) -> Place | None:
    parts = (part for name, part in run.trial.actual.items() if name in run.trial.wrong)
    if all(np.isfinite(part).all() for part in filter(is_real, parts)):
        return None
    for node in run.non_finite:
        # One that is written out is meant, and one that its own line makes finite is harmless.
        is_kept = any(value in run.non_finite for value in stored_by(run.program.statement(node)))
        if is_kept and "inf" not in ast.unparse(node):
            return Place([node], f"{brief(node)} is where the values stop being finite.")
    return None


def _is_appended(node: Node, name: str, run: Run) -> bool:
    return ast.unparse(run.program.statement(node)).startswith(f"{name}.append(")


def _name(node: Node, run: Run) -> str:
    match run.program.parents[node]:
        case ast.Assign([ast.Name(name)]) if not isinstance(run.value(node), list):  # it grows
            return f"`{name}`"
    return ""


def _is_trivial(node: Node, run: Run) -> bool:
    """Whether a value is only handed on, or is the zeros that a total starts from."""
    value = run.last[node]
    if run.is_an_update(node):
        return False
    is_blank = is_real(value) and not np.any(value) and not np.any(run.first[node])
    return is_blank or isinstance(node, ast.Name | ast.Constant)


def _is_right_but_for_scale(node: Node, run: Run) -> bool:
    """Whether an array is one of the reference's, with a factor such as 1/m still to come."""
    value = run.last[node]
    is_varied = is_real(value) and np.size(value) > 2 and np.ptp(np.abs(value)) > 0
    is_result = any(np.array_equal(value, part) for part in run.trial.actual.values() if is_varied)
    steps = [step for step in run.bench.steps if is_varied and likeness(step) == likeness(value)]
    return not is_result and any(
        abs(abs(np.vdot(step, value)) - np.linalg.norm(step) * np.linalg.norm(value)) < 1e-9
        for step in steps
    )


def _sources(node: Node, run: Run) -> set[Node]:
    """The node, and the quantities stored earlier under the names that it reads, and so on."""
    sources, names = {node}, names_in(node)
    statement = run.program.statement(node)
    for earlier in reversed(run.statements[: run.statements.index(statement)]):
        is_helper = isinstance(earlier, ast.Return)
        if is_helper or any(names_in(target) & names for target in targets_of(earlier)):
            sources.update(stored_by(earlier))
            names |= {name for value in stored_by(earlier) for name in names_in(value)}
    return sources


def _can_be_mended(node: Node, run: Run) -> bool:
    """Whether one of the reference's values, put in its place, makes right all that it feeds."""
    value, m = run.value(node), run.case.m
    if not is_real(value) or run.counts[node] > 1:
        return False
    fitting = [s for step in run.bench.steps for s in (step, step.T) if s.shape == np.shape(value)]
    candidates = {
        (f * step).tobytes(): f * step for f in (1, m, 1 / m, -1) for step in fitting[-12:]
    }
    return any(
        run.influence[node] <= right_parts(run.with_value(node, partial(_instead, new)))
        for new in candidates.values()
    )


def _instead(new: Any, old: Any) -> Any:
    return new.copy()


def _write_into_arguments(run: Run) -> Place | None:
    """The first statement without which the arguments would be left as they were."""
    program = run.program
    writers = [
        statement
        for statement in run.statements
        if isinstance(statement, ast.AugAssign | ast.Expr)
        or any(isinstance(t, ast.Subscript | ast.Attribute) for t in targets_of(statement))
    ]
    for count, statement in enumerate(writers):
        without = program.changed({later: lambda _: [] for later in writers[count + 1 :]})
        if run.bench.trial(without.runnable()).outcome.changed:
            return Place([statement])
    return None


def loop_over_examples(program: Program, bench: Bench) -> Place | None:
    """The outermost loop whose turns grow with the number of examples."""
    calls = bench.key.questions.growing
    few, many = (Run(program, bench, Case(call, None, m)) for m, call in sorted(calls.items()))
    loops = ast.For | ast.While | ast.ListComp | ast.GeneratorExp | ast.DictComp
    for node in many.reached:
        if many.counts[node] > 2 * few.counts[node] > 0:
            return Place([n for n in program.ancestors(node) if isinstance(n, loops)][:1])
    names = "vectorize", "apply_along_axis", "map"
    return Place([n for n in many.reached if last_name(n) in names][:1])


def _last_return(run: Run) -> Place | None:
    """The return statement that ended the function."""
    top = run.program.code_of(run.statements[0]) if run.statements else None
    ended = [
        s for s in run.statements if isinstance(s, ast.Return) and run.program.code_of(s) is top
    ]
    return Place(ended[-1:])
