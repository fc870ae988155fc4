import numpy as np
import pytest

from ufldl.models import autodiff
from ufldl.training import slabs
from ufldl.training.slabs import InSlabs, PatchesInSlabs


@pytest.mark.parametrize("m", [1, 64, 65, 192, 333])
@pytest.mark.parametrize(("n", "classes"), [(1, (3,)), (90, (10,)), (500, (10,)), (90, ())])
@pytest.mark.parametrize("order", "CF")
def test_a_product_in_slabs_is_the_product(monkeypatch, m, n, classes, order):
    monkeypatch.setattr(slabs, "SMALL_PRODUCT", 60_000)
    monkeypatch.setattr(slabs, "blas_kernels", lambda: slabs.IN_PLACE)
    rng = np.random.default_rng(0)
    X, theta, delta = (
        rng.integers(-9, 10, shape).astype(np.float32)  # whole numbers, so the sums are exact
        for shape in [(m, n), (n, *classes), (m, *classes)]
    )
    theta, delta = np.asarray(theta, order=order), np.asarray(delta, order=order)
    np.testing.assert_array_equal(X.view(InSlabs) @ theta, X @ theta, strict=True)
    np.testing.assert_array_equal(X.view(InSlabs).T @ delta, X.T @ delta, strict=True)


@pytest.mark.parametrize("seed", range(40))
def test_a_product_of_patches_in_slabs_is_the_product(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    R, F, n, columns = rng.integers([1, 1, 13, 33], [4, 6, 60, 200])
    patches, filters, delta = (
        rng.integers(-9, 10, shape).astype(rng.choice([np.float32, np.float64]))
        for shape in [(R, n, columns), (F, n), (R, F, columns)]
    )
    monkeypatch.setattr(slabs, "SMALL_PRODUCT", F * n * columns - 1)
    monkeypatch.setattr(slabs, "blas_kernels", lambda: slabs.IN_PLACE)
    sizes, multiply = [], slabs._multiply_by_rows
    monkeypatch.setattr(slabs, "_multiply_by_rows", lambda *a: sizes.append(a[-1]) or multiply(*a))
    view = patches.view(PatchesInSlabs)
    np.testing.assert_array_equal(filters @ view, filters @ patches, strict=True)
    np.testing.assert_array_equal(view @ delta.mT, patches @ delta.mT, strict=True)
    assert sizes == [slabs.PATCH_COLUMNS, slabs.PATCH_ROWS]


def test_patches_in_slabs_multiply_vectors_and_lists_as_any_array_does():
    patches = np.arange(24.0).reshape(2, 3, 4)
    view = patches.view(PatchesInSlabs)
    np.testing.assert_array_equal(view @ np.ones(4), patches.sum(axis=2))
    np.testing.assert_array_equal([[1, 1, 1]] @ view, patches.sum(axis=1, keepdims=True))
    np.testing.assert_array_equal(view[0] @ [[1], [0], [0], [0]], patches[0, :, :1])
    assert type(2 * view) is np.ndarray and type(view.sum()) is np.float64
    _, slope = autodiff.objective(lambda delta: (view @ delta).sum())(np.ones((4, 1)))
    np.testing.assert_array_equal(slope[:, 0], patches.sum(axis=(0, 1)))
    assert view[0, 0] @ view[0, 1] == patches[0, 0] @ patches[0, 1]
