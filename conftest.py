"""Makes plain `pytest` validate the lessons with nbval. See docs/validation.md."""

import gc
import os
import re
from decimal import Decimal
from functools import cache, partial
from pathlib import Path

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from ufldl import data

collect_ignore = ["notebooks/exercises"]

DRIFTING = re.compile(r"(?<=≈) *-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?")
DRIFT = 3  # in the last printed digit, unless a cell's metadata gives another "drift"

LEFT_OUT = (
    "Full MNIST is missing, so the lessons ran on the sample and the comparison with their "
    "stored outputs was left out. `ufldl download` fetches it."
)


def pytest_configure(config):
    config.option.nbval = True
    config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests/lessons/sanitise.cfg")
    config.option.nbval_cell_timeout = min(config.option.nbval_cell_timeout, 600)
    # The kernels inherit the environment. Stderr is not compared, so a warning must be an error.
    os.environ["PYTHONWARNINGS"] = "error::RuntimeWarning,ignore:Proactor event loop"
    # The only mirror is no address at all, so no lesson or test can download.
    os.environ["UFLDL_MIRROR"] = "offline"
    os.environ["no_proxy"] = "127.0.0.1,localhost"


def pytest_collection_finish():
    # Otherwise each full garbage collection walks through every module and every collected test.
    gc.collect()
    gc.freeze()


def pytest_collectstart(collector):
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("stderr", "text/html", "text/markdown")  # plain text says it all
        collector.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not isinstance(item, IPyNbCell):
        return (yield)
    if has_full_mnist():
        item.compare_outputs = partial(compare_allowing_drift, item)
        return (yield)
    item.options["check"] = False
    item.user_properties.append(("comparison", "left out"))
    result = yield
    if os.environ.get("CI") and item.cell_num == 0:  # one failure a lesson is enough
        item.raise_cell_error(f"{LEFT_OUT} In CI that is a failure.")
    return result


def compare_allowing_drift(item, fresh, stored):
    """nbval's comparison, once each number after ≈ that is near its stored value has become it."""
    drift = item.cell.metadata.get("drift", DRIFT)
    expected = (n for holder, key in texts(stored) for n in DRIFTING.findall(holder[key]))

    def settled(match):
        written = next(expected, match[0])
        old, new = (Decimal(number.replace(",", "")) for number in (written, match[0]))
        last_digit = Decimal(10) ** old.as_tuple().exponent
        return written if abs(new - old) <= drift * last_digit else match[0]

    for holder, key in texts(fresh):
        holder[key] = DRIFTING.sub(settled, holder[key])
    return IPyNbCell.compare_outputs(item, fresh, stored)


def texts(outputs):
    """Where the plain text of each output is: a dict, and its key."""
    for output in outputs:
        if output.get("name") == "stdout":
            yield output, "text"
        elif "text/plain" in output.get("data", {}):
            yield output["data"], "text/plain"


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    if any(("comparison", "left out") in report.user_properties for report in reports):
        terminalreporter.section("stored outputs were not compared", yellow=True, bold=True)
        terminalreporter.line(LEFT_OUT)


@cache
def has_full_mnist():
    return data.is_present("mnist")
