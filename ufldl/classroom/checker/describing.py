"""Putting into words what the trials showed. These are observations: none of them is a guess."""

import inspect
import linecache
import textwrap
import traceback
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any

import numpy as np

from ufldl.classroom.checker.results import agree, entries_agree, shape_in_words
from ufldl.classroom.checker.trial import Trial
from ufldl.classroom.exercise import Function

LONGEST_QUOTATION = 400


def describe_results(trials: Sequence[Trial]) -> str:
    """Which parts of the result are right, and what is the matter with the others."""
    names = list(trials[0].expected)
    right = [name for name in names if all(trial.is_right(name) for trial in trials)]
    faults: dict[str, list[str]] = {}
    for name in names:
        if name not in right:
            failures = [t for t in trials if name in t.actual and not t.is_right(name)]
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
    tolerance = failures[0].exercise.tolerance
    if not any(actual.any() for actual, _ in pairs):
        return "zero"
    if all(agree(np.sort(a, axis=None), np.sort(e, axis=None), tolerance) for a, e in pairs):
        return "made of the right entries in the wrong order"
    return _wrong_factor(pairs, [t.m for t in failures], tolerance) or _wrong_rows(pairs, tolerance)


def _wrong_factor(pairs: Sequence[tuple[Any, Any]], sizes: Sequence[int], tolerance: float) -> str:
    """The factor by which every result is off, if it is a constant times a power of m."""
    if len(pairs) < 2 or not all(expected.any() for _, expected in pairs):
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
                faults.append(f"{amount} with {sizes[1]} examples" if power else amount)
            return " and ".join(faults)
    return ""


def _wrong_rows(pairs: Sequence[tuple[Any, Any]], tolerance: float) -> str:
    if all(expected.ndim and len(expected) > 1 for _, expected in pairs):
        agreement = [entries_agree(actual, expected, tolerance) for actual, expected in pairs]
        for where, others in (("first", slice(1, None)), ("last", slice(-1))):
            if len(pairs) > 1 and all(entries[others].all() for entries in agreement):
                return f"wrong in its {where} {'entry' if agreement[0].ndim == 1 else 'row'} alone"
    return "wrong"


def show_failure(trial: Trial) -> str:
    """The arguments of a trial, and the expected and actual values of its first wrong part."""
    values = trial.named(trial.call)
    for name in [name for name in trial.actual if not trial.is_right(name)][:1]:
        values |= {f"expected {name}": trial.expected[name], f"your {name}": trial.actual[name]}
    lines = (_assignment(name, value) for name, value in _unpacked(values).items())
    return "The smallest input on which it failed:\n\n" + quoted("\n".join(lines), limit=None)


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
    if isinstance(value, np.ndarray):
        with np.printoptions(precision=6, suppress=True, threshold=60, edgeitems=2):
            return start + np.array2string(value, separator=", ", prefix=start).replace(
                "\n\n", "\n"
            )
    if callable(value):
        return start + (inspect.getdoc(value) or "a function").splitlines()[0]
    return start + str(value)


def describe_error(function: Function, trial: Trial) -> str:
    """The exception, the learner's line that raised it, and the shapes that were passed in."""
    error = trial.attempt.error
    text = f"it raised {type(error).__name__}"
    if place := own_frames(function, error)[-1:]:
        frame, number = place[0]
        line = linecache.getline(frame.f_code.co_filename, number, frame.f_globals).strip()
        text += f" at line {number}, in {frame.f_code.co_name}"
    else:
        line = ""
    shapes = [
        f"{name} of shape {value.shape}"
        for name, value in _unpacked(trial.named(trial.call)).items()
        if isinstance(value, np.ndarray)
    ]
    quotation = "\n".join([line, *traceback.format_exception_only(error)])
    given = f"\n\nIt was given {listed(shapes)}." if shapes else ""
    return f"{text}.\n\n{quoted(quotation)}{given}"


def own_frames(function: Function, error: BaseException | None) -> list[tuple[FrameType, int]]:
    """The steps of a traceback that lie in the learner's notebook or module, outermost first."""
    steps = traceback.walk_tb(error.__traceback__ if error else None)
    return [step for step in steps if step[0].f_globals is namespace_of(function)]


def namespace_of(function: Function) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", {})


def quoted(text: str, limit: int | None = LONGEST_QUOTATION) -> str:
    """Text as one indented paragraph, cut short at the limit."""
    if limit and len(text) > limit:
        text = text[:limit] + " ..."
    return textwrap.indent("\n".join(filter(str.strip, text.splitlines())), "    ")
