"""Getting one verified file from whichever mirror works."""

import io
import re
import time
from dataclasses import dataclass

from ufldl.data.catalogue import Source
from ufldl.data.errors import DataError
from ufldl.data.idx import IdxFile, parse_idx
from ufldl.data.transfer import Transfer

HEAD_START_SECONDS = 0.5
POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Patience:
    """A mirror is dropped when it takes longer than `seconds` over any `stretch` bytes."""

    seconds: float
    stretch: int


PATIENT = Patience(seconds=7, stretch=32_000)
HURRIED = Patience(seconds=4, stretch=200_000)


class Mirrors:
    """The mirrors of a data set, with the one that last worked at the front."""

    def __init__(self, source: Source, patience: Patience) -> None:
        self.source = source
        self.patience = patience
        self.urls = source.mirrors()

    def fetch(self, file: str) -> tuple[bytes, IdxFile]:
        """The bytes as they were sent, and their verified content.

        The next mirror starts as soon as those before it fail or fall silent, so their waits
        overlap: each gets its full time, yet a dead network costs little more than one wait.
        """
        from tqdm import tqdm  # slow to import, and most runs download nothing

        waiting = list(self.urls)
        running: dict[str, Transfer] = {}
        failures: dict[str, str] = {}
        bar = tqdm(desc=f"{file}.gz", unit="B", unit_scale=True, delay=0.5, leave=False)
        try:
            while waiting or running:
                if waiting and all(t.lag() > HEAD_START_SECONDS for t in running.values()):
                    url = waiting.pop(0)
                    running[url] = Transfer(
                        f"{url}{file}.gz", self.patience.seconds, self.patience.stretch
                    )
                time.sleep(POLL_SECONDS)
                leader = max(running.values(), key=lambda transfer: transfer.received)
                if leader.received:
                    bar.total = leader.total
                    bar.update(leader.received - bar.n)

                for url, transfer in list(running.items()):
                    try:
                        if (body := transfer.poll()) is not None:
                            content = self._verified(body, file)
                            self.urls.sort(key=lambda other: other != url)
                            return body, content
                    except DataError as error:
                        failures[url] = str(error)
                        running.pop(url).cancel()
        finally:
            bar.close()
            for transfer in running.values():
                transfer.cancel()

        report = [f"  {_without_password(url)}: {failures[url]}" for url in self.urls]
        raise DataError("\n".join([f"Could not download {self.source.name} ({file}.gz):", *report]))

    def _verified(self, body: bytes, file: str) -> IdxFile:
        content = parse_idx(io.BytesIO(body), "what it sent")
        if content.digest != self.source.digests[file]:
            raise DataError("what it sent has the wrong SHA-256.")
        return content


def _without_password(url: str) -> str:
    return re.sub(r"(^|//)[^/]*@", r"\1", url)
