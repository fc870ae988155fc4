"""`ufldl assign` and `ufldl grade`: the instructor's two commands."""

from importlib.util import find_spec
from pathlib import Path

import click

from ufldl.classroom.syllabus import find_lesson

course_option = click.option(
    "--course",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The course folder.",
)
positive = click.FloatRange(min=0, min_open=True)


@click.command()
@click.argument("lessons", metavar="LESSON...", nargs=-1, required=True)
@course_option
def assign(lessons: tuple[str, ...], course: Path) -> None:
    """Make lessons into assignments of an nbgrader course.

    A LESSON is a number (5), a word of its name (softmax), or the path of your own notebook.
    """
    _require_extra()
    from ufldl.classroom.grading.assign import assign_lessons

    for assignment in assign_lessons([find_lesson(lesson) for lesson in lessons], course):
        click.echo(assignment)


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@course_option
@click.option("--assignment", help="Which assignment this is.  [default: told from the notebooks]")
@click.option(
    "--seconds", default=10, type=positive, show_default=True, help="Time limit for one check."
)
@click.option(
    "--megabytes", default=1024, type=positive, show_default=True, help="Memory limit for one."
)
@click.option(
    "--zip-encoding", default="utf-8", show_default=True, help="Of the file names in an old zip."
)
@click.option("--force", is_flag=True, help="Grade unchanged submissions again too.")
def grade(
    submissions: Path,
    course: Path,
    assignment: str | None,
    seconds: float,
    megabytes: float,
    zip_encoding: str,
    force: bool,
) -> None:
    """Grade submissions, and write a CSV of marks and feedback pages.

    SUBMISSIONS is a folder of notebooks, a folder with a folder for each student,
    a zip from Canvas or Moodle, or one notebook. It is only read.
    """
    _require_extra()
    from ufldl.classroom.grading.batch import grade_batch
    from ufldl.classroom.grading.sandbox import Limits

    limits = Limits(seconds, megabytes)
    for line in grade_batch(submissions, course, limits, assignment, zip_encoding, force):
        click.echo(line)


def _require_extra() -> None:
    if not (find_spec("nbgrader") and find_spec("psutil")):
        raise click.ClickException(
            'This command needs the classroom extra. In your clone, run: pip install ".[classroom]"'
        )
