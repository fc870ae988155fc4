"""What an assignment's checkpoints call, to check this course's version of an exercise."""

import base64
import pickle
import zlib
from collections.abc import Sequence

from ufldl.classroom.checker.cases import AnswerKey
from ufldl.classroom.exercise import Exercise
from ufldl.classroom.registry import find_exercise, register
from ufldl.classroom.sealed import varied


def use_form(name: str, seed: str) -> None:
    """From now on, check the Derive exercise of this name in the form that the seed picks."""
    if isinstance(exercise := find_exercise(name), Exercise):  # a recording has its form already
        register(varied(exercise, seed))


def use_recorded(keys: str | Sequence[AnswerKey]) -> None:
    """From now on, check an instructor's own exercises against their recorded practice cases.

    keys: the cases, or the text in which `ufldl assign` packed them.
    """
    if isinstance(keys, str):
        keys = pickle.loads(zlib.decompress(base64.b64decode(keys)))
    for key in keys:
        register(key)  # type: ignore[arg-type]  # `check` takes a key wherever it takes an exercise
