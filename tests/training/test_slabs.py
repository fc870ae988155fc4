import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ufldl.training import slabs
from ufldl.training.slabs import InSlabs

sides = st.sampled_from([0, 1, 3, 10, 64, 150, 333])
orders = st.sampled_from("CF")


@settings(max_examples=400)
@given(sides, sides, sides, orders, orders, st.sampled_from(["", "left", "right"]), st.booleans())
def test_a_product_in_slabs_is_the_product(rows, inner, columns, order, other_order, stack, left):
    rng = np.random.default_rng(0)

    def matrices(shape, order, stacked):
        shape = (2,) * stacked + (shape if order == "C" else shape[::-1])
        array = np.float32(rng.integers(-9, 10, shape))  # whole numbers, so the sums are exact
        return array if order == "C" else array.mT

    A = matrices((rows, inner), order, stack == "left")
    B = matrices((inner, columns), other_order, stack == "right")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slabs, "SMALL_PRODUCT", 60_000)
        patch.setattr(slabs, "blas_kernels", lambda: slabs.IN_PLACE)
        product = A.view(InSlabs) @ B if left else A @ B.view(InSlabs)
    assert type(product) is np.ndarray
    np.testing.assert_array_equal(product, A @ B, strict=True)


def test_a_vector_is_multiplied_as_usual():
    A = np.arange(6.0).reshape(2, 3)
    assert (A.view(InSlabs) @ np.ones(3)).tolist() == [3, 12]
