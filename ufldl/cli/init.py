"""`ufldl init`: a learner's own copy of the course."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import click

from ufldl.classroom.syllabus import lessons_folder


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Copy the lessons and exercises into DIR. Files that are there already are left alone."""
    course = lessons_folder()
    notebooks = [*course.glob("*.ipynb"), *course.glob("exercises/*.ipynb")]
    copied = sum(_copy_if_absent(path, folder / path.relative_to(course)) for path in notebooks)
    click.echo(f"Copied {copied} notebooks to {folder}.")
    if copied < len(notebooks):
        click.echo(f"Left {len(notebooks) - copied} that were there already.")
    if missing := [name for name in ("jupyterlab", "ipywidgets", "pandas") if not find_spec(name)]:
        click.echo(f"To run them all, you also need: pip install {' '.join(missing)}")
    click.echo("Run `jupyter lab` in that folder, and open 00_start_here.ipynb.")


def _copy_if_absent(source: Path, target: Path) -> bool:
    if target.exists() or target.is_symlink():
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    # A copy that was cut short must not pass for the learner's work on the next run.
    partial = target.with_name(f".{target.name}.part")
    shutil.copyfile(source, partial)
    partial.rename(target)
    return True
