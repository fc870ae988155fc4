"""Stanford's UFLDL tutorial as a Python course."""

from ufldl import data, stanford
from ufldl.classroom.checker.checking import check
from ufldl.optimize import check_gradient, minfunc, minimize

__all__ = ["check", "check_gradient", "data", "minfunc", "minimize", "stanford"]
