import json
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ufldl import data, load_model, saving
from ufldl.models import logistic, softmax
from ufldl.models.activations import RELU, Activation
from ufldl.models.layers import Dense, Elementwise, Layer, MaxPool


@pytest.fixture(scope="module")
def model():
    penguins = pd.DataFrame(data.penguins())
    return softmax.fit(penguins.drop(columns="species"), penguins["species"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def rewrite(path, old, new):
    with np.load(path) as archive:
        entries = dict(archive)
    account = entries["ufldl"].item().decode()
    assert old in account
    np.savez(path, **entries | {"ufldl": np.bytes_(account.replace(old, new))})


@pytest.mark.parametrize("family", [logistic, softmax])
@pytest.mark.parametrize(
    "labels",
    [["é", "猫"], [False, True], [0.5, 2], np.array(["a", "b"], object), np.array([0, 9], "M8[D]")],
)
def test_a_classifier_comes_back_bit_for_bit(family, labels, path):
    X = np.random.default_rng(0).normal(size=(40, 3))
    model = family.fit(X, np.asarray(labels)[(X[:, 0] > X[::-1, 1]) * 1])
    model.save(path)
    loaded = load_model(str(path))
    assert loaded.predict_proba(X).tobytes() == model.predict_proba(X).tobytes()
    assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert repr(loaded.result) == repr(model.result)


def test_columns_categories_and_notes_come_back(model, path):
    notes = {"shape": (2, 3), 4: [None, np.float32(0.1), float("inf")], "ours": RELU}
    replace(model, notes=notes).save(path)
    loaded = load_model(path)
    assert loaded.columns == model.columns
    assert repr(loaded.notes) == repr(notes)


def test_the_file_is_plain_arrays_and_json(model, path):
    model.save(path)
    with np.load(path, allow_pickle=False) as archive:
        assert json.loads(archive["ufldl"].item())["format"] == 1
        assert any(np.array_equal(array, model.theta) for array in archive.values())


@dataclass(frozen=True)
class Scale(Layer):
    factor: float


class Plain(Layer):
    def __init__(self, half):
        self.whole = 2 * half


def test_a_learners_own_pieces_are_asked_for_by_name(model, path):
    leaky = Activation("ReLU", lambda z: np.maximum(z, z / 9), lambda a: np.where(a > 0, 1, 1 / 9))
    layers = [Dense(3), MaxPool(2), Scale(0.5), Elementwise(leaky), Elementwise(RELU), Plain(4)]
    replace(model, notes={"layers": layers}).save(path)
    with pytest.raises(ValueError, match=r"'ReLU'.*own=\["):
        load_model(path, own=[Scale, Plain])
    *loaded, plain = load_model(path, own=[Scale, Plain, leaky]).notes["layers"]
    assert loaded == layers[:-1]
    assert (type(plain), plain.whole) == (Plain, 8)


def test_what_cannot_be_saved_leaves_the_earlier_file(model, path):
    model.save(path)
    before = path.read_bytes()
    with pytest.raises(TypeError, match=r"lambda.*cannot be saved"):
        replace(model, notes={"f": lambda: 0}).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_only_a_model_is_ever_replaced(model, path):
    model.save(path)
    model.result.save(path)
    assert load_model(path).cost == model.result.cost
    np.savez(path, x_train=np.arange(3))
    with pytest.raises(FileExistsError, match="not a saved model"):
        model.save(path)
    with pytest.raises(ValueError, match="not a model saved by ufldl"):
        load_model(path)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format": 1', '"format": 2', "format 2.*Upgrade"),
        ('"Classifier"', '"this.s"', "'this.s', which this ufldl lacks"),
        ('"ours": "Classifier"', '"own": "this.s"', "not part of ufldl"),
        ('"array0"', '"absent"', "damaged"),
        ('"classes"', '"kinds"', "damaged"),
        ("{", "[", "damaged"),
    ],
)
def test_a_newer_or_altered_file_is_named(model, path, old, new, words):
    model.save(path)
    rewrite(path, old, new)
    with pytest.raises(ValueError, match=words):
        load_model(path)
    assert "this" not in sys.modules


def test_damage_never_gives_another_model(model, path):
    model.save(path)
    whole, refused = path.read_bytes(), 0
    for i in range(0, len(whole), 23):
        for damaged in whole[:i], whole[:i] + bytes([whole[i] ^ 4]) + whole[i + 1 :]:
            path.write_bytes(damaged)
            try:
                loaded = load_model(path)
            except ValueError as error:
                assert path.name in str(error)
                refused += 1
            else:
                assert_array_equal(loaded.theta, model.theta, strict=True)
                assert loaded.columns == model.columns
    assert refused > len(whole) / 23


def test_the_limit_on_size_holds_both_ways(model, path, monkeypatch):
    model.save(path)
    monkeypatch.setattr(saving, "MOST_BYTES", 100)
    for action in model.save, load_model:
        with pytest.raises(ValueError, match="GB"):
            action(path)
