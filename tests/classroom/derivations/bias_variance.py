"""Worked solutions for the forms of sparse_penalty."""

import numpy as np


def rounded_l1(theta, decay, *, c):
    w = np.concatenate([[0], theta[1:]])
    root = np.sqrt(w**2 + c**2)
    return decay * np.sum(root - c), decay * w / root


def elastic_l1(theta, decay, *, c):
    w = np.concatenate([[0], theta[1:]])
    size = np.abs(w)
    slope = w * (size + 2 * c) / (size + c) ** 2 + w / 10
    return decay * np.sum(w**2 / (size + c) + w**2 / 20), decay * slope


def logarithmic_l1(theta, decay, *, c):
    w = np.concatenate([[0], theta[1:]])
    size = np.abs(w)
    return decay * np.sum(size - c * np.log(1 + size / c)), decay * w / (size + c)
