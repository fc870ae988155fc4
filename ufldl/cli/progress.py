"""`ufldl progress`: how far a learner has come."""

import json
from pathlib import Path

import click


@click.command()
@click.argument(
    "folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--json", "as_json", is_flag=True, help="Print the names in each state, as JSON.")
def progress(folder: Path, as_json: bool) -> None:
    """Show which exercises pass, which fail and what comes next, from the notebooks as saved."""
    from ufldl.classroom.progress import progress as progress_in

    found = progress_in(folder)
    click.echo(json.dumps(found.names()) if as_json else found)
