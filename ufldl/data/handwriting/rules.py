"""Rubbing out the lines of ruled or squared paper, which would join the digits on them."""

from itertools import pairwise

import numpy as np
import scipy

from ufldl.arrays import Array

MISS = 3  # a pixel of bare paper costs a path as much as this many steps up or down
STRAIGHT = 0.15  # the most that a path along a rule may cost, for each pixel of its length


def without_rules(ink: Array) -> Array:
    """The (H, W) ink without the lines that run across it, but with the strokes that cross them."""
    rows = _paths_across(ink > 0)  # (paths, W)
    if not len(rows):
        return ink
    columns = np.arange(ink.shape[1])
    runs, _ = scipy.ndimage.label(ink > 0, [[0, 1, 0]] * 3)  # unbroken stretches of one column
    on_rules = runs[rows, columns]
    thickness = np.bincount(runs.ravel())[on_rules]
    thickest = int(1.25 * np.median(thickness) + 1)
    bare = np.isin(runs, on_rules[thickness <= thickest]) & (ink > 0)
    bare &= ink < 1.25 * np.percentile(ink[bare], 90)  # a darker pen may run along a rule
    # Where a stroke crosses at a slant, closing the gap that was cut in it gives it back.
    writing = np.pad(
        scipy.ndimage.maximum_filter((ink > 0) & ~bare, (1, 3)), [(thickest, thickest), (0, 0)]
    )
    crossed = scipy.ndimage.grey_closing(writing, (thickest + 1, 1))[thickest:-thickest]
    return np.where(bare & ~crossed, 0, ink)


def _paths_across(inked: Array) -> Array:
    """The row, in each column, of each nearly straight path of ink from side to side."""
    H, W = inked.shape
    cost = np.full((W, H + 2), np.inf, dtype=np.float32)  # of the best path as far as each pixel
    cost[:, 1:-1] = MISS * ~inked.T
    for before, here in pairwise(cost):
        here[1:-1] += np.minimum(before[1:-1], np.minimum(before[:-2], before[2:]) + 1)
    best_nearby = scipy.ndimage.minimum_filter1d(cost[-1], 5)
    paths = [np.flatnonzero((cost[-1] == best_nearby) & (cost[-1] < STRAIGHT * W))]
    steps = np.array([0, -1, 1])
    for before in cost[-2::-1]:
        choices = before[paths[-1][:, None] + steps] + np.abs(steps)
        paths.append(paths[-1] + steps[choices.argmin(axis=1)])
    return np.transpose(paths[::-1]) - 1
