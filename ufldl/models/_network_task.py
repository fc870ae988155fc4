"""The checks and choices that come before `network.fit` trains: what X and y mean to the layers."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ufldl.arrays import Array, Parameters, as_float, map_arrays, present_labels, require_same_order
from ufldl.models.layers import Elementwise, Flatten, Layers, Noise, Sequential, Shape
from ufldl.models.layers._checks import named
from ufldl.models.layers.nesting import (
    every_layer,
    frozen_layers,
    has_noise,
    input_is_unknown,
    input_kind,
    is_built_in,
    needs_freezing,
    require_rng_passed_on,
)
from ufldl.models.layers.sequential import output_of, parameters_to_fit
from ufldl.models.linear import squared_error
from ufldl.models.softmax import cross_entropy
from ufldl.models.trained_network import Network, Targets
from ufldl.models.training_loop import Loss, sequence_cross_entropy
from ufldl.training import Columns, encode_labels
from ufldl.training.network_inputs import Inputs


def network_inputs(layers: Layers, theta: Parameters, X: Array) -> tuple[Any, ...]:
    """For the formulas: ids stay whole, one grey image gains its channel, and floats match."""
    kind = input_kind(layers)
    if np.ndim(X) < 2:
        raise ValueError(f"X must have shape (m, ...), one example a row, not {np.shape(X)}.")
    if kind == "ids":
        return layers, {name: as_float(array) for name, array in theta.items()}, np.asarray(X)
    X = as_float(X)
    if kind == "images" and X.ndim == 3:
        X = X[:, None]
    return layers, {name: np.asarray(array, X.dtype) for name, array in theta.items()}, X


def noise_source(theta: Parameters, layers: Layers, rng: Any) -> tuple[Any, ...]:
    require_rng_passed_on(layers)
    for number, layer in enumerate(layers, start=1):
        if rng is None and has_noise(layer):
            raise ValueError(
                f"{named(layer, number)} needs random numbers. Pass rng=np.random.default_rng(0) "
                "to train, or rng=0 to hold the noise still for a gradient check."
            )
    places = {str(number + 1) for number in range(len(layers))}
    if strays := [name for name in theta if name.rpartition("_")[2] not in places]:
        raise ValueError(f"theta holds {strays}, which belong to none of {len(layers)} layers.")
    return theta, layers, None if rng is None else np.random.default_rng(rng)


def inputs_for(layers: Layers, X: Array, columns: Columns, standardize: bool | None) -> Inputs:
    """How the examples X are to be arranged and scaled for these layers."""
    kind, unknown = input_kind(layers), input_is_unknown(layers)
    if kind == "ids" and standardize:
        raise ValueError("The layers take ids, which cannot be scaled. Leave out standardize=True.")
    if kind != "ids" and unknown and not columns.categories and X.min() >= 0 and not (X % 1).any():
        if standardize is None:
            raise ValueError(
                "X holds whole numbers, and a layer of your own is the first to use them. "
                "If they are ids, pass standardize=False. If they are measurements, such as "
                "pixels or counts, pass standardize=True."
            )
        if not standardize and X.ndim == 2 and X.dtype.kind in "iu":
            kind = "ids"
    if isinstance(_unnested(layers)[0], Flatten):
        kind = "rows"
    elif unknown and kind != "ids" and X.ndim > 2:
        kind = "images" if X.ndim == 4 else _images_or_sequences(layers, X.shape[1:], kind)
    inputs = Inputs(X.shape[1:], columns=columns, kind=kind)
    if kind == "ids" or standardize is False:
        return inputs
    if kind != "images" and any(map(needs_freezing, every_layer(layers))):
        # One wild value would swell the frozen variance, and so spoil every prediction.
        inputs = replace(inputs, limit=3.0)
    return inputs.measured(X)


def _images_or_sequences(layers: Layers, shape: Shape, later_kind: str) -> str:
    """A layer of the user's may want (m, 1, H, W) or (m, T, d). Try both, and ask if it matters."""
    X, outputs = np.random.default_rng(0).random((2, *shape)), {}
    for kind, arranged in ("images", X[:, None]), ("vectors", X):
        with suppress(ValueError):
            theta = parameters_to_fit(layers, arranged, np.random.default_rng(0))
            outputs[kind] = output_of(layers, theta, arranged)
    if len(outputs) == 1:
        return next(iter(outputs))
    if outputs and later_kind == "images":
        ours, theirs = (output.ravel() for output in outputs.values())
        if ours.shape != theirs.shape or not np.allclose(ours, theirs):
            raise ValueError(
                f"An example of shape {shape} could be an image or a sequence, and your first "
                'layer treats them differently. In its class, set takes = "images" to be given '
                '(m, 1, H, W), or takes = "vectors" to be given (m, T, d).'
            )
    return later_kind


