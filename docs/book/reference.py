"""The API reference: docstrings are written to be read in a notebook, so they stay as written."""

import re


def as_plain_text(app, what, name, thing, options, lines):
    lines[:] = [line and "| " + re.sub(r"([*|]|_\b)", r"\\\1", line) for line in lines]


def setup(app):
    app.connect("autodoc-process-docstring", as_plain_text)
