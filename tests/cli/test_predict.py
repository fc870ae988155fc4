"""`ufldl run --save`, and then `ufldl predict`."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.cli.test_commands import results, ufldl
from tests.data.photographing import picture
from tests.data.test_own_files import write_pictures
from ufldl import data, experiments, load_model
from ufldl.models import softmax

CLASSIFIERS = [
    pytest.param(name, marks=pytest.mark.long if name == "stacked-autoencoder" else ())
    for name in experiments.EXPERIMENTS
    if name not in experiments.NOT_CLASSIFIERS
]


@pytest.fixture(scope="module")
def model(sample):
    return softmax.fit(sample.train.X, sample.train.y, weight_decay=1e-3)


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch, sample, model):
    """In the working folder, page.jpg shows 2027 above 35."""
    monkeypatch.chdir(tmp_path)
    digits = sample.test.X[model.predict_proba(sample.test.X).argmax(axis=0)]
    file = picture([digits[[2, 0, 2, 7]], digits[[3, 5]]], np.random.default_rng(0), "photo")
    Path("page.jpg").write_bytes(file.getvalue())


def test_two_commands_read_a_photographed_number():
    assert results("softmax-decay", "--data", "mnist-sample", "--save", "models/digits.npz")
    assert ufldl("predict", "models/digits.npz", "page.jpg").stdout == "page.jpg: 2027 35\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_classifier_is_saved_and_can_predict(name, sample):
    rows = np.argsort(sample.train.y, kind="stable").reshape(10, -1).T.ravel()  # 0 to 9 in turn
    train, test = sample.train[rows[:120]], sample.test[:50]
    np.savez("few.npz", x_train=train.X, y_train=train.y, x_test=test.X, y_test=test.y)
    found = results(name, "--data", "few.npz", "--save", "model.npz")
    model = load_model("model.npz")
    test = test.only(model.classes.tolist())
    if name != "self-taught":  # which tests on part of the training set
        assert np.mean(model.predict(test.X) == test.y) == found["test_accuracy"]
    (reading,) = json.loads(ufldl("predict", "model.npz", "page.jpg", "--json").stdout)["pictures"]
    assert [len(row) for row in reading["rows"]] == [4, 2]
    assert [sum(p.values()) for p in reading["probabilities"]] == pytest.approx([1] * 6, abs=1e-5)


@pytest.mark.parametrize("frame", ["small and off-square", "tight"])
def test_digits_are_framed_as_the_models_own_were(frame, sample):
    images = sample.train.X.reshape(-1, 28, 28)
    small = np.pad(images[:, ::2, ::2], [(0, 0), (3, 3), (1, 1)])
    images = images[:, 4:24, 4:24] if frame == "tight" else small
    np.savez("small.npz", X=images, y=sample.train.y)
    results("softmax-decay", "--data", "small.npz", "--save", "model.npz")
    assert ufldl("predict", "model.npz", "page.jpg").stdout == "page.jpg: 2027 35\n"


def test_a_model_of_a_folder_names_whole_pictures():
    images = np.random.default_rng(0).integers(100, size=(20, 9, 12, 3), dtype=np.uint8)
    images[::2, ..., 0] += 150
    write_pictures(Path("fruit"), images, ["tomato", "olive"] * 10)
    results("softmax", "--data", "fruit", "--size", 6, "--save", "model.npz", "--figures", ".")
    Image.new("RGB", (300, 200), (210, 50, 50)).save("a.jpg")
    Image.new("L", (5, 5), 50).save("b.png")
    assert ufldl("predict", "model.npz", "a.jpg", "b.png").stdout == "a.jpg: tomato\nb.png: olive\n"


def test_solid_shapes_are_not_handwriting_and_are_inverted_to_match():
    images = np.zeros((20, 10, 10))
    images[::2, 1:9, 3:7] = images[1::2, 3:7, 1:9] = 1
    np.savez("bars.npz", X=images, y=np.arange(20) % 2)
    results("softmax-decay", "--data", "bars.npz", "--save", "model.npz")
    assert load_model("model.npz").notes["digit_size"] is None
    Image.fromarray(images[1] == 0).resize((200, 200)).save("flat.png")
    assert ufldl("predict", "model.npz", "flat.png").stdout == "flat.png: 1\n"


@pytest.mark.slow
@pytest.mark.parametrize("pixels", [784, 700])
def test_figures_of_images_that_are_stored_as_rows(pixels, sample):
    for part in ["train", "t10k"]:
        data.write_idx(f"{part}-images-idx3-ubyte", sample.test.X[:100, :pixels])
        data.write_idx(f"{part}-labels-idx1-ubyte", np.uint8(sample.test.y[:100]))
    assert data.load(".").image_shape == ((28, 28) if pixels == 784 else (1, 700))
    results("softmax-decay", "--data", ".", "--figures", "figures")
    assert len(list(Path("figures").iterdir())) == 3


def test_a_bad_picture_is_named_and_the_others_are_read(model):
    model.save("model.npz")
    Image.new("L", (90, 90), 255).save("blank.png")
    outcome = ufldl("predict", "model.npz", "blank.png", "page.jpg", "absent.png")
    assert (outcome.exit_code, outcome.stdout) == (1, "page.jpg: 2027 35\n")
    assert "blank.png shows no digit" in outcome.stderr and "absent.png" in outcome.stderr


def test_a_model_of_something_else_is_refused(sample):
    softmax.fit(1 - sample.test.X, sample.test.y, weight_decay=0.1).save("inverted.npz")
    softmax.fit([[0], [1]], ["a", "b"]).save("table.npz")
    for file in ["inverted.npz", "table.npz"]:
        assert "picture_notes" in ufldl("predict", file, "page.jpg").stderr
    assert "not a model" in ufldl("predict", "page.jpg", "table.npz").stderr


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [
        ("pca", "model.npz", "for classifiers"),
        ("softmax", "page.jpg", "not a saved model"),
        ("softmax", "page.jpg/model.npz", "Cannot write"),
    ],
)
def test_a_save_that_cannot_work_is_refused_before_training(name, file, message, monkeypatch):
    monkeypatch.setattr(experiments, "find", None)
    assert message in ufldl("run", name, "--save", file).stderr
