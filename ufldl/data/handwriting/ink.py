"""Telling ink from paper, whichever is the darker and however the light falls."""

import numpy as np
import scipy
from PIL import Image, ImageOps

from ufldl.arrays import Array
from ufldl.data.handwriting.marks import TOUCHING, is_tight_crop

THUMBNAIL_PIXELS = 60_000  # the paper's shade changes slowly, so a thumbnail shows it well enough
FAINTEST = 0.07  # ink is at least this much darker than its paper
DEEPEST_SHADOW = 0.35  # a surface that is darker than this, beside the page, is not the page


def with_margin(grey: Image.Image) -> Image.Image:
    """A tight crop gets paper round it, since a stroke along the edge would pass for the table."""
    small = _thumbnail(grey)[0]
    dark = small < (small.min() + small.max()) / 2
    inks = [inked for inked in (dark, ~dark) if is_tight_crop(inked)]
    if not inks:
        return grey
    # The paper round a 7 has the look of two strokes, and the 7 of one.
    inked = min(inks, key=lambda inked: scipy.ndimage.label(inked, TOUCHING)[1])
    return ImageOps.expand(grey, grey.height // 2, int(np.median(small[~inked])))


def find_ink(grey: Image.Image) -> Array:
    """(H, W): the fraction of the paper's light that each pixel lacks. Bare paper is exactly 0."""
    small, factor = _thumbnail(grey)

    # Of the dark and the light, ink is the one that narrow windows can wipe out.
    windows = np.unique(np.geomspace(3, max(min(small.shape) / 2, 9), 6).astype(int) | 1)
    dark, light = _wiped_out(small, windows), _wiped_out(255 - small, windows)
    if light.sum() > dark.sum():
        grey, small, dark = ImageOps.invert(grey), 255 - small, light
    # A window just wider than the pen leaves shadows where they are.
    window = 2 * windows[np.argmax(dark >= 0.8 * dark[-1])] + 1

    # The darkest of its neighbours, so that the edge of a shadow or a page is not taken for ink.
    paper = scipy.ndimage.minimum_filter(_paper(small, window), 3)
    off_the_page = paper < DEEPEST_SHADOW * paper.max()
    paper[scipy.ndimage.maximum_filter(off_the_page, 3)] = 0
    whole = (0, 0, grey.width / factor, grey.height / factor)
    paper = np.asarray(
        Image.fromarray(paper.astype(np.uint8)).resize(grey.size, Image.Resampling.BILINEAR, whole)
    )
    ink = 1 - (np.asarray(grey) + np.float32(1)) / (paper + np.float32(1))

    sample = ink[::factor, ::factor][paper[::factor, ::factor] > 0]
    low, middle = np.percentile(sample, [16, 50]) if sample.size else (0, 0)
    ink *= ink > max(FAINTEST, middle + 4 * (middle - low))  # four times the grain of the paper
    return ink


def _thumbnail(grey: Image.Image) -> tuple[Array, int]:
    factor = int(np.ceil(np.sqrt(grey.width * grey.height / THUMBNAIL_PIXELS)))
    return np.asarray(grey.reduce(factor), dtype=np.float32), factor


def _paper(grey: Array, window: int) -> Array:
    """The picture with every dark line that is narrower than the window painted over."""
    # Whatever lies along the picture's edge, such as a strip of table, goes on beyond it.
    padded = np.pad(grey, window // 2, mode="edge")
    inside = slice(window // 2, -(window // 2))
    return scipy.ndimage.grey_closing(padded, size=window, mode="nearest")[inside, inside]


def _wiped_out(grey: Array, windows: Array) -> Array:
    """How much of the picture's sharp detail each size of window paints over."""
    return _detail(grey) - np.array([_detail(_paper(grey, window)) for window in windows])


def _detail(grey: Array) -> float:
    return float(sum(np.square(np.diff(grey, axis=axis)).sum() for axis in (0, 1)))
