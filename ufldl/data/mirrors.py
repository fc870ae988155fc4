"""Getting one verified file from whichever mirror works."""

import io
import math
import re
import time
from contextlib import closing

from ufldl.data.catalogue import Source
from ufldl.data.errors import DataError
from ufldl.data.idx import IdxFile, parse_idx
from ufldl.data.transfer import Patience, Transfer
from ufldl.progress import progress_bar

HEAD_START_SECONDS = 0.5
POLL_SECONDS = 0.01
PATIENT = Patience(seconds=7, stretch=32_000)
HURRIED = Patience(seconds=4, stretch=200_000)


class Mirrors:
    """The mirrors of a data set, with the one that last worked at the front."""

    def __init__(self, source: Source, patience: Patience) -> None:
        self.source = source
        self.patience = patience
        self.urls = source.mirrors()

    def fetch(self, file: str) -> tuple[bytes, IdxFile]:
        """The bytes as they were sent, and their verified content."""
        failures: dict[str, str] = {}
        relay = Relay(list(self.urls), f"{file}.gz", self.patience)
        with closing(relay), progress_bar(math.inf, f"{file}.gz") as bar:
            bar.unit, bar.unit_scale = "B", True
            while relay.advance():
                time.sleep(POLL_SECONDS)
                for url, transfer in list(relay.running.items()):
                    try:
                        if (body := transfer.poll()) is not None:
                            content = self._verified(body, file)
                            self.urls.sort(key=lambda other: other != url)
                            return body, content
                    except DataError as error:
                        failures[url] = str(error)
                        relay.drop(url)
                    if transfer.received:
                        bar.total = transfer.total
                        bar.update(transfer.received - bar.n)

        report = [f"  {_without_password(url)}: {failures[url]}" for url in self.urls]
        raise DataError("\n".join([f"Could not download {self.source.name} ({file}.gz):", *report]))

    def _verified(self, body: bytes, file: str) -> IdxFile:
        content = parse_idx(io.BytesIO(body), "what it sent")
        if content.digest != self.source.digests[file]:
            raise DataError("what it sent has the wrong SHA-256.")
        return content


class Relay:
    """Decides which mirrors are being asked for a file.

    Waits overlap, so each mirror gets its full time and yet a dead network costs little more
    than one wait. Downloads do not overlap, since a whole class may be sharing one slow line.
    """

    def __init__(self, urls: list[str], file_name: str, patience: Patience) -> None:
        self.waiting = urls
        self.running: dict[str, Transfer] = {}
        self.file_name = file_name
        self.patience = patience

    def advance(self) -> bool:
        """Start or stop transfers as need be. False when every mirror has been dropped."""
        sending = [url for url, transfer in self.running.items() if transfer.received]
        for url in sending[1:]:
            self.drop(url)
            self.waiting.append(url)
        overdue = all(transfer.lag() > HEAD_START_SECONDS for transfer in self.running.values())
        if self.waiting and overdue and not sending:
            url = self.waiting.pop(0)
            self.running[url] = Transfer(url + self.file_name, self.patience)
        return bool(self.running)

    def drop(self, url: str) -> None:
        self.running.pop(url).cancel()

    def close(self) -> None:
        for url in list(self.running):
            self.drop(url)


def _without_password(url: str) -> str:
    return re.sub(r"(^|//)[^/]*@", r"\1", url)
