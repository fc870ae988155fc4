"""Makes the products of softmax regression and of convolution quicker, outside their formulas.

BLAS usually begins by copying both matrices into a layout of its own. With only a few classes or
filters, that takes about as long as the arithmetic. OpenBLAS for AVX-512 does a small product in
place, so there we cut the large matrix into slabs, which saves about a third of the time.
"""

import math
from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.optimize.parallel import blas_kernels

SMALL_PRODUCT = 1_000_000  # the most multiplications that OpenBLAS does in place
IN_PLACE = {"SkylakeX", "Cooperlake", "SapphireRapids"}  # its kernels for AVX-512
THINNEST_SLAB = 64  # of examples: with fewer, the calls cost more than they save
PATCH_ROWS, PATCH_COLUMNS = 12, 32  # the sizes of slab that suit those kernels best


class InSlabs(np.ndarray):
    """X.view(InSlabs) is X, but finds X @ theta and X.T @ delta a slab of rows at a time."""

    def __matmul__(self, B: Array) -> Array:  # type: ignore[override]
        A = np.asarray(self)
        transposed = not A.flags.c_contiguous
        X = A.T if transposed else A
        if B.ndim == 1 or not IN_PLACE & blas_kernels():
            return A @ B
        (m, n), K = X.shape, B.shape[1]
        size = SMALL_PRODUCT // (n * K) // 16 * 16  # in whole vector registers
        if not THINNEST_SLAB <= size < m:
            return A @ B
        if not transposed:
            return _multiply_by_rows(X, B, _empty_product(X, B), size)
        end = m - m % size
        products = _slabs(B[:end], size).mT @ _slabs(X[:end], size)
        return (products.sum(axis=0) + B[end:].T @ X[end:]).T


class PatchesInSlabs(np.ndarray):
    """A view of stacked matrices that finds filters @ patches and patches @ delta in slabs."""

    def __matmul__(self, B: Array) -> Array:  # type: ignore[override]
        A = np.asarray(self)
        if not _are_matrices(A, B) or not _gains_from_slabs(A, B, PATCH_ROWS):
            return A @ B
        return _multiply_by_rows(A, B, _empty_product(A, B), PATCH_ROWS)

    def __rmatmul__(self, A: Array) -> Array:  # type: ignore[override]
        B = np.asarray(self)
        if not _are_matrices(A, B) or not _gains_from_slabs(B.mT, A.mT, PATCH_COLUMNS):
            return A @ B
        transposed = _empty_product(A, B).mT  # whose rows are the columns of the answer
        return _multiply_by_rows(B.mT, np.ascontiguousarray(A.mT), transposed, PATCH_COLUMNS).mT

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Any other arithmetic gives a plain array or number."""
        return np.asarray(result)[()] if return_scalar else np.asarray(result)


def _are_matrices(*factors: Any) -> bool:
    return all(isinstance(factor, np.ndarray) and factor.ndim >= 2 for factor in factors)


def _gains_from_slabs(A: Array, B: Array, size: int) -> bool:
    """Whether A @ B is too large to be done in place, while `size` rows of it are not."""
    each_row = math.prod(B.shape[-2:])
    fits = size * each_row <= SMALL_PRODUCT < A.shape[-2] * each_row
    return fits and bool(IN_PLACE & blas_kernels())


def _multiply_by_rows(A: Array, B: Array, out: Array, size: int) -> Array:
    """A @ B, written into `out`, for `size` rows of A at a time."""
    end = A.shape[-2] // size * size
    np.matmul(_slabs(A[..., :end, :], size), B[..., None, :, :], _slabs(out[..., :end, :], size))
    if end < A.shape[-2]:
        np.matmul(A[..., end:, :], B, out[..., end:, :])
    return out


def _slabs(A: Array, size: int) -> Array:
    return A.reshape(*A.shape[:-2], -1, size, A.shape[-1])


def _empty_product(A: Array, B: Array) -> Array:
    stack = np.broadcast_shapes(A.shape[:-2], B.shape[:-2])
    return np.empty((*stack, A.shape[-2], B.shape[-1]), np.result_type(A, B))
