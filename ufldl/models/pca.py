"""Principal components analysis and whitening."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ufldl.arrays import Array, as_float
from ufldl.models._checks import checked, examples, finite_examples, of_width
from ufldl.saving import Saveable
from ufldl.training import Columns
from ufldl.training.components import mean_and_axes
from ufldl.training.unsupervised import training_examples


@checked(examples)
def covariance(X: Array) -> Array:
    """The (n, n) covariance matrix of the features: a mean over m examples, not m - 1.

    X: (m, n) examples, one a row, not yet centred.  No loop over the examples.
    """
    centred = X - X.mean(axis=0)  # (m, n) - (n,)
    return centred.T @ centred / len(X)


def principal_axes(Sigma: Array) -> tuple[Array, Array]:
    """The eigenvalues (n,) of a covariance matrix, largest first, and its eigenvectors (n, n).

    Sigma: (n, n).  Column j of U is the direction whose variance is variances[j].
    """
    variances, U = np.linalg.eigh(Sigma)  # smallest first
    variances, U = variances[::-1], U[:, ::-1]
    return np.maximum(variances, 0), with_fixed_signs(U)  # rounding can take a 0 below 0


def with_fixed_signs(U: Array) -> Array:
    """The (n, k) axes U, each turned so that its largest entry is positive."""
    return U * np.sign(U[np.abs(U).argmax(axis=0), np.arange(U.shape[1])])


def power_iteration(Sigma: Array, starts: Array, steps: int) -> tuple[Array, Array]:
    """The k largest eigenvalues (k,) of a covariance matrix, and their eigenvectors (n, k).

    Sigma: (n, n).  starts: (n, k), a first guess of any length for each axis, one a column.
    steps: how many times each guess is multiplied by the matrix, at least 1.
    Each axis comes back with length 1, and its eigenvalue is the variance along it.
    """
    variances, axes = [], []
    for u in starts.T:
        for _ in range(steps):
            u = Sigma @ u
            u = u / np.linalg.norm(u)
        variance = u @ Sigma @ u
        Sigma = Sigma - variance * np.outer(u, u)  # none is left along u, so the next axis leads
        variances.append(variance)
        axes.append(u)
    return np.array(variances), np.column_stack(axes)


def components_needed(variances: Array, fraction: float) -> int:
    """The fewest leading components that keep at least this fraction of the total variance.

    variances: (n,) largest first.  fraction: above 0, and at most 1.
    """
    if not 0 < fraction <= 1:
        raise ValueError(f"fraction must be above 0 and at most 1, such as 0.99, not {fraction}.")
    kept = np.cumsum(variances)  # kept[k - 1] is the variance in the first k components
    return int(np.argmax(kept >= fraction * kept[-1])) + 1


def pca_whiten(X: Array, variances: Array, U: Array, epsilon: float) -> Array:
    """The coordinates of X along the axes U, each scaled to a variance of (nearly) 1.

    X: (m, n) centred examples.  variances: (k,).  U: (n, k), one axis a column.
    epsilon is added to each variance before it is used.  The result is (m, k).  No loops.
    """
    rotated = X @ U  # (m, k)
    return rotated / np.sqrt(variances + epsilon)


def zca_whiten(X: Array, variances: Array, U: Array, epsilon: float) -> Array:
    """X whitened as by pca_whiten, then turned back to the original axes.

    X: (m, n) centred examples.  variances: (k,).  U: (n, k), one axis a column.
    epsilon is added to each variance before it is used.  The result is (m, n).  No loops.
    """
    return pca_whiten(X, variances, U, epsilon) @ U.T


@dataclass(frozen=True, eq=False, repr=False)
class Components(Saveable):
    """What PCA learns from training examples, ready to be applied to any others.

    mean: (n,).  variances: (k,), largest first.  U: (n, k), one axis a column.
    columns: those of the training table.  whole: false once `first` has dropped some axes.
    """

    mean: Array
    variances: Array
    U: Array
    columns: Columns | None = None
    whole: bool = True

    @property
    def rank(self) -> int:
        """How many of the variances are more than rounding error."""
        rounding = len(self.mean) * np.finfo(float).eps * self.variances[0]
        return int(np.sum(self.variances > rounding))

    def first(self, k: int) -> "Components":
        """The k components of largest variance."""
        if not 1 <= k <= len(self.variances):
            raise ValueError(f"k must be from 1 to {len(self.variances)}, but is {k}.")
        return replace(self, variances=self.variances[:k], U=self.U[:, :k], whole=False)

    def project(self, X: Any) -> Array:
        """The (m, k) coordinates of the (m, n) examples X."""
        return self._centre(X) @ self.U

    def reconstruct(self, coordinates: Array) -> Array:
        """The (m, n) points that have these (m, k) coordinates."""
        return of_width(coordinates, len(self.variances)) @ self.U.T + self.mean

    def pca_whiten(self, X: Any, epsilon: float) -> Array:
        """(m, k) uncorrelated coordinates of X, each of variance (nearly) 1.

        X: (m, n) examples.  epsilon is added to each variance before it is used.
        """
        self._require_spread(epsilon)
        return pca_whiten(self._centre(X), self.variances, self.U, epsilon)

    def zca_whiten(self, X: Any, epsilon: float) -> Array:
        """(m, n) whitened examples that still resemble X. X, epsilon: as for pca_whiten."""
        return self._zca(self._centre(X), epsilon)

    def zca_matrix(self, epsilon: float) -> Array:
        """The symmetric (n, n) matrix by which ZCA, with this epsilon, multiplies a centred row."""
        return self._zca(np.eye(len(self.U), dtype=self.U.dtype), epsilon)

    def __repr__(self) -> str:
        return f"Components({len(self.variances)} axes in {len(self.mean)} dimensions)"

    def _centre(self, X: Any) -> Array:
        return as_float((self.columns or Columns(len(self.mean))).read(X)) - self.mean

    def _zca(self, centred: Array, epsilon: float) -> Array:
        self._require_spread(epsilon)
        white = zca_whiten(centred, self.variances, self.U, epsilon)
        if self.whole and len(self.variances) < len(self.mean):
            # Wide data has more axes than are listed. Their variance is 0.
            white += (centred - centred @ self.U @ self.U.T) / epsilon**0.5
        return white

    def _require_spread(self, epsilon: float) -> None:
        raised = replace(self, variances=self.variances + epsilon)
        if not epsilon >= 0 or raised.rank < len(self.variances):
            raise ValueError(
                f"Whitening with epsilon = {epsilon} would divide by zero, or is not defined. "
                "Use a larger epsilon, above 0, or keep fewer components with first(k)."
            )


def fit(X: Any) -> Components:
    """The min(m, n) principal components of X: (m, n) examples, one a row, or a data frame."""
    X, columns = training_examples(X, finite=False)
    mean, variances, U = (part.astype(X.dtype) for part in mean_and_axes(X, columns))
    return Components(mean, variances, with_fixed_signs(U), columns)


@checked(finite_examples)
def whitening_about_zero(X: Array, epsilon: float) -> Array:
    """The (n, n) ZCA matrix V for X as it stands, uncentred, so that a blank example stays blank.

    X: (m, n) examples.  epsilon is added to each variance.  The whitened examples are X @ V.
    """
    precise = X.astype(float, copy=False)  # float32 loses small eigenvalues
    about_zero = Components(np.zeros(X.shape[1]), *principal_axes(precise.T @ precise / len(X)))
    return about_zero.zca_matrix(epsilon).astype(X.dtype)
