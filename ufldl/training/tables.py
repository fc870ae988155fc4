"""Features and labels as users hold them, turned into arrays or refused with the reason."""

from typing import Any, NoReturn

import numpy as np

from ufldl.arrays import Array

MOST_CLASSES = 2000


def column_names(X: Any) -> list[Any] | None:
    """The names of a data frame's columns."""
    return list(X.columns) if hasattr(X, "columns") else None


def as_features(X: Any) -> Array:
    """An (m, n) array of numbers. One that is already so is not copied."""
    if hasattr(X, "toarray"):
        raise ValueError("X is a sparse matrix. Pass a dense one, X.toarray().")
    if np.ma.is_masked(X):
        raise ValueError("X has masked entries. Fill in or drop the missing values first.")
    try:
        array = np.asarray(X)
    except ValueError:
        raise ValueError("The rows of X do not all have the same length.") from None
    if array.size == 0:
        raise ValueError(f"X is empty: it has shape {array.shape}.")
    if array.ndim != 2:
        raise ValueError(
            f"X must have shape (m, n), one example a row, but has shape {array.shape}. "
            "For m examples, even if m is 1, use X.reshape(m, -1)."
        )
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind not in "OUS":
        raise ValueError(f"X must hold real numbers, not {array.dtype}.")
    numbers = np.empty(array.shape)
    for j, name in enumerate(column_names(X) or range(array.shape[1])):
        try:
            numbers[:, j] = array[:, j]
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {name!r} of X is not all numbers: {error}.") from None
    return numbers


def refuse_non_finite(X: Array, names: list[Any] | None) -> NoReturn:
    """Name the first entry that has made a sum over X infinite or NaN."""
    largest = np.abs([X.min(axis=0), X.max(axis=0)]).max(axis=0)
    j = int(np.argmax(largest))  # NaN counts as the largest
    i = int(np.argmax(np.abs(X[:, j])))
    value = "NaN" if np.isnan(X[i, j]) else X[i, j]
    advice = "Rescale that column." if np.isfinite(X[i, j]) else "Fill it in or drop the row."
    raise ValueError(f"X holds {value} in row {i}, column {names[j] if names else j!r}. {advice}")


def encode_labels(y: Any, labels: Array) -> tuple[Array, Array]:
    """The sorted classes, and each label's position among them. `labels` is y as an array."""
    # NumPy turns the NaN in ["cat", NaN] into text, so a list is searched as it was given.
    given = labels if hasattr(y, "dtype") else np.asarray(y, dtype=object).ravel()
    if given.dtype.kind in "fO":
        for label in dict.fromkeys(given.tolist()):
            equals_itself = label == label
            if label is None or not (isinstance(equals_itself, bool | np.bool_) and equals_itself):
                raise ValueError(
                    f"y holds a missing label (NaN or None): {label}. Drop those rows."
                )
    try:
        classes, positions = np.unique(labels, return_inverse=True)
    except TypeError:
        raise ValueError("y mixes kinds of label, such as numbers and text.") from None
    if len(classes) < 2:
        raise ValueError(
            f"y holds a single class, {classes.tolist()[0]!r}. A classifier needs at least two."
        )
    if classes.dtype.kind == "f" and len(classes) > 20 and (classes != classes.round()).any():
        raise ValueError(
            f"y holds {len(classes)} different values, not all whole numbers. "
            "They look like measurements, not classes: that calls for linear regression."
        )
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"y holds {len(classes):,} different labels, and the limit is {MOST_CLASSES:,}. "
            "Is it a column of names or measurements?"
        )
    return classes, positions
