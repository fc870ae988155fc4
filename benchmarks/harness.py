"""How every benchmark is timed and reported."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

SETTLE_SECONDS = 0.2  # for the last contender's idle threads to stop spinning


@dataclass(frozen=True)
class Row:
    """Median seconds by contender. The target is for the fastest peer's time over ours."""

    work: str
    seconds: dict[str, float]
    target: float | None = None
    note: str = ""

    def cells(self) -> list[str]:
        ours = self.seconds["ufldl"]
        peers = {name: seconds for name, seconds in self.seconds.items() if name != "ufldl"}
        ratio = min(peers.values()) / ours if peers else None
        target = ""
        if ratio and self.target:
            target = f"{self.target:.2g}, {'met' if ratio >= self.target else 'MISSED'}"
        listed = "; ".join(f"{name} {duration(seconds)}" for name, seconds in peers.items())
        return [
            self.work,
            duration(ours),
            listed,
            f"{ratio:.2f}" if ratio else "",
            target,
            self.note,
        ]


def race(
    contenders: dict[str, Callable[[], object]], repeats: int = 3, warm_up: bool = True
) -> dict[str, float]:
    """Each contender's median time. They take turns, so a slow spell falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats + warm_up):
        for name, work in contenders.items():
            time.sleep(SETTLE_SECONDS)
            started = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds[warm_up:]) for name, seconds in times.items()}


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
