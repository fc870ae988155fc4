"""The learner's commands, each in a new process."""

import nbformat
import numpy as np
from PIL import Image
from scipy.io import savemat

from benchmarks.commands import ufldl
from benchmarks.uses.functions import pictures, text
from tests.classroom.derived import filled_edition
from tests.lessons.reading import LESSONS
from ufldl import data
from ufldl.models import diffusion, language


def digits(m):
    """Rows of bytes and their labels, from the end of the training set."""
    train = data.load("mnist").train[-m:]
    return (255 * train.X).round().astype(np.uint8), train.y


def picture_files(folder, m):
    for number, (row, label) in enumerate(zip(*digits(m), strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(row.reshape(28, 28)).save(folder / str(label) / f"{number}.png")
    return sorted(folder.glob("*/*.png"))


def run_on_csv(scale, folder):
    """`ufldl run softmax-decay`, a CSV of 5,000 images."""
    np.savetxt(folder / "set.csv", np.column_stack(digits(5000 * scale)), "%d", ",")
    yield lambda: ufldl("run", "softmax-decay", "--data", folder / "set.csv", "--label", "last")


def run_on_mat(scale, folder):
    """The same, a .mat file."""
    savemat(folder / "set.mat", dict(zip("Xy", digits(5000 * scale), strict=True)))
    yield lambda: ufldl("run", "softmax-decay", "--data", folder / "set.mat", "--order", "rows")


def run_on_pictures(scale, folder):
    """The same, a folder of 2,000 pictures."""
    picture_files(folder, 2000 * scale)
    yield lambda: ufldl("run", "softmax-decay", "--data", folder)


def predict(scale, folder):
    """`ufldl predict`, 100 pictures."""
    files = picture_files(folder, 100 * scale)
    model = folder / "model.npz"
    ufldl("run", "softmax-decay", "--data", "mnist-sample", "--no-handwriting", "--save", model)
    yield lambda: ufldl("predict", model, *files)


def language_model(scale, folder):
    """`ufldl run language-model`, a million characters."""
    (folder / "text.txt").write_text(text(1_000_000 * scale), encoding="utf-8")
    yield lambda: ufldl("run", "language-model", "--data", folder / "text.txt")


def diffusion_model(scale, folder):
    """`ufldl run diffusion`, 5,000 images."""
    X, y = digits(5000 * scale)
    np.savez(folder / "set.npz", X=X, y=y)
    yield lambda: ufldl("run", "diffusion", "--data", folder / "set.npz")


def generate_text(scale, folder):
    """`ufldl generate`, 2,000 characters."""
    language.fit(text(5000), 1, progress=False).save(folder / "model.npz")
    yield lambda: ufldl("generate", folder / "model.npz", "--length", 2000 * scale)


def generate_images(scale, folder):
    """`ufldl generate`, 40 digits."""
    diffusion.fit(*pictures(100), 1, progress=False).save(folder / "model.npz")
    labels = "2027" * 10 * scale
    yield lambda: ufldl("generate", folder / "model.npz", labels, "--out", folder / "new.png")


def answered_copy(scale, folder):
    ufldl("init", folder)
    for lesson in LESSONS[1 : 1 + 2 * scale]:
        nbformat.write(filled_edition(lesson), folder / lesson.name)


def progress(scale, folder):
    """`ufldl progress`, 2 lessons answered."""
    answered_copy(scale, folder)
    yield lambda: ufldl("progress", folder)


def progress_again(scale, folder):
    """The same, a second time."""
    answered_copy(scale, folder)
    ufldl("progress", folder)
    yield lambda: ufldl("progress", folder)


def change_language(scale, folder):
    """`ufldl init --language zh --update`, 2 lessons answered."""
    ufldl("init", folder / "other", "--language", "zh")
    answered_copy(scale, folder / "copy")
    yield lambda: ufldl("init", folder / "copy", "--language", "zh", "--update")


USES = [
    *(run_on_csv, run_on_mat, run_on_pictures, predict, language_model, diffusion_model),
    *(generate_text, generate_images, progress, progress_again, change_language),
]
