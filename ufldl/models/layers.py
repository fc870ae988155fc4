"""The pieces of a network, each with its derivatives beside its formula.

A layer's `forward` returns its output, and a function for each of its inputs: "X", and each
parameter by name. That function turns delta, the cost's gradient with respect to the output, into
the gradient with respect to that input. A layer holds settings only; the parameters are in theta.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models._checks import checked, flat_input, image_input, tiled_maps, whole_numbers
from ufldl.models.activations import Activation
from ufldl.models.convolution import (
    convolve,
    filter_gradient,
    flatten,
    image_gradient,
    max_pool,
    max_pool_gradient,
    mean_pool,
    mean_pool_gradient,
)
from ufldl.saving import Saveable

Backward = dict[str, Callable[[Array], Array]]
Shape = tuple[int, ...]


class Layer(Saveable):
    """What every layer is made from. Yours needs `forward`, and the others only if they apply."""

    forward: Callable[..., tuple[Array, Backward]]
    """forward(X, **parameters) -> (output, backward)"""

    needs_rng = False

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        """The layer's parameters by name, drawn from rng, if one example has this shape."""
        return {}

    def frozen(self, batches: Iterable[Array]) -> "Layer":
        """The layer to predict with, given batches of its inputs at the end of training."""
        return self

    def __repr__(self) -> str:
        return type(self).__name__


class Noise(Layer):
    """A layer that acts in training only. Its forward(X, rng) is given the random numbers."""

    needs_rng = True


def he_weights(shape: Shape, inputs: int, rng: Generator) -> Array:
    """Weights of this shape from rng, of variance 2 / inputs: ReLU then keeps the signal's size."""
    return rng.normal(scale=np.sqrt(2 / inputs), size=shape)


@dataclass(frozen=True)
class Dense(Layer):
    """`units` weighted sums of all the inputs: (m, n) to (m, units)."""

    units: int

    def __post_init__(self) -> None:
        whole_numbers(1, units=self.units)

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        n = shape[0]
        return {"W": he_weights((n, self.units), n, rng), "b": np.zeros(self.units)}

    @checked(flat_input)
    def forward(self, X: Array, W: Array, b: Array) -> tuple[Array, Backward]:
        return X @ W + b, {
            "X": lambda delta: delta @ W.T,
            "W": lambda delta: X.T @ delta,
            "b": lambda delta: delta.sum(axis=0),
        }


@dataclass(frozen=True)
class Elementwise(Layer):
    """An `activation` as a layer. In a list of layers, RELU alone stands for Elementwise(RELU)."""

    activation: Activation

    def forward(self, X: Array) -> tuple[Array, Backward]:
        A = self.activation.function(X)
        return A, {"X": lambda delta: delta * self.activation.slope(A)}

    def __repr__(self) -> str:
        return self.activation.name


@dataclass(frozen=True)
class Flatten(Layer):
    """Each example as one row: (m, channels, H, W) to (m, channels * H * W)."""

    def forward(self, X: Array) -> tuple[Array, Backward]:
        # On the way back the examples go last in memory again, as in lesson 11.
        return flatten(X), {"X": lambda delta: np.asfortranarray(delta).reshape(X.shape)}


def reframe(X: Array, offset: int, H: int, W: int) -> Array:
    """The images X on a blank page of H by W, moved down and right by `offset`, and cut to fit.

    Its gradient is the way back: the opposite offset, and the size that X had.
    """
    if (offset, H, W) == (0, *X.shape[2:]):
        return X
    page = np.zeros_like(X, shape=(*X.shape[:2], H, W))
    cut, margin = max(-offset, 0), max(offset, 0)
    kept = X[..., cut:, cut:][..., : max(H - margin, 0), : max(W - margin, 0)]
    page[..., margin : margin + kept.shape[2], margin : margin + kept.shape[3]] = kept
    return page


def covered(X: Array, k: int, stride: int, padding: int = 0) -> Array:
    """The images X with `padding` zeros all round, less what k by k patches `stride` apart miss."""
    (H, W), _, _ = tiled_maps((X.shape[2] + 2 * padding, X.shape[3] + 2 * padding), k, 1)
    return reframe(X, padding, H - (H - k) % stride, W - (W - k) % stride)


