"""Data sets by name or by folder."""

import os
from pathlib import Path

from ufldl.data import cache
from ufldl.data.assembly import assemble
from ufldl.data.catalogue import FILES, MNIST, SOURCES, Source, data_home
from ufldl.data.dataset import Dataset
from ufldl.data.errors import DataError, reading, tell
from ufldl.data.folders import read_folder
from ufldl.data.mirrors import HURRIED, PATIENT
from ufldl.data.shipped import MNIST_SAMPLE

SAMPLE = "mnist-sample"


def load(name_or_folder: str | os.PathLike[str] = "mnist") -> Dataset:
    """Load "mnist", "fashion-mnist", "mnist-sample" or a folder of MNIST-format files.

    The first two are downloaded if need be. You get the set that you ask for, or a DataError.
    """
    if name_or_folder == SAMPLE:
        return assemble(read_folder(MNIST_SAMPLE), SAMPLE)
    if isinstance(name_or_folder, str) and name_or_folder in SOURCES:
        return assemble(cache.obtain(SOURCES[name_or_folder], data_home(), PATIENT), name_or_folder)
    return _load_folder(Path(name_or_folder).expanduser())


def load_or_sample() -> Dataset:
    """Full MNIST if it is here or can be had promptly; otherwise the sample, with a notice."""
    try:
        return assemble(cache.obtain(MNIST, data_home(), HURRIED), MNIST.name)
    except DataError as error:
        sample = load(SAMPLE)
        rule = "=" * 79
        tell(
            f"{rule}\nUSING THE SAMPLE, NOT FULL MNIST. Results will differ from the course's.\n"
            f"{sample}\n\n{error}\n\n"
            f"To get all of MNIST, run `ufldl download`, which waits longer.\n{rule}"
        )
        return sample


def download(name: str = "mnist", home: str | os.PathLike[str] | None = None) -> Path:
    """Fetch whatever is missing or damaged into home/name, and return the data's folder.

    home defaults to UFLDL_DATA, or else the user's cache folder.
    """
    root = data_home() if home is None else Path(home).expanduser()
    files = cache.obtain(_source(name), root, PATIENT)
    return Path(os.path.commonpath([content.name for content in files.values()]))


def is_present(name: str) -> bool:
    """Whether `load(name)` would succeed without the network. Makes no request."""
    return name == SAMPLE or len(cache.survey(_source(name), data_home())[0]) == len(FILES)


def _source(name: str) -> Source:
    if name not in SOURCES:
        raise DataError(f"{name!r} is not a data set to download. Choose {' or '.join(SOURCES)}.")
    return SOURCES[name]


@reading()
def _load_folder(folder: Path) -> Dataset:
    if folder.is_file():
        raise DataError(f"{folder} is a file. Name the folder with the four unpacked files.")
    if not folder.is_dir():
        names = ", ".join([*SOURCES, SAMPLE])
        raise DataError(f"{folder} is neither a folder nor one of the data sets {names}.")
    # Named by its whole path: a folder called mnist need not hold MNIST.
    return assemble(read_folder(folder), str(folder.resolve()))
