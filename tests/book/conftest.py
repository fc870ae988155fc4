"""The built book, served on the loopback address and opened in Chromium."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.lessons.reading import ROOT

BOOK = ROOT / "docs" / "_build" / "html"


@pytest.fixture(scope="session")
def address():
    assert (BOOK / "index.html").exists(), "Build the book first, with `make docs`."
    handler = partial(SimpleHTTPRequestHandler, directory=BOOK)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def phone(browser, address):
    """Opens a page of the book on a screen 390 px wide. Nothing may be fetched from elsewhere."""
    page = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    faults = []
    page.on("pageerror", faults.append)
    page.route(lambda url: not url.startswith(address), lambda r: (faults.append(r), r.abort()))

    def visit(path):
        page.goto(address + path)
        page.evaluate("document.fonts.ready")
        return page

    yield visit
    page.close()
    assert not faults
