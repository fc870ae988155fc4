"""The book: the README, the lessons with their stored outputs, the manual and the API."""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "ufldl"
copyright = "the ufldl contributors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.viewcode", "sphinxcontrib.katex"]
extensions += ["book.exercises", "book.figures", "book.install", "book.reference", "book.search"]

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
html_static_path = ["book/book.css", "book/book.js", "node_modules/katex/dist"]
html_css_files = [("book.css", {"priority": 900})]
html_js_files = ["book.js"]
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


def make_front_page(app, error):
    if error is None:
        shutil.copyfile(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app):
    app.connect("source-read", add_contents)
    app.connect("build-finished", make_front_page)
