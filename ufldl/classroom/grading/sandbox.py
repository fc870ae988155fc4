"""A process for one submission's code, in a scratch folder and under limits of time and memory.

This contains accidents. It is not a defence against a student who sets out to do harm.
"""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from ufldl.classroom.grading.verdict import Verdict

PATIENCE = 3
"""The limit is on processor time, so that a busy machine changes no mark. Code that only waits
is stopped after this many times the limit."""

INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "UFLDL_DATA", "UFLDL_MIRROR")
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
SCRATCH = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")


@dataclass(frozen=True)
class Limits:
    """What one check of one exercise may use."""

    seconds: float = 10
    megabytes: float = 1024


class Sandbox:
    """Runs checks in a worker process, and starts another when student code ends it."""

    def __init__(self, files: dict[str, bytes], modules: list[str], limits: Limits) -> None:
        self.files, self.modules, self.limits = files, modules, limits
        self.family: set[psutil.Process] = set()

    def check(self, **job: Any) -> Verdict:
        """The verdict of `worker.examine(**job)`, or of the limit that it broke."""
        if not self.family:
            self._start()
        if (verdict := self._ask(job)).was_stopped:
            self.close()
        return verdict

    def _start(self) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="ufldl-", ignore_cleanup_errors=True)
        for name, contents in self.files.items():
            Path(self.scratch.name, name).write_bytes(contents)
        # -P keeps the student's files from standing in for numpy or ufldl.
        command = [sys.executable, "-P", "-m", "ufldl.classroom.grading.worker"]
        self.process = psutil.Popen(
            [*command, str(2 * PATIENCE * self.limits.seconds), *self.modules],
            cwd=self.scratch.name,
            env=_environment(self.scratch.name),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if (greeting := self.process.stdout.readline()).strip() != b"ready":
            complaint = (greeting + self.process.communicate()[0]).decode(errors="replace")
            self.scratch.cleanup()
            raise OSError(f"The grading process did not start: {complaint.strip()[-500:]}")
        self.family = {self.process}
        self.replies: queue.Queue[bytes] = queue.Queue()
        threading.Thread(
            target=_listen, args=[self.process.stdout, self.replies], daemon=True
        ).start()

    def _ask(self, job: dict[str, Any]) -> Verdict:
        started, (spent, _) = time.monotonic(), self._usage()
        with suppress(OSError):  # a worker that has died is noticed below
            self.process.stdin.write(json.dumps(job).encode() + b"\n")
            self.process.stdin.flush()
        while True:
            with suppress(queue.Empty):
                return Verdict.from_reply(self.replies.get(timeout=0.025))
            seconds, megabytes = self._usage()
            if megabytes > self.limits.megabytes:
                return Verdict.stopped("memory-limit", f"{self.limits.megabytes:g} MB")
            if max(seconds - spent, (time.monotonic() - started) / PATIENCE) > self.limits.seconds:
                return Verdict.stopped("time-limit", f"{self.limits.seconds:g} s")

    def close(self) -> None:
        if not self.family:
            return
        self._find_children()
        for process in self.family:
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()
        self.family = set()
        self.scratch.cleanup()

    def _usage(self) -> tuple[float, float]:
        """The processor seconds and the megabytes of the worker and whatever it has started."""
        self._find_children()
        seconds = megabytes = 0.0
        for process in self.family:
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
                megabytes += process.memory_info().rss / 2**20
        return seconds, megabytes

    def _find_children(self) -> None:
        with suppress(psutil.Error):
            self.family.update(self.process.children(recursive=True))


def _listen(stream: IO[bytes], replies: queue.Queue[bytes]) -> None:
    with stream:
        while line := stream.readline(2**20):
            replies.put(line)
    replies.put(b"")


def _environment(scratch: str) -> dict[str, str]:
    """Enough to run Python, and none of the instructor's tokens or passwords."""
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        **dict.fromkeys(SCRATCH, scratch),
        "PYTHONPATH": os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path),
        "PYTHONWARNINGS": "ignore",
        "MPLBACKEND": "agg",
    }
