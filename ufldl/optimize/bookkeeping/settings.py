"""Checks on what a caller asks of an optimiser."""

import math
from collections.abc import Callable
from difflib import get_close_matches
from numbers import Real

import numpy as np

from ufldl.arrays import Array

Schedule = Callable[[int], float]
"""A setting as a function of the step's number: 1, 2, ..."""


def number(name: str, value: float, wanted: str, ok: Callable[[float], bool]) -> float:
    """The value as a Python float, which does not promote float32, once it is known to be ok."""
    if not (isinstance(value, Real) and ok(value)):
        raise ValueError(f"{name} must be {wanted}, not {value!r}.")
    return float(value)


def non_negative(name: str, value: float) -> float:
    return number(name, value, "a number, at least 0", lambda x: x >= 0)


def require_learning_rate(value: float) -> float:
    return number("The learning rate", value, "a positive number", lambda x: 0 < x < math.inf)


def fraction(name: str, value: float) -> float:
    return number(name, value, "at least 0 and less than 1", lambda x: 0 <= x < 1)


def one_of(known: tuple[str, ...], name: str, kind: str) -> str:
    """The name, once it is known to be in the list. The error suggests the nearest."""
    if name not in known:
        by_lower_case = {choice.lower(): choice for choice in known}
        nearest = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0)[0]
        raise ValueError(
            f"Unknown {kind} {name!r}. Did you mean {by_lower_case[nearest]!r}? "
            f"The choices are {', '.join(known)}."
        )
    return name


def require_finite(values: float | Array, name: str) -> None:
    if not np.isfinite(values).all():
        raise ValueError(
            f"{name} is {'NaN' if np.isnan(values).any() else 'infinite'} at the starting point. "
            "Look for NaN in the data, a log of 0, a division by 0 or an exp that overflows."
        )
