"""A fitted linear classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ufldl.arrays import Array, Objective
from ufldl.display import Rows, Tabular
from ufldl.optimize import Result, in_blocks
from ufldl.training.tables import as_features, column_names, refuse_non_finite


class Family(NamedTuple):
    """A kind of model: its cost, how scores become probabilities, and whether it has one score."""

    cost: Objective
    probabilities: Callable[[Array], Array]
    binary: bool


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Tabular):
    """What `fit` returns.

    theta: (n + 1, K), or (n + 1,) for logistic regression, with the intercept in row 0.
    classes: the labels, sorted.  result: how the training ended.
    """

    theta: Array
    classes: Array
    result: Result
    family: Family
    columns: list[Any] | None

    def predict(self, X: Any) -> Array:
        """The likeliest label for each row of X."""
        return self.classes[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: Any) -> Array:
        """(m, K) probabilities, with a column for each entry of `classes`."""
        features = self._features(X)
        with np.errstate(all="ignore"):
            scores = in_blocks(lambda rows: rows @ self.theta[1:] + self.theta[0], features)
        if not np.isfinite(scores).all():
            refuse_non_finite(features, self.columns)
        if self.family.binary:
            scores = np.column_stack([-scores, scores])
        return self.family.probabilities(scores)

    def summary(self) -> tuple[str, Rows]:
        header = "features", "classes", "converged", "cost"
        sizes = str(len(self.theta) - 1), str(len(self.classes))
        verdict = "yes" if self.result.converged else "no", f"{self.result.cost:.3g}"
        return self.result.message, [header, (*sizes, *verdict)]

    def _features(self, X: Any) -> Array:
        names = column_names(X)
        if self.columns and names and names != self.columns:
            if missing := [name for name in self.columns if name not in names]:
                raise ValueError(f"X lacks columns that the model was fitted on: {missing}.")
            X = X[self.columns]
        features = as_features(X)
        if features.shape[1] != len(self.theta) - 1:
            raise ValueError(
                f"X has {features.shape[1]} columns, but the model was fitted on "
                f"{len(self.theta) - 1}. It adds the column of ones itself."
            )
        return features
