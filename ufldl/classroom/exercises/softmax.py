"""The exercises of softmax regression."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Mistake
from ufldl.classroom.linear_mistakes import COMMON_MISTAKES, EPSILON_MISTAKES
from ufldl.classroom.mistakes import (
    LOG_BASE_MISTAKES,
    ORDER_MISTAKES,
    SIGN_MISTAKES,
    mean_mistakes,
    times,
)
from ufldl.classroom.random_inputs import examples, labels, numbers, widths
from ufldl.classroom.softmax_mistakes import (
    OVERFLOW,
    absent_classes,
    axis_mistakes,
    cost_axis_mistakes,
    label_offset,
    own_class_mistakes,
)
from ufldl.models.softmax import (
    cross_entropy,
    log_softmax,
    softmax_cost,
    softmax_cost_loop,
    softmax_probabilities,
)

exercise: Callable[..., Exercise] = partial(
    Exercise,
    lesson="05_softmax_regression",
    sections={
        "softmax-axis": "From scores to probabilities",
        "unstable": "Overflow, and the log-sum-exp trick",
        "log-base": "The cost",
        "cost-sign": "The cost",
        "last-example-only": "The cost as a loop",
        "broadcast": "Three ways to pick each example's own entry",
    },
)


def scores(rng: Generator, m: int) -> tuple[Array]:
    return (2 * numbers(rng, m, widths(rng, m)[1]),)


def large_scores(rng: Generator, m: int) -> tuple[Array]:
    """Rows that are all large, all very negative, and spread so far that probabilities vanish."""
    (Z,) = scores(rng, m)
    Z[0] += 1000
    Z[1] -= 1000
    Z[2:4, 0] += 1000
    return (Z,)


def scores_and_labels(rng: Generator, m: int) -> tuple[Array, Array]:
    (Z,) = scores(rng, m)
    return Z, labels(rng, *Z.shape)


def large_scores_and_labels(rng: Generator, m: int) -> tuple[Array, Array]:
    (Z,) = large_scores(rng, m)
    y = labels(rng, *Z.shape)
    return Z, np.roll(y, 2 - np.argmax(y))  # the third example is confidently wrong


def inputs(rng: Generator, m: int) -> tuple[Array, Array, Array]:
    n, K = widths(rng, m)
    return numbers(rng, n, K), examples(rng, m, n), labels(rng, m, K)


def large_weights(rng: Generator, m: int) -> tuple[Array, Array, Array]:
    """The scores of `large_scores`, made by large weights on features 1 and 2."""
    theta, X, y = inputs(rng, m)
    theta[1] += 1000
    theta[2, 0] += 1000
    X[:4, 1:3] = [[1, 0], [-1, 0], [0, 1], [0, 1]]
    return theta, X, np.roll(y, 2 - np.argmax(y))


def _flat_by_columns(reference: Function, *args: Array) -> tuple[Any, Array]:
    cost, gradient = reference(*args)
    return cost, gradient.ravel("F")


LARGE = "on scores as large as 1000"
SCORE_EDGES = [
    EdgeCase(LARGE, large_scores, "unstable", OVERFLOW),
    EdgeCase(
        "on the (K,) scores of a single example",
        lambda rng, m: (scores(rng, m)[0][0],),
        cause="axis=-1 means the last axis, however many there are.",
    ),
]

MISTAKES = [
    *LOG_BASE_MISTAKES,
    *EPSILON_MISTAKES,
    *cost_axis_mistakes(),
    *own_class_mistakes(),
]
NATIVE_MISTAKES = [
    *COMMON_MISTAKES,
    *ORDER_MISTAKES,
    *MISTAKES,
    label_offset(),
    Mistake(
        "flatten-order",
        "Its entries are right, but flattened column by column, so NumPy's reshape would shuffle "
        "them. Return it in the shape of theta: the optimisers do their own flattening.",
        _flat_by_columns,
    ),
]
COST_EDGES = [*absent_classes(inputs), EdgeCase(LARGE, large_weights, "unstable", OVERFLOW)]

EXERCISES = [
    exercise(
        log_softmax,
        scores,
        section="From scores to probabilities",
        points=2,
        vectorized=True,
        edge_cases=SCORE_EDGES,
        mistakes=[
            *axis_mistakes(np.asarray),
            *(Mistake("log-base", "Use the natural log.", times(1 / np.log(b))) for b in (2, 10)),
            Mistake("cost-sign", "A log-probability is never above 0.", times(-1)),
            Mistake(
                "unknown",
                "These are the probabilities, not their logs.",
                lambda reference, scores: np.exp(reference(scores)),
            ),
        ],
        hints=[
            "The log of a quotient is a difference, and the log of its top is the score itself.",
            "Adding one number to all of an example's scores changes nothing. Which number makes "
            "sure that exp cannot overflow?",
            "Take each row's maximum, and later each row's sum, along the last axis. keepdims=True "
            "lets both broadcast back against the scores.",
        ],
    ),
    exercise(
        softmax_probabilities,
        scores,
        section="From scores to probabilities",
        vectorized=True,
        edge_cases=SCORE_EDGES,
        mistakes=[
            *axis_mistakes(np.exp),
            Mistake(
                "unknown",
                "These are the logs of the probabilities.",
                lambda reference, scores: np.log(reference(scores)),
            ),
        ],
        hints=[
            "Each row of the result should be positive, and sum to 1.",
            "Exponentiating raw scores overflows. You have dealt with that once already.",
            "You have a function for the logs of these probabilities. What undoes a log?",
        ],
    ),
    exercise(
        softmax_cost_loop,
        inputs,
        section="The gradient",
        points=3,
        twins=[softmax_cost],
        mistakes=NATIVE_MISTAKES,
        edge_cases=COST_EDGES,
        hints=[
            "Take K from the shape of theta. For each example, start from its K log-probabilities.",
            "Only the example's own class enters the cost, but every class enters the gradient.",
            "Column k of the gradient gains the example's features, scaled by the probability of "
            "class k, less 1 if k is the label. Turn both totals into means at the end.",
        ],
    ),
    exercise(
        cross_entropy,
        scores_and_labels,
        section="The gradient",
        points=3,
        vectorized=True,
        mistakes=[
            *mean_mistakes(),
            *SIGN_MISTAKES,
            *MISTAKES,
            label_offset(),
        ],
        edge_cases=[
            *absent_classes(scores_and_labels),
            EdgeCase(LARGE, large_scores_and_labels, "unstable", OVERFLOW),
        ],
        hints=[
            "Start from the (m, K) log-probabilities. The cost needs one entry from each row.",
            "Indexing with two integer arrays, rows and columns, picks one entry for each pair. "
            "Multiplying by the indicator matrix does the same job.",
            "The gradient is the probabilities, lowered by 1 at those same entries. The cost is a "
            "mean, so the gradient has its 1/m too.",
        ],
    ),
    exercise(
        softmax_cost,
        inputs,
        section="The gradient",
        points=3,
        vectorized=True,
        twins=[softmax_cost_loop],
        mistakes=NATIVE_MISTAKES,
        edge_cases=COST_EDGES,
        hints=[
            "One matrix product gives all the (m, K) scores.",
            "cross_entropy gives the cost, and the gradient with respect to the scores. What is "
            "left is one step of the chain rule, from the scores back to theta.",
            "Which product of an (m, n) and an (m, K) matrix sums over the examples, and leaves "
            "(n, K)? Mind that the 1/m is applied once only.",
        ],
    ),
]
