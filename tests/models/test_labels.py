"""Every function that takes labels gives the right value, or names them in an error."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ufldl.models.metrics import accuracy, confusion_matrix, rms_error
from ufldl.models.softmax import cross_entropy

SCORES = np.log([[1, 3], [1, 1], [7, 1]])


@pytest.mark.parametrize("y", [[1, 0, 0], [[1], [0], [0]], [True, False, False], [1.0, 0.0, 0.0]])
def test_cross_entropy_reads_any_form_of_the_same_labels(y):
    cost, gradient = cross_entropy(SCORES, np.array(y))
    assert cost == pytest.approx(-np.log(3 / 4 * 1 / 2 * 7 / 8) / 3)
    assert 3 * gradient[:, 0] == pytest.approx([1 / 4, -1 / 2, -1 / 8])


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([1, -1, -1], "label -1"),
        ([1, 2, 2], "label 2"),
        (["1", "0", "0"], "label '1'"),
        ([1, 0], r"\(3, 2\) and \(2,\)"),
        (np.ma.masked_equal([1, 0, 0], 1), "masked"),
    ],
)
def test_labels_that_are_not_classes_are_named(y, words):
    with pytest.raises(ValueError, match=words):
        cross_entropy(SCORES, y)
    with pytest.raises(ValueError, match=words if len(y) == 3 else "shape"):
        confusion_matrix([0, 0, 1], y, 2)


@pytest.mark.parametrize(
    ("predicted", "y", "words"),
    [
        ([7, 2], ["7", "2"], "hold 2.*such as '2'"),
        ([b"a", b"b"], ["a", "b"], "hold b'a'"),
        ([0.2, 0.9], [0, 1], "hold 0.2"),
        ([True, False], [1, -1], "hold False.*such as -1"),
        ([0, 0], [1, -1], "hold 0"),
        ([1, -1], [1, 0], "hold -1"),
        ([1, 0], [1, np.nan], "missing label"),
        ([], [], "empty"),
        (pd.Series([1, 0]), pd.Series([1, 0])[::-1], "another order"),
    ],
)
def test_accuracy_refuses_labels_that_could_not_match(predicted, y, words):
    with pytest.raises(ValueError, match=words):
        accuracy(predicted, y)


@pytest.mark.parametrize(
    ("predicted", "y"),
    [
        ([1.0, 5.0], [1, 2]),
        ([True, True], [1, 0]),
        (["a", "z"], pd.Series(["a", "b"])),
        ([0.5, 0.5], [0.5, 2]),
    ],
)
def test_accuracy_takes_labels_that_could(predicted, y):
    assert accuracy(predicted, y) == 0.5


def test_the_other_metrics():
    assert_array_equal(confusion_matrix([1.0, 1.0], [True, False], 2), [[0, 1], [0, 1]])
    with pytest.raises(ValueError, match="masked"):
        rms_error([1, 2], np.ma.masked_equal([1, -99], -99))
