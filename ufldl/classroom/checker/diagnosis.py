"""Running a function through an exercise's trials, and saying what is wrong with it."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ufldl.classroom.checker.describing import (
    describe_error,
    describe_results,
    listed,
    own_frames,
    show_failure,
)
from ufldl.classroom.checker.recognising import recognise
from ufldl.classroom.checker.results import FormError, agree, parts_agree
from ufldl.classroom.checker.trial import Trial, quietly
from ufldl.classroom.checker.watching import count_lines
from ufldl.classroom.exercise import Call, EdgeCase, Exercise, Function, Inputs

SIZES = (4, 7, 11, 13)
"""The numbers of examples in the ordinary trials. Edge cases get the middle two."""

FEW, MANY = 17, 273
"""The numbers of examples at which the lines that a vectorized function runs are counted."""


@dataclass(frozen=True)
class Finding:
    """A mistake's id, what was seen, the likely cause, and any values that back it up."""

    mistake: str
    seen: str
    cause: str = ""
    evidence: str = ""


@dataclass(frozen=True)
class Diagnosis:
    """The trials that ran, and the first thing found wrong in them."""

    trials: Sequence[Trial]
    finding: Finding | None


def diagnose(function: Function, exercise: Exercise, seed: object) -> Diagnosis:
    """Try the function on the inputs that this seed gives: ordinary, then awkward, then many."""

    def run(inputs: Inputs, sizes: Sequence[int]) -> list[Trial]:
        return [Trial(function, exercise, draw(inputs, (seed, m), m), m) for m in sizes]

    trials = run(exercise.inputs, SIZES)
    finding = _misconduct(function, trials) or _wrong_results(function, trials)
    for edge in exercise.edge_cases:
        if not finding:
            awkward = run(edge.inputs, SIZES[1:3])
            finding = _misconduct(function, awkward) or _wrong_at_edge(function, edge, awkward)
            trials += awkward
    if exercise.vectorized and not finding:
        finding = _loop_over_examples(function, exercise, seed)
    return Diagnosis(trials, finding)


def draw(inputs: Inputs, seed: object, m: int) -> Call:
    """The arguments for m examples. Hashing the seed keeps it from being worked out from them."""
    entropy = int.from_bytes(hashlib.sha256(repr(seed).encode()).digest())
    return Call.of(inputs(np.random.default_rng(entropy), m))


def _misconduct(function: Function, trials: Sequence[Trial]) -> Finding | None:
    """What is wrong whatever the values are."""
    for trial in trials:
        if solutions := trial.solutions_called:
            return Finding(
                "uses-reference",
                f"it runs the course's own solution, {solutions[0].__name__}.",
                "Write the function yourself, and make sure that no import has replaced yours.",
            )
    for trial in trials:
        if isinstance(trial.attempt.error, NotImplementedError):
            names = [frame.f_code.co_name for frame, _ in own_frames(function, trial.attempt.error)]
            if len(set(names)) > 1:
                return Finding(
                    "not-implemented", f"it calls {names[-1]}, which is not written yet."
                )
            return Finding("not-implemented", "not written yet. Your turn!")
    if all(not trial.attempt.error and _is_blank(trial.attempt.result) for trial in trials):
        return Finding("not-implemented", "it returns nothing.", "Is the return statement missing?")
    for trial in trials:
        if changed := trial.changed_arguments:
            return Finding(
                "mutates-input",
                f"it changes the caller's {listed(changed)}.",
                "Operators such as -= and assignments such as a[0] = 0 write into the array that "
                "was passed in, even through a slice or another name. Make a new array, or a copy.",
            )
    return None


def _is_blank(result: object) -> bool:
    values = result if isinstance(result, tuple) else (result,)
    return all(value is None or value is ... for value in values)


