import socket
import threading

import numpy as np
import pytest

from tests.data import server
from tests.data.files import IMAGES, contents
from tests.data.server import PUBLISHED, hangs, honest
from ufldl import data
from ufldl.data import loading
from ufldl.data import mirrors as mirrors_module
from ufldl.data.catalogue import MNIST
from ufldl.data.transfer import Patience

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
SLOW_FAULTS = {
    server.hangs: "no answer",
    server.drips_its_headers: "no answer",
    server.stalls: "stalled or was too slow",
    server.drips: "stalled or was too slow",
}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(loading, "PATIENT", Patience(seconds=1, stretch=32_000))
    monkeypatch.setattr(loading, "HURRIED", Patience(seconds=1, stretch=200_000))
    monkeypatch.setattr(mirrors_module, "HEAD_START_SECONDS", 0.05)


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


@pytest.mark.slow
@pytest.mark.parametrize("fault", PROMPT_FAULTS | SLOW_FAULTS)
def test_a_bad_mirror_is_skipped(fault, home, mirrors, monkeypatch):
    monkeypatch.setattr(mirrors_module, "HEAD_START_SECONDS", 0.05)
    bad, _ = mirrors(fault, honest)
    data.download("mnist")
    assert contents(home / "mnist") == PUBLISHED
    assert bad.requests


def test_the_mirror_that_worked_is_asked_first(home, mirrors, monkeypatch):
    monkeypatch.setattr(mirrors_module, "HEAD_START_SECONDS", 60)
    servers = mirrors(server.forbids, honest, honest)
    data.download("mnist")
    assert [len(each.requests) for each in servers] == [1, 4, 0]


@pytest.mark.parametrize(
    "faults", [PROMPT_FAULTS, pytest.param(SLOW_FAULTS, marks=pytest.mark.slow)]
)
def test_when_all_fail_each_has_its_line(faults, home, mirrors, request):
    if faults is SLOW_FAULTS:
        request.getfixturevalue("impatient")
    servers = mirrors(*faults)
    report, advice = failure().split("If you can get")
    _, *lines = report.splitlines()
    for each, line in zip(servers, lines, strict=True):
        assert each.url in line
        assert faults[each.behaviour] in line
    assert all(name in advice for name in [*PUBLISHED, str(home / "mnist")])
    assert not home.exists()


@pytest.mark.slow
def test_a_stall_in_the_last_file_passes_to_the_next_mirror(home, mirrors, impatient):
    def stalls_late(http, body):
        (server.stalls if IMAGES in http.path else honest)(http, body)

    _, second = mirrors(stalls_late, honest)
    data.download("mnist")
    assert contents(home / "mnist") == PUBLISHED
    assert f"/mnist/{IMAGES}" in second.requests


@pytest.mark.slow
def test_a_slow_steady_mirror_may_take_longer_than_any_one_wait(home, mirrors, impatient):
    def steady(http, body):
        http.start(len(body))
        http.trickle(body, 20_000, 0.04)

    mirrors(steady)
    data.download("mnist")
    assert contents(home / "mnist") == PUBLISHED


def test_waits_overlap(home, mirrors, monkeypatch):
    monkeypatch.setattr(mirrors_module, "HEAD_START_SECONDS", 0.02)
    everyone_is_waiting = threading.Barrier(3, timeout=5)

    def answers_with_the_others(http, body):
        everyone_is_waiting.wait()
        server.forbids(http, body)

    mirrors(*[answers_with_the_others] * 3)
    assert failure().count("403") == 3


@pytest.mark.slow
def test_downloads_do_not_overlap(home, mirrors, monkeypatch):
    monkeypatch.setattr(mirrors_module, "HEAD_START_SECONDS", 0.02)
    completed = []

    def sluggish(http, body):
        http.server.closing.wait(0.1)
        http.start(len(body))
        http.trickle(body, 20_000, 0.02)
        completed.append(http.path)

    servers = mirrors(sluggish, sluggish, sluggish)
    data.download("mnist")
    servers[0].closing.wait(0.3)
    assert completed.count(f"/mnist/{IMAGES}") == 1


@pytest.mark.slow
def test_a_name_lookup_that_hangs_is_given_up(home, mirror, impatient, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: mirror.closing.wait() and [])
    assert "no answer" in failure()


def test_a_refused_connection_is_named_without_the_password(home, refusing_url, monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", refusing_url.replace("//", "//class:s3cret@") + "/")
    message = failure()
    assert f"{refusing_url}/mnist/: no connection" in message
    assert "s3cret" not in message


def test_a_mirror_address_without_a_scheme_is_explained(home, mirror, monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", mirror.url.removeprefix("http://"))
    assert "must start with http" in failure()


def test_https_to_a_plain_server_is_explained(home, mirror, monkeypatch):
    monkeypatch.setenv("UFLDL_MIRROR", mirror.url.replace("http", "https"))
    assert "no secure connection" in failure()


def test_proxies_are_honoured(home, mirror, serve, refusing_url, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", refusing_url)
    assert "the proxy did not" in failure()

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
    fault, tmp_path, mirrors, impatient, monkeypatch, capsys
):
    home = tmp_path / "empty"
    monkeypatch.setenv("UFLDL_DATA", str(home))
    mirrors(fault, fault, fault)
    assert data.load_or_sample().name == "mnist-sample"
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ["NOT FULL MNIST", "5,000", "ufldl download", str(home)])


def test_the_public_mirrors_are_used_only_without_a_class_mirror(monkeypatch):
    assert all(url.startswith("http://127.0.0.1:") for url in MNIST.mirrors())
    monkeypatch.delenv("UFLDL_MIRROR")
    assert MNIST.mirrors() == list(MNIST.public_mirrors)
