import numpy as np
import pandas as pd
import pytest

from ufldl.data import add_intercept, one_hot, standardize

FRAME = pd.DataFrame({"a": [1, 2, 3], "b": [10.0, 30.0, 50.0]})
STANDARD = [[-1, -1], [0, 0], [1, 1]]
MASKED = np.ma.masked_equal([[1, -999], [2, 30], [3, 50]], -999)


def test_frames_are_standardised_by_name():
    assert standardize(FRAME, FRAME, 0).tolist() == STANDARD
    assert standardize(FRAME.assign(note="x")[["note", "b", "a"]], FRAME, 0).tolist() == STANDARD
    assert standardize(FRAME.iloc[2][["b", "a"]], FRAME, 0).tolist() == [1, 1]
    assert standardize(FRAME.to_numpy(), FRAME, 0).tolist() == STANDARD
    assert standardize(FRAME["b"], FRAME["b"], 0).tolist() == [-1, 0, 1]
    assert add_intercept(FRAME)[0].tolist() == [1, 1, 10]


@pytest.mark.parametrize("y", [[1, 0], [[1], [0]], [True, False], [1.0, 0.0], pd.Series([1, 0])])
def test_labels_in_any_form(y):
    assert one_hot(y, 3).tolist() == [[0, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (one_hot, ([10, 1, 2], 10), "label 10.*0 to 9"),
        (one_hot, ([-1, 1], 2), "label -1"),
        (one_hot, (["0", "1"], 2), "label '0'"),
        (one_hot, ([0.5, 1], 2), "label 0.5"),
        (one_hot, (np.eye(2), 2), r"shape \(2, 2\)"),
        (one_hot, (np.ma.masked_equal([0, 1], 1), 2), "masked"),
        (standardize, (FRAME[["a"]], FRAME, 0.1), r"lacks .*\['b'\]"),
        (standardize, (np.ones((3, 1)), FRAME, 0.1), "does not fit"),
        (standardize, (MASKED, FRAME, 0.1), "masked"),
        (standardize, (FRAME, MASKED, 0.1), "masked"),
        (standardize, (FRAME, FRAME.where(FRAME > 1), 0.1), "NaN"),
        (standardize, (FRAME, FRAME[:1], 0.1), "two rows"),
        (standardize, (FRAME, FRAME.assign(a=1), 0), "constant"),
        (add_intercept, (MASKED,), "masked"),
        (add_intercept, (np.ones((5, 28, 28)),), "reshape"),
    ],
)
def test_what_would_give_a_wrong_answer_is_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
