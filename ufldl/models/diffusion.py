"""A diffusion model: a network that removes noise, used again and again to make new images.

An image at noise level t is (1 - t) image + t noise. It is clean at t = 0, and pure noise at t = 1.
A denoiser is a function denoise(noisy, t) that estimates the clean images.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.display import Rows, Tabular
from ufldl.models._checks import whole_numbers
from ufldl.models._images import PixelScale, class_numbers, read_images, read_labels
from ufldl.models.activations import RELU
from ufldl.models.layers import Dense, Layer, LayerNorm, Residual, layer_list
from ufldl.models.layers.sequential import output_of
from ufldl.models.linear import squared_error
from ufldl.models.network import initial_parameters
from ufldl.models.softmax import softmax_probabilities
from ufldl.models.training_loop import train
from ufldl.optimize import Result, in_blocks
from ufldl.optimize.bookkeeping.interrupts import interruptible
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.optimize.bookkeeping.settings import number
from ufldl.saving import Saveable

Denoiser = Callable[[Array, float], Array]

NO_LABEL = -1
HIDDEN_LABELS = 0.1  # the share of the training examples that are shown without their label
GUIDANCE = 2.5
SAMPLING_STEPS = 20
IMAGES_AT_A_TIME = 64


def add_noise(X: Array, noise: Array, t: Array) -> Array:
    """Each example mixed with its own noise, at its own noise level.

    X, noise: (m, n), one example a row.  t: (m,) noise levels, from 0 to 1.
    An example is unchanged at level 0 and is its noise at level 1, and moves in a
    straight line between them. The result is (m, n). No loop over the examples.
    """
    level = t[:, None]  # (m, 1)
    return (1 - level) * X + level * noise


def ideal_denoiser_loop(noisy: Array, t: float, X: Array) -> Array:
    """For each noisy point, the conditional mean of the clean point, by loops.

    noisy: (m, n) points at noise level t, where 0 < t <= 1. The noise is standard normal.
    X: (N, n) points that the clean one could be, all equally likely. The result is (m, n).
    """
    denoised = np.zeros_like(noisy)
    for i, z in enumerate(noisy):
        scores = np.zeros(len(X))
        for j, x in enumerate(X):
            scores[j] = -np.sum((z - (1 - t) * x) ** 2) / (2 * t**2)
        weights = np.exp(scores - scores.max())
        denoised[i] = weights @ X / weights.sum()
    return denoised


def ideal_denoiser(noisy: Array, t: float, X: Array) -> Array:
    """For each noisy point, the conditional mean of the clean point, with no loop.

    noisy: (m, n) points at noise level t, where 0 < t <= 1. The noise is standard normal.
    X: (N, n) points that the clean one could be, all equally likely. The result is (m, n).
    """
    centres = (1 - t) * X  # (N, n)
    scores = (noisy @ centres.T - np.sum(centres**2, axis=1) / 2) / t**2  # (m, N)
    return softmax_probabilities(scores) @ X


def denoising_step(noisy: Array, denoised: Array, t: float, s: float) -> Array:
    """The points at the lower noise level s, if `denoised` is taken to be the truth.

    noisy: (m, n) points at level t.  denoised: (m, n) estimates of their clean points.
    Each point keeps the noise that its estimate implies. 0 <= s < t <= 1.
    """
    return denoised + s / t * (noisy - denoised)


def sample(denoise: Denoiser, noise: Array, steps: int) -> Array:
    """New examples, made by going from noise level 1 to level 0 in equal steps.

    denoise: denoise(noisy, t) estimates the clean examples, for one number t above 0.
    noise: (m, n), the points at level 1.  steps: how many times to call denoise.
    """
    noisy = noise
    levels = np.linspace(1, 0, steps + 1).tolist()
    for t, s in pairwise(levels):
        noisy = denoising_step(noisy, denoise(noisy, t), t, s)
    return noisy


def guided(with_label: Array, without_label: Array, guidance: float) -> Array:
    """An estimate in which the label makes `guidance` times its usual difference.

    with_label, without_label: (m, n) estimates of the same clean images, by a denoiser
    that was told their labels and by one that was not.
    """
    return without_label + guidance * (with_label - without_label)


def denoiser_layers(n: int, width: int = 256, blocks: int = 2) -> list[Layer]:
    """A network that gives n pixels, from residual `blocks` of `width` units."""
    block = Residual([LayerNorm(), Dense(width), RELU, Dense(width, initial_scale=0)])
    first, last = Dense(width, initial_scale=0.5), Dense(n, initial_scale=0)
    return layer_list([first, *[block] * blocks, LayerNorm(), last])


def denoiser_inputs(noisy: Array, t: Array, y: Array, K: int) -> Array:
    """(m, n + 8 + K) rows: the n pixels, 8 waves that tell the level, and the label.

    noisy: (m, n) examples.  t: (m,) their noise levels.
    y: (m,) labels from 0 to K - 1, or NO_LABEL for K zeros.
    """
    waves = np.cos(np.pi * np.outer(t, np.arange(1, 9)))
    indicators = y[:, None] == np.arange(K)
    # The factors help these few inputs to compete with hundreds of pixels.
    return np.hstack([noisy, 2 * waves, 4 * indicators], dtype=np.float32)


def noisy_batch(X: Array, y: Array, K: int, m: int, rng: Generator) -> tuple[Array, Array]:
    """The network's inputs for m random examples with new noise, and the clean targets.

    X, y: all the examples, and their labels from 0 to K - 1.  rng: makes the choices.
    """
    rows = rng.integers(len(X), size=m)
    clean = X[rows]
    t = np.sqrt(rng.random(m, np.float32))  # more often high, where the shape is decided
    noisy = add_noise(clean, rng.standard_normal(clean.shape, np.float32), t)
    labels = np.where(rng.random(m) < HIDDEN_LABELS, NO_LABEL, y[rows])
    return denoiser_inputs(noisy, t, labels, K), clean


def clipped_error(scale: PixelScale, scores: Array, clean: Array) -> tuple[float, Array]:
    """The squared error of the estimates, which are the scores clipped to the pixels' range.

    scale: knows that range.  scores, clean: (m, n) outputs and targets.
    As in logistic regression, a score's delta is its estimate minus its target.
    The slope of the clipping is left out on purpose. It is 0 outside the range,
    so a wrong score there would never be corrected.
    """
    return squared_error(scale.clipped(scores), clean)


@dataclass(frozen=True, eq=False, repr=False)
class DiffusionModel(Saveable, Tabular):
    """What `diffusion.fit` returns.

    layers, theta: the denoising network.  classes: the labels, sorted; empty if there were none.
    scale: the images' shape and units.  result: how the training ended.
    notes: anything to be saved with it.
    """

    layers: tuple[Layer, ...]
    theta: Parameters
    classes: Array
    scale: PixelScale
    result: Result
    notes: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def denoise(self, noisy: Array, t: float, y: Array, guidance: float = 1.0) -> Array:
        """The network's estimate of the clean rows, in the units of `scale.to_rows`.

        noisy: (m, n) rows at noise level t.  y: (m,) positions in `classes`, or NO_LABEL.
        guidance: as in `generate`.
        """

        def estimate(noisy: Array, y: Array) -> Array:
            inputs = denoiser_inputs(noisy, np.full(len(y), t), y, len(self.classes))
            return self.scale.clipped(output_of(self.layers, self.theta, inputs))

        if guidance == 1 or np.all(y == NO_LABEL):
            return estimate(noisy, y)
        both = estimate(np.vstack([noisy, noisy]), np.append(y, np.full_like(y, NO_LABEL)))
        return self.scale.clipped(guided(both[: len(y)], both[len(y) :], guidance))

    def generate(
        self, labels: Any, seed: int = 0, *, steps: int = SAMPLING_STEPS, guidance: float = GUIDANCE
    ) -> Array:
        """New images in the shape, units and type of the training set's, one for each label.

        labels: a list of entries of `classes`. None in the list asks for an image of any class.
        seed: sets the noise.  steps: how many steps lead from the noise to an image.
        guidance: above 1, the images are more typical of their label, and less varied.
        """
        whole_numbers(0, seed=seed)
        whole_numbers(1, steps=steps)
        number("guidance", guidance, "a number from 0 to 100", lambda x: 0 <= x <= 100)
        y = class_numbers(labels, self.classes, NO_LABEL)
        shape = len(y), self.scale.mean.size
        noise = np.random.default_rng(seed).standard_normal(shape, np.float32)

        def sample_rows(rows: Array) -> Array:
            return sample(partial(self.denoise, y=y[rows], guidance=guidance), noise[rows], steps)

        return self.scale.to_images(in_blocks(sample_rows, np.arange(len(y)), IMAGES_AT_A_TIME))

    def summary(self) -> tuple[str, Rows]:
        size = sum(array.size for array in self.theta.values())
        return self.result.message, [
            ("shape of an example", "classes", "parameters"),
            (str(self.scale.mean.shape), str(len(self.classes)), f"{size:,}"),
        ]


def fit(
    images: Any,
    y: Any = None,
    steps: int | None = None,
    seed: int = 0,
    *,
    width: int = 256,
    blocks: int = 2,
    batch_size: int = 128,
    learning_rate: float = 2e-3,
    callback: Callback | None = None,
    progress: bool = True,
) -> DiffusionModel:
    """Train a network to remove noise from `images`, so that it can generate new ones.

    images: (m, ...) images of one shape, or rows of numbers, in any units.
    y: a label of any kind for each, or None.
    steps: of Adam. By default one for every 10 images, but from 1,000 to 5,000.
    seed: sets the start, the batches and the noise, so that a run repeats exactly.
    width, blocks: as in `denoiser_layers`.  batch_size: the images in each step.
    learning_rate, callback, progress: as in `network.train`.
    Returns the trained DiffusionModel.
    """
    whole_numbers(0, seed=seed, blocks=blocks)
    whole_numbers(2, width=width)
    whole_numbers(1, batch_size=batch_size)
    pixels, dtype = read_images(images)
    classes, y = read_labels(y, images, NO_LABEL)
    scale = PixelScale.of(pixels, dtype)
    X, K = scale.to_rows(pixels), len(classes)
    if steps is None:
        steps = min(max(len(X) // 10, 1000), 5000)

    layers = tuple(denoiser_layers(X.shape[1], width, blocks))
    example = denoiser_inputs(X[:1], np.ones(1), y[:1], K)[0]

    def model_of(result: Result) -> DiffusionModel:
        return DiffusionModel(layers, result.theta, classes, scale, result)

    with interruptible(model_of):
        result = train(
            layers,
            initial_parameters(layers, example.shape, seed),
            partial(noisy_batch, X, y, K, batch_size),
            steps,
            seed,
            loss=partial(clipped_error, scale),
            learning_rate=learning_rate,
            beta2=0.99,
            callback=callback,
            progress=progress,
        )
    return model_of(result)


def variance_within_classes(X: Array, y: Array) -> float:
    """How varied the rows of X with one label are: the pixels' total variance, pooled.

    y: (m,) labels. The variance is 0 if none of them occurs twice.
    """
    groups = [X[y == label] for label in np.unique(y)]
    squares = sum(np.sum((group - group.mean(axis=0)) ** 2) for group in groups)
    return float(squares / max(len(X) - len(groups), 1))


def nearest(rows: Array, X: Array) -> tuple[Array, Array]:
    """For each of the (m, n) `rows`, the index of the closest row of X, and the distance."""
    half_squares = np.einsum("ij,ij->i", X, X) / 2
    closest = in_blocks(lambda few: (few @ X.T - half_squares).argmax(axis=1), rows, 100)
    return closest, np.linalg.norm(rows - X[closest], axis=1)
