"""The tutorial's exercise on PCA and whitening."""

import numpy as np

from ufldl.arrays import Array
from ufldl.data import Dataset
from ufldl.experiments.outcome import Outcome
from ufldl.models import pca as model
from ufldl.plots import unsupervised

EPSILON = 0.1


def pca(dataset: Dataset) -> Outcome:
    """PCA of 10,000 images: keep 99% of the variance, and whiten in both ways."""
    X, shape = dataset.train.X[:10_000].astype(float), dataset.image_shape
    components = model.fit(X)
    k = model.components_needed(components.variances, 0.99)
    kept = components.first(k)
    rebuilt = kept.reconstruct(kept.project(X))
    rotated = model.covariance(components.project(X))
    whitened = model.covariance(components.pca_whiten(X, EPSILON))
    zca = components.zca_whiten(X[:10], EPSILON)
    results = {
        "train_size": len(X),
        "components": k,
        "variance_kept": float(1 - np.sum((rebuilt - X) ** 2) / np.sum((X - kept.mean) ** 2)),
        "largest_variance": float(components.variances[0]),
        "largest_covariance_before": _largest_off_diagonal(model.covariance(X)),
        "largest_covariance_rotated": _largest_off_diagonal(rotated),
        "largest_covariance_whitened": _largest_off_diagonal(whitened),
    }
    images = {"original": X[:10], f"{k} components": rebuilt[:10], "ZCA whitened": zca}
    corners = {"Rotated": rotated[:100, :100], "PCA whitened": whitened[:100, :100]}
    figures = {
        "variance": lambda: unsupervised.spectrum(components.variances, {"99%": k}),
        "components": lambda: unsupervised.banks({"Leading components": kept.U.T[:36]}, shape),
        "images": lambda: unsupervised.image_rows(images, shape, signed=True),
        "covariance": lambda: unsupervised.matrices(corners),
    }
    return Outcome(results, figures)


def _largest_off_diagonal(Sigma: Array) -> float:
    return float(np.abs(Sigma - np.diag(np.diag(Sigma))).max())
