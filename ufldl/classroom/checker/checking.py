"""`ufldl.check`: is this function right, and if not, why not?"""

import inspect
from functools import cache

from ufldl.classroom.checker.cases import AnswerKey
from ufldl.classroom.checker.diagnosis import Finding, diagnose
from ufldl.classroom.checker.explaining import explain
from ufldl.classroom.checker.report import Report
from ufldl.classroom.checker.watching import was_called
from ufldl.classroom.exercise import Exercise, Function
from ufldl.classroom.registry import all_exercises, built_in_exercises, find_exercise

SECRET_ROUNDS = 3
"""An answer such as an accuracy has few possible values, so one round could be guessed."""

NOT_ON_GRADED_INPUTS = (
    "it passes on the practice inputs, but not on the graded ones, which are of the same kind. "
    "It must work out its answer from its arguments."
)
OVERFLOW_NOTE = " NumPy warned of an overflow on the way, though the values came out right."


def check(
    function: Function,
    name: str | Exercise | AnswerKey | None = None,
    *,
    secret: int | str | None = None,
    search: bool = True,
) -> Report:
    """Run your function on small inputs, and say whether it is right or which mistake it makes.

    function: your answer itself, not a call of it.
    name: the exercise's name, if it is not the function's own. An `Exercise` will do, and so
        will the key that `record` makes of one.
    secret: a seed. The function must then also be right on inputs drawn from it, and the report
        shows nothing of those inputs, nor anything that the function did with them.
    search: whether to look through a wrong answer's source for the cause. The verdict is the same.

    Returns a `Report`, which is true if the function passed.
    """
    if not callable(function):
        raise TypeError(
            f"check needs the function itself, as in check(sigmoid), but got "
            f"a value of type {type(function).__name__}. Leave out the quotes or the arguments."
        )
    name = name or getattr(function, "__name__", type(function).__name__)
    exercise = find_exercise(name) if isinstance(name, str) else name
    secret_keys = []
    if secret is not None:
        if isinstance(exercise, AnswerKey):
            raise ValueError(
                "A recorded exercise has only its public inputs, so it takes no secret."
            )
        secret_keys = graded_keys(exercise, secret)
    key = _public_key(exercise)
    public = diagnose(function, key)
    if public.mistake:
        return explain(function, key, public, _wrong_helper(function, key, public), search)
    for graded in secret_keys:
        if mistake := diagnose(function, graded).mistake:
            return Report(key.name, mistake, f"{key.name}: {NOT_ON_GRADED_INPUTS}", key.hints)
    overflowed = any(trial.outcome.overflowed for trial in public.trials)
    return Report(key.name, None, f"{key.name}: correct.{OVERFLOW_NOTE * overflowed}")


def graded_keys(exercise: Exercise, secret: int | str) -> list[AnswerKey]:
    """The rounds of cases that this secret gives."""
    return [AnswerKey(exercise, (str(secret), exercise.name, i)) for i in range(SECRET_ROUNDS)]


def _public_key(exercise: Exercise | AnswerKey) -> AnswerKey:
    if isinstance(exercise, AnswerKey):
        return exercise
    # An instructor's reference may call something that is still being edited, so it is not kept.
    is_built_in = built_in_exercises().get(exercise.name) is exercise
    return _built_in_key(exercise.name) if is_built_in else AnswerKey(exercise)


@cache
def _built_in_key(name: str) -> AnswerKey:
    return AnswerKey(built_in_exercises()[name])


def _wrong_helper(function: Function, key: AnswerKey, finding: Finding) -> str:
    """Advice to look first at a wrong answer to another exercise, if the function calls one."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    for name, other in all_exercises().items():
        helper = namespace.get(name)
        if name == key.name or helper is function or not callable(helper):
            continue
        if any(was_called(helper, trial.outcome.called) for trial in finding.trials):
            mistake = diagnose(helper, _public_key(other)).mistake
            if mistake not in ("", "uses-reference", "not-implemented"):
                return f"It calls your {name}, which does not pass check({name}): start there."
    return ""
