"""Stanford's UFLDL tutorial as a Python course."""

from ufldl import data, stanford
from ufldl.classroom.checker.checking import check
from ufldl.loading import load_model
from ufldl.optimize import check_gradient, minfunc, minimize

__all__ = ["check", "check_gradient", "data", "load_model", "minfunc", "minimize", "stanford"]
