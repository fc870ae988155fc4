"""The derivative of each operation: from the delta of its result, the share of each input."""

from typing import Any

import numpy as np

from ufldl.arrays import Array
from ufldl.models.autodiff.graph import Rules


def matmul_left_gradient(delta: Array, B: Array) -> Array:
    """The gradient with respect to the A of C = A @ B, for matrices or for stacks of matrices.

    delta: (..., m, K), the gradient with respect to C.  B: (..., n, K).  The result is (..., m, n).
    """
    return delta @ np.swapaxes(B, -1, -2)


def matmul_right_gradient(delta: Array, A: Array) -> Array:
    """The gradient with respect to the B of C = A @ B, for matrices or for stacks of matrices.

    delta: (..., m, K), the gradient with respect to C.  A: (..., m, n).  The result is (..., n, K).
    """
    return np.swapaxes(A, -1, -2) @ delta


def index_gradient(delta: Array, index: Any, shape: tuple[int, ...]) -> Array:
    """The gradient with respect to an array A of this shape, of which A[index] was used.

    delta: the gradient with respect to A[index].  index: anything that NumPy allows.
    """
    gradient = np.zeros(shape, delta.dtype)
    np.add.at(gradient, index, delta)  # unlike +=, it counts an entry each time it was picked
    return gradient


def slice_gradient(delta: Array, c: Array, a: Array, index: Any) -> Array:
    """A quicker `index_gradient` for slices, which cannot pick an entry twice."""
    gradient = np.zeros(a.shape, delta.dtype)
    gradient[index] = delta
    return gradient


def if_larger(delta: Array, a: Array, b: Array) -> Array:
    """All of delta where a is larger than b, half where they are equal, and 0 elsewhere."""
    share = delta * (a > b)
    tied = a == b
    return share + delta * tied / 2 if np.any(tied) else share


def among_largest(delta: Array, c: Array, a: Array, axis: Any) -> Array:
    """Delta, shared equally among the entries of a that reach its maximum c along the axis."""
    largest = (a == c).astype(a.dtype)
    return largest * (delta / largest.sum(axis, keepdims=True))


def capped(c: Array) -> Array:
    """c without infinities. A sigmoid's exp may overflow where delta is 0, and 0 * inf is nan."""
    return c.clip(0, np.finfo(c.dtype).max)


def to_right_factor(delta: Array, C: Array, A: Array, B: Array) -> Array:
    """If A is one row, the product is an outer product, which broadcasting finds far sooner."""
    return A.mT * delta if A.shape[-2] == 1 else matmul_right_gradient(delta, A)


RULES: Rules = {
    "add": (lambda delta, c, a, b: delta, lambda delta, c, a, b: delta),
    "subtract": (lambda delta, c, a, b: delta, lambda delta, c, a, b: -delta),
    "multiply": (lambda delta, c, a, b: delta * b, lambda delta, c, a, b: delta * a),
    "divide": (lambda delta, c, a, b: delta / b, lambda delta, c, a, b: delta * c / -b),
    "power": (
        lambda delta, c, a, b: delta * b * a ** (b - 1 + (b == 0)),  # a^0 is flat, even at 0
        lambda delta, c, a, b: delta * c * np.log(a + (a == 0)),  # and so is 0^b
    ),
    "maximum": (
        lambda delta, c, a, b: if_larger(delta, a, b),
        lambda delta, c, a, b: if_larger(delta, b, a),
    ),
    "minimum": (
        lambda delta, c, a, b: if_larger(delta, b, a),
        lambda delta, c, a, b: if_larger(delta, a, b),
    ),
    "logaddexp": (
        lambda delta, c, a, b: delta * np.exp(-np.logaddexp(0, b - a)),
        lambda delta, c, a, b: delta * np.exp(-np.logaddexp(0, a - b)),
    ),
    "matmul": (lambda delta, C, A, B: matmul_left_gradient(delta, B), to_right_factor),
    "positive": (lambda delta, c, a: delta,),
    "negative": (lambda delta, c, a: -delta,),
    "absolute": (lambda delta, c, a: delta * np.sign(a),),
    "square": (lambda delta, c, a: 2 * delta * a,),
    "sqrt": (lambda delta, c, a: delta / (2 * c),),
    "exp": (lambda delta, c, a: delta * capped(c),),
    "log": (lambda delta, c, a: delta / a,),
    "log1p": (lambda delta, c, a: delta / (1 + a),),
    "tanh": (lambda delta, c, a: delta * (1 - c**2),),
    # The last input of each of these is a setting, which has no gradient and so no rule.
    "getitem": (lambda delta, c, a, index: index_gradient(delta, index, a.shape),),
    "take_slice": (slice_gradient,),
    "reshape": (lambda delta, c, a, shape: delta.reshape(a.shape),),
    "transpose": (lambda delta, c, a, axes: delta.transpose(np.argsort(axes)),),
    "sum_along": (lambda delta, c, a, axis: np.broadcast_to(delta, a.shape),),
    "max_along": (among_largest,),
    "join": (
        lambda delta, c, a, b, axis: np.split(delta, [a.shape[axis]], axis)[0],
        lambda delta, c, a, b, axis: np.split(delta, [a.shape[axis]], axis)[1],
    ),
    "choose": (
        lambda delta, c, a, b, condition: np.where(condition, delta, 0),
        lambda delta, c, a, b, condition: np.where(condition, 0, delta),
    ),
}


# NumPy's operations, in the forms that the rules above expect.


def take_slice(a: Array, index: Any) -> Array:
    return a[index]


def sum_along(a: Array, axis: Any) -> Array:
    return a.sum(axis, keepdims=True)


def max_along(a: Array, axis: Any) -> Array:
    return a.max(axis, keepdims=True)


def join(a: Array, b: Array, axis: int) -> Array:
    return np.concatenate([a, b], axis)


def choose(a: Array, b: Array, condition: Array) -> Array:
    return np.where(condition, a, b)
