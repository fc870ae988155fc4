"""python -m benchmarks [TOPIC...]: time ufldl and its peers in turn, and print a table."""

import os
import platform
from importlib import import_module
from pathlib import Path

import click
import numpy as np
import scipy
from threadpoolctl import threadpool_info

TOPICS = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef run(" in path.read_text(encoding="utf-8")
)


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
def main(topics: tuple[str, ...]) -> None:
    """Run the benchmarks on TOPICS, or all of them. Keep the machine otherwise idle."""
    blas = threadpool_info()[:1]
    kernel = "".join(f", {b['internal_api']} kernel {b.get('architecture')}" for b in blas)
    print(
        f"{os.cpu_count()} cores{kernel}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, SciPy {scipy.__version__}\n"
    )
    print("| Work | ufldl | Peers | Ratio | Target | Note |\n|---|---|---|---|---|---|")
    for topic in topics or TOPICS:
        for row in import_module(f"benchmarks.{topic}").run():
            print(f"| {' | '.join(row.cells())} |", flush=True)


main()
