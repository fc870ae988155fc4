"""Download Fashion-MNIST, as `ufldl download fashion-mnist` does. See --help."""

from ufldl.cli.download import script_for

if __name__ == "__main__":
    script_for("fashion-mnist")()
