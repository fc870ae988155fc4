"""Writing a file so that an interruption leaves either the old one or the new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """A stream whose contents become `path`, all at once, if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Each writer has its own draft. tempfile's would be unreadable to others on a shared disk.
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, contents: str | bytes) -> None:
    with writing_whole(path) as stream:
        stream.write(contents.encode() if isinstance(contents, str) else contents)
