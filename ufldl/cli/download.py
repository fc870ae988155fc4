"""`ufldl download`, which the download scripts in data_scripts/ also run."""

from pathlib import Path

import click

from ufldl import data
from ufldl.data.catalogue import SOURCES

EPILOG = """Files are verified, and those already there are not requested again. UFLDL_MIRROR names
a server to use in place of the public mirrors. HTTPS_PROXY, HTTP_PROXY and NO_PROXY are honoured.
"""


@click.command(epilog=EPILOG)
@click.argument("name", type=click.Choice(list(SOURCES), case_sensitive=False), default="mnist")
@click.option(
    "--to",
    "home",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where to make the data set's folder.  [default: UFLDL_DATA, or else your cache folder]",
)
def download(name: str, home: Path | None) -> None:
    """Download a data set (MNIST, unless you name another)."""
    click.echo(f"{name} is complete and verified, in {data.download(name, home)}")
