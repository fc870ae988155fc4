"""Rewrite pytorch_values.json: costs and gradients of small networks, by PyTorch's autograd.

    python -m tests.models.make_pytorch_values

It uses nothing from ufldl. The tests read the file, so they do not need PyTorch.
"""

import json
from functools import partial
from itertools import pairwise
from pathlib import Path

import torch
from torch.nn.functional import avg_pool2d, batch_norm, conv2d, cross_entropy, max_pool2d


def draw(*shape):
    return torch.randn(*shape, dtype=torch.float64).round(decimals=2)


def lists(tensors):
    return {name: tensor.tolist() for name, tensor in tensors.items()}


def case(theta, X, y, scores):
    cost = cross_entropy(scores, y)
    gradient = dict(zip(theta, torch.autograd.grad(cost, list(theta.values())), strict=True))
    values = lists({"X": X, "y": y, "scores": scores, "cost": cost})
    return values | {"theta": lists(theta), "gradient": lists(gradient)}


def mlp_case(sizes, function):
    X, y = draw(7, sizes[0]), torch.randint(sizes[-1] - 1, (7,))  # the last class is absent
    theta, A = {}, X
    for layer, (inputs, units) in enumerate(pairwise(sizes), start=1):
        theta[f"W{layer}"] = W = draw(inputs, units).requires_grad_()
        theta[f"b{layer}"] = b = draw(units).requires_grad_()
        Z = A @ W + b
        A = function(Z)
    return case(theta, X, y, Z)


def cnn_case(image_shape, k, p, features):
    images, y = draw(5, *image_shape), torch.randint(4, (5,))
    shapes = {"W1": (2, k, k), "b1": (2,), "W2": (features, 4), "b2": (4,)}
    theta = {name: draw(*shape).requires_grad_() for name, shape in shapes.items()}
    A = conv2d(images[:, None], theta["W1"][:, None], theta["b1"]).sigmoid()
    return case(theta, images, y, avg_pool2d(A, p).flatten(1) @ theta["W2"] + theta["b2"])


def pooling_case():
    maps = draw(2, 1, 6, 9)
    return lists({"maps": maps, "mean": avg_pool2d(maps, 3), "max": max_pool2d(maps, 3)})


def layer_case(function, **shapes):
    """A layer's output, and the gradients of its inputs for a random delta."""
    inputs = {name: draw(*shape).requires_grad_() for name, shape in shapes.items()}
    output = function(*inputs.values())
    delta = draw(*output.shape)
    gradients = dict(
        zip(inputs, torch.autograd.grad(output, [*inputs.values()], delta), strict=True)
    )
    values = lists({"output": output, "delta": delta})
    return values | {"inputs": lists(inputs), "gradients": lists(gradients)}


def layer_cases():
    images, rows = (3, 2, 5, 7), (3, 4)

    def normalise(X, gamma, beta):
        return batch_norm(X, None, None, gamma, beta, training=True)

    def convolution(k, stride, padding):
        function = partial(conv2d, stride=stride, padding=padding)
        return layer_case(function, X=images, W=(4, 2, k, k), b=(4,))

    return {
        "Dense": layer_case(lambda X, W, b: X @ W + b, X=rows, W=(4, 5), b=(5,)),
        "Convolution": convolution(3, 1, 0),
        "Convolution, padded": convolution(2, 1, 2),
        "Convolution, with pixels left over": convolution(2, 2, 0),
        "Convolution, padded and skipping pixels": convolution(2, 3, 1),
        "MaxPool": layer_case(lambda X: max_pool2d(X, 2), X=images),
        "MeanPool": layer_case(lambda X: avg_pool2d(X, 3), X=images),
        "Flatten": layer_case(lambda X: X.flatten(1), X=images),
        "BatchNorm of rows": layer_case(normalise, X=rows, gamma=(4,), beta=(4,)),
        "BatchNorm of images": layer_case(normalise, X=images, gamma=(2,), beta=(2,)),
        **{
            f"{f.__name__} layer": layer_case(f, X=rows)
            for f in (torch.relu, torch.sigmoid, torch.tanh)
        },
    }


def momentum_case():
    """Six full-batch steps of least squares."""
    X, y, theta0 = draw(7, 3), draw(7), draw(3)
    theta = theta0.clone().requires_grad_()
    optimiser = torch.optim.SGD([theta], lr=0.1, momentum=0.8)
    for _ in range(6):
        optimiser.zero_grad()
        ((X @ theta - y).square().mean() / 2).backward()
        optimiser.step()
    return lists({"X": X, "y": y, "theta0": theta0, "theta": theta})


if __name__ == "__main__":
    torch.manual_seed(0)
    cases = {
        "sigmoid": mlp_case([5, 4, 6, 3], torch.sigmoid),
        "tanh": mlp_case([5, 4, 3], torch.tanh),
        "ReLU": mlp_case([5, 4, 6, 2, 3], torch.relu),
        "cnn, p = 2": cnn_case((6, 8), k=3, p=2, features=12),
        "cnn, p = 3": cnn_case((7, 4), k=2, p=3, features=4),
        "pooling": pooling_case(),
        "momentum": momentum_case(),
    }
    cases |= layer_cases()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in cases.items())
    Path(__file__).with_name("pytorch_values.json").write_text(f"{{\n{lines}\n}}\n")
