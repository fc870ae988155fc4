"""The book: the README, the lessons with their stored outputs, the manual and the API."""

import re
import shutil
from pathlib import Path

project = html_title = "ufldl"
copyright = "the ufldl contributors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode", "sphinxcontrib.katex"]

# The source folder is the repository, so that links which work on GitHub also work here.
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.rst", "notebooks/*.ipynb"]
exclude_patterns = [".venv", "docs/_build", "docs/node_modules"]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "none"

default_role = "code"

html_theme = "furo"
html_static_path = ["book.css", "node_modules/katex/dist"]
html_css_files = ["book.css"]
katex_css_path = "katex.min.css"
katex_prerender = True  # so that a formula which does not parse fails the build

CONTENTS = """
```{toctree}
:caption: Lessons
:hidden:
:glob:

notebooks/*
```

```{toctree}
:caption: Manual
:hidden:
:glob:

docs/*
CHANGELOG
```
"""


def add_contents(app, name, source):
    if name == root_doc:
        source[0] += CONTENTS


def as_plain_text(app, what, name, thing, options, lines):
    """Docstrings are written to be read in a notebook: keep their lines, stars and bars."""
    lines[:] = [line and "| " + re.sub(r"([*|])", r"\\\1", line) for line in lines]


def make_front_page(app, error):
    if error is None:
        shutil.copyfile(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app):
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", as_plain_text)
    app.connect("build-finished", make_front_page)
