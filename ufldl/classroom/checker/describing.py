"""Putting into words what the trials showed. These are observations: none of them is a guess."""

import inspect
import textwrap
import traceback
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any

import numpy as np

from ufldl.classroom.checker.results import agree, entries_agree, shape_in_words
from ufldl.classroom.checker.trial import Trial
from ufldl.classroom.checker.watching import is_own

WIDTH = 88
EXAMPLES = {"X", "y", "A", "images", "maps", "scores", "delta"}
"""Arguments that have a row for each example."""


def describe_results(trials: Sequence[Trial]) -> str:
    """Which parts of the result are right, and what is the matter with the others."""
    names = list(trials[0].expected)
    right = [name for name in names if all(name not in trial.wrong for trial in trials)]
    faults: dict[str, list[str]] = {}
    for name in names:
        if name not in right:
            failures = [t for t in trials if name in t.actual and name in t.wrong]
            faults.setdefault(_fault(name, failures), []).append(name)
    wrong = ", and ".join(_sentence(group, fault) for fault, group in faults.items())
    return f"{_sentence(right, 'right')}, but {wrong}" if right else wrong


def _sentence(names: Sequence[str], state: str) -> str:
    return f"{listed([f'the {name}' for name in names])} {'are' if names[1:] else 'is'} {state}"


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]


def _fault(name: str, failures: Sequence[Trial]) -> str:
    pairs = [(trial.actual[name], trial.expected[name]) for trial in failures]
    if not pairs:
        return "missing"
    for actual, expected in pairs:
        if actual.shape != expected.shape:
            return f"{shape_in_words(actual)} where {shape_in_words(expected)} is needed"
        if expected.dtype == object:
            return "wrong"
        if not np.isfinite(actual).all():
            return f"not finite ({actual[~np.isfinite(actual)][0]})"
    tolerance = failures[0].key.tolerance
    if not any(actual.any() for actual, _ in pairs):
        return "zero"
    if all(agree(np.sort(a, axis=None), np.sort(e, axis=None), tolerance) for a, e in pairs):
        return "made of the right entries in the wrong order"
    return _wrong_factor(pairs, failures) or _wrong_rows(pairs, tolerance)


def _wrong_factor(pairs: Sequence[tuple[Any, Any]], trials: Sequence[Trial]) -> str:
    """The factor by which every result is off, if it is a constant times a power of m."""
    sizes, key = [trial.case.m for trial in trials], trials[0].key
    tolerance = key.tolerance
    counted = "examples" if EXAMPLES & set(key.signature.parameters) else "entries"
    if len({expected.tobytes() for _, expected in pairs}) < 2 or not all(
        expected.any() for _, expected in pairs
    ):
        return ""
    factors = np.array([np.vdot(a, e) / np.vdot(e, e) for a, e in pairs])
    if not all(agree(a, f * e, tolerance) for f, (a, e) in zip(factors, pairs, strict=True)):
        return ""
    for power in (0, 1, -1, 0.5):
        constants = factors / np.array(sizes, dtype=float) ** power
        if np.allclose(constants, constants[0], rtol=tolerance, atol=0):
            size = abs(factors[1])
            faults = ["of the wrong sign"] * bool(factors[1] < 0)
            if f"{max(size, 1 / size):.4g}" != "1":
                amount = f"{max(size, 1 / size):.4g} times too {'large' if size > 1 else 'small'}"
                faults.append(f"{amount} with {sizes[1]} {counted}" if power else amount)
            return " and ".join(faults)
    return ""


def _wrong_rows(pairs: Sequence[tuple[Any, Any]], tolerance: float) -> str:
    if all(expected.ndim and len(expected) > 1 for _, expected in pairs):
        agreement = [entries_agree(actual, expected, tolerance) for actual, expected in pairs]
        for where, others in (("first", slice(1, None)), ("last", slice(-1))):
            if len(pairs) > 1 and all(entries[others].all() for entries in agreement):
                return f"wrong in its {where} {'entry' if agreement[0].ndim == 1 else 'row'} alone"
    return "wrong"


def show_failure(trial: Trial, room: int) -> str:
    """A trial's arguments and its first wrong part, or as much of that as fits in `room` lines."""
    given = _unpacked(trial.key.questions.named(trial.case.call))
    for name in [name for name in trial.wrong if name in trial.actual][:1]:
        expected, actual = trial.expected[name], trial.actual[name]
        versions = [(given, name, expected, actual)]
        if expected.ndim and actual.shape == expected.shape:
            index = np.argwhere(~entries_agree(actual, expected, trial.key.tolerance))[0]
            entry = f"{name}{index.tolist()}", expected[*index], actual[*index]
            versions += [(given, *entry), ({}, *entry)]
        for arguments, part, right, wrong in versions:
            values = arguments | {f"expected {part}": right, f"your {part}": wrong}
            listing = "\n".join(_assignment(*item) for item in values.items())
            if listing.count("\n") + 3 <= room:
                start = "A small input on which it fails" if arguments else "On one of the inputs"
                return f"{start}:\n\n{textwrap.indent(listing, '    ')}"
    return ""


def _unpacked(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, with a line of its own for each entry of a dict or of *data."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}[{key!r}]": entry for key, entry in value.items()}
        elif isinstance(value, tuple) and not all(map(np.isscalar, value)):
            flat |= {f"{name}[{i}]": entry for i, entry in enumerate(value)}
        else:
            flat[name] = value
    return flat


def _assignment(name: str, value: Any) -> str:
    start = f"{name} = "
    if callable(value):
        return start + (inspect.getdoc(value) or "a function").splitlines()[0]
    if not isinstance(value, np.ndarray | np.number | float):
        return start + str(getattr(value, "name", value))[:WIDTH]
    digits: Any = {"float_kind": lambda number: f"{number + 0:.7g}"}
    text = np.array2string(np.asarray(value), WIDTH, separator=", ", formatter=digits, prefix=start)
    one_line = " ".join(text.split())
    return start + (one_line if len(start + one_line) <= WIDTH else text.replace("\n\n", "\n"))


def describe_error(trial: Trial) -> str:
    """The exception's own words, less any advice that misleads."""
    text = "".join(traceback.format_exception_only(trial.outcome.error))
    for name, value in trial.key.questions.named(trial.case.call).items():
        if inspect.isfunction(value):  # the learner knows it by the name of the argument
            text = text.replace(f"{value.__qualname__}()", f"{name}()")
    return text.replace("Use a.any() or a.all()", "")


def describe_arguments(trial: Trial) -> str:
    """The shapes that were passed in."""
    arguments = _unpacked(trial.key.questions.named(trial.case.call)).items()
    shapes = [f"{name} of shape {v.shape}" for name, v in arguments if isinstance(v, np.ndarray)]
    return f"It was given {listed(shapes)}." if shapes else ""


def own_frames(error: BaseException | None) -> list[tuple[FrameType, int]]:
    """The steps of a traceback that lie in the learner's notebook or files, outermost first."""
    steps = traceback.walk_tb(error.__traceback__ if error else None)
    return [step for step in steps if is_own(step[0].f_code.co_filename)]


def quoted(text: str, lines: int = 3) -> str:
    """The start of a text, as one indented paragraph."""
    kept = [line for line in text[:400].splitlines() if line.strip()]
    cut_short = len(text) > 400 or len(kept) > lines
    return textwrap.indent("\n".join(kept[:lines]), "    ") + " ..." * cut_short
