"""Finding the known mistake, or pair of mistakes, that accounts for every trial."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from itertools import permutations

from ufldl.classroom.checker.results import FormError, Parts, agree, parts_agree
from ufldl.classroom.checker.trial import Attempt, Trial, quietly
from ufldl.classroom.exercise import Call, Function, Mistake


def recognise(function: Function, trials: Sequence[Trial]) -> Sequence[Mistake]:
    """The mistakes whose imitation matches the function, best evidence first; or none."""
    mistakes = trials[0].exercise.mistakes
    direct = [mistake for mistake in mistakes if not mistake.probe]
    # Only a match of the whole result is evidence enough for two mistakes at once.
    whole = [m for m in direct if len(_imitation([m], trials[0])) == len(trials[0].expected)]
    candidates = [
        *([mistake] for mistake in whole),
        *(pair for pair in permutations(whole, 2) if pair[0].id != pair[1].id),
        *([mistake] for mistake in direct if mistake not in whole),
    ]
    for candidate in candidates:
        if _accounts_for(candidate, trials) and not _one_hides_the_other(candidate, trials[-1]):
            return candidate
    for mistake in mistakes:
        if mistake.probe and all(_shows_on_probe(function, mistake, trial) for trial in trials):
            return [mistake]
    return []


def _accounts_for(mistakes: Sequence[Mistake], trials: Sequence[Trial]) -> bool:
    shows = False
    for trial in trials:
        imitation, tolerance = _imitation(mistakes, trial), trial.exercise.tolerance
        if not imitation or not parts_agree(trial.actual, imitation, tolerance):
            return False
        shows = shows or not parts_agree(trial.expected, imitation, tolerance)
    return shows


def _one_hides_the_other(mistakes: Sequence[Mistake], trial: Trial) -> bool:
    """Whether one of a pair leaves no trace on a part that it would change by itself."""
    if len(mistakes) != 2:
        return False
    both, tolerance = _imitation(mistakes, trial), trial.exercise.tolerance
    return any(
        agree(other[name], both[name], tolerance) and not agree(one[name], expected, tolerance)
        for one, other in permutations(_imitation([mistake], trial) for mistake in mistakes)
        for name, expected in trial.expected.items()
        if name in one and name in other and name in both
    )


def _shows_on_probe(function: Function, mistake: Mistake, trial: Trial) -> bool:
    assert mistake.probe
    attempt = Attempt(function, Call.of(deepcopy(trial.call).to(mistake.probe)))
    try:
        actual = trial.take_apart(attempt.result)
    except FormError:
        return False
    imitation = _imitation([mistake], trial)
    return bool(imitation) and parts_agree(actual, imitation, trial.exercise.tolerance)


def _imitation(mistakes: Sequence[Mistake], trial: Trial) -> Parts:
    """What a function with these mistakes would return, or nothing if it could not run."""
    function = trial.exercise.reference
    for mistake in mistakes:
        function = partial(mistake.imitate, function)
    try:
        with quietly():
            return trial.take_apart(deepcopy(trial.call).to(function))
    except Exception:  # one mistake may leave arguments or results that another cannot take
        return {}
