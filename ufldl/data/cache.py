"""The local copy of a published data set: checked at every use, and mended when it is wrong."""

import gzip
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ufldl.data.catalogue import FILES, Source
from ufldl.data.errors import DataError, tell, unreadable
from ufldl.data.folders import children, idx_paths, standard_name
from ufldl.data.idx import GZIP_MAGIC, IdxFile, open_idx
from ufldl.data.mirrors import Mirrors
from ufldl.data.transfer import Patience

ABANDONED_AFTER_SECONDS = 3600


@dataclass
class Survey:
    """The verified files by standard name, and what is wrong with each of the other candidates."""

    good: dict[str, IdxFile] = field(default_factory=dict)
    faults: dict[Path, str] = field(default_factory=dict)


def obtain(source: Source, home: Path, patience: Patience) -> dict[str, IdxFile]:
    """The four verified files. Only those that are missing or damaged are requested."""
    found = survey(source, home)
    folder = home / source.name
    mirrors = Mirrors(source, patience)
    try:
        for file in FILES:
            if file not in found.good:
                path = folder / f"{file}.gz"
                tell(f"Downloading {path}")
                body, content = mirrors.fetch(file)
                _store(body, path, content.digest)
                found.good[file] = replace(content, name=str(path))
                if path in found.faults:
                    tell(f"{found.faults.pop(path)} It has been fetched again.")
    except DataError as error:
        missing = [f"  {file}.gz" for file in FILES if file not in found.good]
        by_hand = f"If you can get these files another way, put them in {folder}"
        raise DataError(
            "\n".join([*found.faults.values(), str(error), by_hand, *missing])
        ) from None

    for path, fault in found.faults.items():
        tell(f"{fault} Using {found.good[str(standard_name(path))].name} instead.")
    return found.good


def survey(source: Source, home: Path) -> Survey:
    """Read and verify every local candidate, changing nothing."""
    found = Survey()
    try:
        paths = list(candidates(source, home))
    except OSError as error:
        raise unreadable(error) from None
    for path in paths:
        file = str(standard_name(path))
        try:
            content = open_idx(path)
            if content.digest == source.digests[file]:
                found.good.setdefault(file, content)
            elif path.parent != home:  # loose files may well belong to another set
                found.faults[path] = f"{path} is not {source.name}'s: its SHA-256 is wrong."
        except DataError as error:
            found.faults[path] = str(error)
    return found


def candidates(source: Source, home: Path) -> Iterator[Path]:
    """Files in home/mnist, however it is spelt (torchvision: FashionMNIST), or loose in home."""
    own_folder = re.compile(source.name.replace("-", "[-_ ]?"), re.IGNORECASE)
    for path in children(home):
        if standard_name(path) and path.is_file():
            yield path
        elif own_folder.fullmatch(path.name) or standard_name(path) or path.name == "raw":
            yield from idx_paths(path)


def _store(body: bytes, path: Path, digest: str) -> None:
    """Write under a private name, then rename: a kill or a rival never exposes half a file."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path.parent)
        with partial.open("xb") as stream:
            stream.write(body if body.startswith(GZIP_MAGIC) else gzip.compress(body, 1))
            stream.flush()
            os.fsync(stream.fileno())
        _install(partial, path, digest)
    except OSError as error:
        raise DataError(
            f"Cannot write {path}: {error.strerror}. UFLDL_DATA can name another folder."
        ) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _install(partial: Path, path: Path, digest: str) -> None:
    """Only a broken file is overwritten. A sound one with other content may be someone's data."""
    try:
        present = open_idx(path).digest
    except DataError:
        present = None
    if present == digest:  # another process was quicker
        return
    if present:
        kept = path.with_name(f"{path.name}.{secrets.token_hex(4)}.kept")
        with suppress(FileNotFoundError):
            path.rename(kept)
            tell(f"{path} held other data, which is now in {kept.name}.")
    partial.replace(path)


def _remove_abandoned(folder: Path) -> None:
    """Clear up after a process that was killed while it wrote."""
    for partial in folder.glob(".*-ubyte.gz.*.part"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                partial.unlink()
