"""Mistakes with class scores and labels. In all of them, the labels are the last argument."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.classroom.exercise import EdgeCase, Function, Mistake
from ufldl.models.softmax import log_softmax

OVERFLOW = (
    "exp overflows above 709, and a probability that rounds to 0 has no log; an epsilon or a clip "
    "only hides that. Subtract each example's own largest score, and stay with logs."
)
OVER_EXAMPLES = (
    "The probabilities are normalised over the examples. Each example's should sum to 1 over the "
    "classes: check the axis of the sum."
)
OVER_EVERYTHING = (
    "The probabilities are normalised over the whole matrix. Each example's should sum to 1 by "
    "themselves: does the sum have an axis?"
)
SHIFT_BY_CLASS = (
    "Each class's largest score is subtracted, which changes the probabilities. It should be each "
    "example's: check the axis of the maximum."
)


def axis_mistakes(from_logs: Callable[[Array], Array]) -> list[Mistake]:
    """Wrong axes in a function of the scores that returns from_logs(log-probabilities)."""

    def imitation(shift_axis: int | None, sum_axis: int | None) -> Function:
        def imitate(reference: Function, scores: Array) -> Array:
            scores = scores - scores.max(axis=shift_axis, keepdims=True)
            if sum_axis is None:
                return reference(scores.reshape(1, -1)).reshape(scores.shape)
            return reference(scores.swapaxes(sum_axis, 1)).swapaxes(sum_axis, 1)

        return imitate

    return [
        *(Mistake("softmax-axis", OVER_EXAMPLES, imitation(axis, 0)) for axis in (0, 1)),
        *(Mistake("softmax-axis", OVER_EVERYTHING, imitation(a, None)) for a in (None, 0, 1)),
        Mistake("softmax-axis", SHIFT_BY_CLASS, imitation(0, 1)),
    ]


def _scores(args: tuple[Array, ...]) -> Array:
    """The scores of either (scores, y) or (theta, X, y)."""
    return args[1] @ args[0] if len(args) == 3 else args[0]


def cost_axis_mistakes() -> list[Mistake]:
    """Wrong axes in a cost. Equal scores share 1 evenly among whatever is normalised together."""

    def at_zero(first: Array, *others: Array) -> tuple[Array, ...]:
        return np.zeros_like(first), *others

    def log_m(reference: Function, *args: Array) -> tuple[float, Any]:
        return np.log(len(_scores(args))), ...

    def log_mK(reference: Function, *args: Array) -> tuple[float, Any]:
        return np.log(_scores(args).size), ...

    def shifted(reference: Function, first: Array, *others: Array) -> tuple[float, Any]:
        largest = _scores((first, *others)).max(axis=0)
        first = first.copy()
        first[0 if len(others) == 2 else ...] -= largest  # row 0 of theta is the intercepts
        return reference(first, *others)

    return [
        Mistake(
            "softmax-axis", f"With all scores 0, the cost is log m. {OVER_EXAMPLES}", log_m, at_zero
        ),
        Mistake(
            "softmax-axis",
            f"With all scores 0, the cost is log mK. {OVER_EVERYTHING}",
            log_mK,
            at_zero,
        ),
        Mistake("softmax-axis", SHIFT_BY_CLASS, shifted),
    ]


def own_class_mistakes() -> list[Mistake]:
    """Slips in picking out each example's own log-probability."""

    def mean_over_entries(reference: Function, *args: Array) -> tuple[float, Array]:
        cost, gradient = reference(*args)
        return cost / args[0].shape[1], gradient

    def all_pairs(summed: bool) -> Function:
        def imitate(reference: Function, *args: Array) -> tuple[float, Any]:
            y = args[-1]
            return -log_softmax(_scores(args))[:, y].mean() * (len(y) if summed else 1), ...

        return imitate

    every_label = (
        "Every example has been paired with every label, in an m by m array. Indexing with [:, y], "
        "or with labels of shape (m, 1), does that. Each row needs its own label alone."
    )
    return [
        Mistake(
            "unknown",
            "The cost is K times too small. Is it a mean over all the entries, not the examples?",
            mean_over_entries,
        ),
        *(Mistake("broadcast", every_label, all_pairs(summed)) for summed in (False, True)),
    ]


def label_offset(position: int = -1) -> Mistake:
    """Counting from 1 the labels that are the argument at this position."""

    def probe(*args: Any) -> tuple[Any, ...]:
        shifted = list(args)
        shifted[position] = args[position] + 1
        return tuple(shifted)

    cause = "It would be right for labels 1 to K, as in MATLAB. Here they run from 0 to K - 1."
    return Mistake("label-offset", cause, probe=probe)


def absent_classes(inputs: Callable[..., tuple[Any, ...]], position: int = -1) -> list[EdgeCase]:
    """The inputs again, with the last or the first class missing from the labels."""

    def without(end: int) -> Callable[..., tuple[Any, ...]]:
        def draw(rng: np.random.Generator, m: int) -> tuple[Any, ...]:
            args = inputs(rng, m)
            y = args[position]
            y[y == np.unique(y)[end]] = np.unique(y)[1]
            return args

        return draw

    cause = "Are the classes worked out from y? A batch need not hold them all, so y cannot tell K."
    return [
        EdgeCase(
            f"when no example is of the {which} class", without(end), "classes-from-labels", cause
        )
        for which, end in (("last", -1), ("first", 0))
    ]
