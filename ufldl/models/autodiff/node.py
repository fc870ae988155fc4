"""An object that behaves like an array, and has the engine record whatever is done to it."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from ufldl.arrays import Array, Objective, Theta, as_float, map_arrays
from ufldl.models.autodiff import graph
from ufldl.models.autodiff.graph import Rules, Step
from ufldl.models.autodiff.rules import RULES, choose, join, max_along, sum_along, take_slice


@dataclass(frozen=True)
class Engine:
    """The parts that do the work: `record`, `sweep_back` and the `rules`. Any may be your own."""

    record: Callable[..., Step] = graph.record
    sweep_back: Callable[..., list[Array]] = graph.sweep_back
    rules: Rules = field(default_factory=lambda: RULES)


DEFAULT_ENGINE = Engine()


def _in_place(f: np.ufunc) -> Callable[..., Any]:
    """As in NumPy, a += b changes an array under all of its names, but replaces a number."""
    return lambda a, b: f(a, b) if np.isscalar(a.value) else f(a, b, out=a)


class Node(NDArrayOperatorsMixin):  # the mixin turns a + b into np.add(a, b), and so on
    """An array that remembers how it was made.

    value: an array, or the Step that made one.  engine: records each operation on it.
    """

    keeps_gradient = True  # so `as_float` lets it through
    __hash__ = object.__hash__
    __iadd__, __isub__, __imul__ = map(_in_place, (np.add, np.subtract, np.multiply))
    __itruediv__, __ipow__, __imatmul__ = map(_in_place, (np.divide, np.power, np.matmul))

    def __init__(self, value: Any, engine: Engine = DEFAULT_ENGINE) -> None:
        self._step = value if isinstance(value, Step) else Step(as_float(value))
        self.engine = engine
        # Views of one array share a list of the steps that were written into it.
        self._writes: list[Step] = []
        self._writes_seen = 0

    @property
    def step(self) -> Step:
        if self._writes_seen != len(self._writes):
            raise TypeError(
                "autodiff cannot follow this array: it shares memory with another, through a "
                "slice, reshape or transpose, and that one was changed in place. "
                "Write a = a + b instead of a += b."
            )
        return self._step

    value = property(lambda self: self.step.value)
    shape = property(lambda self: self._step.value.shape)
    ndim = property(lambda self: self._step.value.ndim)
    size = property(lambda self: self._step.value.size)
    dtype = property(lambda self: self._step.value.dtype)
    T = property(lambda self: self.transpose())
    mT = property(lambda self: self.swapaxes(-1, -2))

    @property
    def parents(self) -> list[tuple[Step, Callable[..., Array]]]:
        """Each Step that this value was made from, with the rule that leads back to it."""
        pairs = zip(self.step.inputs, self.engine.rules.get(self.step.operation, ()), strict=False)
        return [(x, rule) for x, rule in pairs if isinstance(x, Step)]

    def apply(self, f: Callable[..., Any], *others: Any) -> "Node":
        """f(self, *others), recorded. The engine's rules must have an entry under f's name."""
        return _recorded(f, self, *others)

    def __array_ufunc__(self, f: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy calls this in place of f(*inputs) whenever an input is a Node."""
        (out,) = options.pop("out", [None])
        if method != "__call__" or options or not any(isinstance(x, Node) for x in inputs):
            raise _no_rule(f"this use of np.{f.__name__}")
        if f in COMPARISONS and out is None:  # they are flat wherever they have a slope
            return f(*map(_plain, inputs))
        result = _matmul(*inputs) if f is np.matmul else _recorded(f, *inputs)
        if out is None:
            return result
        if not isinstance(out, Node):
            raise _no_rule("writing into a plain array. Write a = a + b instead of a += b")
        if out.step.value.shape != result.shape:
            raise ValueError(f"A result of shape {result.shape} does not fit into {out.shape}.")
        out._step = result.step
        out._writes.append(result.step)
        out._writes_seen += 1
        return out

    def __array_function__(self, f: Any, types: Any, args: Any, options: Any) -> Any:
        """NumPy calls this in place of its other functions, such as np.sum."""
        if f not in FUNCTIONS:
            raise _no_rule(f"np.{f.__name__}")
        return FUNCTIONS[f](*args, **options)

    def _view(self, f: Callable[..., Any], setting: Any) -> "Node":
        view = self.apply(f, setting)
        if np.may_share_memory(view.value, self.value):
            view._writes, view._writes_seen = self._writes, self._writes_seen
        return view

    def __getitem__(self, index: Any) -> "Node":
        parts = index if isinstance(index, tuple) else [index]
        is_slice = all(isinstance(part, int | slice | EllipsisType | None) for part in parts)
        return self._view(take_slice if is_slice else operator.getitem, index)

    def reshape(self, *shape: Any) -> "Node":
        return self._view(np.reshape, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> "Node":
        order = axes[0] if len(axes) == 1 else axes or None
        order = range(self.ndim)[::-1] if order is None else order
        return self._view(np.transpose, normalize_axis_tuple(order, self.ndim))

    def swapaxes(self, axis1: int, axis2: int) -> "Node":
        order = list(range(self.ndim))
        order[axis1], order[axis2] = order[axis2], order[axis1]
        return self.transpose(order)

    def _reduced(self, f: Callable[..., Any], axis: Any, keepdims: bool) -> "Node":
        kept = self.apply(f, axis)
        if keepdims:
            return kept
        shape = kept.value.squeeze(axis).shape
        return kept.reshape(shape) if shape else kept[(0,) * kept.ndim]

    def sum(self, axis: Any = None, keepdims: bool = False) -> "Node":
        return self._reduced(sum_along, axis, keepdims)

    def max(self, axis: Any = None, keepdims: bool = False) -> "Node":
        return self._reduced(max_along, axis, keepdims)

    def mean(self, axis: Any = None, keepdims: bool = False) -> "Node":
        total = self.sum(axis, keepdims)
        return total / (self.size // total.size)

    def var(self, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> "Node":
        squares = np.square(self - self.mean(axis, keepdims=True)).sum(axis, keepdims=keepdims)
        return squares / (self.size // squares.size - ddof)

    def dot(self, b: Any) -> "Node":
        return _dot(self, b)

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __setitem__(self, index: Any, value: Any) -> None:
        raise _no_rule("assigning to part of an array. Use np.where or np.concatenate")

    def __array__(self, *args: Any, **options: Any) -> Array:
        raise _no_rule("turning a Node into a plain array, which would lose its gradient")


def _recorded(f: Callable[..., Any], *inputs: Any) -> Any:
    nodes = [x for x in inputs if isinstance(x, Node)]
    if not nodes:
        return f(*inputs)
    engine = nodes[0].engine
    if f.__name__ not in engine.rules:
        raise _no_rule(f"np.{f.__name__}" if hasattr(np, f.__name__) else f.__name__)
    if isinstance(f, np.ufunc):
        inputs = tuple(map(_operand, inputs))
    steps = [x.step if isinstance(x, Node) else _copied(x) for x in inputs]
    return Node(engine.record(f, steps), engine)


def _copied(x: Any) -> Any:
    """A constant as it is now, because the cost may overwrite it before the sweep back."""
    if type(x) in (list, tuple):
        return type(x)(map(_copied, x))
    return x.copy(order="K") if isinstance(x, np.ndarray) else x


def _operand(x: Any) -> Any:
    """A list becomes an array. A number stays a number, which keeps float32 as it is."""
    return x if isinstance(x, Node) or np.isscalar(x) else np.asarray(x)


def _plain(x: Any) -> Any:
    return x.value if isinstance(x, Node) else x


# These are made of the operations above, so they need no rules of their own.


def _matmul(a: Any, b: Any) -> Any:
    """A vector counts as a matrix of one row on the left, and of one column on the right."""
    a, b = _operand(a), _operand(b)
    if np.ndim(a) != 1 and np.ndim(b) != 1:
        return _recorded(np.matmul, a, b)
    row, column = np.ndim(a) == 1, np.ndim(b) == 1
    C = _recorded(np.matmul, a.reshape(1, -1) if row else a, b.reshape(-1, 1) if column else b)
    shape = C.shape[:-2] + (() if row else C.shape[-2:-1]) + (() if column else C.shape[-1:])
    return C.reshape(shape) if shape else C[0, 0]


def _dot(a: Any, b: Any) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return np.multiply(a, b)
    if np.ndim(b) > 2:
        raise _no_rule("np.dot with a stack of matrices on the right. Use @")
    return _matmul(a, b)


def _concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Any:
    """Joins two halves, so that each entry is copied only log2(len(arrays)) times."""
    if axis is None:
        return _concatenate([np.reshape(a, -1) for a in arrays])
    if len(arrays) == 1:
        return arrays[0].apply(np.positive) if isinstance(arrays[0], Node) else np.array(arrays[0])
    half = len(arrays) // 2
    first, second = _concatenate(arrays[:half], axis), _concatenate(arrays[half:], axis)
    return _recorded(join, first, second, axis)


def _stack(arrays: Sequence[Any], axis: int = 0) -> Any:
    shapes = [np.expand_dims(_plain(a), axis).shape for a in arrays]
    return _concatenate(list(map(np.reshape, arrays, shapes)), axis)


COMPARISONS: set[np.ufunc] = {np.less, np.less_equal, np.greater, np.greater_equal}
COMPARISONS |= {np.equal, np.not_equal, np.isfinite, np.isinf, np.isnan}
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.sum: Node.sum,
    np.max: Node.max,
    np.mean: Node.mean,
    np.var: Node.var,
    np.reshape: lambda a, shape: a.reshape(shape),
    np.transpose: lambda a, axes=None: a.transpose(axes),
    np.swapaxes: Node.swapaxes,
    np.dot: _dot,
    np.concatenate: _concatenate,
    np.stack: _stack,
    np.where: lambda condition, a, b: _recorded(choose, a, b, _plain(condition)),
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
}


def _no_rule(what: str) -> TypeError:
    return TypeError(
        f"autodiff has no rule for {what}. Its page in the manual lists what it knows."
    )


class _ByNode(dict[Any, Array]):
    def __missing__(self, node: Node) -> Array:
        return self[node.step] if isinstance(node, Node) else np.zeros_like(node.value)


def backpropagate(cost: Node) -> Mapping[Node, Array]:
    """The gradient of cost, a Node of one number, to be looked up by Node."""
    steps = graph.topological_order(cost.step, graph.parents)
    deltas = cost.engine.sweep_back(cost.step, steps, cost.engine.rules)
    return _ByNode(zip(steps, deltas, strict=True))


def objective(cost: Callable[..., Any], engine: Engine = DEFAULT_ENGINE) -> Objective:
    """The function (theta, *data) -> (cost, gradient), from cost(theta, *data) -> a number.

    theta is an array or a dict of arrays. The cost receives Nodes in their place.
    engine: the parts that record and differentiate, if you have written your own.
    """

    def cost_and_gradient(theta: Theta, *data: Any, **settings: Any) -> tuple[float, Theta]:
        leaves = map_arrays(lambda array: Step(as_float(array)), theta)
        J = cost(map_arrays(lambda leaf: Node(leaf, engine), leaves), *data, **settings)
        if not isinstance(J, Node):
            raise TypeError(f"The cost must be one number worked out from theta, but is {J!r}.")
        if J.size != 1:
            raise ValueError(f"The cost must be one number, but has shape {J.shape}. Take a mean?")
        listed = list(leaves.values()) if isinstance(leaves, dict) else [leaves]
        deltas = dict(zip(listed, engine.sweep_back(J.step, listed, engine.rules), strict=True))
        return J.value.item(), map_arrays(lambda x: np.array(deltas[x], x.value.dtype), leaves)

    return cost_and_gradient
