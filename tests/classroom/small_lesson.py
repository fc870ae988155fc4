"""A lesson that follows the course's conventions, and takes no time to run."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

NAME = "20_small_softmax"
EXERCISES = ["log_softmax", "softmax_cost_loop", "cross_entropy", "softmax_cost"]
MODEL_ANSWER = "Every class is then equally likely."


def code(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


def exercise(name, module="ufldl.models.softmax"):
    return code(f"from {module} import {name}\n\nshow_source({name})", "exercise")


def question(text, answer):
    folded = f"{text}\n\n<details><summary>Answer</summary>\n\n{answer}\n\n</details>"
    return new_markdown_cell(folded, metadata={"tags": ["question"]})


def cells():
    return [
        new_markdown_cell("# Small softmax\n\nAfter [a lesson](02_logistic_regression.ipynb)."),
        code("import numpy as np\n\nfrom ufldl.notebook import show_source", "setup"),
        code("X = np.ones((6, 2))\ny = np.arange(6) % 3\nm = len(y)"),
        *(exercise(name) for name in EXERCISES),
        code("giveaway = X.T @ X", "solution"),
        code("cost = softmax_cost(np.zeros((2, 3)), X, y)[0]\nassert np.isclose(cost, np.log(3))"),
        question("Why is the cost $\\log K$ at zero?", MODEL_ANSWER),
        question("What does [the guide](../docs/exercises.md#the-mistakes) list?", "Mistakes."),
    ]


def write_lesson(folder, content=None, name=NAME):
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=content or cells()), folder / f"{name}.ipynb")
    return folder / f"{name}.ipynb"
