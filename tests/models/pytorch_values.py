"""The values that make_pytorch_values.py stored."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np


def stored(name):
    cases = json.loads(Path(__file__).with_name("pytorch_values.json").read_text())
    return SimpleNamespace(**_arrays(cases[name]))


def assert_same_values(actual, expected, tolerance=1e-12):
    """Two (cost, dict of gradients) pairs agree, in names, shapes and values."""
    np.testing.assert_allclose(actual[0], expected[0], rtol=tolerance)
    assert list(actual[1]) == list(expected[1])
    for name, gradient in expected[1].items():
        assert actual[1][name].shape == gradient.shape
        np.testing.assert_allclose(actual[1][name], gradient, atol=tolerance, err_msg=name)


def _arrays(value):
    if isinstance(value, dict):
        return {name: _arrays(item) for name, item in value.items()}
    return np.array(value)
