"""Images and labels in one file: NumPy's .npz, MATLAB's .mat, or a CSV."""

import csv
import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import scipy

from ufldl.data.assembly import Part
from ufldl.data.errors import DataError, tell
from ufldl.data.idx import MAX_BYTES

LABEL_HEADINGS = {"label", "labels", "class", "digit", "target", "y"}
MAX_LINE = 10**7


def read_file(path: Path) -> list[Part]:
    """The training part, and the test part if the file has one."""
    reader, advice = READERS[path.suffix.lower()]
    _refuse_past_limit(path, path.stat().st_size)
    try:
        return reader(path)
    except (ValueError, EOFError, csv.Error, zlib.error, zipfile.BadZipFile) as error:
        cause = str(error).split("; use `usecols`")[0].rstrip(".")
        raise DataError(f"{path} cannot be read: {cause[:200]}. {advice}") from None


def _npz(path: Path) -> list[Part]:
    """Keras's x_train, y_train, x_test and y_test, or plain X and y."""
    with zipfile.ZipFile(path) as archive:
        _refuse_past_limit(path, sum(member.file_size for member in archive.infolist()))
    with np.load(path) as arrays:
        return [Part(str(path), arrays[X], arrays[y]) for X, y in _pairs(path, arrays)]


def _mat(path: Path) -> list[Part]:
    """X and y as MATLAB's users keep them: pixels in column order, and the digit 0 as label 10."""
    try:
        shapes = {name: shape for name, shape, _ in scipy.io.whosmat(path)}
        _refuse_past_limit(path, sum(8 * math.prod(shape) for shape in shapes.values()))
        arrays = scipy.io.loadmat(path)
    except (scipy.io.matlab.MatReadError, NotImplementedError, OSError, IndexError) as error:
        raise ValueError(error) from None
    parts = []
    for images, labels in _pairs(path, shapes):
        X, y = arrays[images], arrays[labels].squeeze()
        if len(X) != y.size == X.shape[-1]:  # one image a column
            X = np.moveaxis(X, -1, 0)
        side = math.isqrt(X.shape[1])
        if X.shape[1:] == (side**2,):
            X = X.reshape(-1, side, side).transpose(0, 2, 1)
        if X.dtype.kind == "f" and X.min() > -0.25 and X.max() < 1.25:
            X = X.clip(0, 1)  # Coursera's digits were resized, and overshoot a little
        parts.append(Part(str(path), X, y))
    if set(parts[0].labels.ravel().tolist()) == set(range(1, 11)):
        tell(f"The labels in {path} run from 1 to 10, so 10 is read as the digit 0.")
        parts = [part._replace(labels=part.labels % 10) for part in parts]
    return parts


def _csv(path: Path) -> list[Part]:
    """A label and a square image on each line, as on Kaggle. The headings are optional."""
    with path.open(encoding="utf-8-sig") as file:
        first = [cell.strip().lower() for cell in next(csv.reader([file.readline(MAX_LINE)]))]
        label = next((i for i, heading in enumerate(first) if heading in LABEL_HEADINGS), None)
        pixels = _numbered(first) or [i for i in range(len(first)) if i != (label or 0)]
        if label is None:
            if len(first) > 1 and first[0][:1].isalpha():
                raise ValueError("no column is headed 'label'")
            file.seek(0)
        if len(pixels) < 4 or math.isqrt(len(pixels)) ** 2 != len(pixels):
            raise ValueError(f"its first line has {len(first)} column{'s' * (len(first) != 1)}")
        lines = (line for line in file if line.strip(", \t\n"))  # spreadsheets leave empty rows
        with warnings.catch_warnings(action="ignore"):  # of an empty table, which is refused later
            table = np.loadtxt(lines, np.float32, None, ",", quotechar='"', ndmin=2)
    if table.shape[1] != len(first) or len(table) == 0:
        raise ValueError(f"no lines of {len(first)} values follow the headings")
    return [Part(str(path), table[:, pixels], table[:, label or 0])]


def _numbered(headings: list[str]) -> list[int]:
    """The columns with such headings as pixel12 or 3x14, in the order of those numbers."""
    numbers = {
        i: [int(number) for number in re.findall(r"\d+", heading)]
        for i, heading in enumerate(headings)
        if re.fullmatch(r"(pixel[ _]?|\d+x)\d+", heading)
    }
    return sorted(numbers, key=lambda i: numbers[i])


def _pairs(path: Path, names: Iterable[str]) -> list[tuple[str, str]]:
    """The names of the images and of the labels, for training and then for testing."""
    spelt = {name.lower().replace("_", ""): name for name in names}
    parts = ["train" if "xtrain" in spelt else "", *["test"] * ("xtest" in spelt)]
    if not all(letter + part in spelt for part in parts for letter in "xy"):
        raise DataError(
            f"{path} holds {', '.join(spelt.values()) or 'nothing'}. It should hold X and y, or"
            " x_train, y_train, x_test and y_test."
        )
    return [(spelt["x" + part], spelt["y" + part]) for part in parts]


def _refuse_past_limit(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{path} holds {size / 2**30:.1f} GiB, which is past the limit of 1 GiB.")


READERS: dict[str, tuple[Callable[[Path], list[Part]], str]] = {
    ".npz": (_npz, "It should be a whole file from `np.savez`, holding arrays of numbers."),
    ".mat": (_mat, "In MATLAB or Octave, save it with the option -v7."),
    ".csv": (
        _csv,
        "It should be UTF-8 text with commas, and on each line a label and then the pixels of a"
        " square image, all as numbers: 785 columns for MNIST, with no title or totals.",
    ),
}
