"""The course folder: nbgrader's usual layout, and one file of ours with the secret seed."""

import hmac
import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from ufldl.classroom.checker.checking import check
from ufldl.classroom.exercise import Function
from ufldl.files import write_whole

FORMAT = 1
"""The version of ufldl.json, of the records in grades/, and of our metadata in the notebooks."""

SETTINGS = "ufldl.json"
NBGRADER_CONFIG = """\
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = {course_id!r}

# Without this, `nbgrader autograde` gives a silent 0 to a student who deletes a test cell.
c.OverwriteCells.add_missing_cells = True
"""


@dataclass(frozen=True)
class Course:
    root: Path
    seed: str

    @classmethod
    def open(cls, root: Path) -> "Course":
        path = root / SETTINGS
        if not path.is_file():
            raise ValueError(f"{root} is not a course: it has no {SETTINGS}. Run `ufldl assign`.")
        try:
            settings = json.loads(path.read_bytes())
            version = settings["format"]
            seed = str(settings["seed"]) if version == FORMAT else ""
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"{path} is damaged. Restore it from a backup.") from error
        if version != FORMAT:
            raise ValueError(
                f"{root} is a course of format {version}, and this ufldl reads format {FORMAT}. "
                "Install the version that made it."
            )
        return cls(root.resolve(), seed)

    @classmethod
    def create(cls, root: Path) -> "Course":
        """Open the course, first adding whichever of its two settings files it lacks."""
        if not (root / SETTINGS).exists():
            settings = {"format": FORMAT, "seed": secrets.token_hex(32)}
            write_whole(root / SETTINGS, json.dumps(settings, indent=2) + "\n")
            (root / SETTINGS).chmod(0o600)
        course = cls.open(root)
        if not (config := root / "nbgrader_config.py").exists():
            course_id = re.sub(r"[^\w-]", "_", course.root.name)
            write_whole(config, NBGRADER_CONFIG.format(course_id=course_id))
        return course

    def secret(self, assignment: str) -> str:
        """One assignment's seed. Student code runs near it, so it must not give away the next."""
        return hmac.new(self.seed.encode(), assignment.encode(), "sha256").hexdigest()


def hidden_test(function: Function, name: str, assignment: str) -> None:
    """The test that plain `nbgrader autograde` runs, in a folder somewhere inside the course.

    It fetches the seed itself because nbgrader's feedback pages show the text of hidden tests.
    """
    root = next((folder for folder in Path.cwd().parents if (folder / SETTINGS).is_file()), None)
    if root is None:
        raise FileNotFoundError(f"Hidden tests run only inside a course, where {SETTINGS} is.")
    report = check(function, name, secret=Course.open(root).secret(assignment))
    if not report.passed:
        raise AssertionError(report.message)
