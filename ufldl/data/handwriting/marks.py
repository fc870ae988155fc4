"""Gathering ink into marks, marks into digits, and digits into rows."""

from collections.abc import Iterator

import numpy as np
import scipy

from ufldl.arrays import Array
from ufldl.data.handwriting.rules import without_rules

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

    def pixels(self) -> Array:
        """The box, with each pixel's darkness."""
        pixels = np.zeros((self.height, self.width), dtype=np.float32)
        pixels[self.rows - self.top, self.columns - self.left] = self.ink
        return pixels

    def image(self) -> Array:
        """The box, with 0 for paper and 1 for the pen's usual darkness."""
        return np.minimum(self.pixels() / self.darkness, 1)

    def pen_width(self) -> float:
        """A long stroke has two sides, so its width is twice its area over its outline."""
        image = np.pad(self.image(), 1)
        return float(2 * image.sum() / np.hypot(*np.gradient(image)).sum())

    def is_tangled(self) -> bool:
        """Whether it has more line in it than an 8."""
        return bool(self.image().sum() / self.pen_width() > 6 * self.size)

    def encloses(self, other: "Mark") -> bool:
        within = self.top < other.top < other.bottom < self.bottom
        if not (within and self.left < other.left < other.right < self.right):
            return False
        filled = scipy.ndimage.binary_fill_holes(self.image())
        return bool(filled[other.rows[0] - self.top, other.columns[0] - self.left])

    def distance(self, other: "Mark") -> float:
        a, b = ((m.rows + 1j * m.columns)[:: len(m.rows) // 200 + 1] for m in (self, other))
        return float(np.abs(a[:, None] - b).min())


def find_marks(ink: Array) -> Iterator[Mark]:
    """Each connected stroke, without the fainter things that it touches, such as ruled lines."""
    for joined in _connected(ink, 0, 0):
        for patch in _off_the_rules(joined, ink.shape):
            darkest = np.sort(patch.ink)[-min(len(patch.ink) // 10 + 1, 100)]
            image = patch.pixels()
            yield from _connected(image * (image > 0.4 * darkest), patch.top, patch.left)


def _off_the_rules(mark: Mark, shape: tuple[int, ...]) -> Iterator[Mark]:
    """The mark itself; or, if it runs across the page, the writing that its lines had joined."""
    H, W = shape
    across = mark.width > 0.9 * W and (mark.width > 1.5 * mark.height or mark.is_tangled())
    across |= (mark.height, mark.width) == (H, W)  # large squares: a digit has a margin by now
    if mark.height < LEAST_HEIGHT or not (across or mark.width > 5 * mark.height):
        yield mark
        return
    ink = mark.pixels()
    writing = without_rules(ink)
    if mark.width < W and writing.any(axis=0).mean() > 0.9:  # no rule, but the feet of touching 2s
        yield mark
        return
    # An upright line runs off the picture, crosses several rules, or closes a box. A 1 does not.
    rules = np.median(np.count_nonzero(np.diff(ink > 0, axis=0, prepend=False), axis=0)) / 2
    is_closed = rules > 1 and ink[:, : mark.width // 30 + 1].any(axis=1).mean() > 0.8
    if mark.height >= H or rules > 2 or is_closed:
        writing = without_rules(writing.T).T
    for piece in _connected(writing, mark.top, mark.left):
        # A sloping rule that leaves by an edge is not a whole one, and so is still here.
        if piece.width < 0.9 * mark.width and piece.width > 5 * piece.height:
            yield from _off_the_rules(piece, shape)
        elif piece.height < 5 * piece.width or 0 < piece.left < piece.right < W:
            yield piece


def is_tight_crop(inked: Array) -> bool:
    """Whether these (H, W) pixels are one row of digits that fills the picture, and not a table."""
    H, W = inked.shape
    if max(inked[:, 0].mean(), inked[:, -1].mean()) > 0.7:
        return False
    marks = [mark for mark in _connected(inked.astype(np.float32), 0, 0) if mark.size > 0.1 * H]

    def fills_the_height(mark: Mark) -> bool:
        is_solid = len(mark.ink) > 0.8 * mark.height * mark.width  # a page, or the paper in a box
        return mark.height > 0.6 * H and not is_solid and not mark.is_tangled()

    return (
        bool(marks)
        and max(m.bottom for m in marks) - min(m.top for m in marks) > 0.8 * H
        and max(m.right for m in marks) - min(m.left for m in marks) > 0.7 * W
        and all(map(fills_the_height, marks))
        and bool(scipy.ndimage.distance_transform_edt(np.pad(inked, 1)).max() < 0.22 * H)
    )


def _connected(ink: Array, top: int, left: int) -> Iterator[Mark]:
    labels, _ = scipy.ndimage.label(ink > 0, TOUCHING)
    for label, (down, across) in enumerate(scipy.ndimage.find_objects(labels), start=1):
        if max(down.stop - down.start, across.stop - across.start) > 2:
            rows, columns = np.nonzero(labels[down, across] == label)
            values = ink[down, across][rows, columns]
            yield Mark(rows + down.start + top, columns + across.start + left, values)


def gather_digits(marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
    """Join the strokes of each digit, and leave out specks, smudges, lines and boxes.

    shape: the height and width of the picture.
    """
    strokes = [mark for mark in marks if _could_be_a_digit(mark)]
    if not strokes:
        return []
    boxes = [mark for mark in strokes if _is_a_box(mark, strokes)]
    marks, strokes = ([mark for mark in some if mark not in boxes] for some in (marks, strokes))
    # Weighted by their ink, the digits outvote any number of specks.
    weights = [mark.ink.sum() * mark.darkness**2 for mark in strokes]
    size, darkness = np.quantile(
        [(min(mark.size, 3 * mark.height), mark.darkness) for mark in strokes],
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


def _is_a_box(mark: Mark, strokes: list[Mark]) -> bool:
    """Whether it is drawn round other writing, which a 0 with a speck in it is not."""
    return any(
        other.height > 0.2 * mark.height
        and other.darkness > 0.6 * mark.darkness
        and mark.encloses(other)
        for other in strokes
    )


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
