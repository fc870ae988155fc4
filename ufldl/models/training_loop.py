"""Training a list of layers on batches that are drawn afresh at each step."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.models._checks import checked, scores_and_labels, whole_numbers
from ufldl.models.layers._checks import checked_step
from ufldl.models.layers.base import Layers, layer_list
from ufldl.models.layers.nesting import require_rng_passed_on, smallest_block
from ufldl.models.layers.sequential import (
    Residual,
    Sequential,
    apply,
    backpropagate,
    forward_pass,
    numbered,
)
from ufldl.models.softmax import cross_entropy
from ufldl.optimize import Result
from ufldl.optimize.blocks import rows_per_block
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.optimize.bookkeeping.settings import Schedule, fraction, require_learning_rate
from ufldl.optimize.parallel import blas_threads, mean_over_blocks, same_threads, usual_threads
from ufldl.optimize.wrappers import is_intercept, require_decay
from ufldl.training.adam_run import Batch, as_parameters, as_vector, run_adam

Loss = Callable[[Array, Array], tuple[float, Array]]
"""loss(scores, y) -> (cost, delta): a mean over the examples, and its gradient for the scores."""

WORTH_TWO_THREADS = 20_000_000  # examples in a batch, times parameters


def one_cycle(peak: float, steps: int) -> Schedule:
    """The learning rate at step t: up to `peak` in a fifth of the steps, then down."""
    corners = [0, (steps + 1) / 5, steps + 1]
    return lambda t: peak * float(np.interp(t, corners, [0, 1, 0]))


def sequence_cross_entropy(scores: Array, y: Array) -> tuple[float, Array]:
    """cross_entropy with a label at each position: scores is (m, T, K), and y is (m, T).

    The cost is the mean over all positions. Any number of axes may take the place of T, or none.
    """
    cost, delta = cross_entropy(*scores_and_labels(scores, y))
    return cost, delta.reshape(scores.shape)


def cost_and_gradient(
    layers: Layers, theta: Parameters, X: Array, y: Array, loss: Loss, rng: Generator | None
) -> tuple[float, Parameters]:
    """Forward through the layers, the loss of their scores, and back."""
    if loss is cross_entropy:
        loss = sequence_cross_entropy
    scores, tape = forward_pass(layers, theta, X, rng)
    cost, delta = loss(scores, y)
    return cost, backpropagate(tape, delta)


@checked(layer_list)
def train(
    layers: Layers,
    theta: Parameters,
    draw: Callable[[Generator], Batch],
    steps: int,
    seed: int = 0,
    *,
    loss: Loss = cross_entropy,
    learning_rate: float | Schedule = 5e-3,
    beta2: float = 0.999,
    weight_decay: float = 0.0,
    callback: Callback | None = None,
    progress: bool = True,
) -> Result:
    """Train the `layers` from `theta` by `steps` steps of Adam, in float32, on all cores.

    draw: draw(rng) gives the next batch (X, y), which the layers and the loss get as it is.
    seed: sets that rng and the layers' noise. With the package's own layers, the result does not
    depend on the number of cores.
    loss: loss(scores, y) gives the mean cost, and its gradient with respect to the scores.
    learning_rate: the peak of `one_cycle`, or your own function of the step's number.
    beta2, callback, progress: as in `adam`.  weight_decay: as in `with_weight_decay`.
    Returns a Result whose history holds each batch's cost, without the penalty.
    """
    whole_numbers(1, steps=steps)
    require_rng_passed_on(layers)
    if not theta:
        raise ValueError("The layers have no parameters, so there is nothing to train.")
    if not callable(learning_rate):
        learning_rate = one_cycle(require_learning_rate(learning_rate), steps)
    is_weight = {name: np.full(a.shape, not is_intercept(name)) for name, a in theta.items()}
    decay = require_decay(weight_decay) * as_vector(is_weight, theta)
    rng = np.random.default_rng([seed, 2])
    noise_at = cache(lambda row: np.random.default_rng([seed, 1, row]))  # one for each block
    blocks = 0

    def batch_cost(x: Array, batch: Batch) -> tuple[float, Array]:
        nonlocal blocks
        (X, y), now = batch, as_parameters(x, theta)
        blocks = blocks or count_blocks(layers, now, X)

        def of_block(block: slice) -> tuple[float, Array]:
            noise = noise_at(block.start)
            cost, gradient = cost_and_gradient(layers, now, X[block], y[block], loss, noise)
            return cost, as_vector(gradient, theta)

        cost, gradient = mean_over_blocks(of_block, len(X), math.ceil(len(X) / blocks))
        return cost, gradient + decay * x if weight_decay else gradient

    beta2 = fraction("beta2", beta2)
    settings = steps, learning_rate, beta2, callback, progress
    # BLAS rounds differently on more threads, so it has them only where blocks cannot use them.
    needs_whole_batch = smallest_block(layers) == math.inf  # as a layer of the user's may
    with same_threads(), blas_threads(usual_threads() if needs_whole_batch else 1):
        return run_adam(batch_cost, partial(draw, rng), theta, *settings)


def output_sizes(layers: Layers, theta: Parameters, X: Array) -> list[int]:
    """The bytes that each layer's output takes, at any depth, for one example like those in X."""
    X, sizes = X[:1], []
    for number, layer, parameters in numbered(layers, theta):
        output, _ = checked_step(number, apply, layer, X, parameters, None)
        if type(layer) is Sequential or type(layer) is Residual:
            sizes += output_sizes(layer.layers, parameters, X)
        sizes.append(output.nbytes)
        X = output
    return sizes


def rows_to_predict(layers: Layers, theta: Parameters, X: Array, least: int = 8) -> int:
    """How many examples like those in X to predict at a time, and at `least` how many."""
    held_at_once = 2 * max(output_sizes(layers, theta, X))  # one layer's input and its output
    return rows_per_block(held_at_once, least)


def count_blocks(layers: Layers, theta: Parameters, X: Array) -> int:
    """How many blocks to cut a batch like X into. The cores then share the blocks."""
    m, rows = len(X), rows_per_block(sum(output_sizes(layers, theta, X)), least=1)
    blocks = 2 * round(m / rows / 2)  # in pairs, or one of two cores would wait for the other
    fewest = 2 if m * sum(array.size for array in theta.values()) > WORTH_TWO_THREADS else 1
    most = max(1, round(m / smallest_block(layers)))
    return min(max(blocks, fewest), most)
