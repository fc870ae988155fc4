"""Layers inside layers, at any depth: finding them, and making them ready for prediction.

As in micrograd and PyTorch, a layer contains the layers that it keeps in its attributes, alone or
in a list or dict. So a block of your own is treated just as Sequential is.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models.layers.base import Backward, Layer, Layers, Noise
from ufldl.models.layers.sequential import apply, names_rng, output_of


def every_layer(value: Any) -> Iterator[Layer]:
    """The layers in a list or a layer, each followed by those inside it."""
    if isinstance(value, Layer):
        yield value
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from every_layer(item)


def map_layers(function: Callable[[Layer], Layer], value: Any) -> Any:
    """A copy of a list or a layer, with function(layer) for each layer, from the inside out."""
    if isinstance(value, Layer):
        layer = copy(value)
        vars(layer).update(map_layers(function, vars(value)))
        return function(layer)
    if type(value) is dict:
        return {key: map_layers(function, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_layers(function, item) for item in value)
    return value


def is_built_in(layer: Layer) -> bool:
    return type(layer).__module__.startswith("ufldl.")


def input_kind(layers: Layers) -> str:
    """What the network takes. That is settled by the first layer that says what it takes."""
    return next((layer.takes for layer in every_layer(layers) if layer.takes), "vectors")


def input_is_unknown(layers: Layers) -> bool:
    """Whether the examples first meet a layer of the user's that does not say what it takes."""
    for layer in every_layer(layers):
        if layer.takes:
            return False
        is_block = any(every_layer(vars(layer)))
        if not (is_built_in(layer) or is_block or isinstance(layer, Noise)):
            return True
    return False


def smallest_block(layers: Layers) -> float:
    """The fewest examples that every layer can be trained on at a time."""
    return max(
        layer.smallest_block or (1 if is_built_in(layer) else np.inf)
        for layer in every_layer(layers)
    )


def has_noise(layers: Layers | Layer) -> bool:
    return any(isinstance(layer, Noise) for layer in every_layer(layers))


def require_rng_passed_on(layers: Layers) -> None:
    for layer in every_layer(layers):
        if has_noise(layer) and not isinstance(layer, Noise) and not names_rng(layer):
            raise ValueError(
                f"{layer!r} contains a layer of noise, but has no random numbers to give it. "
                "Write forward(self, X, rng=None, **parameters), and pass rng on to the layers "
                "inside. Or derive it from Sequential."
            )


def needs_freezing(layer: Layer) -> bool:
    return type(layer).frozen is not Layer.frozen


def frozen_layers(
    layers: Layers, theta: Parameters, X: Array, check: bool = False
) -> tuple[Layer, ...]:
    """The layers to predict with. Each is frozen on what reaches it as X passes through.

    check: whether to refuse a layer of the user's that still lets the examples affect each other.
    """

    def wrap(layer: Layer) -> Layer:
        doubtful = check and not is_built_in(layer) and not isinstance(layer, Noise)
        return _Freezing(layer, doubtful) if needs_freezing(layer) or doubtful else layer

    wrapped = map_layers(wrap, tuple(layers))
    if any(isinstance(layer, _Freezing) for layer in every_layer(wrapped)):
        output_of(wrapped, theta, X)
    return map_layers(lambda layer: layer.layer if isinstance(layer, _Freezing) else layer, wrapped)


class _Freezing(Layer):
    """Takes a layer's place for one forward pass, and freezes it on the first input to arrive."""

    def __init__(self, layer: Layer, check: bool) -> None:
        self.layer, self.check, self.waiting = layer, check, True

    def forward(
        self, X: Array, rng: Generator | None = None, **parameters: Array
    ) -> tuple[Array, Backward]:
        if not self.waiting:
            return apply(self.layer, X, parameters, None)
        self.layer, self.waiting = self.layer.frozen([X]), False
        answer = apply(self.layer, X, parameters, None)
        if self.check:
            _require_same_alone(self.layer, X, parameters, answer[0])
        return answer

    def __repr__(self) -> str:
        return repr(self.layer)


def _require_same_alone(layer: Layer, X: Array, parameters: Parameters, output: Array) -> None:
    for i in 0, len(X) // 2, len(X) - 1:
        alone, _ = apply(layer, X[i : i + 1], parameters, None)
        if not np.allclose(alone, output[i], rtol=0, atol=1e-4 * np.abs(output).max()):
            raise ValueError(
                "It gives an example one output alone and another in a batch, so a prediction "
                "would depend on the other examples. Give it a method frozen(batches) that returns "
                "a layer with fixed statistics, as BatchNorm does. If it is random, or is meant "
                "for training only, derive it from Noise."
            )