@dataclass(frozen=True)
class Convolution(Layer):
    """`filters` filters of `size` by `size`: (m, channels, H, W) to (m, filters, R, C).

    They move `stride` pixels at a time, over images that have `padding` zeros on each side.
    So R is (H + 2 * padding - size) // stride + 1, and C likewise.
    """

    filters: int
    size: int
    stride: int = 1
    padding: int = 0

    def __post_init__(self) -> None:
        whole_numbers(1, filters=self.filters, size=self.size, stride=self.stride)
        whole_numbers(0, padding=self.padding)

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        F, channels, k = self.filters, shape[0], self.size
        return {"W": he_weights((F, channels, k, k), channels * k * k, rng), "b": np.zeros(F)}

    @checked(image_input)
    def forward(self, X: Array, W: Array, b: Array) -> tuple[Array, Backward]:
        stride, padding, sides = self.stride, self.padding, X.shape[2:]
        images = covered(X, self.size, stride, padding)
        maps = convolve(images, W, stride)
        maps += b[:, None, None]
        return maps, {
            "X": lambda delta: reframe(image_gradient(W, delta, stride), -padding, *sides),
            "W": lambda delta: filter_gradient(images, delta, stride),
            "b": lambda delta: np.einsum("ifrc->f", delta),  # the sum over all but f
        }


@dataclass(frozen=True)
class Pool(Layer):
    """Regions of `size` by `size`, side by side. Rows and columns left over are dropped."""

    size: int

    def __post_init__(self) -> None:
        whole_numbers(1, size=self.size)


class MaxPool(Pool):
    """The largest entry of each region: (m, F, R, C) to (m, F, R // size, C // size)."""

    @checked(image_input)
    def forward(self, X: Array) -> tuple[Array, Backward]:
        p, sides = self.size, X.shape[2:]
        maps = covered(X, p, stride=p)
        pooled = max_pool(maps, p)
        return pooled, {
            "X": lambda delta: reframe(max_pool_gradient(maps, delta, p, pooled), 0, *sides)
        }


class MeanPool(Pool):
    """The mean of each region: (m, F, R, C) to (m, F, R // size, C // size)."""

    @checked(image_input)
    def forward(self, X: Array) -> tuple[Array, Backward]:
        p, sides = self.size, X.shape[2:]
        return mean_pool(covered(X, p, stride=p), p), {
            "X": lambda delta: reframe(mean_pool_gradient(delta, p), 0, *sides)
        }


def dropout(X: Array, rate: float, draws: Array) -> Array:
    """X with some entries set to 0, and the rest scaled so that each keeps its expected value.

    draws: random numbers, uniform on [0, 1), one for each entry of X. An entry is dropped where
    its draw is below `rate`, which is at least 0 and less than 1.  The result has X's shape.
    """
    return X * (draws >= rate) / (1 - rate)


@dataclass(frozen=True)
class Dropout(Noise):
    """Silences each input with probability `rate`, afresh at every step of training."""

    rate: float

    def __post_init__(self) -> None:
        if not 0 <= self.rate < 1:
            raise ValueError(f"rate must be at least 0 and less than 1, not {self.rate!r}.")

    def forward(self, X: Array, rng: Generator) -> tuple[Array, Backward]:
        draws = rng.random(X.shape, np.float32)
        return dropout(X, self.rate, draws), {"X": lambda delta: dropout(delta, self.rate, draws)}


@dataclass(frozen=True)
class Shift(Noise):
    """Augmentation: moves each image by up to `pixels` each way, at random, in training.

    What leaves by one edge comes back in at the other.
    """

    pixels: int

    def __post_init__(self) -> None:
        whole_numbers(0, pixels=self.pixels)

    @checked(image_input)
    def forward(self, X: Array, rng: Generator) -> tuple[Array, Backward]:
        s = self.pixels
        down, right = rng.integers(-s, s + 1, size=(2, len(X)))

        def moved(images: Array, down: Array, right: Array) -> Array:
            wrapped = np.pad(images, [(0, 0), (0, 0), (s, s), (s, s)], mode="wrap")
            views = sliding_window_view(wrapped, X.shape[2:], axis=(2, 3))
            return views[np.arange(len(X)), :, s - down, s - right]

        return moved(X, down, right), {"X": lambda delta: moved(delta, -down, -right)}


