"""Cells in a Jupyter kernel, with their progress bars and displays."""

from contextlib import contextmanager
from subprocess import DEVNULL

from jupyter_client.manager import run_kernel

from benchmarks.uses.functions import long_answer

IMPORTS = """import numpy as np
from ufldl import check, data, plots
from ufldl.models import diffusion, language
from ufldl.translation import use_language
"""


@contextmanager
def cell(source, before=""):
    """The work of running the source, in a kernel that has run the cell `before`."""
    with run_kernel(stderr=DEVNULL) as kernel:

        def execute(code):
            reply = kernel.execute_interactive(code, output_hook=lambda message: None)["content"]
            assert reply["status"] == "ok", reply

        execute(IMPORTS + before)
        yield lambda: execute(source)


def check_in_chinese(scale, folder):
    """In a notebook: the first `check` in Chinese, 8 lines."""
    before = f"use_language('zh')\n{long_answer(8 * scale)}"
    with cell("check(linear_cost)", before) as work:
        yield work


def language_cell(scale, folder):
    """In a notebook: `language.fit`, 50 steps."""
    with cell(f"language.fit(text, {50 * scale})", "text = data.shakespeare()") as work:
        yield work


def diffusion_cell(scale, folder):
    """In a notebook: `diffusion.fit`, 100 steps."""
    before = "train = data.load('mnist-sample').train"
    with cell(f"diffusion.fit(train.X, train.y, {100 * scale})", before) as work:
        yield work


def drawing_cell(scale, folder):
    """In a notebook: generating and drawing 10 digits."""
    before = "train = data.load('mnist-sample').train; model = diffusion.fit(train.X, train.y, 1)"
    with cell(f"plots.image_grid(model.generate(np.arange({10 * scale}) % 10))", before) as work:
        yield work


USES = [check_in_chinese, language_cell, diffusion_cell, drawing_cell]
