"""Download Fashion-MNIST: the same as `ufldl download fashion-mnist`."""

import sys

from ufldl.cli import main

if __name__ == "__main__":
    main(["download", "fashion-mnist", *sys.argv[1:]], prog_name="ufldl")
