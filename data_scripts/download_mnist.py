"""Download MNIST: the same as `ufldl download mnist`."""

import sys

from ufldl.cli import main

if __name__ == "__main__":
    main(["download", "mnist", *sys.argv[1:]], prog_name="ufldl")
