"""What an exercise hands back to `ufldl run`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Outcome:
    """An exercise's measurements, and figures that are drawn only if someone asks for them.

    A result whose name ends in "accuracy" is a fraction. "train_size" and "test_size" count
    the examples that were really used.
    """

    results: dict[str, Any]
    figures: dict[str, Callable[[], Figure]] = field(default_factory=dict)
