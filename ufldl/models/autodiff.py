"""Automatic differentiation in reverse mode: backpropagation through any formula.

Write a cost with NumPy's operators and functions, and `objective` adds its gradient.
"""

from collections.abc import Callable
from copy import deepcopy
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ufldl.arrays import Array, Objective, Theta, as_float, map_arrays

Backward = Callable[[Array], Array]
"""From the cost's gradient with respect to a result, its gradient with respect to one input."""


def unbroadcast(delta: Array, shape: tuple[int, ...]) -> Array:
    """The gradient with respect to an array of this shape, which broadcasting had stretched.

    delta: the gradient with respect to the stretched array.  The result has the given shape.
    """
    delta = delta.sum(axis=tuple(range(delta.ndim - len(shape))))  # axes that were added in front
    stretched = tuple(axis for axis, size in enumerate(shape) if size == 1)
    return delta.sum(axis=stretched, keepdims=True)


def index_gradient(delta: Array, index: Any, shape: tuple[int, ...]) -> Array:
    """The gradient with respect to an array A of this shape, of which A[index] was used.

    delta: the gradient with respect to A[index].  index: anything that NumPy allows.
    """
    gradient = np.zeros(shape, delta.dtype)
    np.add.at(gradient, index, delta)  # unlike +=, it counts an entry each time that it was picked
    return gradient


def _through_left(delta: Array, c: Array, a: Array, b: Array) -> Array:
    return np.multiply.outer(delta, b) if b.ndim == 1 else delta @ b.T


def _through_right(delta: Array, c: Array, a: Array, b: Array) -> Array:
    return np.multiply.outer(a, delta) if a.ndim == 1 else a.T @ delta


# For c = f(a) or c = f(a, b): the gradient with respect to each input, given delta for c.
RULES: dict[np.ufunc, tuple[Callable[..., Array], ...]] = {
    np.add: (lambda delta, c, a, b: delta, lambda delta, c, a, b: delta),
    np.subtract: (lambda delta, c, a, b: delta, lambda delta, c, a, b: -delta),
    np.multiply: (lambda delta, c, a, b: delta * b, lambda delta, c, a, b: delta * a),
    np.divide: (lambda delta, c, a, b: delta / b, lambda delta, c, a, b: -delta * c / b),
    np.power: (
        lambda delta, c, a, b: delta * b * a ** (b - 1 + (b == 0)),  # a^0 is flat, even at 0
        lambda delta, c, a, b: delta * c * np.log(a + (a == 0)),  # and so is 0^b
    ),
    np.maximum: (lambda delta, c, a, b: delta * (a > b), lambda delta, c, a, b: delta * (a <= b)),
    np.matmul: (_through_left, _through_right),
    np.negative: (lambda delta, c, a: -delta,),
    np.exp: (lambda delta, c, a: delta * c,),
    np.log: (lambda delta, c, a: delta / a,),
    np.sqrt: (lambda delta, c, a: delta / (2 * c),),
    np.tanh: (lambda delta, c, a: delta * (1 - c**2),),
}
exp, log, maximum = np.exp, np.log, np.maximum


