"""How the data package reports trouble."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class DataError(Exception):
    """Data is missing, damaged or not what it claims to be. The message is meant for the user."""


@contextmanager
def reading() -> Iterator[None]:
    """Around a block or as a decorator: a file that cannot be read becomes a DataError."""
    try:
        yield
    except OSError as error:
        name = error.filename or "A data file"
        raise DataError(f"{name} cannot be read: {error.strerror}.") from None


def tell(message: str) -> None:
    """Say something on stderr, which Jupyter highlights and which keeps JSON output clean."""
    print(message, file=sys.stderr)
