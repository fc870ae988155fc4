"""Data sets as people hold them."""

import zipfile

import numpy as np
import pytest
import scipy.io
from PIL import Image

from tests.data.test_folders import PIXELS, tiny_set
from ufldl import data
from ufldl.data import array_files, class_folders

IMAGES = np.random.default_rng(0).integers(256, size=(50, 4, 4), dtype=np.uint8)
ROWS, LABELS = IMAGES.reshape(50, 16), np.arange(50) % 10
HEADINGS = [f"pixel{i}" for i in range(16)]


def examples(*splits):
    """The labelled images as bytes, in no order."""
    pairs = (zip(np.rint(255 * s.X).tolist(), s.y.tolist(), strict=True) for s in splits)
    return sorted(pair for part in pairs for pair in part)


EXPECTED = examples(data.Split(ROWS / 255, LABELS))


def write_csv(path, headings=("label", *HEADINGS), columns=(LABELS, ROWS), sep=",", **options):
    lines = [headings] * bool(headings) + np.column_stack(columns).tolist()
    text = "".join(sep.join(map(str, line)) + "\n" for line in lines)
    path.write_text(text, **{"encoding": "utf-8"} | options)


def write_mat(path, **changes):
    X = np.array([image.ravel(order="F") for image in IMAGES]) / 255
    X[X == 1] = 1.12
    scipy.io.savemat(path, {"X": X, "y": np.where(LABELS, LABELS, 10)[:, None]} | changes)


def write_pictures(folder, images=IMAGES, labels=LABELS):
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / str(label) / f"{index}.PNG")
    return folder


WHOLE = {
    "kaggle.csv": write_csv,
    "bare.csv": lambda path: write_csv(path, headings=()),
    "excel.CSV": lambda path: write_csv(path, encoding="utf-8-sig", newline="\r\n"),
    "openml.csv": lambda path: write_csv(path, (*HEADINGS, '"class"'), (ROWS, LABELS)),
    "indexed.csv": lambda path: write_csv(path, ("", "y", *HEADINGS), (ROWS[:, 0], LABELS, ROWS)),
    "reversed.csv": lambda path: write_csv(path, ("y", *HEADINGS[::-1]), (LABELS, ROWS[:, ::-1])),
    "scaled.csv": lambda path: write_csv(path, columns=(LABELS, ROWS / 255)),
    "semicolons.csv": lambda path: write_csv(path, sep=";"),
    "decimal commas.csv": lambda path: write_csv(
        path, (), (LABELS, np.char.replace((ROWS / 255).astype(str), ".", ",")), ";"
    ),
    "unicode.csv": lambda path: write_csv(path, sep="\t", encoding="utf-16"),
    "trailing.csv": lambda path: write_csv(path, (), (LABELS, ROWS, [""] * 50)),
    "numbered.csv": lambda path: write_csv(path, ("", *range(17)), (range(50), LABELS, ROWS)),
    "notes.csv": lambda path: write_csv(path, ("y", "by", *HEADINGS), (LABELS, ["Al"] * 50, ROWS)),
    "plain.npz": lambda path: np.savez(path, X=np.float32(ROWS), y=LABELS[:, None]),
    "channel.npz": lambda path: np.savez(path, x_train=IMAGES[..., None], y_train=LABELS),
    "coursera.mat": write_mat,
    "columns.mat": lambda path: write_mat(path, X=IMAGES.transpose(1, 2, 0)),
    "pictures": write_pictures,
}


@pytest.mark.parametrize("name", WHOLE)
def test_without_a_test_part_a_fifth_of_each_class_is_held_out(name, tmp_path, capsys):
    WHOLE[name](tmp_path / name)
    loaded = data.load(tmp_path / name)
    assert examples(loaded.train, loaded.test) == EXPECTED
    assert (loaded.image_shape, loaded.class_names) == ((4, 4), tuple("0123456789"))
    assert (loaded.train.X.dtype, loaded.train.y.dtype) == (np.float32, np.int64)
    assert sorted(loaded.test.y) == list(range(10))
    assert "10 of 50" in capsys.readouterr().err
    assert examples(data.load(tmp_path).test) == examples(loaded.test)


@pytest.mark.parametrize("form", ["keras", "csv", "pictures"])
def test_a_test_part_is_used(form, tmp_path, capsys):
    if form == "keras":
        arrays = {"x_train": IMAGES, "y_train": LABELS, "x_test": IMAGES[:3], "y_test": LABELS[:3]}
        np.savez_compressed(tmp_path / "mnist.npz", **arrays)
    elif form == "csv":
        write_csv(tmp_path / "mnist_train.csv")
        write_csv(tmp_path / "mnist_test.csv", columns=(LABELS[:3], ROWS[:3]))
    else:
        write_pictures(tmp_path / "unzipped/Training")
        write_pictures(tmp_path / "unzipped/testing", IMAGES[:3], LABELS[:3])
    loaded = data.load(tmp_path)
    assert examples(loaded.train) == EXPECTED
    assert len(set(loaded.train.y[:10])) > 2
    assert examples(loaded.test) == examples(data.Split(ROWS[:3] / 255, LABELS[:3]))
    assert capsys.readouterr().err == ""


