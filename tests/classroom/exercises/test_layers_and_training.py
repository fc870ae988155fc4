"""Answers that go another way than the reference's, and slips that a learner might make."""

from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from ufldl import check


def patch_distances(images, template, slip=False):
    windows = sliding_window_view(images, template.shape, axis=(1, 2))
    return ((windows - (template.T if slip else template)) ** 2).sum(axis=(3, 4))


def max_pool_gradient(maps, delta, p, slip=False):
    m, F, U, V = delta.shape
    regions = maps.reshape(m, F, U, p, V, p).swapaxes(3, 4).reshape(m, F, U, V, p * p)
    won = np.arange(p * p) == regions.argmax(axis=-1)[..., None]
    if slip:  # every entry that ties
        won = regions == regions.max(axis=-1, keepdims=True)
    return (won * delta[..., None]).reshape(m, F, U, V, p, p).swapaxes(3, 4).reshape(maps.shape)


def image_gradient(filters, delta, stride=1, slip=False):
    (_, channels, k, _), (m, _, R, C) = filters.shape, delta.shape
    gradient = np.zeros((m, channels, stride * (R - 1) + k, stride * (C - 1) + k))
    for r, c in np.ndindex(R, C):
        top, left = (r, c) if slip else (stride * r, stride * c)
        share = np.einsum("if,fhab->ihab", delta[:, :, r, c], filters)
        gradient[:, :, top : top + k, left : left + k] += share
    return gradient


def backpropagate(tape, delta, slip=False):
    gradient = {}
    for number, backward in reversed(list(enumerate(tape, start=1))):
        for name in ["W", "b"] * ("W" in backward) if slip else backward:
            if name != "X":
                gradient[f"{name}_{number}"] = backward[name](delta)
        delta = backward["X"](delta)
    return gradient


def adam_step(theta, u, v, g, t, rate, beta1=0.9, beta2=0.999, epsilon=1e-8, slip=False):
    u, v = u + (1 - beta1) * (g - u), v + (1 - beta2) * (g * g - v)
    v_hat = v / (1 - beta2**t)
    size = np.sqrt(v_hat + epsilon) if slip else np.sqrt(v_hat) + epsilon
    return theta - rate * u / (1 - beta1**t) / size, u, v


def batch_norm_gradient(X, delta, epsilon=1e-5, slip=False):
    m, centred, variance = len(X), X - X.mean(axis=0), X.var(axis=0) + epsilon
    d_variance = (delta * centred).sum(axis=0) * -0.5 * variance**-1.5
    d_mean = 0 if slip else -delta.sum(axis=0) / np.sqrt(variance)
    return delta / np.sqrt(variance) + d_variance * 2 * centred / m + d_mean / m


def cut_into_batches(X, y, order, size, slip=False):
    parts = np.split(order, range(size, len(order), size))
    parts = [rows for rows in parts if len(rows) == size or not slip]
    return [X[rows] for rows in parts], [y[rows] for rows in parts]


def dropout(X, rate, draws, slip=False):
    return np.where(draws < rate, 0, X / (np.mean(draws >= rate) if slip else 1 - rate))


@pytest.mark.parametrize(
    "answer",
    [
        *(patch_distances, max_pool_gradient, image_gradient, backpropagate),
        *(adam_step, batch_norm_gradient, cut_into_batches, dropout),
    ],
    ids=lambda answer: answer.__name__,
)
def test_another_right_answer_passes_and_its_slip_does_not(answer):
    report = check(answer)
    assert report.passed, report
    assert not check(partial(answer, slip=True), answer.__name__, search=False).passed