EPSILON = 1e-5


def batch_norm(X: Array, epsilon: float = EPSILON) -> Array:
    """Each column of X, less its mean, and divided by the square root of (its variance + epsilon).

    X: (m, n), one example a row. The variance divides by m.  The result is (m, n).
    """
    return (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0) + epsilon)


def batch_norm_gradient(X: Array, delta: Array, epsilon: float = EPSILON) -> Array:
    """The (m, n) gradient of a cost with respect to the X of batch_norm(X, epsilon).

    X: (m, n).  delta: (m, n), the cost's gradient with respect to what batch_norm returns.
    There is no loop over the examples.
    """
    N = batch_norm(X, epsilon)
    through_mean, through_variance = delta.mean(axis=0), N * (delta * N).mean(axis=0)
    return (delta - through_mean - through_variance) / np.sqrt(X.var(axis=0) + epsilon)


def _as_columns(X: Array) -> Array:
    """X with a column for each feature or channel, and a row for each example and position."""
    return np.moveaxis(X, 0, -1).reshape(X.shape[1], -1).T


def _from_columns(columns: Array, shape: Shape) -> Array:
    """The array of this shape that _as_columns turned into these columns."""
    return np.moveaxis(columns.T.reshape(*shape[1:], shape[0]), -1, 0)


@dataclass(frozen=True)
class BatchNorm(Layer):
    """Standardises each feature, or each channel, over the batch, then scales and shifts it.

    A trained model's copy uses the training set's `mean` and `variance` instead of the batch's.
    """

    mean: Any = field(default=None, repr=False, compare=False, kw_only=True)
    variance: Any = field(default=None, repr=False, compare=False, kw_only=True)

    def initial_parameters(self, shape: Shape, rng: Generator) -> Parameters:
        return {"gamma": np.ones(shape[0]), "beta": np.zeros(shape[0])}

    def forward(self, X: Array, gamma: Array, beta: Array) -> tuple[Array, Backward]:
        columns = _as_columns(X)
        if self.mean is None:
            N = batch_norm(columns)
        else:
            N = (columns - self.mean) / np.sqrt(self.variance + EPSILON)

        def to_input(delta: Array) -> Array:
            if self.mean is None:
                return batch_norm_gradient(columns, gamma * _as_columns(delta))
            return gamma * _as_columns(delta) / np.sqrt(self.variance + EPSILON)

        return _from_columns(gamma * N + beta, X.shape), {
            "X": lambda delta: _from_columns(to_input(delta), X.shape),
            "gamma": lambda delta: (_as_columns(delta) * N).sum(axis=0),
            "beta": lambda delta: _as_columns(delta).sum(axis=0),
        }

    def frozen(self, batches: Iterable[Array]) -> Layer:
        moments = np.array([(X.mean(axis=0), X.var(axis=0)) for X in map(_as_columns, batches)])
        means, variances = moments[:, 0], moments[:, 1]
        within, between = variances.mean(axis=0), means.var(axis=0)
        return replace(self, mean=means.mean(axis=0), variance=within + between)


SEPARABLE = Convolution, Dense, Dropout, Elementwise, Flatten, MaxPool, MeanPool, Shift
"""The kinds that are known to treat each example alone, so that a batch can be split."""


def layer_list(layers: Sequence[Any]) -> list[Layer]:
    """The layers, with each activation made into one. Anything else is refused."""
    if not isinstance(layers, Sequence):
        raise TypeError(f"layers must be a list of layers, not {type(layers).__name__}.")
    if not layers:
        raise ValueError("layers is empty, but a network needs at least one.")
    ready = [Elementwise(layer) if isinstance(layer, Activation) else layer for layer in layers]
    for number, layer in enumerate(ready, start=1):
        if isinstance(layer, type):
            raise TypeError(f"Layer {number} is a class. Make one of it: {layer.__name__}(...).")
        if not (isinstance(layer, Layer) and hasattr(layer, "forward")):
            raise TypeError(
                f"Layer {number} is {layer!r}, but must be an activation, such as RELU, "
                "or a Layer that has a method `forward`."
            )
    return ready
