import gzip
import hashlib

import pytest

from tests.data.server import PUBLISHED, Mirror, honest
from ufldl.data import loading
from ufldl.data.catalogue import MNIST, Source


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """However busy the machine is, no server is given up unless the test says so."""
    for name in ["PATIENT", "HURRIED"]:
        monkeypatch.setattr(loading, name, getattr(loading, name)._replace(seconds=120))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty UFLDL_DATA, in a world where the shipped sample is the published MNIST."""
    for name, body in PUBLISHED.items():
        digest = hashlib.sha256(gzip.decompress(body)).hexdigest()
        monkeypatch.setitem(MNIST.digests, name.removesuffix(".gz"), digest)
    monkeypatch.setenv("UFLDL_DATA", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def serve():
    started = []

    def start(behaviour):
        started.append(Mirror(behaviour))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def mirror(serve, monkeypatch):
    """An honest server, named by UFLDL_MIRROR."""
    server = serve(honest)
    monkeypatch.setenv("UFLDL_MIRROR", server.url)
    return server


@pytest.fixture
def mirrors(serve, monkeypatch):
    """mirrors(hangs, honest) puts such servers in place of the public ones."""

    def start(*behaviours):
        servers = [serve(behaviour) for behaviour in behaviours]
        monkeypatch.setattr(Source, "mirrors", lambda _: [f"{s.url}/mnist/" for s in servers])
        return servers

    return start
