import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from ufldl import data
from ufldl.data.shipped import MNIST_SAMPLE, PHOTOGRAPHS, SAMPLES


def size(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def test_the_sample_is_stratified_and_in_the_promised_form(sample):
    assert str(sample).startswith("mnist-sample: 5,000 training and 1,000 test images of 28x28")
    for split, per_class in [(sample.train, 500), (sample.test, 100)]:
        assert np.bincount(split.y).tolist() == [per_class] * 10
        assert (split.X.dtype, split.y.dtype) == (np.float32, np.int64)
        assert (split.X.shape[1], split.X.min(), split.X.max()) == (784, 0, 1)
        assert len(set(split[:100].y)) == 10


def test_shipped_data_is_small_and_credited():
    assert size(MNIST_SAMPLE) <= 2e6
    assert size(PHOTOGRAPHS) <= 1e6
    assert all((folder / "CREDIT.md").is_file() for folder in SAMPLES.iterdir() if folder.is_dir())


@pytest.mark.slow
def test_full_mnist_has_its_well_known_figures(mnist):
    assert (len(mnist.train), len(mnist.test)) == (60_000, 10_000)
    assert mnist.train.y[:5].tolist() == [5, 0, 4, 1, 9]
    assert mnist.test.y[:5].tolist() == [7, 2, 1, 0, 4]
    assert mnist.train.X.mean(dtype=float) == pytest.approx(0.1307, abs=5e-5)


@pytest.mark.slow
def test_the_sample_comes_from_the_same_split_of_mnist(mnist, sample):
    for part, whole in [(sample.train, mnist.train), (sample.test, mnist.test)]:
        labels = {hash(x.tobytes()): y for x, y in zip(whole.X, whole.y, strict=True)}
        assert [labels[hash(x.tobytes())] for x in part.X] == part.y.tolist()


@pytest.mark.slow
def test_loading_holds_one_copy_of_the_pixels(mnist):
    tracemalloc.start()
    try:
        loaded = data.load("mnist")
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    pixels = loaded.train.X.nbytes + loaded.test.X.nbytes
    assert held < 1.01 * pixels
    assert peak < 1.2 * pixels


def test_selecting_examples():
    split = data.Split(np.arange(8.0).reshape(4, 2), np.array([3, 1, 2, 3]))
    assert split.only([3, 2]).y.tolist() == [3, 2, 3]
    assert split.only(range(1, 3)).X.tolist() == [[2, 3], [4, 5]]
    assert split[1:3].y.tolist() == [1, 2]
    assert split[[3, 0]].X.tolist() == [[6, 7], [0, 1]]
    with pytest.raises(data.DataError, match=r"label '1'.*\[1, 2, 3\]"):
        split.only(["1"])
    with pytest.raises(TypeError, match=r"\.X\[i\]"):
        split[0]


@pytest.mark.slow
def test_penguins_agree_with_pandas():
    import pandas

    table = pandas.read_csv(data.PENGUINS_CSV)
    assert (len(table), len(table.dropna())) == (344, 333)
    columns = {name: values.tolist() for name, values in data.penguins().items()}
    assert columns == table.dropna().to_dict("list")


def test_photographs():
    photographs = data.photographs()
    assert sorted(image.shape[2:] for image in photographs.values()) == [(), (), (), (3,), (3,)]
    for image in photographs.values():
        assert image.dtype == np.float32
        assert 0 <= image.min() < 0.1 and 0.9 < image.max() <= 1


@pytest.mark.slow
def test_loading_imports_no_heavy_library():
    code = "import sys; from ufldl import data; data.load('mnist-sample'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"requests", "matplotlib"} & set(modules)
