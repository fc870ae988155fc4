"""The exercises of stochastic gradient descent."""

from typing import Any

from numpy.random import Generator

from ufldl.arrays import Array
from ufldl.classroom.exercise import Exercise, Function, Mistake
from ufldl.classroom.random_inputs import numbers
from ufldl.optimize.stochastic import momentum_step

LESSON = "10_stochastic_gradient_descent"


def _momentum_inputs(rng: Generator, m: int) -> tuple[Any, ...]:
    rate, momentum = rng.uniform([0.1, 0.6], [0.3, 0.95]).round(2)
    return numbers(rng, m), numbers(rng, m), numbers(rng, m), float(rate), float(momentum)


def _rate_outside(step: Function, theta: Array, v: Array, g: Array, *settings: float) -> Any:
    theta, v = step(theta, settings[0] * v, g, *settings)
    return theta, v / settings[0]


def _velocity_downhill(step: Function, theta: Array, v: Array, *rest: Any) -> Any:
    theta, v = step(theta, -v, *rest)
    return theta, -v


EXERCISES = [
    Exercise(
        momentum_step,
        _momentum_inputs,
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
