"""Gathering ink into marks, marks into digits, and digits into rows."""

from collections.abc import Iterator

import numpy as np
import scipy

from ufldl.arrays import Array

TOUCHING = np.ones((3, 3), dtype=bool)  # pixels that share only a corner touch too
LEAST_HEIGHT = 8  # of a digit, in pixels
MAX_MARKS = 5_000


class Mark:
    """Some pixels of ink: their (k,) rows, columns and darkness, and the box around them."""

    def __init__(self, rows: Array, columns: Array, ink: Array) -> None:
        self.rows, self.columns, self.ink = rows, columns, ink
        self.top, self.bottom = int(rows.min()), int(rows.max()) + 1
        self.left, self.right = int(columns.min()), int(columns.max()) + 1
        self.height, self.width = self.bottom - self.top, self.right - self.left
        self.size = max(self.height, self.width)
        self.darkness = float(np.percentile(ink, 75))

    def image(self) -> Array:
        """The box, with 0 for paper and 1 for the pen's usual darkness."""
        image = np.zeros((self.height, self.width), dtype=np.float32)
        image[self.rows - self.top, self.columns - self.left] = self.ink / self.darkness
        return np.minimum(image, 1)

    def pen_width(self) -> float:
        """A long stroke has two sides, so its width is twice its area over its outline."""
        image = np.pad(self.image(), 1)
        return float(2 * image.sum() / np.hypot(*np.gradient(image)).sum())

    def distance(self, other: "Mark") -> float:
        a, b = ((m.rows + 1j * m.columns)[:: len(m.rows) // 200 + 1] for m in (self, other))
        return float(np.abs(a[:, None] - b).min())


def find_marks(ink: Array) -> Iterator[Mark]:
    """Each connected stroke, without the fainter things that it touches, such as ruled lines."""
    for patch in _connected(ink, 0, 0):
        image = np.zeros((patch.height, patch.width), dtype=np.float32)
        darkest = np.sort(patch.ink)[-min(len(patch.ink) // 10 + 1, 100)]
        kept = patch.ink > 0.4 * darkest
        image[patch.rows[kept] - patch.top, patch.columns[kept] - patch.left] = patch.ink[kept]
        yield from _connected(image, patch.top, patch.left)


def _connected(ink: Array, top: int, left: int) -> Iterator[Mark]:
    labels, _ = scipy.ndimage.label(ink > 0, TOUCHING)
    for label, (down, across) in enumerate(scipy.ndimage.find_objects(labels), start=1):
        if max(down.stop - down.start, across.stop - across.start) > 2:
            rows, columns = np.nonzero(labels[down, across] == label)
            values = ink[down, across][rows, columns]
            yield Mark(rows + down.start + top, columns + across.start + left, values)


def gather_digits(marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
    """Join the strokes of each digit, and leave out specks, smudges and lines.

    shape: the height and width of the picture.
    """
    strokes = [mark for mark in marks if _could_be_a_digit(mark)]
    if not strokes:
        return []
    # Weighted by their ink, the digits outvote any number of specks.
    weights = [mark.ink.sum() * mark.darkness**2 for mark in strokes]
    size, darkness = np.quantile(
        [(mark.size, mark.darkness) for mark in strokes],
        0.5,
        axis=0,
        weights=weights,
        method="inverted_cdf",
    )

    def is_writing(mark: Mark) -> bool:
        at_edge = min(mark.top, mark.left, shape[0] - mark.bottom, shape[1] - mark.right) == 0
        if at_edge and (mark.darkness < 0.6 * darkness or mark.height > 3 * size):
            return False  # the table, or the line of a margin
        is_ruled = mark.width > max(8 * mark.height, 1.2 * size)
        return mark.darkness > 0.3 * darkness and mark.size > 0.05 * size and not is_ruled

    digits: list[Mark] = []
    for mark in sorted(filter(is_writing, marks), key=lambda mark: -mark.height):
        gaps = [_gap(mark, digit, size) for digit in digits]
        if min(gaps, default=np.inf) < np.inf:
            nearest = int(np.argmin(gaps))
            digits[nearest] = _joined(digits[nearest], mark)
        elif mark.size > 0.15 * size:
            digits.append(mark)
    return [digit for digit in digits if digit.height > 0.25 * size and _could_be_a_digit(digit)]


def _could_be_a_digit(mark: Mark) -> bool:
    """Not tiny, not a line across the page, and not a round blot."""
    tall_enough = mark.height >= max(LEAST_HEIGHT, mark.width / 50)
    return tall_enough and mark.pen_width() < 0.36 * mark.size


def _gap(mark: Mark, digit: Mark, usual_size: float) -> float:
    """How far a mark is from a taller one, or infinity if it cannot be part of it."""
    across = min(mark.right, digit.right) - max(mark.left, digit.left)  # shared columns
    down = min(mark.bottom, digit.bottom) - max(mark.top, digit.top)
    size = max(mark.size, digit.size)
    if min(across, down) < -0.4 * size:
        return np.inf
    both_fit_in_one = across > 0 and digit.height + mark.height - down < 1.15 * usual_size
    if mark.size < 0.15 * size:  # a speck, unless the pen only skipped
        reach = 0.08
    elif both_fit_in_one or mark.height < 0.55 * digit.height:  # such as the flag of a 5
        reach = 0.4
    elif across > 0 and down < 0.3 * mark.height:  # the halves of a broken stroke
        reach = 0.2
    elif across > 0.5 * min(mark.width, digit.width):  # such as the stem of a 4
        reach = 0.12
    else:
        reach = 0.05
    distance = mark.distance(digit)
    if distance > reach * size:
        return np.inf
    return distance * (3 if mark.left < digit.left else 1)  # a flag flies to the right of its 5


def _joined(a: Mark, b: Mark) -> Mark:
    return Mark(np.r_[a.rows, b.rows], np.r_[a.columns, b.columns], np.r_[a.ink, b.ink])


def in_rows(digits: list[Mark]) -> list[list[Mark]]:
    """Reading order. Each digit continues the row that ends level with it, so rows may slope."""
    rows: list[list[Mark]] = []
    for digit in sorted(digits, key=lambda digit: digit.left + digit.right):
        shared = [min(digit.bottom, row[-1].bottom) - max(digit.top, row[-1].top) for row in rows]
        if max(shared, default=0) > 0.2 * digit.height:
            rows[int(np.argmax(shared))].append(digit)
        else:
            rows.append([digit])
    return sorted(rows, key=lambda row: row[0].top + row[0].bottom)
