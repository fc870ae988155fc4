"""`ufldl init`: a learner's own copy of the course."""

from importlib.util import find_spec
from pathlib import Path

import click

from ufldl.classroom.syllabus import lessons_folder
from ufldl.files import write_new


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Copy the lessons and exercises into DIR. Files that are there already are left alone."""
    course = lessons_folder()
    notebooks = [*course.glob("*.ipynb"), *course.glob("exercises/*.ipynb")]
    copied = sum(write_new(folder / n.relative_to(course), n.read_bytes()) for n in notebooks)
    click.echo(f"Copied {copied} notebooks to {folder}.")
    if copied < len(notebooks):
        click.echo(f"Left {len(notebooks) - copied} that were there already.")
    if missing := [name for name in ("jupyterlab", "ipywidgets", "pandas") if not find_spec(name)]:
        click.echo(f"To run them all, you also need: pip install {' '.join(missing)}")
    click.echo("Run `jupyter lab` in that folder, and open 00_start_here.ipynb.")
