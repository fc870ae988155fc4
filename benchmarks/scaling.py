"""How the time and memory of `fit` grow with the rows and the columns."""

import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, race
from ufldl import data
from ufldl.models import softmax


def run() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    digits = data.load("mnist").train
    yield measure("fit, MNIST", digits.X, digits.y)
    X, y = np.tile(digits.X, (10, 1)), np.tile(digits.y, 10)
    X *= rng.uniform(0.7, 1, (len(X), 1)).astype(np.float32)  # so that no two rows are the same
    yield measure("fit, 600,000 rows", X, y)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        np.save(Path(folder, "X.npy"), X)
        X = np.load(Path(folder, "X.npy"), mmap_mode="r")
        yield measure("fit, 600,000 rows, memory-mapped", X, y)
    X = rng.standard_normal((1000, 50_000), dtype=np.float32)
    yield measure("fit, 1,000 rows of 50,000 columns, 3 classes", X, X[:, :3].argmax(axis=1))
    yield measure("fit, 1,000 rows of 50,000 columns, 10 classes", X, X[:, :10].argmax(axis=1))


def measure(work, X, y):
    tracemalloc.start()
    result = softmax.fit(X, y).result
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    note = f"data {X.nbytes / 1e6:.0f} MB, peak beyond it {peak / 1e6:.0f} MB"
    seconds = race({"ufldl": lambda: softmax.fit(X, y)}, repeats=1, warm_up=False)
    return Row(work, seconds, note=note if result.converged else f"{note}; {result.message}")
