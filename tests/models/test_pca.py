import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ufldl.data.patches import remove_brightness
from ufldl.models import pca


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return rng.normal(size=(40, 6)) @ rng.normal(size=(6, 6)) + np.arange(6)


def test_covariance_is_numpys(X):
    assert_allclose(pca.covariance(X), np.cov(X.T, bias=True))


def test_axes_worked_by_hand():
    variances, U = pca.principal_axes(np.array([[34.0, 12.0], [12.0, 41.0]]))
    assert_allclose(variances, [50, 25])
    assert_allclose(U, [[0.6, 0.8], [0.8, -0.6]])


@pytest.mark.slow
def test_digits_agree_with_scikit_learn_up_to_sign(sample):
    from sklearn.decomposition import PCA

    X = sample.train.X[:1500].astype(float)
    theirs, ours = PCA(0.99, svd_solver="full").fit(X), pca.fit(X)
    k = pca.components_needed(ours.variances, 0.99)
    assert k == theirs.n_components_
    kept = ours.first(k)
    assert_allclose(kept.variances * 1500 / 1499, theirs.explained_variance_)
    assert_allclose(np.abs(np.sum(kept.U.T * theirs.components_, axis=1)), 1)
    rebuilt = theirs.inverse_transform(theirs.transform(X))
    assert_allclose(kept.reconstruct(kept.project(X)), rebuilt, atol=1e-9)


def test_signs_do_not_depend_on_the_order_or_sign_of_the_examples(X):
    U = pca.fit(X).U
    assert_allclose(pca.fit(-X[::-1]).U, U, atol=1e-10)
    assert (U.max(axis=0) > -U.min(axis=0)).all()


@pytest.mark.parametrize(("fraction", "k"), [(0.1, 1), (0.5, 1), (0.51, 2), (0.75, 2), (1, 4)])
def test_components_needed(fraction, k):
    assert pca.components_needed(np.array([4.0, 2, 1, 1, 0]), fraction) == k


@given(st.integers(0, 1000), st.integers(1, 5), st.floats(1e-3, 10))
def test_whitening_leaves_the_variances_that_the_lesson_derives(seed, n, epsilon):
    X = np.random.default_rng(seed).normal(size=(9, n)) * np.arange(1, n + 1)
    components = pca.fit(X)
    spread = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / 9
    whitened = components.pca_whiten(X, epsilon)
    assert_allclose(whitened.T @ whitened / 9, np.diag(spread / (spread + epsilon)), atol=1e-9)


def test_zca_is_the_inverse_square_root(X):
    from scipy.linalg import sqrtm

    root = sqrtm(np.cov(X.T, bias=True) + 0.1 * np.eye(6))
    assert_allclose(pca.fit(X).zca_whiten(X, 0.1) @ root, X - X.mean(axis=0), atol=1e-9)


def test_whitening_about_zero_removes_no_mean(X):
    whitened = X @ pca.whitening_about_zero(X, 0)
    assert_allclose(whitened.T @ whitened / len(X), np.eye(6), atol=1e-9)


def test_wide_data_gives_what_the_whole_covariance_would():
    rng = np.random.default_rng(0)
    X, others = 3 + rng.normal(size=(5, 12)), rng.normal(size=(4, 12))
    variances, U = pca.principal_axes(np.cov(X.T, bias=True))
    components = pca.fit(X)
    assert components.U.shape == (12, 5) and components.rank == 4
    assert_allclose(components.variances, variances[:5], atol=1e-12)
    assert_allclose(components.U[:, :4], U[:, :4], atol=1e-9)
    centred = others - X.mean(axis=0)  # mostly in directions that the examples never took
    assert_allclose(components.zca_whiten(others, 0.1), pca.zca_whiten(centred, variances, U, 0.1))
    few = pca.zca_whiten(centred, variances[:3], U[:, :3], 0.1)
    assert_allclose(components.first(3).zca_whiten(others, 0.1), few)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "awkward",
    [
        lambda Z: Z + np.array([1e5, 0, 0, 0]),
        lambda Z: Z * [1e3, 1, 1e-2, 1] + 3,
        lambda Z: Z * [1, 1, 1, 1e-4] + Z[:, :1] * [0, 0, 0, 1],
        lambda Z: Z * [1, 0, 0, 1] + [0, 0, 0.1, 0],
        lambda Z: np.vstack([Z.round(), -Z.round()]),
    ],
    ids=["far from 0", "mixed units", "nearly equal columns", "constant columns", "mean exactly 0"],
)
def test_the_shortcuts_lose_no_variance(awkward, dtype):
    X = awkward(np.random.default_rng(0).normal(size=(20_000, 4)) @ np.tri(4)).astype(dtype)
    centred = X - X.mean(axis=0, dtype=float)
    components = pca.fit(X)
    expected = np.linalg.svd(centred, compute_uv=False) ** 2 / len(X)
    assert_allclose(components.variances, expected, rtol=1e-3, atol=1e-20)
    assert_allclose((centred @ components.U).var(axis=0), expected, rtol=1e-3, atol=1e-20)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounding_error_is_not_whitened(X, dtype):
    with pytest.raises(ValueError, match="larger epsilon"):
        pca.fit(remove_brightness(X.astype(dtype))).pca_whiten(X, 0)


def test_power_iteration_finds_numpys_axes(X):
    variances, U = pca.principal_axes(pca.covariance(X))
    found, axes = pca.power_iteration(pca.covariance(X), np.ones((6, 3)), 300)
    assert_allclose(found, variances[:3])
    assert_allclose(pca.with_fixed_signs(axes), U[:, :3], atol=1e-8)


def test_bytes_do_not_wrap_and_float32_stays_float32():
    pixels = np.random.default_rng(0).integers(256, size=(30, 4), dtype=np.uint8)
    assert_allclose(pca.covariance(pixels), np.cov(pixels.T, bias=True))
    single = pixels.astype(np.float32)
    assert pca.fit(single).zca_whiten(single, 0.1).dtype == np.float32


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: pca.fit(X[0]), r"shape \(m, n\)"),
        (lambda X: pca.fit(X[:0]), "empty"),
        (lambda X: pca.fit(np.where(X[3, 2] == X, np.nan, X)), "NaN in row 3, column 2"),
        (lambda X: pca.fit(X).project(X.T), "transpose"),
        (lambda X: pca.fit(X).first(7), "from 1 to 6"),
        (lambda X: pca.fit(X[:3]).pca_whiten(X, 0), "larger epsilon"),
        (lambda X: pca.fit(X).zca_whiten(X, -1), "larger epsilon"),
        (lambda X: pca.components_needed(np.ones(3), 99), "such as 0.99"),
    ],
)
def test_bad_input_is_named(X, call, message):
    with pytest.raises(ValueError, match=message):
        call(X)
