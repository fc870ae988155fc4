"""What became of one exercise."""

import json
from dataclasses import dataclass

STOPPED = {
    "time-limit": "The function was stopped after {}. Is there a loop that never ends?",
    "memory-limit": "The function was stopped for using more than {} of memory.",
    "crash": "Python itself stopped while the function was running.",
}


@dataclass(frozen=True)
class Verdict:
    """`mistake` is None for a right answer. `message` is for the student to read."""

    mistake: str | None
    message: str

    @property
    def passed(self) -> bool:
        return self.mistake is None

    @property
    def was_stopped(self) -> bool:
        return self.mistake in STOPPED

    @classmethod
    def stopped(cls, reason: str, limit: str = "") -> "Verdict":
        return cls(reason, STOPPED[reason].format(limit))

    @classmethod
    def from_reply(cls, line: bytes) -> "Verdict":
        """The verdict that a worker sent. Anything else means that it has died."""
        try:
            mistake, message = json.loads(line)
            return cls(mistake and mistake[:40], message.encode(errors="replace").decode())
        except (ValueError, TypeError, AttributeError):
            return cls.stopped("crash")
