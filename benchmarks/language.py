"""Our transformer against the same model in PyTorch, and against nanoGPT's recipe for a CPU.

The recipe takes minutes. Set RECIPE_STEPS, to 100 for example, to time only that many of its steps.
"""

import math
import os
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from benchmarks.harness import Row, race
from ufldl import data
from ufldl.models import autodiff, language
from ufldl.models.layers.attention import POSITION_SCALE
from ufldl.models.layers.sequential import forward_pass, numbered
from ufldl.models.softmax import log_softmax
from ufldl.optimize import blocked
from ufldl.optimize.parallel import same_threads
from ufldl.optimize.stochastic import adam_step

STEPS, BATCH, CONTEXT = 100, 32, 32
RECIPE_STEPS, RECIPE_BATCH, RECIPE_CONTEXT = 2000, 12, 64


def run() -> Iterator[Row]:
    text = data.shakespeare()
    cut = len(text) * 9 // 10
    yield from same_model_rows(text[:cut])
    yield from recipe_rows(text[:cut], text[cut:])


def batches(ids, steps, size, context):
    rng = np.random.default_rng(0)
    for _ in range(steps):
        yield language.next_token_examples(
            ids, rng.integers(len(ids) - context, size=size), context
        )


def same_model_rows(text) -> Iterator[Row]:
    text = text[:100_000]  # so that reading the text is no part of a step's time
    model = language.fit(text, STEPS, progress=False)
    ids = language.encode(text, model.alphabet)
    X, _ = next(batches(ids, 1, BATCH, CONTEXT))
    same = pytorch_logits(tensors(model), torch.from_numpy(X)).detach().numpy()
    assert np.allclose(same, model.logits(X), atol=1e-3)

    seconds = race(
        {
            "derived": lambda: language.fit(text, STEPS, progress=False),
            "autodiff": lambda: autodiff_steps(model, ids),
            "PyTorch": lambda: pytorch_steps(model, ids),
        }
    )
    for ours, work, target in (
        ("derived", "a step of the transformer", 1.2),
        ("autodiff", "the same, with its gradient from autodiff", 0.7),
    ):
        times = {"ufldl": seconds[ours] / STEPS, "PyTorch": seconds["PyTorch"] / STEPS}
        yield Row(work, times, target, f"mean of {STEPS} steps")

    seconds = race(
        {
            "ufldl": lambda: model.generate("ROMEO:", 500),
            "PyTorch": lambda: pytorch_generate(model, "ROMEO:", 500),
        }
    )
    note = "we cache keys and values; PyTorch reads its context again, as nanoGPT does"
    yield Row("generating 500 characters", seconds, 1.5, note)


