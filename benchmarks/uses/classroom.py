"""The instructor's commands, each in a new process, on mock downloads from Canvas."""

from itertools import count
from zipfile import ZipFile

from benchmarks.commands import ufldl
from tests.classroom.grading.students import RIGHT, WRONG_SIGN, Copy

_file_numbers = count(1000)


def download(folder, students, name="week1"):
    """A zip in which each student has code of their own, and one in four a mistake."""
    course, path = folder / "course", folder / f"{next(_file_numbers)}.zip"
    handout = course / "release" / name / f"{name}.ipynb"
    if not handout.exists():
        ufldl("assign", 5, "--course", course, "--name", name, "--only", ",".join(RIGHT))
    with ZipFile(path, "w") as archive:
        for student in range(students):
            answer = RIGHT["softmax_cost"] if student % 4 else WRONG_SIGN
            number = next(_file_numbers)
            copy = Copy(handout).answer("softmax_cost", answer.replace("slope", f"slope{number}"))
            archive.writestr(f"student_{100 + student}_{number}_{name}.ipynb", copy.bytes())
    return path


def grade(folder, *arguments):
    ufldl("grade", *arguments, "--course", folder / "course")


def assign(scale, folder):
    """`ufldl assign --name`, 2 lessons."""
    yield lambda: ufldl("assign", *range(1, 1 + 2 * scale), "--course", folder, "--name", "all")


def first_grading(scale, folder):
    """`ufldl grade`, 30 students."""
    uploads = download(folder, 30 * scale)
    yield lambda: grade(folder, uploads)


def grading_again(scale, folder):
    """The same, again, with nothing new."""
    grade(folder, download(folder, 30 * scale))
    yield lambda: grade(folder)


def extension(scale, folder):
    """`ufldl extend`, 30 students."""
    grade(folder, download(folder, 30 * scale))
    course = "--course", folder / "course"
    ufldl("assign", "week1", *course, "--due", "2027-03-01")
    yield lambda: ufldl("extend", 100, *course, "--assignment", "week1", "--due", "2027-03-08")


def many_downloads(scale, folder):
    """`ufldl grade`, 30 students, after 1 earlier download."""
    for _ in range(scale):
        grade(folder, download(folder, 30))
    uploads = download(folder, 30)
    yield lambda: grade(folder, uploads)


def late_in_the_term(scale, folder):
    """`ufldl grade`, 30 students, after 1 other assignment."""
    for week in range(scale):
        grade(folder, download(folder, 30, f"week{week}"))
    uploads = download(folder, 30, "last")
    yield lambda: grade(folder, uploads)


USES = [assign, first_grading, grading_again, extension, many_downloads, late_in_the_term]
