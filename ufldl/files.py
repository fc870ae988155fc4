"""Writing a file so that an interruption leaves either the old one or the new one."""

from pathlib import Path


def write_whole(path: Path, contents: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    draft.replace(path)


def write_new(path: Path, contents: str | bytes) -> bool:
    """Write the file unless something has its name already, and say whether it was written."""
    if is_new := not (path.exists() or path.is_symlink()):
        write_whole(path, contents)
    return is_new
