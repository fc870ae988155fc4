"""Trained models as files: one .npz of arrays, with a JSON account of how they fit together.

A file only names its classes. Loading looks each name up among those allowed here and those
that the caller supplies, so a file can neither import anything nor run code of its own.
"""

import json
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ufldl.files import writing_whole

FORMAT = 1
ACCOUNT = "ufldl"  # the entry that holds the JSON
MOST_BYTES = 4_000_000_000

_allowed: dict[str, Any] = {}


def _name(thing: Any) -> str:
    return thing.__name__ if isinstance(thing, type) else thing.name


def _holds_functions(thing: Any) -> bool:
    """Such a thing, an activation for one, is saved as its name alone."""
    state = getattr(thing, "__dict__", {})
    return "name" in state and any(map(callable, state.values()))


def allow(*things: Any) -> None:
    """Let files name these classes, or these holders of functions, such as an activation."""
    for thing in things:
        if _allowed.setdefault(_name(thing), thing).__module__ != thing.__module__:
            raise TypeError(f"Two things that can be saved are called {_name(thing)}.")
        _allowed[_name(thing)] = thing  # the newer, if its module has been reloaded


class Saveable:
    """Gives a dataclass `save`. Its name and its fields' names are part of the file format."""

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("ufldl."):
            allow(cls)

    def save(self, path: str | PathLike[str]) -> None:
        """Write this to one .npz file, from which `ufldl.load_model` restores it exactly.

        path: the file's name, used as given. An earlier model there is replaced, but no other file.
        """
        path, writer = Path(path).expanduser(), _Writer()
        account = json.dumps({"format": FORMAT, "model": writer.describe(self)})
        if sum(array.nbytes for array in writer.arrays.values()) > MOST_BYTES:
            raise ValueError(f"A saved model holds at most {MOST_BYTES / 1e9:g} GB.")
        require_room_for_model(path)
        writer.arrays[ACCOUNT] = np.bytes_(account)
        with writing_whole(path) as stream:
            np.savez(stream, **writer.arrays)


class Unpacks(Saveable):
    """Also acts as the tuple of the attributes named in `parts`: W, costs = ica.fit(X, k)."""

    parts: ClassVar[tuple[str, ...]]

    def __getitem__(self, index: int | slice) -> Any:
        return tuple(getattr(self, name) for name in self.parts)[index]

    def __iter__(self) -> Any:
        return iter(self[:])

    def __len__(self) -> int:
        return len(self.parts)


def require_room_for_model(path: Path) -> None:
    """Refuse a path that holds anything but an earlier model, such as the training data."""
    if path.is_dir() or (path.exists() and path.stat().st_size and not _is_model(path)):
        raise FileExistsError(f"{path} exists, and is not a saved model. Choose another name.")


def read_model(path: Path, own: Iterable[Any]) -> Any:
    """What was saved at path. `own` holds the caller's own classes and activations."""
    things = own if isinstance(own, Iterable) else [own]
    kinds = [x if isinstance(x, type) or _holds_functions(x) else type(x) for x in things]
    with path.open("rb") as stream:
        if not _is_model(path):
            raise ValueError(f"{path} is not a model saved by ufldl, or has been cut short.")
        try:
            with np.load(stream, allow_pickle=False) as archive:
                if sum(entry.file_size for entry in archive.zip.infolist()) > 1.1 * MOST_BYTES:
                    raise _Refusal(f"it is past the limit of {MOST_BYTES / 1e9:g} GB.")
                account = json.loads(archive[ACCOUNT].item())
                if account["format"] > FORMAT:
                    raise _Refusal(
                        f"it has format {account['format']}, and this ufldl reads up to "
                        f"{FORMAT}. Upgrade ufldl."
                    )
                return _rebuild(account["model"], archive, {_name(kind): kind for kind in kinds})
        except _Refusal as refusal:
            raise ValueError(f"{path} cannot be loaded: {refusal}") from None
        except Exception as error:  # damage can surface in zipfile, NumPy, json or a constructor
            raise ValueError(f"{path} is damaged: {error}") from error


class _Refusal(Exception):
    """A sound file that cannot be loaded here."""


class _Writer:
    """Describes a value in JSON's terms, and collects its arrays and whatever is not ufldl's."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self.own: dict[str, Any] = {}

    def describe(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.hasobject:
            return {"objects": self.describe(value.tolist())}
        if isinstance(value, np.ndarray | np.generic):
            key = f"array{len(self.arrays)}"
            self.arrays[key] = np.array(value, order="K")  # the layout affects later rounding
            return {"array" if isinstance(value, np.ndarray) else "scalar": key}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, list | tuple):
            return {"list" if isinstance(value, list) else "tuple": [*map(self.describe, value)]}
        if isinstance(value, Mapping):
            return {"dict": [[*map(self.describe, pair)] for pair in value.items()]}
        if is_dataclass(value) and type(value) in _allowed.values():
            state = {
                field.name: getattr(value, field.name) for field in fields(value) if field.init
            }
        elif is_dataclass(value) or isinstance(value, Saveable):
            state = vars(value)
        else:
            raise TypeError(
                f"The model holds {value!r}, which cannot be saved. A model may hold numbers, "
                "text, arrays, lists, dicts, dataclasses, layers and activations."
            )
        if _holds_functions(value):
            return self._reference(value)
        state = {name: self.describe(part) for name, part in state.items()}
        return {"instance": [self._reference(type(value)), state]}

    def _reference(self, thing: Any) -> dict[str, str]:
        name = _name(thing)
        if _allowed.get(name) == thing:
            return {"ours": name}
        if self.own.setdefault(name, thing) != thing:
            raise TypeError(f"The model holds two different things called {name}. Rename one.")
        return {"own": name}


def _rebuild(account: Any, arrays: Mapping[str, Any], own: Mapping[str, Any]) -> Any:
    def rebuild(part: Any) -> Any:
        match part:
            case {"array": key}:
                return arrays[key]
            case {"scalar": key}:
                return arrays[key][()]
            case {"objects": items}:
                return np.array(rebuild(items), dtype=object)
            case {"list": items}:
                return [*map(rebuild, items)]
            case {"tuple": items}:
                return tuple(map(rebuild, items))
            case {"dict": pairs}:
                return {rebuild(key): rebuild(value) for key, value in pairs}
            case {"ours": name} if name in _allowed:
                return _allowed[name]
            case {"ours": name}:
                raise _Refusal(f"it holds a {name!r}, which this ufldl lacks. Upgrade ufldl.")
            case {"own": name} if name in own:
                return own[name]
            case {"own": name}:
                raise _Refusal(
                    f"it uses a layer or activation called {name!r}, which is not part of ufldl. "
                    "Define it as it was, and pass it: load_model(path, own=[...])."
                )
            case {"instance": [reference, state]}:
                kind, state = rebuild(reference), {name: rebuild(state[name]) for name in state}
                if kind in _allowed.values():  # which check their settings
                    return kind(**state)
                instance = object.__new__(kind)
                vars(instance).update(state)
                return instance
            case None | bool() | int() | float() | str():
                return part
        raise ValueError("part of its account makes no sense.")

    return rebuild(account)


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{ACCOUNT}.npy" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return False