class Node(NDArrayOperatorsMixin):  # the mixin turns a + b into np.add(a, b), and so on
    """An array that remembers how it was made.

    value: the array.  parents: each Node that it was made from, with the way back to it.
    """

    __hash__ = object.__hash__  # two nodes of equal value are still two nodes

    def __init__(self, value: Any, *parents: "tuple[Node, Backward]") -> None:
        self.value, self.shape, self.parents = np.asarray(value), np.shape(value), parents

    def __array_ufunc__(self, f: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy calls this in place of f(*inputs) whenever an input is a Node."""
        if options.get("out", [None])[0] is inputs[0]:  # a += b makes a new node, as a = a + b does
            del options["out"]
        values = [x.value if isinstance(x, Node) else _constant(x) for x in inputs]
        if method != "__call__" or options or (f is np.matmul and max(map(np.ndim, values)) > 2):
            raise _no_rule(f"this use of np.{f.__name__}")
        c = f(*values)
        if c.dtype == bool:  # a comparison is flat wherever it has a slope
            return c
        if f not in RULES:
            raise _no_rule(f"np.{f.__name__}")

        def way_back(x: Node, rule: Callable[..., Array]) -> tuple[Node, Backward]:
            return x, lambda delta: unbroadcast(rule(delta, c, *values), x.shape)

        pairs = zip(inputs, RULES[f], strict=True)
        return Node(c, *(way_back(x, rule) for x, rule in pairs if isinstance(x, Node)))

    def __getitem__(self, index: Any) -> "Node":
        index = deepcopy(index)
        return Node(self.value[index], (self, lambda d: index_gradient(d, index, self.shape)))

    @property
    def T(self) -> "Node":
        return Node(self.value.T, (self, lambda delta: delta.T))

    def reshape(self, *shape: Any) -> "Node":
        return Node(self.value.reshape(*shape), (self, lambda delta: delta.reshape(self.shape)))

    def sum(self, axis: Any = None, keepdims: bool = False) -> "Node":
        total = self.value.sum(axis, keepdims=True)
        kept = Node(total, (self, lambda delta: np.broadcast_to(delta, self.shape)))
        return kept if keepdims else kept.reshape(total.squeeze(axis).shape)

    def mean(self, axis: Any = None, keepdims: bool = False) -> "Node":
        total = self.sum(axis, keepdims)
        return total * (total.value.size / self.value.size)

    def max(self, axis: Any = None, keepdims: bool = False) -> "Node":
        top = self.value.max(axis, keepdims=True)
        chosen = (self.value == top).astype(top.dtype)
        kept = Node(top, (self, lambda delta: delta * chosen / chosen.sum(axis, keepdims=True)))
        return kept if keepdims else kept.reshape(top.squeeze(axis).shape)

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __array_function__(self, f: Any, types: Any, args: Any, options: Any) -> Any:
        """np.sum(a) is a.sum(), and so on."""
        if f not in (np.sum, np.mean, np.max, np.reshape):
            raise _no_rule(f"np.{f.__name__}")
        return getattr(args[0], f.__name__)(*args[1:], **options)

    def __array__(self, *args: Any, **options: Any) -> Array:
        raise _no_rule("turning a Node into a plain array, which would lose its gradient")


def backpropagate(cost: Node) -> dict[Node, Array]:
    """The gradient of cost, a Node of one number, with respect to each Node that it depends on."""
    made_from, waiting = {}, [cost]
    while waiting:
        if (node := waiting.pop()) not in made_from:
            made_from[node] = [parent for parent, _ in node.parents]
            waiting += made_from[node]

    deltas = {cost: np.ones_like(cost.value)}
    for node in reversed(list(TopologicalSorter(made_from).static_order())):  # results first
        for parent, backward in node.parents:
            deltas[parent] = deltas.get(parent, 0) + backward(deltas[node])
    return deltas


def objective(cost: Callable[..., Any]) -> Objective:
    """The function (theta, *data) -> (cost, gradient), from cost(theta, *data) -> a number.

    theta is an array or a dict of arrays. The cost receives Nodes in their place.
    """

    def cost_and_gradient(theta: Theta, *data: Any, **settings: Any) -> tuple[float, Theta]:
        leaves = map_arrays(Node, map_arrays(as_float, theta))
        J = cost(leaves, *data, **settings)
        if not isinstance(J, Node):
            raise TypeError(f"The cost must be one number worked out from theta, but is {J!r}.")
        if J.value.size != 1:
            raise ValueError(f"The cost must be one number, but has shape {J.shape}. Take a mean?")
        deltas = backpropagate(J)
        return J.value.item(), map_arrays(
            lambda leaf: np.zeros_like(leaf.value) + deltas.get(leaf, 0), leaves
        )

    return cost_and_gradient


def _constant(x: Any) -> Any:
    """A copy, as the cost may overwrite x before the way back. A number keeps float32 as it is."""
    return x if np.isscalar(x) else np.array(x)


def _no_rule(what: str) -> TypeError:
    known = ", ".join(f.__name__ for f in RULES)
    return TypeError(
        f"autodiff has no rule for {what}. It knows {known}, .T, indexing, reshape, sum, mean and "
        "max, and its @ takes vectors and matrices."
    )
