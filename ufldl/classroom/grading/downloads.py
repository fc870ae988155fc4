"""Whose file is whose, in a folder or a zip as a learning platform hands it over.

Nothing is unpacked: files are read into memory, so no path in a zip is ever written to.
"""

import hashlib
import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

MAX_MEGABYTES = 50
MAX_ZIPPED_FILES = 200
MAX_UNZIPPED_MEGABYTES = 200

CANVAS = re.compile(r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d{3,})_\d{3,}_(?P<file>.+)")
MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")

# RuntimeError is how zipfile reports a password or an unknown compression method.
DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class File:
    """A submitted file, which is opened only when it is read."""

    parts: tuple[str, ...]
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.parts[-1]

    def read(self) -> bytes:
        """The contents, or a ValueError that says why not."""
        try:
            with self.open() as stream:
                contents = stream.read(MAX_MEGABYTES * 2**20 + 1)
        except DAMAGE as error:
            raise ValueError(f"{self.name} cannot be read ({error}).") from error
        if len(contents) > MAX_MEGABYTES * 2**20:
            raise ValueError(f"{self.name} is larger than {MAX_MEGABYTES} MB.")
        return contents


@dataclass
class Student:
    """One student and everything that they handed in."""

    id: str
    name: str
    platform_id: str = ""
    late: bool = False
    files: list[File] = field(default_factory=list)


@contextmanager
def open_submissions(
    path: Path, assignments: Sequence[str], zip_encoding: str
) -> Iterator[list[Student]]:
    """The students in a folder, a zip or a single file, in order of id."""
    if path.is_dir():
        empty = [Student(safe_id(name), name) for name in _folder_names(path)]
        yield _students(_folder_files(path), assignments, empty)
    elif path.suffix.lower() == ".zip":
        with _open_zip(path, zip_encoding) as archive:
            yield _students(_zip_files(archive), assignments, [])
    else:
        yield _students(
            [File((_readable(path.name),), partial(_open_plain, path.resolve()))], assignments, []
        )


def unzipped(file: File) -> list[File]:
    """The files in a zip that a student made, or else the file itself."""
    if not file.name.lower().endswith(".zip"):
        return [file]
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.read()))
    except DAMAGE as error:
        raise ValueError(f"{file.name} is not a zip that can be read.") from error
    if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED_MEGABYTES * 2**20:
        raise ValueError(f"{file.name} unpacks to more than {MAX_UNZIPPED_MEGABYTES} MB.")
    if len(files := _zip_files(archive)) > MAX_ZIPPED_FILES:
        raise ValueError(f"{file.name} holds more than {MAX_ZIPPED_FILES} files.")
    return files


def safe_id(name: str) -> str:
    """The name if it is harmless as a folder, in a URL and in formgrader; else a form that is."""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in " ._-" else "_" for c in name)
    kept = kept.strip(" .-")
    if kept == name and 0 < len(name) <= 57:
        return name
    return f"{kept[:50]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"  # ids stay distinct


def _students(files: list[File], assignments: Sequence[str], empty: list[Student]) -> list[Student]:
    if _in_one_wrapping_folder(files, assignments):
        return _students([replace(f, parts=f.parts[1:]) for f in files], assignments, [])
    students: dict[str, Student] = {}
    for file in files:
        owner, own_name = _owner(file.parts)
        student = students.setdefault(owner.id, owner)
        student.files.append(replace(file, parts=own_name))
    # A folder with nothing in it is still a student, who must not drop off the list.
    used = {file.parts[0] for file in files}
    students = {s.id: s for s in empty if s.name not in used} | students
    return [students[key] for key in sorted(students)]


def _owner(parts: tuple[str, ...]) -> tuple[Student, tuple[str, ...]]:
    """The student who owns a path, and the path as that student had it."""
    first, rest = parts[0], parts[1:]
    if match := MOODLE.fullmatch(first) or (None if rest else CANVAS.fullmatch(first)):
        name, number, late = match["name"], match["id"], bool(match.groupdict().get("late"))
        return Student(safe_id(f"{name}_{number}"), name, number, late), rest or (match["file"],)
    name = first if rest else re.sub(r"(\.ipynb)?\.\w+$", "", first)
    return Student(safe_id(name), name), rest or parts


def _in_one_wrapping_folder(files: list[File], assignments: Sequence[str]) -> bool:
    """Whether all the files are in one folder that is a class's, and not one student's."""
    if len({file.parts[0] for file in files}) != 1 or any(len(f.parts) == 1 for f in files):
        return False
    entries = {file.parts[1] for file in files}
    if any(MOODLE.fullmatch(entry) or CANVAS.fullmatch(entry) for entry in entries):
        return True
    notebooks = {f.parts[1] for f in files if f.name.lower().endswith((".ipynb", ".zip"))}
    own_work = any(entry.startswith(tuple(assignments)) for entry in entries)
    return len(notebooks) > 1 and not own_work and not MOODLE.fullmatch(files[0].parts[0])


def _folder_names(folder: Path) -> list[str]:
    names = [_readable(path.name) for path in folder.iterdir() if path.is_dir()]
    return [name for name in names if not _is_clutter((name,))]


def _folder_files(folder: Path) -> list[File]:
    paths = sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    files = [
        File(tuple(map(_readable, path.relative_to(folder).parts)), partial(_open_plain, path))
        for path in paths
    ]
    return [file for file in files if not _is_clutter(file.parts)]


def _open_plain(path: Path) -> IO[bytes]:
    if path.is_symlink():  # it could point at someone else's work
        raise OSError("it is a link, and links are not followed")
    return path.open("rb")


def _open_zip(path: Path, encoding: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path, metadata_encoding=encoding)
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} is not a whole zip file. Download it again.") from error
    except (UnicodeDecodeError, LookupError) as error:
        raise ValueError(
            f"The names in {path} cannot be read as {encoding}. Give their encoding with "
            "--zip-encoding: gbk from Chinese Windows, cp850 from Western European Windows."
        ) from error


def _zip_files(archive: zipfile.ZipFile) -> list[File]:
    files = []
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        steps = [_readable(step) for step in re.split(r"[/\\]", member.filename)]
        parts = tuple(step for step in steps if step not in ("", ".", ".."))
        if parts and steps[-1] and not _is_clutter(parts):
            files.append(File(parts, partial(archive.open, member)))
    return files


def _readable(name: str) -> str:
    """The name without control codes, and in one spelling: macOS stores accents separately."""
    shown = (ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    return unicodedata.normalize("NFC", "".join(shown))


def _is_clutter(parts: tuple[str, ...]) -> bool:
    made_by_tools = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
    return any(part.startswith(".") or part in made_by_tools for part in parts)