def _wrong_results(function: Function, trials: Sequence[Trial]) -> Finding | None:
    if all(trial.passed for trial in trials):
        return None
    plain = _plain_finding(function, trials)
    mistakes = recognise(function, trials)
    if not mistakes:
        return plain
    named = [mistake.id for mistake in mistakes if mistake.id != "unknown"]
    causes = [mistake.cause for mistake in mistakes]
    cause = "\n".join(
        ["Two mistakes together would give exactly this."] * (len(causes) - 1) + causes
    )
    if named:
        return Finding(named[0], plain.seen, cause)
    return Finding(plain.mistake, plain.seen, cause, plain.evidence)


def _wrong_at_edge(function: Function, edge: EdgeCase, trials: Sequence[Trial]) -> Finding | None:
    if all(trial.passed for trial in trials):
        return None
    plain = _plain_finding(function, trials)
    seen = f"it is right on ordinary inputs, but not {edge.when}. There {plain.seen}"
    if edge.mistake:
        return Finding(edge.mistake, seen, edge.cause)
    return Finding(plain.mistake, seen, edge.cause or plain.cause, plain.evidence)


def _plain_finding(function: Function, trials: Sequence[Trial]) -> Finding:
    """What can be said of failed trials without knowing the exercise."""
    failures = [trial for trial in trials if not trial.passed]
    for trial in failures:
        if trial.attempt.error:
            return Finding("raises", describe_error(function, trial))
    for trial in failures:
        if _is_swapped(trial):
            return Finding("return-form", "it returns its two values in the wrong order.")
        if trial.form_error:
            return Finding("return-form", f"{trial.form_error}.")
    seen = f"{describe_results(trials)}."
    for name in failures[0].expected:
        if finding := _wrong_shape(name, trials, seen):
            return finding
    return Finding("unknown", seen, evidence=show_failure(failures[0]))


def _is_swapped(trial: Trial) -> bool:
    """Whether a pair of values would be right, or have its number in place, if it were reversed."""
    result, answer = trial.attempt.result, trial.answer
    if not (isinstance(answer, tuple) and isinstance(result, tuple | list) and len(result) == 2):
        return False
    try:
        swapped = trial.take_apart(result[::-1])
    except FormError:
        return False
    is_number = {name: array.ndim == 0 for name, array in trial.expected.items()}
    if len(set(is_number.values())) == 2:
        return is_number == {name: array.ndim == 0 for name, array in swapped.items()}
    return parts_agree(swapped, trial.expected, trial.exercise.tolerance)


def _wrong_shape(name: str, trials: Sequence[Trial], seen: str) -> Finding | None:
    if any(name not in trial.actual for trial in trials):
        return Finding("return-form", seen)
    pairs = [(trial.actual[name], trial.expected[name]) for trial in trials]
    if all(actual.shape == expected.shape for actual, expected in pairs):
        return None
    tolerance = trials[0].exercise.tolerance
    if all(agree(actual.T, expected, tolerance) for actual, expected in pairs):
        return Finding("shape", seen, "Its entries are right, but it is transposed.")
    if all(agree(actual.ravel(), expected.ravel(), tolerance) for actual, expected in pairs):
        return Finding("shape", seen, "Its entries are right: only the shape needs to change.")
    return Finding("shape", seen, "Print the shape at each step, to find where it goes astray.")


def _loop_over_examples(function: Function, exercise: Exercise, seed: object) -> Finding | None:
    """A loop over the examples runs at least one more line for each example added."""

    def lines(m: int, limit: float) -> int:
        call = draw(exercise.inputs, seed, m)  # one seed, so that only m differs
        # Printing a whole array is a loop in NumPy, but not one of the learner's.
        with quietly(), np.printoptions(threshold=0, edgeitems=1):
            return count_lines(partial(call.to, function), limit)

    limit = lines(FEW, math.inf) + 0.9 * (MANY - FEW)
    # Twice, because an import or the garbage collector can run many lines once.
    if lines(MANY, limit) < limit or lines(MANY, limit) < limit:
        return None
    return Finding(
        "not-vectorized",
        "the values are right, but the more examples it gets, the more lines it runs.",
        "Replace the loop over examples by operations on whole arrays. Comprehensions, "
        "np.vectorize and np.apply_along_axis are loops too, and so is one in a helper.",
    )
