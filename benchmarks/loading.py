"""Loading full MNIST from the cache, which should take under a second."""

import gzip
import tracemalloc
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, race
from ufldl import data
from ufldl.data.folders import idx_paths

LIMIT_SECONDS = 1


def run() -> Iterator[Row]:
    folder = data.download("mnist")
    compressed = [path for path in idx_paths(folder) if path.suffix == ".gz"]

    def unchecked() -> list[np.ndarray]:
        """The few lines that tutorials use, which verify nothing."""
        contents = [gzip.decompress(path.read_bytes()) for path in compressed]
        return [np.frombuffer(each, np.uint8).astype(np.float32) / 255 for each in contents]

    contenders = {"ufldl": lambda: data.load("mnist")}
    if len(compressed) == 4:
        contenders["gzip and NumPy, unverified"] = unchecked
    seconds = race(contenders, repeats=5)
    verdict = "met" if seconds["ufldl"] < LIMIT_SECONDS else "MISSED"
    note = f"under {LIMIT_SECONDS} s: {verdict}; {memory()}"
    yield Row("Load and verify full MNIST from the cache", seconds, note=note)


def memory() -> str:
    tracemalloc.start()
    mnist = data.load("mnist")
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    pixels = mnist.train.X.nbytes + mnist.test.X.nbytes
    return f"holds {held / 1e6:.0f} MB (peak {peak / 1e6:.0f}) for {pixels / 1e6:.0f} MB of pixels"
