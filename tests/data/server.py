"""A real HTTP server on loopback, and the ways in which a mirror can misbehave."""

import gzip
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ufldl.data.shipped import MNIST_SAMPLE

PUBLISHED = {path.name: path.read_bytes() for path in MNIST_SAMPLE.glob("*.gz")}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        with suppress(ConnectionError):
            self.server.behaviour(self, self.server.files[self.path.rsplit("/", 1)[1]])

    def start(self, length=None, status=200, **headers):
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def send(self, body, status=200, **headers):
        self.start(len(body), status, **headers)
        self.wfile.write(body)

    def trickle(self, body, size, pause):
        for start in range(0, len(body), size):
            self.wfile.write(body[start : start + size])
            if self.server.closing.wait(pause):
                return

    def log_message(self, *arguments):
        pass


class Mirror(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, behaviour):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behaviour = behaviour
        self.files = PUBLISHED
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def honest(http, body):
    http.send(body)


def decompresses(http, body):
    http.send(gzip.decompress(body))


def recompresses(http, body):
    http.send(gzip.compress(gzip.decompress(body), 1))


def declares_gzip_encoding(http, body):
    http.send(body, Content_Encoding="gzip")


def omits_the_length(http, body):
    http.start()
    http.wfile.write(body)


def redirects(http, body):
    if http.path.startswith("/moved"):
        http.send(body)
    else:
        http.send(b"", 302, Location=f"/moved{http.path}")


def forbids(http, body):
    http.send(b"Forbidden", 403)


def is_overloaded(http, body):
    http.send(b"Try later", 503)


def sends_a_web_page(http, body):
    http.send(b"\n<!DOCTYPE html><title>Sign in to the Wi-Fi</title>")


def sends_nothing(http, body):
    http.send(b"")


def changes_one_byte(http, body):
    content = bytearray(gzip.decompress(body))
    content[-1] ^= 1
    http.send(gzip.compress(content, 1))


def cuts_short(http, body):
    http.start(len(body))
    http.wfile.write(body[: len(body) // 2])


def holds_half_the_file(http, body):
    http.send(body[: len(body) // 2])


def hangs_up(http, body):
    pass


def redirects_for_ever(http, body):
    http.send(b"", 302, Location=http.path)


def offers_a_terabyte(http, body):
    http.start(10**12)
    http.wfile.write(bytes(100_000))


def never_ends(http, body):
    http.start()
    while not http.server.closing.is_set():
        http.wfile.write(bytes(2**20))


def hangs(http, body):
    http.server.closing.wait()


def stalls(http, body):
    cuts_short(http, body)
    http.server.closing.wait()


def drips(http, body):
    http.start(len(body))
    http.trickle(body, 1, 0.05)


def drips_in_chunks(http, body):
    http.start(Transfer_Encoding="chunked")
    http.trickle(b"1\r\nx\r\n" * 10_000, 6, 0.05)


def drips_its_headers(http, body):
    http.trickle(b"HTTP/1.0 200 OK\r\nServer: " + b"x" * 10_000, 1, 0.05)
