"""Taking a function's result apart into named arrays, and comparing those."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Parts = dict[str, Any]
"""Arrays by the names that messages use, such as "cost" and "gradient['W1']"."""


class FormError(Exception):
    """A result is not built like the reference's. The text says how."""


def take_apart(result: Any, like: Any, names: Sequence[str] = ()) -> Parts:
    """The arrays in a result, which must be built like `like`. Their shapes may differ."""
    if not isinstance(like, tuple):
        return _parts(result, like, "result")
    if not names:
        is_objective = len(like) == 2 and isinstance(like[0], float | np.floating)
        names = ("cost", "gradient") if is_objective else [f"result[{i}]" for i in range(len(like))]
    if not isinstance(result, tuple | list) or len(result) != len(like):
        raise FormError(f"it returns {_kind(result)}, but should return ({', '.join(names)})")
    return _merged(map(_parts, result, like, names))


def _parts(value: Any, like: Any, name: str) -> Parts:
    if value is ...:
        return {}
    if isinstance(like, Mapping):
        if not isinstance(value, Mapping) or set(value) != set(like):
            raise FormError(f"the {name} is {_kind(value)}, but should be {_kind(like)}")
        return _merged(_parts(value[key], like[key], f"{name}[{key!r}]") for key in like)
    if isinstance(like, tuple | list) and not all(map(np.isscalar, like)):
        if not isinstance(value, tuple | list) or len(value) != len(like):
            raise FormError(f"the {name} is {_kind(value)}, but should be {_kind(like)}")
        return _merged(_parts(value[i], like[i], f"{name}[{i}]") for i in range(len(like)))
    numbers = _numbers(value)
    if _numbers(like) is None:
        return {name: np.array(value, dtype=object)}
    if numbers is None or (isinstance(value, tuple) and numbers.shape != np.shape(like)):
        raise FormError(f"the {name} is {_kind(value)}, but should be {_kind(like)}")
    if name == "cost" and numbers.size == np.size(like) == 1:  # as the optimisers accept it
        return {name: numbers.reshape(np.shape(like))}
    return {name: numbers}


def _merged(groups: Any) -> Parts:
    return {name: array for group in groups for name, array in group.items()}


def _numbers(value: Any) -> Any:
    """A float copy of the value, or None if it is not made of real numbers."""
    try:
        array = np.asarray(value)
    except Exception:  # ragged lists, and whatever a foreign array type objects to
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _kind(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Mapping):
        return f"a dict with the keys {list(value)}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)} value{'s' * (len(value) != 1)}"
    if (numbers := _numbers(value)) is not None:
        return shape_in_words(numbers)
    if isinstance(value, np.ndarray):
        return f"an array of dtype {value.dtype}"
    return f"a value of type {type(value).__name__}"


def shape_in_words(array: Any) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def entries_agree(actual: Any, expected: Any, tolerance: float, noise: float = 0) -> Any:
    """Which entries of two arrays of one shape are equal, but for rounding."""
    if expected.dtype == object:
        return np.asarray(actual == expected)
    # An entry that is near zero by cancellation carries the rounding of its larger neighbours.
    size = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    slack = max(tolerance * min(size, 1) / 10, 1e-14, noise * max(size, 1))
    if np.isfinite(expected).all():  # as below, in a third of the time
        return np.abs(actual - expected) <= slack + tolerance * np.abs(expected)
    return np.isclose(actual, expected, rtol=tolerance, atol=slack, equal_nan=True)


def agree(actual: Any, expected: Any, tolerance: float, noise: float = 0) -> bool:
    """Whether two arrays have the same shape and, but for rounding, the same entries."""
    return actual.shape == expected.shape and bool(
        entries_agree(actual, expected, tolerance, noise).all()
    )
