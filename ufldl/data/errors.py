"""How the data package reports trouble."""

import sys


class DataError(Exception):
    """Data is missing, damaged or not what it claims to be. The message is meant for the user."""


def unreadable(error: OSError) -> DataError:
    return DataError(f"{error.filename or 'A data file'} cannot be read: {error.strerror}.")


def tell(message: str) -> None:
    """Say something on stderr, which Jupyter highlights and which keeps JSON output clean."""
    print(message, file=sys.stderr)