def autodiff_steps(model, ids):
    def cost(theta, X, y):
        log_P = log_softmax(forward_pass(model.layers, theta, X)[0])
        return -log_P.reshape(y.size, -1)[np.arange(y.size), y.ravel()].mean()

    objective = blocked(autodiff.objective(cost), rows=BATCH // 2, check=False)
    state = {name: (array, 0, 0) for name, array in model.theta.items()}
    with same_threads():
        for t, (X, y) in enumerate(batches(ids, STEPS, BATCH, CONTEXT), start=1):
            _, gradient = objective({name: state[name][0] for name in state}, X, y)
            state = {name: adam_step(*state[name], gradient[name], t, 1e-3) for name in state}


def tensors(model):
    """For each layer, its parameters by name."""
    own = (parameters for _, _, parameters in numbered(model.layers, model.theta))
    return [{name: torch.tensor(a, requires_grad=True) for name, a in p.items()} for p in own]


def pytorch_logits(theta, X):
    """The network of `language.transformer`, with its default settings."""
    embedding, _, first, *blocks, norm, last = theta
    m, T = X.shape
    padded = F.pad(F.embedding(X, embedding["W"]), (0, 0, 3, 0))
    A = F.linear(torch.cat([padded[:, k : k + T] for k in range(4)], 2), first["W"].T, first["b"])
    d = A.shape[-1]
    offsets = torch.arange(T) - torch.arange(T)[:, None]
    for attention, dense in zip(blocks[::2], blocks[1::2], strict=True):
        N = F.layer_norm(A, [d], attention["gamma_1"], attention["beta_1"])
        Q, K, V = (N @ attention["W_2"]).view(m, T, 3, 4, -1).permute(2, 0, 3, 1, 4)
        bias = POSITION_SCALE * attention["B_2"][:, offsets + CONTEXT]
        Y = F.scaled_dot_product_attention(Q, K, V, bias.masked_fill(offsets > 0, -math.inf)[None])
        A = A + Y.transpose(1, 2).reshape(m, T, d) @ attention["U_2"]
        N = F.layer_norm(A, [d], dense["gamma_1"], dense["beta_1"])
        hidden = F.linear(N, dense["W_2"].T, dense["b_2"]).relu()
        A = A + F.linear(hidden, dense["W_4"].T, dense["b_4"])
    return F.linear(F.layer_norm(A, [d], norm["gamma"], norm["beta"]), last["W"].T, last["b"])


def pytorch_loss(logits, y):
    return F.cross_entropy(logits.flatten(0, 1), torch.from_numpy(y).flatten())


def pytorch_steps(model, ids):
    theta = tensors(model)
    optimiser = torch.optim.Adam([a for layer in theta for a in layer.values()], fused=True)
    for X, y in batches(ids, STEPS, BATCH, CONTEXT):
        optimiser.zero_grad()
        pytorch_loss(pytorch_logits(theta, torch.from_numpy(X)), y).backward()
        optimiser.step()


@torch.inference_mode()
def pytorch_generate(model, prompt, length):
    theta, ids = tensors(model), language.encode(prompt, model.alphabet).tolist()
    for _ in range(length):
        logits = pytorch_logits(theta, torch.tensor([ids[-CONTEXT:]]))[0, -1]
        ids.append(int(torch.multinomial(logits.softmax(0), 1)))
    return ids


class RecipeBlock(nn.Module):
    def __init__(self, d):
        super().__init__()
        self.to_QKV = nn.Sequential(nn.LayerNorm(d, bias=False), nn.Linear(d, 3 * d, bias=False))
        self.mix = nn.Linear(d, d, bias=False)
        self.dense = nn.Sequential(
            nn.LayerNorm(d, bias=False),
            nn.Linear(d, 4 * d, bias=False),
            nn.GELU(),
            nn.Linear(4 * d, d, bias=False),
        )

    def forward(self, A):
        m, T, d = A.shape
        Q, K, V = self.to_QKV(A).view(m, T, 3, 4, -1).permute(2, 0, 3, 1, 4)
        Y = F.scaled_dot_product_attention(Q, K, V, is_causal=True)
        A = A + self.mix(Y.transpose(1, 2).reshape(m, T, d))
        return A + self.dense(A)


class Recipe(nn.Module):
    """4 blocks of width 128, with 4 heads. One matrix is both the embeddings and the last layer."""

    def __init__(self, tokens, d=128, blocks=4):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(tokens, d), nn.Embedding(RECIPE_CONTEXT, d)
        self.blocks = nn.Sequential(*(RecipeBlock(d) for _ in range(blocks)))
        self.norm = nn.LayerNorm(d, bias=False)
        for name, array in self.named_parameters():
            if array.ndim == 2:
                ends_a_branch = name.endswith(("mix.weight", "dense.3.weight"))
                nn.init.normal_(array, std=0.02 / math.sqrt(2 * blocks) if ends_a_branch else 0.02)

    def forward(self, X):
        A = self.blocks(self.tokens(X) + self.positions.weight)
        return self.norm(A) @ self.tokens.weight.T


def recipe_rate(t):
    """Up to 1e-3 in 100 steps, then down to 1e-4 along half a cosine."""
    if t < 100:
        return 1e-3 * (t + 1) / 100
    return 1e-4 + 9e-4 * (1 + math.cos(math.pi * (t - 100) / (RECIPE_STEPS - 100))) / 2


def train_recipe(ids, tokens, steps):
    torch.manual_seed(0)
    model = Recipe(tokens)
    groups = [
        {"params": [a for a in model.parameters() if a.ndim == ndim], "weight_decay": decay}
        for ndim, decay in ((2, 0.1), (1, 0.0))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99))
    for t, (X, y) in enumerate(batches(ids, steps, RECIPE_BATCH, RECIPE_CONTEXT)):
        for group in optimiser.param_groups:
            group["lr"] = recipe_rate(t)
        optimiser.zero_grad()
        pytorch_loss(model(torch.from_numpy(X)), y).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    return model


@torch.inference_mode()
def loss_without_overlap(logits_of, ids, context):
    """As the recipe measures it: the first characters of each piece have little to go on."""
    starts = np.arange(0, len(ids) - context, context)
    total = 0.0
    for few in np.array_split(starts, 100):
        X, y = language.next_token_examples(ids, few, context)
        total += len(few) * float(pytorch_loss(torch.as_tensor(logits_of(X)), y))
    return total / len(starts)


def recipe_rows(train, validation) -> Iterator[Row]:
    alphabet = language.alphabet_of(train)
    ids, held_out = language.encode(train, alphabet), language.encode(validation, alphabet)
    steps = int(os.environ.get("RECIPE_STEPS", RECIPE_STEPS))
    models = {}

    def short():
        layers = language.transformer(len(alphabet), width=64)
        models["short"] = language.fit(train, 1100, layers=layers, batch_size=16, progress=False)

    def full():
        models["full"] = language.fit(train, progress=False)

    def recipe():
        models["recipe"] = train_recipe(ids, len(alphabet), steps)

    train_recipe(ids, len(alphabet), 3)  # PyTorch's first steps are slow
    seconds = race({"short": short, "full": full, "recipe": recipe}, repeats=1, warm_up=False)
    if steps == RECIPE_STEPS:
        model = models["recipe"]
        loss = loss_without_overlap(lambda X: model(torch.from_numpy(X)), held_out, RECIPE_CONTEXT)
        theirs = f"the recipe's is {loss:.3f}"
    else:
        theirs = f"the recipe's time is scaled up from {steps} steps"
    for name, work, target in (
        ("short", "a loss of 1.88 on Shakespeare", 5),
        ("full", "`language-model`, beside the recipe's time to 1.88", 2),
    ):
        model = models[name]
        loss = loss_without_overlap(model.logits, held_out, model.context)
        times = {
            "ufldl": seconds[name],
            "nanoGPT's recipe": seconds["recipe"] * RECIPE_STEPS / steps,
        }
        note = (
            f"different models, one run; our loss is {model.loss(validation):.3f}, or "
            f"{loss:.3f} on pieces that do not overlap; {theirs}"
        )
        yield Row(work, times, target, note)
