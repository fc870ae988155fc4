"""The book in another language: translated pages with the English anchors, and the switch."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
from babel import Locale
from babel.core import get_global, parse_locale
from docutils import nodes
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from docs.book.site import folder_of
from docs.book.words import THEME_WORDS, translated_words
from scripts.translate import PAGES
from ufldl.classroom.editions.translated import translated_markdown
from ufldl.classroom.editions.worked_edition import worked_edition
from ufldl.translation import ENGLISH, _, current_language, languages

TRANSLATED_PAGES = [page.removesuffix(".md") for page in PAGES]


def language_tag(code: str) -> str:
    """A language as browsers and Sphinx name it: Chinese fonts are chosen by "zh-CN"."""
    if code == ENGLISH:
        return code
    language, territory, *_rest = parse_locale(get_global("likely_subtags").get(code, code))
    return f"{language}-{territory}" if territory else language


def is_translated(page: str) -> bool:
    has_translation = page in TRANSLATED_PAGES or page.startswith("notebooks/")
    return has_translation and current_language() != ENGLISH


def translate(app: Sphinx, name: str, source: list[str]) -> None:
    if name.startswith("notebooks/"):
        source[0] = json.dumps(worked_edition(Path(app.env.doc2path(name))))
    elif is_translated(name):
        source[0] = translated_markdown(source[0])


class EnglishAnchors(SphinxTransform):
    """Names each translated section after its English heading, so that links need no change."""

    default_priority = 200  # before any link is resolved

    def apply(self, **_options: Any) -> None:
        if not is_translated(self.env.docname):
            return
        slugs = self.document.myst_slugs
        slugs.clear()
        headings = _headings(Path(self.env.doc2path(self.env.docname)))
        for section, heading in zip(self.document.findall(nodes.section), headings, strict=True):
            slug = _slug(heading)
            while slug in slugs:
                slug += "-1"
            section["ids"] = [slug]
            self.document.ids[slug] = section
            slugs[slug] = (section.line, slug, section[0].astext())


def _slug(heading: str) -> str:
    """The anchor that GitHub gives a heading."""
    kept = (letter for letter in heading.lower() if letter.isalnum() or letter in " -_")
    return "".join(kept).replace(" ", "-")


def _headings(path: Path) -> list[str]:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    tokens = MarkdownIt().use(dollarmath_plugin).parse(text)
    return [
        inline.content
        for opening, inline in pairwise(tokens)
        if opening.type == "heading_open" and opening.level == 0
    ]


def add_switch(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Give templates/languages.html this page's address in each language."""
    up = "../" * (page.count("/") + folder_of(current_language()).count("/"))
    context["words"] = translated_words()
    context["is_translated"] = is_translated(page)
    context["languages"] = [
        {
            "name": Locale.parse(code).display_name,
            "tag": language_tag(code),
            "address": f"{up}{folder_of(code)}{page}.html",
            "is_current": code == current_language(),
        }
        for code in languages()
    ]


def translate_theme(app: Sphinx) -> None:
    """Have the theme's templates look in our catalogues for the words that Sphinx lacks."""
    templates = app.builder.templates.environment
    sphinx_gettext = templates.globals["gettext"]

    def gettext(text: str) -> str:
        return _(text) if text in THEME_WORDS else sphinx_gettext(text)

    templates.globals["gettext"] = gettext


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", translate_theme)
    app.connect("source-read", translate, priority=100)  # before anything is added to a page
    # Sphinx does not know when a catalogue has changed.
    app.connect("env-get-outdated", lambda app, env, *_rest: env.found_docs & {*TRANSLATED_PAGES})
    app.add_transform(EnglishAnchors)
    app.connect("html-page-context", add_switch)