@dataclass(frozen=True)
class Task:
    """What the network is to predict: `classes`, measured `targets`, or whatever `loss` wants."""

    loss: Loss
    classes: Any = None
    targets: Targets | None = None

    @staticmethod
    def of(layers: Layers, y: Any, scores: Array, loss: Loss, start: Network | None) -> "Task":
        """The task that this loss sets for y. scores: what the layers give for one example."""
        if start is not None:
            was = (start.classes is not None, start.targets is not None)
            if was != (loss is cross_entropy, loss is squared_error):
                raise ValueError("start was trained with another loss. Pass the same one as loss=.")
            return Task(loss, start.classes, start.targets)
        if loss is cross_entropy:
            return Task(loss, classes=_classes(layers, y, scores))
        if loss is squared_error:
            return Task(loss, targets=_targets(layers, _measurements(y), scores))
        return Task(loss)

    def encode(self, y: Any, X: Any, m: int) -> Array:
        """y as `cost` takes it. X: its m examples, as the user gave them."""
        require_same_order(next(iter(X.values())) if isinstance(X, Mapping) else X, y)
        if np.shape(y)[:1] != (m,):
            raise ValueError(f"X has {m} rows, but y has shape {np.shape(y)}.")
        if self.classes is None:
            return _measurements(y) if self.targets else np.asarray(y)
        labels, which = np.unique(present_labels(y), return_inverse=True)
        position = {label: k for k, label in enumerate(self.classes.tolist())}
        if strays := [label for label in labels.tolist() if label not in position]:
            raise ValueError(f"y holds {strays[0]!r}, which is not a class of the training set.")
        return np.array([position[label] for label in labels.tolist()])[which].reshape(np.shape(y))

    def cost(self, scores: Array, y: Array) -> tuple[float, Array]:
        """The loss of the scores in the units of y, and the direction of its gradient."""
        if self.classes is not None:
            return sequence_cross_entropy(scores, y)
        if self.targets is None:
            cost, delta = self.loss(scores, y)
            if np.shape(delta) != scores.shape:
                raise ValueError(
                    f"The loss was given scores of shape {scores.shape} and y of shape {y.shape}, "
                    f"but its gradient has shape {np.shape(delta)}. It must match the scores."
                )
            return cost, np.asarray(delta, scores.dtype)
        predictions, spread = self.targets.from_scores(scores), self.targets.spread
        cost, delta = squared_error(predictions, y.reshape(len(y), *self.targets.shape))
        # Adam ignores a constant factor. This one makes the gradient the same in any units.
        delta = delta * spread / np.mean(np.square(spread))
        return cost, delta.reshape(scores.shape).astype(scores.dtype)


