"""`ufldl.check`: is this function right, and if not, why not?"""

from ufldl.classroom.checker.describing import namespace_of, quoted
from ufldl.classroom.checker.diagnosis import Diagnosis, diagnose
from ufldl.classroom.checker.report import Report
from ufldl.classroom.checker.watching import was_called
from ufldl.classroom.exercise import Exercise, Function
from ufldl.classroom.registry import all_exercises, find_exercise

PUBLIC_SEED = 0
SECRET_ROUNDS = 3
"""An answer such as an accuracy has few possible values, so one round could be guessed."""

NOT_ON_GRADED_INPUTS = (
    "it passes on the practice inputs, but not on the graded ones, which are of the same kind. "
    "It must work out its answer from its arguments."
)


def check(
    function: Function, name: str | None = None, *, secret: int | str | None = None
) -> Report:
    """Run your function on small inputs, and say whether it is right or which mistake it makes.

    The exercise is found by the function's own name, unless you give another.
    With a `secret`, the function must also be right on inputs drawn from that seed. The report
    then shows nothing of those inputs, nor anything that the function did with them.
    """
    if not callable(function):
        raise TypeError(
            f"check needs the function itself, as in check(sigmoid), but got "
            f"a value of type {type(function).__name__}. Leave out the quotes or the arguments."
        )
    exercise = find_exercise(name or getattr(function, "__name__", type(function).__name__))
    public = diagnose(function, exercise, PUBLIC_SEED)
    if public.finding:
        message = _failure_message(function, exercise, public)
        return Report(exercise.name, public.finding.mistake, message, exercise.hints)
    for turn in range(SECRET_ROUNDS if secret is not None else 0):
        if finding := diagnose(function, exercise, (str(secret), exercise.name, turn)).finding:
            message = f"{exercise.name}: {NOT_ON_GRADED_INPUTS}"
            return Report(exercise.name, finding.mistake, message, exercise.hints)
    return Report(exercise.name, None, f"{exercise.name}: correct.{_overflow_note(public)}")


def _failure_message(function: Function, exercise: Exercise, diagnosis: Diagnosis) -> str:
    finding = diagnosis.finding
    assert finding
    advice = [
        finding.cause,
        _blame_on_helpers(function, exercise, diagnosis),
        _pointer(exercise, finding.mistake),
    ]
    printed = diagnosis.trials[0].attempt.printed
    paragraphs = [
        f"{exercise.name}: {finding.seen}\n{' '.join(filter(None, advice))}".strip(),
        finding.evidence,
        f"On its first call it printed:\n\n{quoted(printed)}" if printed.strip() else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _pointer(exercise: Exercise, mistake: str) -> str:
    section = exercise.sections.get(mistake, exercise.section)
    places = [f'"{section}"' if section else "", exercise.lesson]
    return f"See {' in '.join(filter(None, places))}." if any(places) else ""


def _blame_on_helpers(function: Function, exercise: Exercise, diagnosis: Diagnosis) -> str:
    """Advice to look first at a wrong answer to another exercise, if the function calls one."""
    for name, other in all_exercises().items():
        helper = namespace_of(function).get(name)
        if other is exercise or helper is function or not callable(helper):
            continue
        if any(was_called(helper, trial.attempt.called) for trial in diagnosis.trials):
            finding = diagnose(helper, other, PUBLIC_SEED).finding
            if finding and finding.mistake not in ("uses-reference", "not-implemented"):
                return f"It calls your {name}, which does not pass check({name}): start there."
    return ""


def _overflow_note(diagnosis: Diagnosis) -> str:
    warned = (str(w.message) for trial in diagnosis.trials for w in trial.attempt.warnings)
    if any("overflow" in warning for warning in warned):
        return " NumPy warned of an overflow on the way, though the values came out right."
    return ""
