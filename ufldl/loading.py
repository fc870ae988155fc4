"""`load_model`, which stands apart from `saving` because it must know every kind of model."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from ufldl import models
from ufldl.saving import read_model


def load_model(path: str | PathLike[str], own: Iterable[Any] = ()) -> Any:
    """Restore a model from the file that its `save` wrote.

    path: the file.  own: your own layer classes and activations, if the model uses any.
    Returns what was saved, of the same class, which predicts exactly as it did.
    """
    for module in pkgutil.iter_modules(models.__path__, "ufldl.models."):
        import_module(module.name)  # defining a kind of model is what allows it
    return read_model(Path(path).expanduser(), own)
