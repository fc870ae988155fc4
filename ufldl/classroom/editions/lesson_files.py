"""Where the lessons are, and which one a number or a word means."""

from collections.abc import Sequence
from pathlib import Path

NUMBERED = "[0-9][0-9]_*.ipynb"


def lessons_folder() -> Path:
    """The worked lessons: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    installed = package / "course"
    return installed if installed.is_dir() else package.parent / "notebooks"


def all_lessons() -> list[Path]:
    """The course's lessons, in order."""
    return sorted(lessons_folder().glob(NUMBERED))


def find_lesson(query: str) -> Path:
    """The lesson meant by a path, a number ("5"), a stem or a word of one ("softmax")."""
    path = Path(query)
    if path.suffix == ".ipynb" or len(path.parts) > 1:  # a file is never matched by a word
        for notebook in path, lessons_folder() / path:
            if notebook.suffix == ".ipynb" and notebook.is_file():
                return notebook
        raise ValueError(f"There is no notebook at {path}.")
    stem = match_name(query, [lesson.stem for lesson in all_lessons()], "lesson")
    return lessons_folder() / f"{stem}.ipynb"


def match_name(query: str, names: Sequence[str], kind: str) -> str:
    """The one name of the form 05_softmax_regression that the query picks out."""
    if query in names:
        return query
    words = query.removesuffix(".ipynb").lower().replace("-", "_").replace(" ", "_")
    if words.isdigit():
        words = words.zfill(2)
    matches = [name for name in names if f"_{words}_" in f"_{name.lower().replace('-', '_')}_"]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ValueError(f"{query!r} fits more than one {kind}: {', '.join(matches)}.")
    raise ValueError(f"No {kind} is called {query!r}. Choose from: {', '.join(names)}.")
