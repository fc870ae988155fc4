"""Exercise 1a: linear regression."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ufldl import data, plots
from ufldl.arrays import Array
from ufldl.experiments.outcome import Outcome
from ufldl.models.linear import linear_cost
from ufldl.models.metrics import rms_error
from ufldl.optimize import minimize

TRAINING_SHARE = 400 / 506  # as in the tutorial's housing table


class Table(NamedTuple):
    """X: (m, n) features.  y: (m,) targets."""

    name: str
    X: Array
    y: Array


def load_table(source: str) -> Table:
    """The penguins, with body mass as the target, or a file of numbers with the target last."""
    if source == "penguins":
        penguins = data.penguins()
        measurements = ("flipper_length_mm", "bill_length_mm", "bill_depth_mm")
        X = np.column_stack([penguins[name] for name in measurements])
        return Table(source, X, penguins["body_mass_g"])
    form = "numbers with spaces between, no header, and the target last"
    if not Path(source).is_file():
        raise ValueError(f"linear takes penguins or a file of {form}. {source!r} is neither.")
    try:
        table = np.loadtxt(source, ndmin=2, encoding="utf-8-sig")
    except ValueError as error:
        raise ValueError(f"{source} must hold {form}: {error}") from None
    if len(table) < 5 or table.shape[1] < 2 or not np.isfinite(table).all():
        raise ValueError(f"{source} needs at least 5 rows and 2 columns, with no NaN or infinity.")
    return Table(Path(source).name, table[:, :-1], table[:, -1])


def linear(table: Table, seed: int = 0) -> Outcome:
    """Least squares by L-BFGS on a random split of the rows."""
    order = np.random.default_rng(seed).permutation(len(table.y))
    train, test = np.split(order, [round(len(order) * TRAINING_SHARE)])
    X = data.add_intercept(data.standardize(table.X, table.X[train], epsilon=1e-12))
    y = table.y
    start = np.zeros(X.shape[1])
    result = minimize(linear_cost, start, X[train], y[train], max_iter=200, gradient_tol=1e-9)
    predicted = X @ result.theta
    rising = test[np.argsort(y[test])]
    return Outcome(
        {
            "train_size": len(train),
            "test_size": len(test),
            "train_rms": rms_error(predicted[train], y[train]),
            "test_rms": rms_error(predicted[test], y[test]),
            "converged": result.converged,
        },
        {
            "predictions": lambda: plots.curves(
                np.arange(len(test)),
                {"actual": y[rising], "predicted": predicted[rising]},
                xlabel="test examples, in order of their target",
                ylabel="target",
            )
        },
    )
