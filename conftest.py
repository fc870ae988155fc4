"""Makes plain `pytest` validate the lessons with nbval. See docs/validation.md."""

import os
from functools import cache
from pathlib import Path

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from ufldl import data

collect_ignore = ["notebooks/exercises"]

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
    os.environ["PYTHONWARNINGS"] = "error::RuntimeWarning"
    # The only mirror is no address at all, so no lesson or test can download.
    os.environ["UFLDL_MIRROR"] = "offline"
    os.environ["no_proxy"] = "127.0.0.1,localhost"


def pytest_collectstart(collector):
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("stderr",)
        collector.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if not isinstance(item, IPyNbCell) or has_full_mnist():
        return (yield)
    item.options["check"] = False
    item.user_properties.append(("comparison", "left out"))
    result = yield
    if os.environ.get("CI") and item.cell_num == 0:  # one failure a lesson is enough
        item.raise_cell_error(f"{LEFT_OUT} In CI that is a failure.")
    return result


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    if any(("comparison", "left out") in report.user_properties for report in reports):
        terminalreporter.section("stored outputs were not compared", yellow=True, bold=True)
        terminalreporter.line(LEFT_OUT)


@cache
def has_full_mnist():
    return data.is_present("mnist")
