"""Writing and inspecting folders of data."""

import gzip

from tests.data.server import PUBLISHED

IMAGES = "train-images-idx3-ubyte.gz"
LABELS = "train-labels-idx1-ubyte.gz"


def kaggle(name):
    return name.replace("-idx", ".idx")


# Each form maps a standard name to the paths at which people hold that file.
FORMS = {
    "as published": lambda name: [f"{name}.gz"],
    "decompressed": lambda name: [name],
    "7-Zip": lambda name: [kaggle(name)],
    "upper case": lambda name: [f"{name}.gz".upper()],
    "a folder each": lambda name: [f"{name}/{name}"],
    "Kaggle": lambda name: [kaggle(name), f"{name}/{name}"],
    "7-Zip folders": lambda name: [f"{name}.gz", f"{name}/{kaggle(name)}"],
    "torchvision": lambda name: [f"MNIST/raw/{name}", f"MNIST/raw/{name}.gz"],
    "torchvision's inner folder": lambda name: [f"raw/{name}"],
    "downloaded twice": lambda name: [f"{name}.gz", f"{name} (1).gz"],
    "with a prefix": lambda name: [f"my-digits-{name.replace('t10k', 'test')}.gz"],
}


def fill(folder, form="as published"):
    for name, body in PUBLISHED.items():
        for place in FORMS[form](name.removesuffix(".gz")):
            path = folder / place
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(body if path.suffix.lower() == ".gz" else gzip.decompress(body))
    return folder


def contents(folder):
    """Every file beneath a folder, hidden ones too."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
