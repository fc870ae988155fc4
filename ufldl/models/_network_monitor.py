"""Watches `network.fit`: measures the network as it would predict, and keeps its best weights."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ufldl.arrays import Array, Parameters
from ufldl.models._network_task import Task
from ufldl.models.layers import Layer, Layers
from ufldl.models.layers.nesting import every_layer, frozen_layers, needs_freezing
from ufldl.models.trained_network import Network, last_outputs
from ufldl.models.training_loop import output_sizes
from ufldl.optimize import Result, Step
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.training.network_inputs import Inputs

FREEZING_ROWS, FREEZING_BYTES = 10_000, 100_000_000  # they pass through the layers as one batch
MEASURED_ROWS = 2000  # of the training set, for the final cost


@dataclass(frozen=True, eq=False)
class NetworkStep(Step):
    """A Step whose `model` takes examples as the user holds them. Its theta does not."""

    make_model: Callable[[], Network]

    @cached_property
    def model(self) -> Network:
        return self.make_model()


class Monitor:
    """`after_step` is the callback of a training run, and `final_model` wraps up its result."""

    def __init__(
        self,
        layers: Layers,
        inputs: Inputs,
        task: Task,
        training: tuple[Array, Array],
        validation: Any,
        epochs: int,
        per_epoch: int,
        callback: Callback | None,
    ) -> None:
        self.layers, self.inputs, self.task = layers, inputs, task
        self.epochs, self.per_epoch, self.callback = epochs, per_epoch, callback
        self.X, self.y = training
        self.shuffled = np.random.default_rng(0).permutation(len(self.X))
        self.validation = None if validation is None else self._read(validation)
        self.history: list[float] = []
        self.best: tuple[int, Parameters] | None = None  # the epoch, and its weights

    def after_step(self, step: Step) -> object:
        if self.validation and step.iteration and step.iteration % self.per_epoch == 0:
            scores = self._scores(self._frozen(step.theta), step.theta, self.validation[0])
            cost = float(self.task.cost(scores, self.validation[1])[0])
            if cost < np.nanmin([np.inf, *self.history]):
                self.best = len(self.history) + 1, step.theta
            self.history.append(cost)
        if self.callback is None:
            return None
        history, seconds = np.array([step.cost]), np.array([step.seconds])
        so_far = Result(step.theta, step.cost, False, "", history, seconds, step.evaluations)
        return self.callback(NetworkStep(**vars(step), make_model=lambda: self._model(so_far)))

    def final_model(self, result: Result) -> Network:
        """The network with the best weights, and a result that is measured on its predictions."""
        epoch, theta = self.best or (0, result.theta)
        model = self._model(replace(result, theta=theta))
        rows = np.sort(self.shuffled[:MEASURED_ROWS])
        scores, y = self._scores(model.layers, theta, self.X[rows]), self.y[rows]
        with np.errstate(all="ignore"):
            cost = float(self.task.cost(scores, y)[0])
            constant = np.broadcast_to(scores.mean(axis=0), scores.shape)
            ignoring_X = self.task.cost(constant, y)[0]

        sentences = [result.message]
        if result.iterations == self.epochs * self.per_epoch:
            sentences = [f"Trained for {self.epochs} epoch{'' if self.epochs == 1 else 's'}."]
        change = "fell" if cost < result.history[0] else "went"
        sentences.append(f"The cost {change} from {result.history[0]:.3g} to {cost:.3g}.")
        if epoch:
            lowest = self.history[epoch - 1]
            sentences.append(f"Kept epoch {epoch}, whose validation cost was lowest: {lowest:.3g}.")
        if not cost < ignoring_X - 0.02 * abs(ignoring_X):
            sentences.append(
                f"It learned almost nothing: one fixed answer for all costs {ignoring_X:.3g}. "
                "The learning rate may be far too small or too large, or the epochs too few."
            )
        return replace(model, result=replace(model.result, cost=cost, message=" ".join(sentences)))

    def _model(self, result: Result) -> Network:
        task, theta, history = self.task, result.theta, np.array(self.history)
        layers = self._frozen(theta)
        return Network(layers, theta, task.classes, result, self.inputs, task.targets, history)

    @np.errstate(all="ignore")  # an overflow shows in the cost
    def _frozen(self, theta: Parameters) -> tuple[Layer, ...]:
        if not any(map(needs_freezing, every_layer(self.layers))):
            return tuple(self.layers)
        size = sum(output_sizes(self.layers, theta, self.inputs.standardised(self.X[:1])))
        rows = self.shuffled[: min(max(FREEZING_BYTES // size, 32), FREEZING_ROWS)]
        return frozen_layers(self.layers, theta, self.inputs.standardised(self.X[rows]))

    def _scores(self, frozen: tuple[Layer, ...], theta: Parameters, X: Array) -> Array:
        return last_outputs(frozen, theta, self.inputs, X)

    def _read(self, validation: Any) -> tuple[Array, Array]:
        if not isinstance(validation, tuple | list) or len(validation) != 2:
            raise TypeError("validation must be a pair of held-out examples and targets, (X, y).")
        try:
            X = self.inputs.read(validation[0])
            y = self.task.encode(validation[1], validation[0], len(X))
            if y[0].size != self.y[0].size:
                raise ValueError(f"y has shape {y.shape}, but in training it has {self.y.shape}.")
        except ValueError as error:
            raise ValueError(f"In the validation data: {error}") from None
        return X, y