def test_colour_class_names_and_clutter(tmp_path):
    images = np.stack([IMAGES, 255 - IMAGES, IMAGES // 2], axis=-1)[:12, :3]
    write_pictures(tmp_path, images, ["train", "bus", "café"] * 4)
    for name in [".DS_Store", "bus/._0.PNG", "bus/Thumbs.db", "__MACOSX/bus/0.png", "labels.csv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"clutter")
    loaded = data.load(tmp_path)
    assert (loaded.image_shape, loaded.class_names) == ((3, 4, 3), ("bus", "café", "train"))
    expected = data.Split(images.reshape(12, -1) / 255, np.array([2, 0, 1] * 4))
    assert examples(loaded.train, loaded.test) == examples(expected)


def test_photos_of_many_sizes_are_cut_and_scaled(tmp_path, capsys):
    images = [np.full((200 + 9 * i, 300), 60 * (i % 2), np.uint8) for i in range(4)]
    loaded = data.load(write_pictures(tmp_path, images, [9, 10, 9, 10]))
    assert (loaded.image_shape, loaded.class_names) == ((64, 64), ("9", "10"))
    assert "64x64" in capsys.readouterr().err
    assert examples(data.load(tmp_path, size=(1, 2)).train) == [([0, 0], 0), ([60, 60], 1)]


def unlabelled_test_file(path):
    path.mkdir()
    write_csv(path / "train.csv")
    write_csv(path / "test.csv", HEADINGS, (ROWS,))


BAD = {
    "short.csv": (lambda p: write_csv(p, ("y", *HEADINGS[1:]), (LABELS, ROWS[:, 1:])), "16 col"),
    "bars.csv": (lambda p: write_csv(p, sep="|"), "1 column"),
    "cells.mat": (lambda p: write_mat(p, y=LABELS.astype(str).astype(object)), "cell2mat"),
    "unsorted": (lambda p: write_pictures(p, labels=["train", "test"] * 25), "for each class"),
    "unnamed.csv": (
        lambda p: write_csv(p, (*HEADINGS, "answer"), (ROWS, LABELS)),
        "headed 'label'",
    ),
    "last.csv": (lambda p: write_csv(p, (), (0 * ROWS, LABELS)), "same label"),
    "words.csv": (lambda p: write_csv(p, columns=(["cat"] * 50, ROWS)), "'cat'"),
    "empty.csv": (lambda p: p.write_bytes(b""), "0 columns"),
    "headings.csv": (lambda p: write_csv(p, columns=(LABELS[:0], ROWS[:0])), "no lines"),
    "competition": (unlabelled_test_file, r"headed 'label'.*train\.csv alone"),
    "names.npz": (lambda p: np.savez(p, a=ROWS, b=LABELS), "holds a, b.*x_train"),
    "objects.npz": (lambda p: np.savez(p, X=ROWS.astype(object), y=LABELS), "arrays of numbers"),
    "one-hot.npz": (lambda p: np.savez(p, X=ROWS, y=np.eye(10)[LABELS]), "list of labels"),
    "centred.npz": (lambda p: np.savez(p, X=ROWS / 100, y=LABELS), "pixels from 0 to 2.5"),
    "text.npz": (lambda p: np.savez(p, X=ROWS, y=["a", "b"] * 25), "the label a"),
    "page.npz": (lambda p: p.write_bytes(b"<html>"), "cannot be read"),
    "octave.mat": (lambda p: p.write_bytes(b"# Created by Octave" * 9), "-v7"),
    "hdf5.mat": (lambda p: p.write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM" + bytes(400)), "-v7"),
    "damaged.mat": (lambda p: p.write_bytes(b"MATLAB 5".ljust(124) + b"\0\1IM" + b"?" * 99), "-v7"),
    "weights.mat": (lambda p: scipy.io.savemat(p, {"Theta1": ROWS}), "holds Theta1"),
    "one class": (lambda p: write_pictures(p, labels=[0] * 50), "two or more"),
    "iphone": (lambda p: (write_pictures(p) / "3/a.HEIC").write_bytes(b"?"), r"a\.HEIC is not"),
    "stranger": (
        lambda p: [write_pictures(p / "train"), write_pictures(p / "test", labels=LABELS + 1)],
        r"no training folder: \['10'\]",
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_what_is_ambiguous_or_wrong_is_named(name, tmp_path):
    write, message = BAD[name]
    write(tmp_path / name)
    with pytest.raises(data.DataError, match=message):
        data.load(tmp_path / name)


def test_limits_are_applied_before_the_data_is_read(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("X.npy", bytes(10**6))
    scipy.io.savemat(tmp_path / "a.mat", {"X": np.zeros((1000, 100))}, do_compression=True)
    (tmp_path / "a.csv").write_bytes(bytes(10**6))
    monkeypatch.setattr(array_files, "MAX_BYTES", 10**5)
    for path in list(tmp_path.iterdir()):
        with pytest.raises(data.DataError, match="past the limit"):
            data.load(path)
    monkeypatch.setattr(class_folders, "open_picture", None)
    with pytest.raises(data.DataError, match="smaller `size`"):
        data.load(write_pictures(tmp_path / "pictures"), size=5000)


def test_emnist_is_upright_and_its_letters_are_named(tmp_path, sample):
    upright = np.uint8(np.rint(255 * sample.test.X[:26])).reshape(26, 28, 28)
    for subset, labels in [("letters", np.arange(1, 27)), ("balanced", np.arange(21, 47))]:
        for part in ["train", "test"]:
            start = tmp_path / f"emnist-{subset}-{part}"
            data.write_idx(f"{start}-images-idx3-ubyte.gz", upright.transpose(0, 2, 1))
            data.write_idx(f"{start}-labels-idx1-ubyte.gz", np.uint8(labels))
    with pytest.raises(data.DataError, match="name a file of the set"):
        data.load(tmp_path)

    letters = data.load(tmp_path / "emnist-letters-test-labels-idx1-ubyte.gz")
    assert np.array_equal(letters.test.X, sample.test.X[:26])
    assert "".join(letters.class_names[k] for k in letters.train.y) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    assert len(letters.class_names) == 26
    balanced = data.load(tmp_path / "emnist-balanced-train-images-idx3-ubyte.gz")
    assert "".join(balanced.class_names[k] for k in balanced.test.y) == "LMNOPQRSTUVWXYZabdefghnqrt"


def test_emnist_under_mnists_names_is_known_by_its_size(tmp_path, monkeypatch):
    monkeypatch.setitem(data.emnist.SIZES, (4, 26), "letters")
    images = np.zeros((4, 28, 28), np.uint8)
    images[:, 0, 1] = 255
    labels = np.uint8([1, 26, 2, 3])
    tiny_set(tmp_path, train_images=images, t10k_images=images[:2], train_labels=labels)
    loaded = data.load(tmp_path)
    assert (loaded.train.X[0].argmax(), loaded.train.y.tolist()) == (28, [0, 25, 1, 2])


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1)], ids=["upright", "transposed"])
def test_a_set_the_size_of_emnists_digits_is_turned_only_if_need_be(
    axes, tmp_path, monkeypatch, sample, capsys
):
    monkeypatch.setitem(data.emnist.SIZES, (1000, 9), data.emnist.SIZES[240_000, 9])
    images = np.uint8(np.rint(255 * sample.test.X)).reshape(-1, 28, 28).transpose(axes)
    y = np.uint8(sample.test.y)
    tiny_set(tmp_path, train_images=images, train_labels=y, t10k_images=images[:2])
    assert np.array_equal(data.load(tmp_path).train.X, sample.test.X)
    assert ("EMNIST digits" in capsys.readouterr().err) == (axes == (0, 2, 1))


@pytest.mark.parametrize("name", ["digits.csv", "digits.npz"])
def test_pixels_that_stop_at_sixteen_are_not_taken_for_bytes(name, tmp_path, capsys):
    write_csv(tmp_path / "digits.csv", columns=(LABELS, ROWS % 17))
    np.savez(tmp_path / "digits.npz", X=1.0 * (ROWS % 17), y=LABELS)
    loaded = data.load(tmp_path / name)
    assert examples(loaded.train, loaded.test) == examples(data.Split(ROWS % 17 / 16, LABELS))
    assert "no higher than 16" in capsys.readouterr().err


def test_a_dim_test_part_and_dim_pictures_are_still_bytes(tmp_path):
    dim = data.load(tiny_set(tmp_path / "idx")).test
    assert examples(dim) == [([0, 1, 2, 3, 4, 5], 3), ([6, 7, 8, 9, 10, 11], 1)]
    pictures = data.load(write_pictures(tmp_path / "pictures", IMAGES % 17))
    assert pictures.train.X.max() == np.float32(16 / 255)


def test_images_of_zeros_and_ones_stay_so(tmp_path):
    loaded = data.load(tiny_set(tmp_path, train_images=PIXELS % 2, t10k_images=PIXELS[:2] % 2))
    assert np.array_equal(loaded.train.X, PIXELS.reshape(4, 6) % 2)


def test_train_data_and_test_data_are_parts_and_not_classes(tmp_path):
    write_pictures(tmp_path / "TrainData")
    write_pictures(tmp_path / "TestData", IMAGES[:10], range(10))
    loaded = data.load(tmp_path, size=[4, np.int64(3)])
    assert (len(loaded.train), len(loaded.class_names), loaded.image_shape) == (50, 10, (4, 3))
