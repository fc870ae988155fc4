"""Opening a picture as its owner sees it: upright, opaque, and with 8 bits a channel."""

import io
import os
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ufldl.arrays import Array
from ufldl.data.errors import DataError

Picture = str | os.PathLike[str] | IO[bytes] | bytes | Image.Image | Array
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
MAX_PIXELS = 80_000_000


def open_picture(
    picture: Picture, mode: str | None = None, enough: int = MAX_PIXELS
) -> Image.Image:
    """The picture in Pillow's mode "L" (grey) or "RGB"; by default, whichever it needs.

    One with more than `enough` pixels is shrunk by a whole factor, to that many or fewer.
    """
    name = name_of(picture)
    try:
        if isinstance(picture, bytes):  # as an upload widget gives it
            picture = io.BytesIO(picture)
        if isinstance(picture, np.ndarray | list | None):
            picture = _from_array(np.asarray(picture))
        if isinstance(picture, Image.Image):
            return _plain(picture.copy(), mode, enough)
        source = os.path.expanduser(picture) if isinstance(picture, str) else picture  # noqa: PTH111
        with Image.open(source, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            factor = _factor(image, enough)
            # A JPEG can be decoded straight to a smaller grey picture, which is much quicker.
            image.draft(mode, (max(image.width // factor, 1), max(image.height // factor, 1)))
            return _plain(image, mode, enough)
    except Image.DecompressionBombError:
        raise DataError(f"{name} is past the limit of {MAX_PIXELS // 10**6} megapixels.") from None
    except UnidentifiedImageError:
        raise DataError(
            f"{name} is not a picture that can be read. Save it as PNG or JPEG; an iPhone's HEIC"
            " and a PDF need converting."
        ) from None
    except (OSError, SyntaxError) as error:  # Pillow calls a damaged PNG a syntax error
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"{name} cannot be read: {reason}.") from None


def name_of(picture: Picture) -> str:
    return str(picture) if isinstance(picture, str | os.PathLike) else "The picture"


def _factor(image: Image.Image, enough: int) -> int:
    return int(np.ceil(np.sqrt(image.width * image.height / enough)))


def _plain(image: Image.Image, mode: str | None, enough: int) -> Image.Image:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I") or image.mode == "F":  # `convert` would clip these at 255
        image = _from_array(np.asarray(image))
    mode = mode or ("L" if Image.getmodebase(image.mode) == "L" else "RGB")
    if image.has_transparency_data:
        image = _on_a_backdrop(image.convert("RGBA"))
    return image.convert(mode).reduce(_factor(image, enough))


def _on_a_backdrop(image: Image.Image) -> Image.Image:
    """A drawing on nothing gets paper that contrasts with it. A page with holes gets more page."""
    alpha = image.getchannel("A")
    counts = np.cumsum(image.convert("L").histogram(mask=alpha))
    shade = int(np.searchsorted(counts, counts[-1] / 2))  # the median of what is visible
    if counts[-1] < image.width * image.height / 2:
        shade = 0 if shade > 170 else 255
    backdrop = Image.new("RGB", image.size, (shade, shade, shade))
    backdrop.paste(image, mask=alpha)
    return backdrop


def _from_array(pixels: Array) -> Image.Image:
    if pixels.shape[2:] not in [(), (3,), (4,)] or pixels.ndim < 2 or pixels.size == 0:
        raise DataError(
            "A picture must have the shape (height, width), or (height, width, 3 or 4) in colour,"
            f" but this has {pixels.shape}. Reshape a row of MNIST's with .reshape(28, 28)."
        )
    low, high = pixels.min(), pixels.max()
    if not 0 <= low <= high < 2**16:
        raise DataError(f"Pixels must run from 0 to 1, 255 or 65,535, not from {low} to {high}.")
    white = next(white for white in (1, 255, 2**16 - 1) if high <= 1.01 * white)
    return Image.fromarray(np.rint(np.minimum(pixels * (255 / white), 255)).astype(np.uint8))
