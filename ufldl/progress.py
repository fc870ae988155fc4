"""A progress bar that stays out of the way of short runs and of logs."""

import math
import sys
from typing import Any

from tqdm import tqdm

DELAY = 2  # seconds


class _Bar(tqdm):
    monitor_interval = 0  # tqdm's monitor is a thread that would outlive the run

    def finish(self, outcome: str) -> None:
        """Close the bar. One that stays on show gives way to the outcome and the time taken."""
        self.desc, self.bar_format = outcome, "{desc}, in {elapsed}."
        self.ncols = None  # or a long outcome would be cut short
        self.close()


def progress_bar(total: float, label: str, show: bool = True) -> Any:
    """A tqdm bar on stderr, in a terminal or a notebook, that appears after two seconds."""
    in_notebook = "ipykernel" in sys.modules
    show = show and (in_notebook or sys.stderr.isatty())
    count = int(total) if math.isfinite(total) else None
    # In a notebook, an erased bar would leave an empty red band that looks like an error.
    return _Bar(total=count, desc=label, delay=DELAY, leave=in_notebook, disable=not show)
