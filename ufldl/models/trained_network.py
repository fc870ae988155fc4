"""A trained network, with all that is needed to use it."""

from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.display import Rows, Tabular
from ufldl.models.layers import Layer
from ufldl.models.layers.sequential import apply, numbered, output_of
from ufldl.models.softmax import softmax_probabilities
from ufldl.models.training_loop import rows_to_predict
from ufldl.optimize import Result, in_blocks
from ufldl.saving import Saveable
from ufldl.training import Predictor
from ufldl.training.network_inputs import Inputs


@dataclass(frozen=True, eq=False)
class Targets(Saveable):
    """How the last layer's scores become predictions: scores * spread + centre.

    shape: that of one prediction.
    """

    shape: tuple[int, ...]
    centre: Any = 0.0
    spread: Any = 1.0

    def from_scores(self, scores: Array) -> Array:
        return scores.reshape(len(scores), *self.shape).astype(float) * self.spread + self.centre


@dataclass(frozen=True, eq=False, repr=False)
class Network(Predictor, Tabular):
    """What `network.fit` returns.

    layers: the list, frozen for prediction.  theta: their parameters.
    classes: the labels, sorted, or None if the loss was not cross_entropy.
    result: how the training ended.  inputs: how examples are standardised for the first layer.
    targets: how the scores are put into the units of y, if that holds measurements.
    validation_history: the cost on the validation data after each epoch, if there was any.
    """

    layers: tuple[Layer, ...]
    theta: Parameters
    classes: Any
    result: Result
    inputs: Inputs
    targets: Targets | None = None
    validation_history: Array = field(default_factory=lambda: np.zeros(0))

    def predict(self, X: Any) -> Array:
        """The likeliest label for each example in X or, if it is no classifier, the outputs."""
        if self.classes is None:
            scores = self.scores(X)
            return self.targets.from_scores(scores) if self.targets else scores
        return self.classes[self.scores(X).argmax(axis=-1)]

    def predict_proba(self, X: Any) -> Array:
        """(m, K) probabilities, with a column for each entry of `classes`.

        X: examples like those of the training set, or the same flattened into rows.
        """
        if self.classes is None:
            raise ValueError("Only a loss of cross_entropy gives probabilities. Use predict.")
        return softmax_probabilities(self.scores(X))

    def scores(self, X: Any) -> Array:
        """What the last layer gives for the examples X. For a classifier these are the logits."""
        scores = last_outputs(self.layers, self.theta, self.inputs, self.inputs.read(X))
        finite = np.isfinite(scores).reshape(len(scores), -1).all(axis=1)
        if not finite.all():
            raise ValueError(
                f"The scores of example {finite.argmin()} are not finite. "
                "Are its values far larger than any in training?"
            )
        return scores.astype(float)

    def summary(self) -> tuple[str, Rows]:
        X = self.inputs.standardised(np.zeros((1, *self.inputs.shape)))
        table = [("layer", "output", "parameters")]
        for number, layer, parameters in numbered(self.layers, self.theta):
            X, _ = apply(layer, X, parameters, None)
            size = sum(array.size for array in parameters.values())
            table.append((f"{number}. {shorten(repr(layer), 60)}", str(X.shape[1:]), f"{size:,}"))
        return self.result.message, table


@np.errstate(all="ignore")  # an overflow shows in the answer
def last_outputs(layers: tuple[Layer, ...], theta: Parameters, inputs: Inputs, X: Array) -> Array:
    """The last layer's outputs for X, which is standardised a block at a time to save memory."""
    rows = rows_to_predict(layers, theta, inputs.standardised(X[:1]))
    return in_blocks(lambda few: output_of(layers, theta, inputs.standardised(few)), X, rows)
