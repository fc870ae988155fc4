"""Finding the four files of an MNIST-format set, under the names that people really have."""

import re
from collections.abc import Iterator
from pathlib import Path

from ufldl.data.catalogue import FILES, PAIRS
from ufldl.data.errors import DataError
from ufldl.data.idx import IdxFile, open_idx

FILE_NAME = re.compile(
    r"""(\w[\w-]*[-_])?                             # EMNIST's prefix: emnist-digits-
        (train|t10k|test) [-_.] (images|labels)
        [-_.] idx\d [-_.] ubyte                     # Kaggle and 7-Zip write images.idx3
        (?:\ ?\(\d+\))? (?:\.gz)?                   # a browser numbers a second download
    """,
    re.IGNORECASE | re.VERBOSE,
)
INNER_FOLDER = r"raw|.*mnist.*"  # as archives and torchvision make them
MAX_DEPTH = 3  # enough for MNIST/raw/FILE/FILE


def standard_name(path: Path) -> str | None:
    """Which of the four files this is, going by its name."""
    match = FILE_NAME.fullmatch(path.name)
    if not match:
        return None
    images, labels = PAIRS[match[2].lower() != "train"]
    return images if match[3].lower() == "images" else labels


def role_of(path: Path) -> str | None:
    """Whether a name such as mnist_train.csv or Testing says "train", "test" or "val"."""
    match = re.search(
        r"(?<![a-z])(train|test|val)(ing|id|idation)?(set|data|images)?(?![a-z])", path.stem.lower()
    )
    return match and match[1]


def children(folder: Path) -> list[Path]:
    """What a folder holds, without hidden files. A folder that does not exist holds nothing."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    except (FileNotFoundError, NotADirectoryError):
        return []


def idx_paths(folder: Path, inner: str = INNER_FOLDER, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """The files with a fitting name, here and below each folder that matches `inner`."""
    for path in children(folder):
        if standard_name(path) and path.is_file():
            yield path
        elif depth and (standard_name(path) or re.fullmatch(inner, path.name.lower())):
            yield from idx_paths(path, INNER_FOLDER, depth - 1)


def read_folder(folder: Path, like: Path | None = None) -> dict[str, IdxFile]:
    """The four files, by standard name. like: one of them, to choose among sets by its prefix."""
    paths = [path for path in idx_paths(folder) if not like or _prefix(path) == _prefix(like)]
    candidates = {file: [path for path in paths if standard_name(path) == file] for file in FILES}
    if missing := [file for file in FILES if not candidates[file]]:
        archives = [path.name for path in children(folder) if path.suffix.lower() == ".zip"]
        advice = f" If they are in {archives[0]}, unpack it first." if archives else ""
        raise DataError(f"{folder} lacks {', '.join(missing)} (with or without .gz).{advice}")
    return {file: _read_copies(candidates[file]) for file in FILES}


def _prefix(path: Path) -> str:
    return FILE_NAME.sub(r"\1", path.name).lower()


def _read_copies(paths: list[Path]) -> IdxFile:
    """Kaggle and torchvision keep two copies of each file. They must agree."""
    try:
        first = open_idx(paths[0])
        if any(open_idx(other).digest != first.digest for other in paths[1:]):
            raise DataError("Their contents differ.")
    except DataError as error:
        if len(paths) == 1:
            raise
        names = " and ".join(map(str, paths))
        advice = "Keep one, or name a file of the set that you want."
        raise DataError(f"{names} are candidates for one file. {error} {advice}") from None
    return first
