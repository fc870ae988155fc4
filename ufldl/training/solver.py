"""Training a linear classifier: on a few rows first, then in float32, and in float64 if need be."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ufldl.arrays import Array, one_per_example
from ufldl.optimize import Result, Step, with_weight_decay
from ufldl.optimize.bookkeeping.flat import FlatObjective
from ufldl.optimize.bookkeeping.parallel import cores_to_ourselves, mean_over_blocks
from ufldl.optimize.bookkeeping.run import Reason, Run, Stop
from ufldl.optimize.wrappers import require_decay
from ufldl.training.classifier import Classifier, Family
from ufldl.training.curvature import ExactCurvature, SampledCurvature, unsettled
from ufldl.training.design import Design, typical_row
from ufldl.training.preconditioned import FIRST_ROUND, Curvature, PreconditionedSearch
from ufldl.training.row_space import row_space
from ufldl.training.tables import as_features, column_names, encode_labels, refuse_non_finite

TOLERANCE = 1e-4  # on the cost, as a fraction of its minimum
WARY_TOLERANCE = 3e-6  # with next to no decay, when the estimate of the gap is less sure
FINE_TOLERANCE = 1e-11  # for a problem so small that the extra digits cost next to nothing
REHEARSAL_ITERATIONS = 10
REHEARSAL_BYTES = 24_000_000
NO_MINIMUM = (
    "With no penalty there is then no minimum: larger weights always cost less. The predicted "
    "labels are usable, but the probabilities are overconfident. Set weight_decay above 0."
)


def fit_classifier(family: Family, X: Any, y: Any, decay: float, max_iter: int) -> Classifier:
    """Check the data, minimise the family's cost plus (decay / 2) |W|^2, and wrap up the answer."""
    features, names = as_features(X), column_names(X)
    classes, labels = encode_labels(y, one_per_example(y, features))
    if family.binary and len(classes) > 2:
        raise ValueError(
            f"Logistic regression takes two classes, but y holds {len(classes)}. Use softmax.fit."
        )
    trainer = _Trainer(family, require_decay(decay), len(classes), max_iter, names)
    centre = typical_row(features)
    if smaller := row_space(features, centre, decay):
        result = trainer.train(smaller.features, np.zeros(len(labels)), labels, on_disk=False)
        theta = np.concatenate([result.theta[:1], smaller.weights(result.theta[1:])])
        result = replace(result, theta=theta)
    else:
        result = trainer.train(features, centre, labels, on_disk=isinstance(X, np.memmap))
    result.theta[0] -= centre @ result.theta[1:]  # back to the units of X
    return Classifier(result.theta, classes, result, family, names)


@dataclass
class _Trainer:
    family: Family
    decay: float
    K: int
    max_iter: int
    names: list[Any] | None

    def train(self, X: Array, centre: Array, y: Array, on_disk: bool) -> Result:
        theta = np.zeros(X.shape[1] + 1 if self.family.binary else (X.shape[1] + 1, self.K))
        small = len(X) * theta.size <= 2e6 and X.size <= 1e6
        if not small:
            design = Design(X, centre, np.float32, self.K, keep=not on_disk)
            # float32 loses directions flatter than this, unless the decay props them up.
            if 3e-6 * design.moments[1:].max() <= self.decay:
                result, reason = self._descend(design, y, theta, TOLERANCE)
                if reason is not Reason.STALLED:
                    return result
                theta = result.theta
            del design
        design = Design(X, centre, np.float64, self.K, keep=small)
        if not np.isfinite(design.moments).all():
            refuse_non_finite(X, self.names)
        return self._descend(design, y, theta, FINE_TOLERANCE if small else WARY_TOLERANCE)[0]

    def _descend(
        self, design: Design, y: Array, theta: Array, tolerance: float
    ) -> tuple[Result, Reason]:
        count = min(design.m // 8, REHEARSAL_BYTES // design.row_bytes)
        if count >= max(2000, 4 * design.n, theta.size / 2) and self.max_iter and not theta.any():
            # The first steps are rough, and a few rows guide them as well as all would.
            rows = np.sort(np.random.default_rng(0).choice(design.m, count, replace=False))
            few = Design(design.X[rows], design.centre, design.dtype, self.K, keep=True)
            rehearsal = replace(self, max_iter=REHEARSAL_ITERATIONS)
            result, reason = rehearsal._search(few, y[rows], theta, TOLERANCE, REHEARSAL_ITERATIONS)
            del few
            if reason is Reason.CALLER:
                return result, reason
            theta = result.theta
        return self._search(design, y, theta, tolerance, FIRST_ROUND)

    def _search(
        self, design: Design, y: Array, theta: Array, tolerance: float, first_round: int
    ) -> tuple[Result, Reason]:
        def cost(theta: Array) -> tuple[float, Array]:
            theta = theta.astype(design.dtype)
            return mean_over_blocks(
                lambda rows: self.family.cost(theta, design[rows], y[rows]),
                design.m,
                design.block_rows,
            )

        def measure(x: Array) -> Curvature:
            weights = x.reshape(design.n, -1)
            if design.dtype == np.float64 and x.size <= 500 and design.m * x.size**2 <= 1e8:
                X = design[:]
                return ExactCurvature(X, self.family.probabilities(X @ weights), self.decay)
            return SampledCurvature(design, y, weights, self.family.probabilities, self.decay)

        def trust(x: Array, move: Array) -> bool:
            return not unsettled(self.family, design, x, move)

        def watch(step: Step) -> None:
            # Any example on the wrong side would cost at least log 2 on its own.
            if not self.decay and step.cost * design.m < math.log(2) / 100:
                raise Stop(Reason.FAULT, f"The classes can be separated perfectly. {NO_MINIMUM}")
            if design.dtype == np.float32 and step.cost < 1e-3:
                raise Stop(Reason.STALLED, "float32 cannot tell such probabilities from 1.")

        function = FlatObjective(with_weight_decay(cost, self.decay), theta, ())
        run = Run(function, self.max_iter, callback=watch)
        search = PreconditionedSearch(run, measure, trust, tolerance)

        def descend() -> Stop:
            run.accept(run.first)
            return self._account(search, search.descend_in_rounds(first_round))

        with cores_to_ourselves():
            stop = run.drive(descend)
        return run.result(stop), stop.reason

    def _account(self, search: PreconditionedSearch, stop: Stop) -> Stop:
        """The true account of why the search stopped."""
        if stop.reason in (Reason.FAULT, Reason.CALLER):
            return stop
        close = search.gap <= TOLERANCE * search.run.current.cost
        if stop.reason is Reason.LEVEL or (close and search.trusted()):
            return Stop(stop.reason, "Converged: the cost is within 0.01% of its minimum.", True)
        if close and not self.decay:
            return Stop(stop.reason, f"Some examples can be separated perfectly. {NO_MINIMUM}")
        advice = "Standardising the features or a larger weight decay makes the problem easier."
        if close:
            advice = (
                "A few rows lie very far from the rest. Are they errors, or codes for 'missing'?"
            )
        return Stop(stop.reason, f"Not known to be at the minimum. {stop.message} {advice}")
