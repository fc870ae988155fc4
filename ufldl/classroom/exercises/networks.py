"""The exercises of multilayer networks and of stochastic gradient descent."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from numpy.random import Generator

from ufldl.arrays import Array, Parameters
from ufldl.classroom.exercise import EdgeCase, Exercise, Function, Inputs, Mistake
from ufldl.classroom.mistakes import times
from ufldl.classroom.network_mistakes import (
    ACTIVATION_MISTAKES,
    COST_MISTAKES,
    INTERCEPT_MEAN,
    is_intercept,
    scale_named,
    with_activation,
)
from ufldl.classroom.random_inputs import labels, numbers, widths
from ufldl.classroom.softmax_mistakes import OVERFLOW, absent_classes
from ufldl.models.activations import RELU, SIGMOID, TANH
from ufldl.models.mlp import backward, forward, mlp_cost, mlp_cost_loop
from ufldl.optimize.stochastic import momentum_step

exercise: Callable[..., Exercise] = partial(Exercise, lesson="09_multilayer_networks")


def cost_inputs(rng: Generator, m: int, hidden: int = 1) -> tuple[Parameters, Array, Array]:
    n, K = widths(rng, m)
    units = [size for size in (5, 6, 2, 8, 9) if size not in (n, K)]
    theta: Parameters = {}
    for layer, shape in enumerate(pairwise([n, *units[:hidden], K]), start=1):
        theta |= {f"W{layer}": numbers(rng, *shape), f"b{layer}": numbers(rng, shape[1])}
    return theta, numbers(rng, m, n), labels(rng, m, K)


def forward_inputs(rng: Generator, m: int, hidden: int = 1) -> tuple[Parameters, Array]:
    return cost_inputs(rng, m, hidden)[:2]


def backward_inputs(rng: Generator, m: int, hidden: int = 1) -> tuple[Any, ...]:
    theta, X = forward_inputs(rng, m, hidden)
    A = forward(theta, X)
    return theta, [layer.round(2) for layer in A], numbers(rng, *A[-1].shape)


def large_scores(rng: Generator, m: int) -> tuple[Parameters, Array, Array]:
    theta, X, y = cost_inputs(rng, m)
    theta["b2"][0] += 1000
    return theta, X, y


def other_networks(inputs: Callable[..., tuple[Any, ...]]) -> list[EdgeCase]:
    """The inputs again, with other numbers of layers and with other activations."""
    depth = "The number of layers L is len(theta) // 2. Does each step use its own layer's arrays?"
    return [
        EdgeCase("with three hidden layers", partial(inputs, hidden=3), cause=depth),
        EdgeCase("with no hidden layer", partial(inputs, hidden=0), cause=depth),
        *(
            EdgeCase(
                f"with {activation.name} units",
                _followed_by(inputs, activation),
                cause="Is the sigmoid written in? Use the activation that is given, and hand it "
                "on to any function that needs it.",
            )
            for activation in (TANH, RELU)
        ),
    ]


def _followed_by(inputs: Callable[..., tuple[Any, ...]], argument: object) -> Inputs:
    return lambda rng, m: (*inputs(rng, m), argument)


def _squashed_scores(reference: Function, *args: Any) -> list[Array]:
    *layers, scores = reference(*args)
    return [*layers, SIGMOID.function(scores)]


def _momentum_inputs(rng: Generator, m: int) -> tuple[Any, ...]:
    rate, momentum = rng.uniform([0.1, 0.6], [0.3, 0.95]).round(2)
    return numbers(rng, m), numbers(rng, m), numbers(rng, m), float(rate), float(momentum)


def _rate_outside(step: Function, theta: Array, v: Array, g: Array, *settings: float) -> Any:
    theta, v = step(theta, settings[0] * v, g, *settings)
    return theta, v / settings[0]


def _velocity_downhill(step: Function, theta: Array, v: Array, *rest: Any) -> Any:
    theta, v = step(theta, -v, *rest)
    return theta, -v


COST_EDGES = [
    *other_networks(cost_inputs),
    *absent_classes(cost_inputs),
    EdgeCase("on scores as large as 1000", large_scores, "unstable", OVERFLOW),
]

EXERCISES = [
    exercise(
        mlp_cost_loop,
        cost_inputs,
        section="The gradient",
        points=4,
        twins=[mlp_cost],
        mistakes=COST_MISTAKES,
        edge_cases=COST_EDGES,
        hints=[
            "For each example, go up through the layers and keep every output in a list. Then "
            "come down again.",
            "The error of the last layer is that of softmax regression. A layer's weights gain "
            "the outer product of its input and its error; its intercepts gain the error itself.",
            "To get the error of the layer below, send this one back through the weights, then "
            "multiply entry by entry by the slopes of the units below.",
        ],
    ),
    exercise(
        forward,
        forward_inputs,
        section="The forward pass",
        points=2,
        vectorized=True,
        edge_cases=other_networks(forward_inputs),
        mistakes=[
            Mistake("unknown", "The last layer has no activation.", _squashed_scores),
            Mistake(
                "unknown",
                "The hidden layers do not apply the activation.",
                with_activation(function=lambda z: z),
            ),
            Mistake(
                "unknown",
                "The intercepts are not added.",
                lambda reference, theta, X: reference(scale_named(theta, 0, is_intercept), X),
            ),
        ],
        hints=[
            'Loop over the layers, not the examples. theta[f"W{layer}"] finds a layer\'s weights.',
            "Start the list with X. Each layer's input is then the last thing in the list.",
            "A layer is one matrix product, plus its intercepts by broadcasting. Only the last "
            "layer leaves out the activation.",
        ],
    ),
    exercise(
        backward,
        backward_inputs,
        section="The gradient",
        points=4,
        vectorized=True,
        edge_cases=other_networks(backward_inputs),
        mistakes=[
            *ACTIVATION_MISTAKES,
            Mistake(
                "scale-mismatch",
                "delta is already the gradient of the whole cost, so it holds any 1/m.",
                times(lambda theta, A, delta: 1 / len(delta)),
            ),
            Mistake(
                "scale-mismatch",
                INTERCEPT_MEAN,
                lambda f, *args: scale_named(f(*args), 1 / len(args[2]), is_intercept),
            ),
            Mistake("gradient-sign", "delta already has the gradient's sign.", times(-1)),
        ],
        hints=[
            "Go from layer L down to layer 1, with delta holding the current layer's errors.",
            "Layer l's input is A[l - 1]. Its two gradients each sum over the examples: one by a "
            "matrix product, and one along an axis.",
            "Which product of an (m, units) and an (inputs, units) matrix leaves (m, inputs)? "
            "Scale that by the slopes of the layer below, unless that layer is X.",
        ],
    ),
    exercise(
        mlp_cost,
        cost_inputs,
        section="The gradient",
        vectorized=True,
        twins=[mlp_cost_loop],
        mistakes=COST_MISTAKES,
        edge_cases=COST_EDGES,
        hints=[
            "There is no new maths here: three functions that you have do all the work.",
            "cross_entropy turns the scores into the cost and the last layer's errors.",
            "Those errors already hold the 1/m. Give both passes the activation.",
        ],
    ),
    Exercise(
        momentum_step,
        _momentum_inputs,
        lesson="10_stochastic_gradient_descent",
        section="Momentum",
        parts=("theta", "velocity"),
        mistakes=[
            Mistake(
                "gradient-sign",
                "The step goes uphill. The velocity is taken away from theta.",
                lambda step, theta, *rest: (theta + step(theta, *rest)[1], step(theta, *rest)[1]),
            ),
            Mistake(
                "gradient-sign",
                "Here the velocity has the gradient's sign, and is taken away from theta. Some "
                "books use the opposite sign for both.",
                _velocity_downhill,
            ),
            Mistake(
                "unknown",
                "theta moves by the old velocity. Update the velocity first.",
                lambda step, theta, v, *rest: (theta - v, step(theta, v, *rest)[1]),
            ),
            Mistake(
                "unknown",
                "The learning rate scales the whole velocity, as in PyTorch. Here it scales only "
                "the new gradient.",
                _rate_outside,
            ),
        ],
        hints=[
            "There are two lines: the new velocity, and then the new theta.",
            "With a momentum of 0, the result should be a plain step of gradient descent.",
            "Keep a fraction of the old velocity, and add the step that plain descent would "
            "subtract. Make new arrays: -= would change the caller's.",
        ],
    ),
]
