"""A progress bar that stays out of the way of short runs and of logs."""

import math
import sys
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):
    monitor_interval = 0  # tqdm's monitor is a thread that would outlive the run


def progress_bar(total: float, label: str, show: bool = True) -> Any:
    """A tqdm bar on stderr, in a terminal or a notebook, that appears after two seconds."""
    in_notebook = "ipykernel" in sys.modules
    show = show and (in_notebook or sys.stderr.isatty())
    count = int(total) if math.isfinite(total) else None
    # In a notebook, an erased bar would leave an empty red band that looks like an error.
    return _Bar(total=count, desc=label, delay=2, leave=in_notebook, disable=not show)
