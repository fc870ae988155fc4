"""Running causal layers on a sequence that grows, without working out its old positions again.

A causal layer's output at a position never changes when more positions are added. So Attention
needs only to keep its keys and values, and Window its latest inputs.
"""

from collections.abc import Callable

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.models.layers.attention import Attention, attention_weights, join_heads
from ufldl.models.layers.base import Elementwise, Layer
from ufldl.models.layers.dense import Dense, Embedding
from ufldl.models.layers.noise import Dropout
from ufldl.models.layers.normalization import LayerNorm
from ufldl.models.layers.sequential import Residual, Sequential, apply, numbered
from ufldl.models.layers.window import Window

Reader = Callable[[Array], Array]
"""Given the next positions of the sequences, it returns a layer's output at those positions."""

POSITIONWISE = Dense, Dropout, Elementwise, Embedding, LayerNorm


def reader(layer: Layer, theta: Parameters, length: int) -> Reader:
    """A Reader for new sequences, which will grow to at most this length."""
    if not _is_causal(layer):
        return _rereading(layer, theta, length)
    if isinstance(layer, Sequential):
        return _in_turn(layer, theta, length)
    if isinstance(layer, Attention):
        return _with_cache(layer, length, **theta)
    if isinstance(layer, Window):
        return _rereading(layer, theta, layer.size)
    return lambda X: apply(layer, X, theta, None)[0]


def _is_causal(layer: Layer) -> bool:
    """False for a layer of the user's own, about which nothing is known."""
    if isinstance(layer, Sequential):
        return type(layer) in (Sequential, Residual) and all(map(_is_causal, layer.layers))
    return layer.causal if type(layer) is Attention else type(layer) in (Window, *POSITIONWISE)


def _in_turn(layer: Sequential, theta: Parameters, length: int) -> Reader:
    readers = [reader(inner, own, length) for _, inner, own in numbered(layer.layers, theta)]

    def read(X: Array) -> Array:
        A = X
        for read_inner in readers:
            A = read_inner(A)
        return X + A if isinstance(layer, Residual) else A

    return read


def _with_cache(layer: Attention, length: int, W: Array, B: Array, U: Array) -> Reader:
    bias = layer.bias(B, length)
    cache: list[Array] = []

    def read(X: Array) -> Array:
        Q, K, V = layer.queries_keys_values(X, W)
        if cache:
            K, V = np.concatenate([cache[0], K], axis=2), np.concatenate([cache[1], V], axis=2)
        cache[:] = K, V
        new, T = Q.shape[2], K.shape[2]
        return join_heads(attention_weights(Q, K, bias[:, T - new : T, :T]) @ V) @ U

    return read


def _rereading(layer: Layer, theta: Parameters, reach: int) -> Reader:
    """Keeps the latest `reach` inputs, and runs the layer on them again with the new ones."""
    earlier: list[Array] = []

    def read(X: Array) -> Array:
        inputs = np.concatenate([*earlier, X], axis=1)
        earlier[:] = [inputs[:, -reach:]]
        return apply(layer, inputs, theta, None)[0][:, -X.shape[1] :]

    return read
