"""Labels of any kind, as the whole numbers that the cost functions take."""

from typing import Any

import numpy as np

from ufldl.arrays import Array, one_per_example, present_labels, require_same_order

MOST_CLASSES = 2000


def encode_labels(y: Any, X: Any) -> tuple[Array, Array]:
    """The sorted classes, and each label's position among them.

    y: one label for each example.  X: the examples as the user gave them, of any shape.
    """
    require_same_order(X, y)
    rows = np.broadcast_to(0, (len(X), np.prod(np.shape(X)[1:], dtype=int)))
    classes, positions = np.unique(one_per_example(present_labels(y), rows), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y holds a single class, {classes.tolist()[0]!r}. A classifier needs at least two."
        )
    for label in classes.tolist():
        if isinstance(label, str) and label != label.strip() and label.strip() in classes:
            raise ValueError(f"y holds both {label.strip()!r} and {label!r}. Strip the spaces.")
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
