"""What `logistic.fit` and `softmax.fit` put around their cost functions: checks and speed."""

from ufldl.training.classifier import Classifier, Family
from ufldl.training.solver import fit_classifier

__all__ = ["Classifier", "Family", "fit_classifier"]
