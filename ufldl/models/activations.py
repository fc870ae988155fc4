"""The functions that a hidden unit may apply to its input, each beside its derivative."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ufldl.arrays import Array
from ufldl.models.logistic import sigmoid


@dataclass(frozen=True)
class Activation:
    """a = function(z), and da/dz = slope(a).

    The slope takes the output a, not the input z, so the backward pass need not keep z.
    """

    name: str
    function: Callable[[Array], Array] = field(repr=False)
    slope: Callable[[Array], Array] = field(repr=False)


SIGMOID = Activation("sigmoid", sigmoid, slope=lambda a: a * (1 - a))
TANH = Activation("tanh", np.tanh, slope=lambda a: 1 - a**2)
RELU = Activation("ReLU", lambda z: np.maximum(z, 0), slope=lambda a: (a > 0).astype(a.dtype))
