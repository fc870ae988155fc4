"""Tools for any function of the shape objective(theta, *data) -> (cost, gradient)."""

from ufldl.optimize.blocks import blocked, in_blocks
from ufldl.optimize.bookkeeping.gradient_report import GradientReport
from ufldl.optimize.bookkeeping.interrupts import Interrupted, best_so_far
from ufldl.optimize.bookkeeping.result import Result, Step
from ufldl.optimize.descent import descent_step, gradient_descent
from ufldl.optimize.differences import numerical_gradient, relative_error, slopes_along
from ufldl.optimize.gradient_check import check_gradient
from ufldl.optimize.matlab import minfunc
from ufldl.optimize.minimizer import minimize
from ufldl.optimize.stochastic import adam, sgd
from ufldl.optimize.wrappers import (
    l2_penalty,
    pin_last_class,
    with_last_class_pinned,
    with_weight_decay,
)

__all__ = [
    "GradientReport",
    "Interrupted",
    "Result",
    "Step",
    "adam",
    "best_so_far",
    "blocked",
    "check_gradient",
    "descent_step",
    "gradient_descent",
    "in_blocks",
    "l2_penalty",
    "minfunc",
    "minimize",
    "numerical_gradient",
    "pin_last_class",
    "relative_error",
    "sgd",
    "slopes_along",
    "with_last_class_pinned",
    "with_weight_decay",
]
