"""Principal components analysis and whitening."""

from dataclasses import dataclass

import numpy as np

from ufldl.arrays import Array
from ufldl.models._checks import checked, examples, finite_examples, of_width


@checked(examples)
def covariance(X: Array) -> Array:
    """The (n, n) covariance matrix of the features: a mean over m examples, not m - 1.

    X: (m, n) examples, one a row, not yet centred.  No loop over the examples.
    """
    centred = X - X.mean(axis=0)  # (m, n) - (n,)
    return centred.T @ centred / len(X)


def principal_axes(Sigma: Array) -> tuple[Array, Array]:
    """The eigenvalues (n,) of a covariance matrix, largest first, and its eigenvectors (n, n).

    Column j of U is the direction whose variance is variances[j].
    """
    variances, U = np.linalg.eigh(Sigma)  # smallest first
    variances, U = variances[::-1], U[:, ::-1]
    # -u is as good an eigenvector as u, and libraries differ. We make the largest entry positive.
    largest = U[np.abs(U).argmax(axis=0), np.arange(len(U))]
    return np.maximum(variances, 0), U * np.sign(largest)  # rounding can take a 0 below 0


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


@dataclass(frozen=True, repr=False)
class Components:
    """What PCA learns from training examples, ready to be applied to any others."""

    mean: Array  # (n,)
    variances: Array  # (k,) largest first
    U: Array  # (n, k)

    def first(self, k: int) -> "Components":
        """The k components of largest variance."""
        if not 1 <= k <= len(self.variances):
            raise ValueError(f"k must be from 1 to {len(self.variances)}, but is {k}.")
        return Components(self.mean, self.variances[:k], self.U[:, :k])

    def project(self, X: Array) -> Array:
        """The (m, k) coordinates of the examples."""
        return self._centre(X) @ self.U

    def reconstruct(self, coordinates: Array) -> Array:
        """The (m, n) points that have these (m, k) coordinates."""
        return of_width(coordinates, len(self.variances)) @ self.U.T + self.mean

    def pca_whiten(self, X: Array, epsilon: float) -> Array:
        """(m, k) uncorrelated coordinates, each of variance (nearly) 1."""
        self._require_spread(epsilon)
        return pca_whiten(self._centre(X), self.variances, self.U, epsilon)

    def zca_whiten(self, X: Array, epsilon: float) -> Array:
        """(m, n) whitened examples that still resemble the originals."""
        return self._centre(X) @ self.zca_matrix(epsilon)

    def zca_matrix(self, epsilon: float) -> Array:
        """The symmetric (n, n) matrix by which ZCA multiplies a centred example."""
        self._require_spread(epsilon)
        return zca_whiten(np.eye(len(self.U), dtype=self.U.dtype), self.variances, self.U, epsilon)

    def __repr__(self) -> str:
        return f"Components({len(self.variances)} axes in {len(self.mean)} dimensions)"

    def _centre(self, X: Array) -> Array:
        return of_width(X, len(self.mean)) - self.mean

    def _require_spread(self, epsilon: float) -> None:
        rounding = len(self.mean) * np.finfo(float).eps * self.variances[0]
        if epsilon < 0 or self.variances[-1] + epsilon <= rounding:
            raise ValueError(
                f"Whitening with epsilon = {epsilon} would divide by zero, or is not defined. "
                "Use a larger epsilon, above 0, or keep fewer components with first(k)."
            )


@checked(finite_examples)
def fit(X: Array) -> Components:
    """The principal components of X: (m, n) examples, one a row."""
    precise = X.astype(float, copy=False)  # float32 loses small eigenvalues
    variances, U = principal_axes(covariance(precise))
    return Components(*(part.astype(X.dtype) for part in (precise.mean(axis=0), variances, U)))


@checked(finite_examples)
def whitening_about_zero(X: Array, epsilon: float) -> Array:
    """The (n, n) ZCA matrix V for X as it stands, uncentred, so that a blank example stays blank.

    The whitened examples are X @ V.
    """
    precise = X.astype(float, copy=False)
    about_zero = Components(np.zeros(X.shape[1]), *principal_axes(precise.T @ precise / len(X)))
    return about_zero.zca_matrix(epsilon).astype(X.dtype)
