"""`ufldl run`: one exercise from end to end."""

import json
import signal
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path
from typing import Any

import click

from ufldl import data, experiments
from ufldl.display import text_table


@click.command()
@click.argument("name", type=click.Choice(list(experiments.EXPERIMENTS)))
@click.option(
    "--data",
    "source",
    metavar="NAME_OR_FOLDER",
    help="mnist, fashion-mnist, mnist-sample or a folder of IDX files. For linear: penguins, or a "
    "file of numbers with spaces between and the target last.  [default: MNIST, or the sample "
    "if MNIST cannot be had]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save the exercise's figures here, beside any that are there already.",
)
def run(name: str, source: str | None, as_json: bool, figures: Path | None) -> None:
    """Run one of the tutorial's exercises from end to end."""
    # The optimisers answer Ctrl-C with their best point, which is not the exercise's result.
    usual_handler = signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
    try:
        if figures:
            figures.mkdir(parents=True, exist_ok=True)
        with redirect_stdout(sys.stderr):
            dataset = _load(name, source)
            experiment = experiments.find(name)
            started = time.perf_counter()
            outcome = experiment(dataset)
            seconds = round(time.perf_counter() - started, 3)
    finally:
        signal.signal(signal.SIGINT, usual_handler)
    results = {"exercise": name, "dataset": dataset.name, **outcome.results, "seconds": seconds}
    click.echo(json.dumps(results) if as_json else _readable(results))
    if figures:
        for label, draw in outcome.figures.items():
            _save(draw, figures, f"{name}-{label}")


def _load(name: str, source: str | None) -> Any:
    if name == "linear":
        from ufldl.experiments.least_squares import load_table

        return load_table(source or "penguins")
    return data.load_or_sample() if source is None else data.load(source)


def _readable(results: dict[str, Any]) -> str:
    def text(key: str, value: Any) -> str:
        if key.endswith("accuracy"):
            return f"{value:.2%}"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int):
            return f"{value:,}"
        return f"{value:.5g}" if isinstance(value, float) else str(value)

    return text_table([(key.replace("_", " "), text(key, value)) for key, value in results.items()])


def _save(draw: Callable[[], Any], folder: Path, stem: str) -> None:
    paths = (folder / (f"{stem}-{n}.png" if n > 1 else f"{stem}.png") for n in count(1))
    path = next(path for path in paths if not path.exists())
    draw().savefig(path, dpi=150)
    click.echo(f"Saved {path}", err=True)
