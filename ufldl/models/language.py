"""A language model: a network that gives a probability to each possible next character."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.display import Rows, Tabular
from ufldl.models._checks import whole_numbers
from ufldl.models._text import code_points, require_logits, require_text, unknown_character
from ufldl.models.activations import RELU
from ufldl.models.layers import (
    Attention,
    Dense,
    Embedding,
    Layer,
    LayerNorm,
    Layers,
    Residual,
    Sequential,
    Window,
    layer_list,
)
from ufldl.models.layers.key_value_cache import reader
from ufldl.models.layers.nesting import frozen_layers
from ufldl.models.layers.sequential import apply, numbered, output_of
from ufldl.models.softmax import log_softmax, softmax_probabilities
from ufldl.models.training_loop import rows_to_predict, train
from ufldl.optimize import Result, in_blocks
from ufldl.optimize.bookkeeping.interrupts import interruptible
from ufldl.optimize.bookkeeping.result import Callback
from ufldl.optimize.bookkeeping.settings import Schedule, non_negative
from ufldl.optimize.parallel import blas_threads
from ufldl.saving import Saveable

MOST_STEPS, FEWEST_STEPS = 2000, 50
MOST_PASSES = 8  # with more, the network learns a short text by heart


def alphabet_of(text: str) -> str:
    """Each character of the text once, in order."""
    return "".join(sorted(set(text)))


def encode(text: str, alphabet: str) -> Array:
    """The text as token ids: each character's place in the sorted alphabet."""
    known, given = code_points(alphabet), code_points(text)
    ids = np.searchsorted(known, given).clip(max=len(known) - 1)
    if (unknown := known[ids] != given).any():
        raise unknown_character(text, int(unknown.argmax()))
    return ids


def next_token_examples(ids: Array, starts: Array, T: int) -> tuple[Array, Array]:
    """Inputs X and labels y, both (m, T), cut from the token ids of a text.

    Row i of X is the T ids from starts[i] onwards. Each label is the id that comes
    next in the text, after the entry of X that is in the same place.
    """
    places = starts[:, None] + np.arange(T)  # (m, T)
    return ids[places], ids[places + 1]


def sample_token(logits: Array, temperature: float, draw: float) -> int:
    """A token id, chosen with the probabilities softmax(logits / temperature).

    logits: (K,).  temperature: above 0.  draw: a random number, uniform on [0, 1).
    The result is the first id at which the running total of probability exceeds draw.
    """
    totals = np.cumsum(softmax_probabilities(logits / temperature))
    return int(np.sum(totals[:-1] <= draw))  # the last total is 1, apart from rounding


