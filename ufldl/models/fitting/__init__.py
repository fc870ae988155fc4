"""What `logistic.fit` and `softmax.fit` put around their cost functions: checks and speed."""

from ufldl.models.fitting.classifier import Classifier, Family
from ufldl.models.fitting.training import fit_classifier

__all__ = ["Classifier", "Family", "fit_classifier"]
