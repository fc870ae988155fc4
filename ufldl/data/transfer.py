"""One HTTP request that cannot hang its caller.

A socket's timeout bounds neither a name look-up nor a server that sends a byte now and then.
So the request runs in a daemon thread, and the caller watches the clock.
"""

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass

from ufldl.data.errors import DataError

MAX_BYTES = 64_000_000  # the largest published file is 47 MB when decompressed
CHUNK_BYTES = 8192


@dataclass(frozen=True)
class Patience:
    """A transfer fails when it takes longer than `seconds` over any `stretch` bytes."""

    seconds: float
    stretch: int


class Transfer:
    """A download in progress."""

    def __init__(self, url: str, patience: Patience) -> None:
        import requests  # slow to import: only when needed, and before the clock starts

        self.received = 0
        self.total: int | None = None
        self._session = requests.Session()
        self._seconds = patience.seconds
        self._stretch = patience.stretch
        self._answered = False
        self._cancelled = False
        self._last_progress = time.monotonic()
        self._body: Future[bytes] = Future()
        threading.Thread(target=self._run, args=(url,), daemon=True).start()

    def lag(self) -> float:
        """Seconds since the last stretch was completed."""
        return time.monotonic() - self._last_progress

    def poll(self) -> bytes | None:
        """The body once it is all here, None until then, or a DataError that says what failed."""
        if self._body.done():
            return self._body.result()
        if self.lag() > self._seconds:
            if self._answered:
                raise DataError(f"stalled or was too slow, after {self.received:,} bytes.")
            raise DataError(f"no answer in {self._seconds:g} seconds.")
        return None

    def cancel(self) -> None:
        self._cancelled = True

    def _run(self, url: str) -> None:
        try:
            with self._session:
                self._body.set_result(self._receive(url))
        except Exception as error:  # whatever a mirror provokes, the next one gets its turn
            self._body.set_exception(DataError(_explain(error)))

    def _receive(self, url: str) -> bytes:
        # This timeout only ends an abandoned thread; `poll` gives up first.
        with self._session.get(url, stream=True, timeout=2 * self._seconds) as response:
            self._answered = True
            if response.status_code != 200:
                raise DataError(f"answered with HTTP status {response.status_code}.")
            length = response.headers.get("Content-Length", "")
            self.total = int(length) if length.isdecimal() else None
            body = bytearray()
            for chunk in response.iter_content(CHUNK_BYTES):
                body += chunk
                if self._cancelled:
                    break
                if max(len(body), self.total or 0) > MAX_BYTES:
                    raise DataError(f"offered more than the limit of {MAX_BYTES // 10**6} MB.")
                if len(body) // self._stretch > self.received // self._stretch:
                    self._last_progress = time.monotonic()
                self.received = len(body)
            return bytes(body)


def _explain(error: Exception) -> str:
    """A few words in place of requests' nested messages, which can also quote a password."""
    from requests import exceptions

    if isinstance(error, DataError):
        return str(error)
    root: BaseException = error
    while cause := root.__cause__ or root.__context__:
        root = cause
    reason = getattr(root, "strerror", None) or type(root).__name__
    explanations = {
        exceptions.ProxyError: f"the proxy did not let the request through ({reason}).",
        exceptions.SSLError: f"no secure connection ({reason}).",
        exceptions.ChunkedEncodingError: "cut the file short.",
        exceptions.TooManyRedirects: "redirects in a circle.",
        exceptions.ConnectionError: f"no connection ({reason}).",
        exceptions.MissingSchema: "the address must start with http:// or https://.",
        exceptions.InvalidSchema: "the address, and any proxy's, must start with http(s)://.",
    }
    fitting = (text for kind, text in explanations.items() if isinstance(error, kind))
    return next(fitting, f"failed ({reason}).")