def transformer(tokens: int, width: int = 80, blocks: int = 2, heads: int = 4) -> list[Layer]:
    """The layers that take (m, T) ids to (m, T, tokens) logits for the next token.

    width: the size of each position's vector.  heads: those of each Attention.
    blocks: how many times Attention is followed by a network with one hidden layer.
    """
    layers = [Embedding(tokens, 24), Window(4), Dense(width, initial_scale=0.7)]
    for _ in range(blocks):
        hidden = [Dense(4 * width), RELU, Dense(width, initial_scale=0)]
        layers.append(Residual([LayerNorm(), Attention(heads)]))
        layers.append(Residual([LayerNorm(), *hidden]))
    return [*layers, LayerNorm(), Dense(tokens, initial_scale=0.2)]


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel(Saveable, Tabular):
    """What `fit` returns.

    layers, theta: the network.  alphabet: the characters that it knows, sorted.
    context: the most characters that it reads at once.  result: how the training ended.
    """

    layers: tuple[Layer, ...]
    theta: Parameters
    alphabet: str
    context: int
    result: Result

    def logits(self, X: Array) -> Array:
        """(m, T, K) logits for the token after each of the (m, T) ids in X."""
        return output_of(self.layers, self.theta, X)

    def next_probabilities(self, text: str) -> Array:
        """For each character of the alphabet, the probability that it comes after the `text`."""
        ids = encode(require_text(text, 1), self.alphabet)
        return softmax_probabilities(self.logits(ids[None, -self.context :])[0, -1].astype(float))

    def loss(self, text: str) -> float:
        """The mean of -log P(character) in nats, over all of the `text` but its first character.

        The text is read in pieces that overlap, so that each character is predicted from at
        least half a context, or from all that comes before it.
        """
        ids = encode(require_text(text, 2), self.alphabet)
        T = min(self.context, len(ids) - 1)
        last = len(ids) - 1 - T
        starts = np.append(np.arange(0, last, math.ceil(T / 2)), last)

        def log_probabilities(few: Array) -> Array:
            X, y = next_token_examples(ids, few, T)
            return np.take_along_axis(log_softmax(self.logits(X)), y[..., None], -1)[..., 0]

        rows = rows_to_predict(self.layers, self.theta, ids[None, :T], least=1)
        log_p = in_blocks(log_probabilities, starts, rows)
        unseen = np.diff(starts, prepend=-T)  # how many characters each piece adds, at its end
        return -float(log_p[np.arange(T) >= T - unseen[:, None]].mean(dtype=float))

    def generate(
        self, prompt: str = "", length: int = 200, seed: int = 0, temperature: float = 1.0
    ) -> str:
        """The `prompt`, followed by `length` characters that are sampled one at a time.

        seed: sets the random choices.  With no prompt, the text starts as a new line would.
        temperature: below 1 favours the likely characters, and 0 always takes the likeliest.
        """
        whole_numbers(0, length=length, seed=seed)
        temperature = non_negative("The temperature", temperature)
        opening = "\n" if "\n" in self.alphabet else self.alphabet[0]
        ids = encode(require_text(prompt, 0) or opening, self.alphabet).tolist()
        rng, given = np.random.default_rng(seed), len(ids)
        with blas_threads(1):  # these products are too small to share
            for logits in islice(self._logits_after(ids), length):
                if temperature < 1e-9:
                    ids.append(int(logits.argmax()))
                else:
                    ids.append(sample_token(logits, temperature, rng.random()))
        return prompt + "".join(self.alphabet[i] for i in ids[given:])

    def _logits_after(self, ids: list[int]) -> Iterator[Array]:
        """The logits for the next token, again and again, while the caller adds that token to ids.

        As in `loss`, when the context is full a new piece starts, with its later half.
        """
        kept = self.context
        while True:
            read, new = reader(Sequential(self.layers), self.theta, self.context), ids[-kept:]
            for _ in range(self.context - len(new) + 1):
                yield read(np.array([new]))[0, -1].astype(float)
                new = ids[-1:]
            kept = self.context // 2 + 1

    def attention(self, text: str) -> list[Array]:
        """The (heads, T, T) weights of each block of a `transformer`, as it reads the `text`."""
        X = encode(require_text(text, 1), self.alphabet)[None]
        weights = []
        for _, block, theta in numbered(self.layers, self.theta):
            if isinstance(block, Residual) and isinstance(block.layers[-1], Attention):
                _, _, own = numbered(block.layers, theta)[-1]
                inputs = output_of(block.layers[:-1], theta, X)
                P = block.layers[-1].attend(inputs, own["W"], own["B"])[-1]
                weights.append(P[0])
            X, _ = apply(block, X, theta, None)
        return weights

    def summary(self) -> tuple[str, Rows]:
        counts = len(self.alphabet), self.context, sum(a.size for a in self.theta.values())
        header = "characters", "context", "parameters"
        return self.result.message, [header, [f"{count:,}" for count in counts]]


def fit(
    text: str,
    steps: int | None = None,
    seed: int = 0,
    *,
    layers: Layers | None = None,
    alphabet: str = "",
    context: int = 32,
    batch_size: int = 32,
    learning_rate: float | Schedule = 1.2e-2,
    callback: Callback | None = None,
    progress: bool = True,
) -> LanguageModel:
    """Train a network to predict each character of the `text` from those before it.

    steps: of Adam. By default enough to read the text 8 times, but from 50 to 2,000.
    seed: sets the starting weights and the batches, so that a run repeats exactly.
    layers: from (m, T) ids to (m, T, K) logits, for K characters. By default transformer(K).
    alphabet: characters for the model to know, besides those in the text.
    context, batch_size: a batch is batch_size pieces of the text, each `context` long.
    learning_rate, callback, progress: as in `network.fit`.
    Returns the trained LanguageModel.
    """
    whole_numbers(1, context=context, batch_size=batch_size)
    alphabet = alphabet_of(require_text(text, context + 1) + alphabet)
    ids = encode(text, alphabet)
    network = layer_list(transformer(len(alphabet)) if layers is None else layers)
    start = Sequential(network).initial_parameters((context,), np.random.default_rng(seed))
    require_logits(output_of(network, start, ids[None, :context]), context, len(alphabet))
    if steps is None:
        enough = MOST_PASSES * len(ids) // (batch_size * context)
        steps = min(max(enough, FEWEST_STEPS), MOST_STEPS)

    def draw(rng: Generator) -> tuple[Array, Array]:
        return next_token_examples(ids, rng.integers(len(ids) - context, size=batch_size), context)

    def trained(result: Result) -> LanguageModel:
        frozen = frozen_layers(network, result.theta, draw(np.random.default_rng(seed))[0])
        result = replace(result, cost=float(result.history[-50:].mean()))  # one batch is noisy
        return LanguageModel(frozen, result.theta, alphabet, context, result)

    with interruptible(trained):
        result = train(
            network,
            start,
            draw,
            steps,
            seed,
            learning_rate=learning_rate,
            beta2=0.99,
            callback=callback,
            progress=progress,
        )
    return trained(result)
