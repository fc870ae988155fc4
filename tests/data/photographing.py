"""Making MNIST's digits look photographed or drawn. The benchmarks use this too."""

import io

import numpy as np
from PIL import ExifTags, Image, ImageFilter
from scipy import ndimage

STYLES = ("photo", "chalk", "drawing", "transparent")


def skeleton(mask):
    """The middle lines of the strokes, by Zhang and Suen's thinning."""
    around = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]])
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    north, east, south, west = bits[:, ::2].T
    simple = ((bits < np.roll(bits, -1, axis=1)).sum(1) == 1) & (abs(bits.sum(1) - 4.5) < 2)
    passes = [
        simple & (east * south * (north | west) == 0),
        simple & (north * west * (east | south) == 0),
    ]
    mask = mask.copy()
    for removable in passes * 12:
        mask &= ~removable[ndimage.correlate(mask.astype(np.uint8), around, mode="constant")]
    return mask


def written(x, side, pen=None):
    """A row of MNIST as an image of this side. pen: the width in pixels to retrace it with."""
    image = Image.fromarray(np.uint8(255 * x.reshape(28, 28)))
    if pen:
        line = skeleton(np.asarray(image.resize((84, 84), Image.Resampling.BICUBIC)) > 100)
        distance = Image.fromarray(np.float32(ndimage.distance_transform_edt(~line) * side / 84))
        distance = np.asarray(distance.resize((side, side), Image.Resampling.BILINEAR))
        return Image.fromarray(np.uint8(255 * np.clip(pen / 2 + 0.8 - distance, 0, 1)))
    return image.resize((side, side), Image.Resampling.BICUBIC)


def page(rows, rng, side, pen=None, size=None):
    """Rows of digits as an image of their ink, unevenly spaced and sized, and a little tilted."""
    width, height = int(0.95 * side * max(map(len, rows))), int(1.2 * side * len(rows))
    size = size or tuple(int(length + side * rng.uniform(0.6, 2)) for length in (width, height))
    left, top = (
        rng.uniform(0.3, 0.7) * (a - b) for a, b in zip(size, (width, height), strict=True)
    )
    ink = Image.new("L", size)
    for i, row in enumerate(rows):
        for j, x in enumerate(row):
            digit = written(x, int(side * rng.uniform(0.85, 1.05)), pen)
            corner = np.array([left + 0.95 * side * j, top + 1.2 * side * i])
            ink.paste(255, tuple(np.int32(corner + side * rng.uniform(-0.04, 0.04, 2))), digit)
    return ink.rotate(rng.uniform(-3, 3), Image.Resampling.BILINEAR)


def photographed(ink, rng, side, chalk=False):
    """A JPEG with specks, blur, a slope of light, a shadow and grain, stored on its side."""
    ink = ink.copy()
    for _ in range(rng.integers(15)):
        x, y = (int(rng.integers(length)) for length in ink.size)
        speck = int(rng.integers(1, side // 30 + 2))
        ink.paste(255, (x, y, x + speck, y + speck))
    ink = np.float32(ink.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.2)))) / 255
    paper, pen = (
        (rng.uniform(30, 80), 230) if chalk else (rng.uniform(180, 250), rng.uniform(10, 110))
    )
    y, x = (np.float32(axis / len(ink)) for axis in np.ogrid[: ink.shape[0], : ink.shape[1]])
    a, b, c, d = rng.uniform(-1, 1, 4).tolist()
    slope = a * x / x.max() + b * y
    shadow = 1 + np.tanh(30 * (c * (x - x.mean()) + d * (y - 0.5)))
    light = (1 - 0.2 * (slope.max() - slope)) * (1 - rng.uniform(0, 0.2) * shadow)
    grey = light * (paper + (pen - paper) * ink)
    grey += rng.uniform(1, 5) * rng.standard_normal(ink.shape, dtype=np.float32)
    photo = Image.fromarray(np.uint8(np.clip(grey, 0, 255))).convert("RGB")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(photo.transpose(Image.Transpose.ROTATE_90), "JPEG", quality=85, exif=exif)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file


def picture(rows, rng, style):
    """A file that shows these rows of digits. Half of the time the pen is a thin one."""
    side = int(rng.integers(60, 160))
    ink = page(rows, rng, side, pen=rng.uniform(1.5, 4) if rng.random() < 0.5 else None)
    if style in ("photo", "chalk"):
        return photographed(ink, rng, side, chalk=style == "chalk")
    colour = tuple(rng.integers(160, size=3).tolist())
    drawing = Image.new("RGBA", ink.size, "white" if style == "drawing" else (0, 0, 0, 0))
    drawing.paste((*colour, 255), mask=ink)
    return saved(drawing, compress_level=1)
