"""`ufldl download`, which the download scripts in data_scripts/ also run."""

from pathlib import Path

import click

from ufldl import data
from ufldl.data.catalogue import SOURCES

EPILOG = """Files are verified, and those already there are not requested again. UFLDL_MIRROR names
a server to use in place of the public mirrors. HTTPS_PROXY, HTTP_PROXY and NO_PROXY are honoured.
"""

destination = click.option(
    "--to",
    "home",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where to make the data set's folder.  [default: UFLDL_DATA, or else your cache folder]",
)


@click.command(epilog=EPILOG)
@click.argument("name", type=click.Choice(list(SOURCES), case_sensitive=False), default="mnist")
@destination
def download(name: str, home: Path | None) -> None:
    """Download a data set (MNIST, unless you name another)."""
    _download_and_report(name, home)


def script_for(name: str) -> click.Command:
    """The same command for one data set, to run on its own."""

    @click.command(help=f"Download {name}.", epilog=EPILOG)
    @destination
    def script(home: Path | None) -> None:
        _download_and_report(name, home)

    return script


def _download_and_report(name: str, home: Path | None) -> None:
    try:
        folder = data.download(name, home)
    except data.DataError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"{name} is complete and verified, in {folder}")
