import errno
import socket

import numpy as np
import pytest

from tests.data import server
from tests.data.files import IMAGES, contents
from tests.data.server import PUBLISHED, hangs, honest
from ufldl import data
from ufldl.data import mirrors as mirrors_module
from ufldl.data.catalogue import MNIST

PROMPT_FAULTS = {
    server.forbids: "HTTP status 403",
    server.is_overloaded: "HTTP status 503",
    server.sends_a_web_page: "a web page",
    server.sends_nothing: "cut short",
    server.changes_one_byte: "wrong SHA-256",
    server.cuts_short: "cut the file short",
    server.holds_half_the_file: "cut short",
    server.hangs_up: "no connection",
    server.redirects_for_ever: "redirects in a circle",
    server.offers_a_terabyte: "limit of 64 MB",
    server.never_ends: "limit of 64 MB",
}
SLOW_FAULTS = dict.fromkeys(
    [server.hangs, server.drips_its_headers, server.stalls, server.drips, server.drips_in_chunks],
    "sent under 32 kB in",
)
FAULTS = PROMPT_FAULTS | SLOW_FAULTS


@pytest.fixture
def hurry(monkeypatch):
    """hurry(url) shortens the wait for addresses that start so, and for no others."""
    starts, receive = [], mirrors_module._receive

    def hurried(url, patience):
        if url.startswith(tuple(starts)):
            patience = patience._replace(seconds=0.2)
        return receive(url, patience)

    monkeypatch.setattr(mirrors_module, "_receive", hurried)
    return starts.append


@pytest.fixture
def refused(monkeypatch):
    """Every connection is refused. A real port with no listener would hang on macOS."""

    def refuse(*_):
        raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused")

    monkeypatch.setattr(socket.socket, "connect", refuse)


def failure():
    with pytest.raises(data.DataError) as caught:
        data.load("mnist")
    return str(caught.value)


def test_a_download_is_stored_as_published_and_never_repeated(home, mirror, sample):
    assert not data.is_present("mnist")
    assert mirror.requests == []
    assert np.array_equal(data.load("mnist").train.X, sample.train.X)
    assert contents(home / "mnist") == PUBLISHED
    assert data.is_present("mnist")
    assert data.download("mnist") == home / "mnist"
    assert data.load_or_sample().name == "mnist"
    assert sorted(mirror.requests) == sorted(f"/mnist/{name}" for name in PUBLISHED)


@pytest.mark.parametrize(
    "behaviour",
    [
        server.decompresses,
        server.recompresses,
        server.declares_gzip_encoding,
        server.omits_the_length,
        server.redirects,
    ],
)
def test_the_right_content_passes_however_it_is_sent(behaviour, home, mirrors):
    mirrors(behaviour)
    data.download("mnist")
    assert data.is_present("mnist")
    assert all(body.startswith(b"\x1f\x8b") for body in contents(home).values())


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_mirror_is_skipped(fault, home, mirrors, hurry):
    bad, good = mirrors(fault, honest)
    if fault in SLOW_FAULTS:
        hurry(f"{bad.url}/")
    data.download("mnist")
    assert contents(home / "mnist") == PUBLISHED
    assert len(good.requests) == 4


def test_the_mirror_that_worked_is_asked_first(home, mirrors):
    servers = mirrors(server.forbids, honest, honest)
    data.download("mnist")
    assert [len(each.requests) for each in servers] == [1, 4, 0]


@pytest.mark.parametrize(
    "faults", [PROMPT_FAULTS, pytest.param(SLOW_FAULTS, marks=pytest.mark.slow)]
)
def test_when_all_fail_each_has_its_line(faults, home, mirrors, hurry):
    if faults is SLOW_FAULTS:
        hurry("http")
    servers = mirrors(*faults)
    report, advice = failure().split("If you can get")
    _, *lines = report.splitlines()
    for each, line in zip(servers, lines, strict=True):
        assert each.url in line
        assert faults[each.behaviour] in line
    assert all(name in advice for name in [*PUBLISHED, str(home / "mnist")])
    assert not home.exists()


def test_a_stall_in_the_last_file_passes_to_the_next_mirror(home, mirrors, hurry):
    def stalls_late(http, body):
        (server.stalls if IMAGES in http.path else honest)(http, body)

    first, second = mirrors(stalls_late, honest)
    hurry(f"{first.url}/mnist/{IMAGES}")
    data.download("mnist")
    assert contents(home / "mnist") == PUBLISHED
    assert f"/mnist/{IMAGES}" in second.requests


def test_a_slow_steady_mirror_gets_a_new_wait_for_every_stretch(mirror, monkeypatch):
    waits = []
    monkeypatch.setattr(mirrors_module, "_within", lambda wait, work: waits.append(wait) or work())
    body = mirrors_module._receive(f"{mirror.url}/{IMAGES}", mirrors_module.Patience(120, 32_000))
    assert body == PUBLISHED[IMAGES]
    assert waits == [120] * (len(body) // 32_000 + 1)


def test_a_name_lookup_that_hangs_is_given_up(home, mirror, hurry, monkeypatch):
    hurry("http")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: mirror.closing.wait() and [])
    assert "sent under 32 kB" in failure()


def test_a_refused_connection_is_named_without_the_password(home, mirror, refused, monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", mirror.url.replace("//", "//class:s3cret@") + "/")
    message = failure()
    assert f"{mirror.url}/mnist/: no connection (Connection refused)" in message
    assert "s3cret" not in message


def test_a_mirror_address_without_a_scheme_is_explained(home, mirror, monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", mirror.url.removeprefix("http://"))
    assert "must start with http" in failure()


def test_https_to_a_plain_server_is_explained(home, mirror, monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", mirror.url.replace("http", "https"))
    assert "no secure connection" in failure()


def test_a_proxy_that_refuses_is_named(home, mirror, refused, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", mirror.url)
    assert "the proxy did not" in failure()


def test_proxies_are_honoured(home, mirror, serve, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    proxy = serve(honest)
    monkeypatch.setenv("http_proxy", proxy.url)
    data.download("mnist")
    assert f"{mirror.url}/mnist/{IMAGES}" in proxy.requests
    assert mirror.requests == []

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    data.download("mnist", home / "direct")
    assert (len(proxy.requests), len(mirror.requests)) == (4, 4)


@pytest.mark.parametrize("fault", [server.forbids, pytest.param(hangs, marks=pytest.mark.slow)])
def test_lessons_go_on_with_the_sample_and_say_so(
    fault, tmp_path, mirrors, hurry, monkeypatch, capsys
):
    hurry("http")
    home = tmp_path / "empty"
    monkeypatch.setenv("UFLDL_DATA", str(home))
    mirrors(fault, fault, fault)
    assert data.load_or_sample().name == "mnist-sample"
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ["NOT FULL MNIST", "5,000", "ufldl download", str(home)])


def test_the_public_mirrors_are_used_only_without_a_class_mirror(monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", "http://127.0.0.1:8000/")
    assert MNIST.mirrors() == ["http://127.0.0.1:8000/mnist/"]
    monkeypatch.delenv("UFLDL_MIRROR")
    assert MNIST.mirrors() == list(MNIST.public_mirrors)
