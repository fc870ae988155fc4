import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ufldl.data.patches import remove_brightness, sample_patches, squash, to_grey, unit_length


def test_every_position_of_every_image_is_cut_and_nothing_else():
    images = [np.arange(12).reshape(3, 4), 100 + np.arange(6).reshape(3, 2)]
    expected = {(a, a + 1, a + 4, a + 5) for a in (0, 1, 2, 4, 5, 6)}
    expected |= {(100, 101, 102, 103), (102, 103, 104, 105)}
    assert set(map(tuple, sample_patches(images, 2, 300).tolist())) == expected


def test_colour_patches_reshape_to_pictures():
    image = np.random.default_rng(0).random((4, 4, 3), dtype=np.float32)
    patches = sample_patches([image], 4, 2)
    assert patches.dtype == np.float32
    assert_array_equal(patches[1].reshape(4, 4, 3), image)


def test_the_seed_decides():
    images = np.random.default_rng(0).random((3, 9, 9))
    assert_array_equal(sample_patches(images, 2, 9), sample_patches(images, 2, 9))
    assert not np.array_equal(sample_patches(images, 2, 9), sample_patches(images, 2, 9, seed=1))


def test_values_worked_by_hand():
    assert_allclose(remove_brightness([[1, 2, 6], [5, 5, 5]]), [[-2, -1, 3], [0, 0, 0]])
    assert_allclose(unit_length([[3, -4], [0, 0]]), [[0.6, -0.8], [0, 0]])
    assert_allclose(to_grey([[[0, 3, 6], [1, 1, 1]]]), [[3, 1]])
    assert_allclose(to_grey([[1, 2]]), [[1, 2]])
    assert_allclose(squash([[-1, 1]]), [[0.5 - 0.4 / 3, 0.5 + 0.4 / 3]])
    assert_allclose(squash([[-9, 9] + [0] * 98])[0, :3], [0.1, 0.9, 0.5])
    assert_allclose(squash([[0, 0]]), [[0.5, 0.5]])


def test_to_grey_knows_a_stack_from_a_colour_image():
    greys = np.random.default_rng(0).random((5, 28, 28))
    assert_array_equal(to_grey(greys), greys)
    assert_allclose(to_grey(greys[..., np.newaxis] * [0, 1, 2]), greys)


@pytest.mark.parametrize("shape", [(9, 9, 4), (3, 9, 9), (5, 3, 9, 9), (9,)])
def test_to_grey_does_not_guess(shape):
    with pytest.raises(ValueError, match="Colours must be last"):
        to_grey(np.ones(shape))


@pytest.mark.parametrize(
    ("images", "size", "message"),
    [
        ([], 2, "no images"),
        (np.ones((5, 784)), 2, "Reshape"),
        (np.ones((5, 4, 9)), 5, "does not fit"),
        ([np.ones((4, 4)), np.ones((4, 4, 3))], 2, "to_grey"),
        (np.ones((5, 3, 9, 9)), 2, r"\(H, W, 3\)"),
        (np.ones((5, 4, 9)), 0, "at least 1"),
    ],
)
def test_bad_input_is_named(images, size, message):
    with pytest.raises(ValueError, match=message):
        sample_patches(images, size, 10)
