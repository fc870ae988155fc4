"""Download MNIST, as `ufldl download mnist` does. See --help."""

from ufldl.cli.download import script_for

if __name__ == "__main__":
    script_for("mnist")()
