"""Gives each figure the sentence in its cell's `alt` metadata, for those who cannot see it."""

from docutils import nodes


def describe_figures(app, doctree):
    for cell in doctree.findall(lambda node: isinstance(node, nodes.container)):
        if alt := cell.get("cell_metadata", {}).get("alt"):
            for image in cell.findall(nodes.image):
                image["alt"] = alt


def setup(app):
    app.connect("doctree-read", describe_figures)