def _classes(layers: Layers, y: Any, scores: Array) -> Array:
    one_each = np.ndim(y) < 2 or scores.ndim == 2
    labels = y if one_each else present_labels(y).ravel()
    try:
        classes, _ = encode_labels(labels, np.zeros((np.shape(labels) or (1,))[0]))
    except ValueError as error:
        if np.asarray(labels).dtype.kind not in "iuf":
            raise
        raise ValueError(f"{error} For regression, pass loss=squared_error.") from None
    K, last = len(classes), _last_layer(layers)
    if scores.shape[1:] != ((K,) if one_each else (*np.shape(y)[1:], K)):
        ids = np.arange(scores.shape[-1])
        if not one_each and scores.shape[1:-1] == np.shape(y)[1:] and set(classes) <= set(ids):
            return ids  # of which some never occur in y
        cure = f"End with Dense({K})."
        if scores.ndim > 2 and one_each:
            cure = f"End with Flatten() and Dense({K})."
        if scores[0].size == 1 and classes.dtype.kind in "iuf":
            cure = f"To predict measurements, pass loss=squared_error. Or, for classes: {cure}"
        raise ValueError(
            f"{named(layers[-1], len(layers))} gives each example shape {scores.shape[1:]}, "
            f"but y holds {K} classes. {cure}"
        )
    if isinstance(last, Elementwise):
        raise ValueError(
            f"{named(layers[-1], len(layers))} comes last, where an activation would limit the "
            "scores. Leave it out: `fit` turns the scores into probabilities itself."
        )
    return classes


def _measurements(y: Any) -> Array:
    try:
        y = as_float(y)
    except (ValueError, TypeError) as error:
        raise ValueError(f"For squared_error, y must hold numbers: {error}") from None
    if not np.isfinite(y).all():
        row = np.argwhere(~np.isfinite(y))[0, 0]
        raise ValueError(f"y holds NaN or infinity in row {row}. Fill it in or drop the row.")
    return y


def _targets(layers: Layers, y: Array, scores: Array) -> Targets:
    shape = y.shape[1:]
    if [n for n in scores.shape[1:] if n > 1] != [n for n in shape if n > 1]:
        raise ValueError(
            f"{named(layers[-1], len(layers))} gives each example shape {scores.shape[1:]}, but y "
            f"has shape {y.shape}. It must give one number for each of an example's targets."
        )
    last = _last_layer(layers)
    if isinstance(last, Elementwise) or not is_built_in(last):
        return Targets(shape)  # it may have been chosen for its range, which scaling would move
    spread = y.std(axis=0, dtype=float)
    spread = np.where(spread > 0, spread, spread.max() / 1000 or 1)
    return Targets(shape, y.mean(axis=0, dtype=float), spread)


def _last_layer(layers: Layers) -> Any:
    """The layer that the scores come from. A Residual counts as one layer."""
    flat = _unnested(layers)
    return next((layer for layer in reversed(flat) if not isinstance(layer, Noise)), flat[-1])


def _unnested(layers: Layers) -> list[Any]:
    """The list with each plain Sequential replaced by its layers."""
    flat = []
    for layer in layers:
        flat += _unnested(layer.layers) if type(layer) is Sequential else [layer]
    return flat


def theta_of(start: Network | None, fresh: Parameters) -> Parameters:
    """The trained model's parameters if there is one, and else the fresh ones, in float32."""
    theta = fresh if start is None else start.theta
    for name in sorted(fresh.keys() | theta.keys()):
        ours, theirs = (np.shape(p[name]) if name in p else "none" for p in (fresh, theta))
        if ours != theirs:
            raise ValueError(
                f"start was trained with other layers. For {name} it has {theirs}, "
                f"and these layers have {ours}."
            )
    return {name: np.asarray(theta[name], np.float32) for name in fresh}


def require_independent_examples(layers: Layers, theta: Parameters, X: Array) -> None:
    """Refuse a layer that, even when frozen, lets an example's output depend on its batch."""
    rng = np.random.default_rng(0)
    # Weights that start at zero would hide it.
    moved = map_arrays(lambda a: np.float32(a + rng.uniform(0, 0.01, a.shape)), theta)
    frozen_layers(layers, moved, X, check=True)
