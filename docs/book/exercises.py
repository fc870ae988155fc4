"""Turns each link to an exercise notebook into a download, since it is there to be filled in."""

from sphinx import addnodes


def offer_downloads(app, doctree):
    for link in list(doctree.findall(addnodes.pending_xref)):
        if link["reftarget"].startswith("notebooks/exercises/"):
            target = f"/{link['reftarget']}.ipynb"
            link.replace_self(addnodes.download_reference("", "", *link.children, reftarget=target))


def setup(app):
    app.connect("doctree-read", offer_downloads, priority=400)  # before Sphinx collects the files
