"""Loading full MNIST from the cache, and reading the digits in a photo."""

import gzip
import tracemalloc
from collections.abc import Iterator

import numpy as np
from PIL import Image

from benchmarks.harness import Row, race
from tests.data.photographing import page, photographed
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
    yield reading_a_photo()


def reading_a_photo() -> Row:
    rng = np.random.default_rng(0)
    digits = data.load("mnist-sample").test.X[:20].reshape(2, 10, 784)
    photo = photographed(page(digits, rng, side=300, pen=6, size=(4000, 3000)), rng, side=300)
    assert len(data.read_digits(photo)) == 20
    contenders = {
        "ufldl": lambda: data.read_digits(photo),
        "Pillow, only decoding it": lambda: Image.open(photo).load(),
    }
    return Row("Read 20 digits in a 12-megapixel JPEG", race(contenders, repeats=9), target=1 / 3)


def memory() -> str:
    tracemalloc.start()
    mnist = data.load("mnist")
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    pixels = mnist.train.X.nbytes + mnist.test.X.nbytes
    return f"holds {held / 1e6:.0f} MB (peak {peak / 1e6:.0f}) for {pixels / 1e6:.0f} MB of pixels"
